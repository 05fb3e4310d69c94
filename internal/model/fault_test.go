package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
	"toolhone/internal/model/modeltest"
)

func TestOneRequestInFiveFailingLosesNoTurn(t *testing.T) {
	s, b := modeltest.New(t, agent, modeltest.Options{Faults: 0.2, Seed: 1}), NewBudget(1, 0)
	for _, err := range together(t, open(t, Config{BaseURL: s.URL, Jobs: 16}, b, nil), 500) {
		equal(t, "error", err, nil)
	}
	if n := s.Counts(); n.Faults < 80 || n.Replies != 500 || b.Usage().LiveTurns != 500 {
		t.Errorf("counts %+v, usage %+v", n, b.Usage())
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for _, reply := range []modeltest.Reply{
		raw(408, ""), raw(502, "<html>"), raw(500, `{"error":"text"}`), raw(529, `{"error":{"type":"overloaded_error"}}`),
		raw(429, `[{"error":{"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota"}}]`),
		raw(200, ""), raw(200, `{"choices":[]}`), raw(200, `{"choices":[{"message":{"content":"cut o`), raw(200, `{"error":"text"}`),
		raw(200, `{"choices":[{"message":{"content":"half"},"finish_reason":"error"}]}`),
		raw(200, `{"choices":[{"message":{"content":"half"},"error":{"code":502}}]}`),
		raw(200, `{"choices":[{"message":{"content":"`+strings.Repeat("x", maxReply)+`"}}]}`),
	} {
		c := open(t, Config{BaseURL: serve(t, inTurn(reply, modeltest.Say("ok"))).URL}, nil, nil)
		equal(t, fmt.Sprintf("retried after %d %.60s", reply.Status, reply.Body), mustTurn(t, c, ask("hi", 0)).Message.Text == "ok", true)
	}
}

func TestPermanentFaultsStopAtOnce(t *testing.T) {
	fail := modeltest.Fail
	for _, tc := range []struct {
		reply modeltest.Reply
		want  string
	}{
		{fail(401, "", "Bad key sk-mine,\n::error::\x1b[2J and sk-other."), "Bad key ***, ::error:: [2J and ***; check TOOLHONE_API_KEY"},
		{raw(400, `[{"error":{"code":400,"message":"API key not valid."}}]`), "API key not valid; check TOOLHONE_API_KEY"},
		{raw(429, `{"error":{"type":"insufficient_quota","message":"m"}}`), "add credit"},
		{fail(429, "credit_balance_exhausted", "m"), "add credit"},
		{fail(429, "project_spend_limit_exceeded", "m"), "add credit"},
		{fail(429, "organization_usage_limit_exceeded", "m"), "add credit"},
		{fail(402, "", "m"), "add credit"},
		{raw(200, `{"error":{"code":402,"message":"m"}}`), "add credit"},
		{fail(413, "rate_limit_exceeded", "m"), "takes larger requests"},
		{fail(429, "rate_limit_exceeded", "Request too large for m"), "takes larger requests"},
		{fail(400, "context_length_exceeded", "m"), "takes larger requests"},
		{raw(404, `{"error":"model not found"}`), "ollama pull"},
		{fail(400, "", "temperature is deprecated for this model"), "leave out --temperature"},
		{raw(400, `{"message":"\"auto\" tool choice requires --enable-auto-tool-choice"}`), "start vLLM with"},
		{fail(500, "", "tools param requires --jinja flag"), "start llama.cpp with"},
		{fail(400, "", "Invalid 'tools[0].function.description': string too long."), "tools[0].function.description': string too long; the provider refuses this tool list"},
		{fail(400, "", "Invalid 'tools': array too long."), "refuses this tool list"},
		{modeltest.Reply{Status: 429, Header: http.Header{"Retry-After": {"7200"}}}, "wait of 2h0m0s"},
	} {
		s := serve(t, always(tc.reply))
		c := open(t, Config{BaseURL: s.URL, Jobs: 1, Getenv: env(genericKey, "sk-mine", "GROQ_API_KEY", "sk-other")}, nil, nil)
		for _, err := range together(t, c, 10) {
			wantError(t, err, chat.ErrFatal, tc.want)
		}
		equal(t, tc.want+": requests", s.Counts().Requests, 1)
	}
}

func TestSomeFaultsLoseOnlyTheirOwnTurn(t *testing.T) {
	for _, reply := range []modeltest.Reply{
		modeltest.Fail(400, "context_length_exceeded", "m"), // after a tool's long answer
		modeltest.Fail(400, "content_filter", "m"),
		raw(200, `{"choices":[{"message":{},"finish_reason":"content_filter"}]}`),
	} {
		c := open(t, Config{BaseURL: serve(t, inTurn(modeltest.Use("f", "{}"), reply, modeltest.Say("ok"))).URL}, nil, nil)
		r := then(ask("hi", 0), mustTurn(t, c, ask("hi", 0)))
		if _, err := c.Turn(t.Context(), r); err == nil || chat.Stops(err) {
			t.Errorf("%s: got %v", reply.Body, err)
		}
		equal(t, "the same turn again", mustTurn(t, c, r).Message.Text, "ok")
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := serve(t, agent)
	s := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect))
	defer s.Close()
	_, err := open(t, Config{BaseURL: s.URL, APIKey: "k"}, nil, nil).Turn(t.Context(), ask("hi", 0))
	wantError(t, err, chat.ErrFatal, "redirect")
	equal(t, "requests elsewhere", elsewhere.Counts().Requests, 0)
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, want := range map[string]time.Duration{
			"1.5": 1500 * time.Millisecond, "-1": 0, "soon": 0, "NaN": 0, "1e300": 1e6 * time.Second,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): time.Minute,
		} {
			equal(t, value, retryAfter(http.Header{"Retry-After": {value}}, complaint{}), want)
		}
		equal(t, "Gemini", retryAfter(nil, complaint{detail: gjson.Parse(`{"details":[{"a":1},{"retryDelay":"7s"}]}`)}), 7*time.Second)
	})
}

// The tests below run with the real waits, on a fake clock and with no network.

func respond(status int, header http.Header) (*http.Response, error) {
	body := `{"choices":[{"message":{"content":"ok"}}]}`
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func patient(t *testing.T, jobs int, provider transport) *Client {
	c, err := Open(Config{Model: "m", BaseURL: "https://model.test/v1", Jobs: jobs, Getenv: env(), Transport: provider}, NewBudget(1, 1e9), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { time.Sleep(2 * grace) }) // for abandoned requests to end
	return c
}

func TestAnOutageEndsTheRunSoon(t *testing.T) {
	for name, tc := range map[string]struct {
		provider transport
		within   time.Duration
	}{
		"refused": {func(*http.Request) (*http.Response, error) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		}, 4 * time.Second},
		"reset":     {func(*http.Request) (*http.Response, error) { return nil, io.EOF }, 30 * time.Second},
		"503":       {func(*http.Request) (*http.Response, error) { return respond(503, nil) }, 30 * time.Second},
		"503, wait": {func(*http.Request) (*http.Response, error) { return respond(503, http.Header{"Retry-After": {"1"}}) }, 30 * time.Second},
		"429":       {func(*http.Request) (*http.Response, error) { return respond(429, nil) }, 190 * time.Second},
		"silent": {func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		}, 7 * time.Minute},
	} {
		for _, jobs := range []int{1, 16} {
			synctest.Test(t, func(t *testing.T) {
				c, start := patient(t, jobs, tc.provider), time.Now()
				for range 3 {
					for _, err := range together(t, c, jobs) {
						wantError(t, err, chat.ErrFatal, "every request has failed")
					}
				}
				if took := time.Since(start); took > tc.within {
					t.Errorf("%s with %d jobs: gave up after %v", name, jobs, took)
				}
			})
		}
	}
}

func TestAShortOutageIsWaitedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		c := patient(t, 16, func(*http.Request) (*http.Response, error) {
			if time.Since(start) < 12*time.Second {
				return respond(503, nil)
			}
			return respond(200, nil)
		})
		equal(t, "errors", errors.Join(together(t, c, 50)...), nil)
	})
}

func TestRetryAfterHoldsBackEveryCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		start := time.Now()
		c := patient(t, 1, func(*http.Request) (*http.Response, error) {
			if requests.Add(1) == 1 {
				return respond(429, http.Header{"Retry-After": {"90"}})
			}
			equal(t, "sent at", time.Since(start), 90*time.Second)
			return respond(200, nil)
		})
		equal(t, "errors", errors.Join(together(t, c, 5)...), nil)
	})
}

func TestConcurrencyFallsUnderARateLimitAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		active, allowed, peak, refused := 0, 4, 0, 0
		c := patient(t, 32, func(*http.Request) (*http.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			if active >= allowed {
				refused++
				return respond(429, nil)
			}
			active++
			peak = max(peak, active)
			mu.Unlock()
			time.Sleep(time.Second)
			mu.Lock()
			active--
			return respond(200, nil)
		})
		equal(t, "errors", errors.Join(together(t, c, 200)...), nil)
		if refused > 150 { // Without slowing down there are over a thousand.
			t.Errorf("%d requests were refused", refused)
		}
		allowed = 100
		equal(t, "errors", errors.Join(together(t, c, 500)...), nil)
		equal(t, "peak", peak, 32)
	})
}

func TestAFatalErrorReleasesCallersInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		c := patient(t, 4, func(r *http.Request) (*http.Response, error) {
			if requests.Add(1) == 4 {
				return respond(401, nil)
			}
			<-r.Context().Done()
			return nil, r.Context().Err()
		})
		start := time.Now()
		for _, err := range together(t, c, 20) {
			wantError(t, err, chat.ErrFatal, "set "+genericKey)
		}
		equal(t, "waited", time.Since(start), 0)
		equal(t, "requests", requests.Load(), 4)
	})
}

func TestAWaiterTakesOverFromACallerThatLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		c := patient(t, 1, func(r *http.Request) (*http.Response, error) {
			if requests.Add(1) > 1 {
				return respond(200, nil)
			}
			<-r.Context().Done()
			return nil, r.Context().Err()
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() {
			_, err := c.Turn(ctx, ask("hi", 0))
			equal(t, "the first caller's error", err, context.DeadlineExceeded)
		}()
		synctest.Wait()
		equal(t, "live", mustTurn(t, c, ask("hi", 0)).Usage.LiveTurns, 1)
	})
}

func TestALocalModelMayTakeMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, Config{Model: "ollama:m", Transport: transport(func(r *http.Request) (*http.Response, error) {
			if err := sleep(r.Context(), 14*time.Minute); err != nil {
				return nil, err
			}
			return respond(200, nil)
		})}, nil, nil)
		equal(t, "text", mustTurn(t, c, ask("hi", 0)).Message.Text, "ok")
	})
}

func TestCloseWaitsBrieflyForRepliesOnTheirWay(t *testing.T) {
	for delay, want := range map[time.Duration]int{2 * time.Second: 1, time.Minute: 0} {
		synctest.Test(t, func(t *testing.T) {
			c := patient(t, 1, func(r *http.Request) (*http.Response, error) {
				if err := sleep(r.Context(), delay); err != nil {
					return nil, err
				}
				return respond(200, nil)
			})
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			start := time.Now()
			_, err := c.Turn(ctx, ask("hi", 0))
			wantError(t, err, context.DeadlineExceeded)
			equal(t, "close", c.cache.Close(), nil)
			equal(t, "stored", len(c.cache.used), want)
			equal(t, "waited", time.Since(start), min(delay, grace+time.Millisecond))
		})
	}
}
