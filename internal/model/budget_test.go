package model

import (
	"errors"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
	"toolhone/internal/model/modeltest"
)

func hosted(s *modeltest.Server, model string) Config {
	return Config{Model: model, Getenv: everyKey, Transport: divert(s, func(*http.Request) {})}
}

// paid counts the turns that were taken, and wants every other to have met the ceiling.
func paid(t *testing.T, errs []error, flag string) (n int) {
	t.Helper()
	for _, err := range errs {
		if err == nil {
			n++
		} else {
			wantError(t, err, chat.ErrBudget, flag)
		}
	}
	return n
}

func TestBudgetIsACeilingWithCallsInFlight(t *testing.T) {
	// A request reserves $0.10 for its 100 tokens of reply.
	for out, want := range map[int]int{100: 10, 10: 96} {
		s := modeltest.New(t, always(modeltest.Reply{Text: "x", OutputTokens: out}), modeltest.Options{Latency: time.Millisecond})
		b := NewBudget(1.055, 0)
		c := open(t, Config{BaseURL: s.URL, MaxTokens: 100, PriceIn: new(0.0), PriceOut: new(1000.0)}, b, nil)
		equal(t, "turns", paid(t, together(t, c, 120), "--budget"), want)
		equal(t, "requests", s.Counts().Requests, want)
		equal(t, "cents", int(math.Round(100*b.Usage().CostUSD)), want*out/10)

		rewriter := open(t, Config{Model: "rewriter", BaseURL: s.URL, MaxTokens: 100, PriceIn: new(0.0), PriceOut: new(1000.0)}, b, nil)
		_, err := rewriter.Turn(t.Context(), ask("hi", 0))
		wantError(t, err, chat.ErrBudget)
	}
}

func TestModelsWithoutAPriceHaveATokenCeiling(t *testing.T) {
	s := serve(t, always(modeltest.Reply{Text: "x", InputTokens: 500_000, OutputTokens: 1}))
	for _, tc := range []struct {
		model        string
		usd          float64
		tokens, want int
		unpriced     bool
		flag         string
	}{
		{"groq:unheard-of", 5, 0, 4, true, "--token-budget"},
		{"groq:unheard-of", 5, 400_000, 1, true, "--token-budget"},
		{"groq:unheard-of", 0, 0, 0, false, "--budget"},
		{"ollama:m", 0, 0, 10, false, ""},
		{"ollama:m", 0, 900_000, 2, false, "--token-budget"},
	} {
		b, config := NewBudget(tc.usd, tc.tokens), hosted(s, tc.model)
		config.Jobs = 1
		equal(t, tc.model+" turns", paid(t, together(t, open(t, config, b, nil), 10), tc.flag), tc.want)
		equal(t, tc.model+" unpriced", b.Usage().Unpriced, tc.unpriced)
	}
}

func TestAReportedCostIsLearnedBeforeSendingMore(t *testing.T) {
	reply := modeltest.Reply{Text: "x", InputTokens: 990, OutputTokens: 10, CostUSD: 0.1}
	s := modeltest.New(t, always(reply), modeltest.Options{Latency: 5 * time.Millisecond})
	b, config := NewBudget(1, 0), hosted(s, "openrouter:a/b")
	config.MaxTokens = 100
	n := paid(t, together(t, open(t, config, b, nil), 50), "--budget")
	if u := b.Usage(); n < 8 || u.CostUSD > 1 || u.Unpriced {
		t.Errorf("%d turns, usage %+v", n, u)
	}
}

func TestCosts(t *testing.T) {
	for _, tc := range []struct {
		model, usage string
		want         float64
	}{
		{"gpt-4.1-mini", `{"prompt_tokens":1000000,"completion_tokens":1000000}`, 0.4 + 1.6},
		{"gpt-4.1-mini-2025-04-14", `{"prompt_tokens":2000000,"prompt_tokens_details":{"cached_tokens":1000000}}`, 0.4 + 0.1},
		{"azure:gpt-4.1-mini", `{"input_tokens":1000000,"input_tokens_details":{"cached_tokens":9000000}}`, 0.1},
		{"claude-haiku-4-5", `{"prompt_tokens":1000000,"prompt_tokens_details":{"cache_write_tokens":1000000}}`, 1.25},
		{"claude-sonnet-4-5", `{"prompt_tokens":100000}`, 0.3},
		{"claude-sonnet-4-5", `{"prompt_tokens":1000000}`, 6},
		{"accounts/fireworks/models/gpt-oss-120b", `{"prompt_tokens":1000000}`, 0.15},
		{"gemini:models/gemini-2.5-flash", `{"prompt_tokens":1000000,"completion_tokens":5,"total_tokens":2000000}`, 0.3 + 2.5},
		{"gpt-4.1-mini", `{"prompt_tokens":1000000,"cost":7}`, 7},
		{"gpt-4.1-mini", `{"prompt_tokens":1000000,"completion_tokens":-9000000,"cost":-7}`, 0.4},
		{"openrouter:a", `{"cost":0.05,"is_byok":true,"cost_details":{"upstream_inference_cost":1}}`, 1.05},
		{"ollama:gpt-4.1-mini", `{"prompt_tokens":1000000}`, 0},
	} {
		u := open(t, Config{Model: tc.model, Getenv: everyKey}, nil, nil).meter.usage(readTokens(gjson.Parse(tc.usage)))
		if math.Abs(u.CostUSD-tc.want) > 1e-9 || u.Unpriced {
			t.Errorf("%s, %s: got %+v, want $%v", tc.model, tc.usage, u, tc.want)
		}
	}
	equal(t, "price of a similar name", listPrice("openai", "gpt-4.1-mini-max"), nil)
}

func TestPriceTable(t *testing.T) {
	dated, _, _ := strings.Cut(priceTable, ":")
	_, err := time.Parse("# "+time.DateOnly, dated)
	equal(t, "the day on which the prices were read", err, nil)
	for line := range strings.Lines(priceTable) {
		if cells := strings.Fields(line); cells[0] != "#" {
			p := listPrice(cells[0], cells[1])
			if p == nil || p.in <= 0 || p.out <= 0 || p.cached <= 0 || len(cells) != 6 && p.at(1e9).out < p.out {
				t.Errorf("%q reads as %+v", line, p)
			}
		}
	}
}

func TestTurnsWithoutCountsAreNotFree(t *testing.T) {
	s := serve(t, always(raw(200, `{"choices":[{"message":{"content":"12345678"}}]}`)))
	u := mustTurn(t, open(t, hosted(s, "gpt-4.1-mini"), nil, nil), ask("hi", 0)).Usage
	if u.InputTokens == 0 || u.OutputTokens != 2 || u.CostUSD == 0 {
		t.Errorf("usage %+v", u)
	}
}

func TestABilledErrorIsCounted(t *testing.T) {
	s := serve(t, inTurn(raw(200, `{"error":{"code":502},"usage":{"prompt_tokens":9000,"cost":0.25}}`), modeltest.Reply{Text: "x", CostUSD: 0.5}))
	b := NewBudget(5, 0)
	reply := mustTurn(t, open(t, Config{BaseURL: s.URL}, b, nil), ask("hi", 0))
	equal(t, "costs", [2]float64{reply.Usage.CostUSD, b.Usage().CostUSD}, [2]float64{0.75, 0.75})
	equal(t, "live turns", b.Usage().LiveTurns, 1)
}

func TestARequestThatTimedOutMayHaveBeenBilled(t *testing.T) {
	s := modeltest.New(t, agent, modeltest.Options{Latency: time.Hour})
	c := open(t, Config{BaseURL: s.URL, MaxTokens: 100, PriceIn: new(0.0), PriceOut: new(1000.0)}, NewBudget(0.25, 0), nil)
	c.link.timeout = 10 * time.Millisecond
	if _, err := c.Turn(t.Context(), ask("hi", 0)); !errors.Is(err, chat.ErrBudget) || s.Counts().Requests > 2 {
		t.Errorf("got %v after %d requests", err, s.Counts().Requests)
	}
}

func TestEstimateSendsNothing(t *testing.T) {
	s, b := serve(t, agent), NewBudget(1, 0)
	c := open(t, hosted(s, "gpt-4.1-mini"), b, nil)
	before := c.Estimate(ask("hi", 0))
	equal(t, "usage after an estimate", b.Usage(), chat.Usage{})
	actual := mustTurn(t, c, ask("hi", 0)).Usage
	if before.LiveTurns != 1 || before.CostUSD < actual.CostUSD || before.InputTokens > actual.InputTokens+1 {
		t.Errorf("estimated %+v, used %+v", before, actual)
	}
	equal(t, "estimate of a stored turn", c.Estimate(ask("hi", 0)), chat.Usage{CachedTurns: 1, InputTokens: actual.InputTokens, OutputTokens: actual.OutputTokens})
	equal(t, "requests", s.Counts().Requests, 1)
}
