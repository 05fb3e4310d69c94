package model

import (
	"cmp"
	"errors"
	"sync"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
)

// tokens are what a provider counted for one request.
type tokens struct {
	in, out         int
	cached, written int      // the parts of in that the provider's own cache read and wrote
	cost            *float64 // if the provider reports it
}

func readTokens(usage gjson.Result) tokens {
	count := func(paths ...string) (n int) {
		for _, path := range paths {
			n = max(n, int(min(usage.Get(path).Num, 1e9)))
		}
		return n
	}
	t := tokens{in: count("prompt_tokens", "input_tokens"), out: count("completion_tokens", "output_tokens")}
	t.cached = min(t.in, count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"))
	t.written = min(t.in-t.cached, count("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens"))
	t.out = max(t.out, count("total_tokens")-t.in) // Gemini counts thinking only in the total.
	if cost := usage.Get("cost"); cost.Type == gjson.Number && isAmount(cost.Num) {
		t.cost = new(cost.Num)
		if upstream := usage.Get("cost_details.upstream_inference_cost").Num; usage.Get("is_byok").Bool() && isAmount(upstream) {
			*t.cost += upstream // With the user's own key, OpenRouter's cost is only its fee.
		}
	}
	return t
}

// guess fills in counts that the provider left out, so that such turns are not free.
func (t *tokens) guess(requestBytes int, reply chat.Message) {
	if t.in > 0 {
		return
	}
	size := len(reply.Text) + len(reply.Echo)
	for _, call := range reply.Calls {
		size += len(call.Name) + len(call.Args) + len(call.Malformed)
	}
	t.in, t.out = likelyTokens(requestBytes), cmp.Or(t.out, likelyTokens(size))
}

func likelyTokens(bytes int) int { return (bytes + 3) / 4 }

// A meter turns one model's tokens into money.
type meter struct {
	price   *price
	local   bool
	reports bool // the provider is known to report costs

	mu      sync.Mutex
	replied bool
	rate    float64 // the highest reported cost per token so far
}

func newMeter(c Config, r route) (*meter, error) {
	m := &meter{local: r.local, reports: r.provider.name == "openrouter"}
	switch in, out := c.PriceIn, c.PriceOut; {
	case in == nil && out == nil:
		if !r.local {
			m.price = listPrice(r.provider.name, r.id)
		}
	case in == nil || out == nil:
		return nil, errors.New("only one price is given; give both --price-in and --price-out, in USD per million tokens")
	case !isAmount(*in) || !isAmount(*out):
		return nil, errors.New("a price is not an amount; give --price-in and --price-out as 0 or more, in USD per million tokens")
	default:
		m.price = &price{rates: rates{*in, *in, *in, *out}}
	}
	return m, nil
}

func (m *meter) usage(t tokens) chat.Usage {
	u := chat.Usage{LiveTurns: 1, InputTokens: t.in, OutputTokens: t.out}
	switch {
	case t.cost != nil:
		u.CostUSD = *t.cost
	case m.price != nil:
		u.CostUSD = m.price.of(t)
	default:
		u.Unpriced = !m.local
	}
	return u
}

func (m *meter) learn(t tokens) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replied = m.replied || t.in > 0
	if t.cost != nil && t.in > 0 {
		m.rate = max(m.rate, *t.cost/float64(t.in+t.out))
	}
}

// worst is the most that a request can use. No token is shorter than a byte,
// and providers add a few hundred tokens of their own about tools.
func (m *meter) worst(requestBytes, maxTokens int) hold {
	t := tokens{in: requestBytes + 512, out: maxTokens}
	m.mu.Lock()
	defer m.mu.Unlock()
	var h hold
	switch {
	case m.price != nil:
		h.most[dollars] = max(m.price.most(t), m.rate*float64(t.in+t.out))
	case m.rate > 0:
		h.most[dollars] = m.rate * float64(t.in+8*t.out) // Output costs up to eight times what input does.
	case m.local:
		h.most[local] = float64(t.in + t.out)
	default:
		h.most[unpriced] = float64(t.in + t.out)
		h.alone = m.reports && !m.replied
	}
	return h
}
