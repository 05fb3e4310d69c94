package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
)

// maxFaults is how often one turn may fail, rate limits aside. At one fault in five, that loses a turn in 250 million.
const maxFaults = 12

// ask gets one turn from the provider, through any faults that pass.
func (c *Client) ask(ctx context.Context, q question) (turn, chat.Usage, error) {
	var paid chat.Usage
	for tries, faults := 0, 0; ; tries++ {
		a, f, err := c.attempt(ctx, q, &paid)
		switch {
		case err != nil:
			return turn{}, paid, err
		case f == nil:
			if a.capped {
				c.warnOnce("capped", "a reply of %s was cut off at %d tokens and is scored as it stands; if that is common, raise --max-tokens", c.name, c.settings.MaxTokens)
			}
			paid.LiveTurns = 1
			return turn{Message: a.message, In: a.tokens.in, Out: a.tokens.out}, paid, nil
		case f.kind == adapted:
			continue
		case f.kind == truncated:
			return turn{}, paid, c.fatal(f)
		case f.kind == limited && tries < 10*maxFaults:
			c.warnOnce("limited", "%s is rate limited; slowing down", c.name)
		default:
			if faults++; f.kind == lost || faults >= maxFaults {
				return turn{}, paid, fmt.Errorf("%s: %s", c.name, f)
			}
		}
		if err := sleep(ctx, c.gate.backoff(tries)); err != nil {
			return turn{}, paid, err
		}
	}
}

func (c *Client) fatal(f *fault) error { return fmt.Errorf("%w: %s: %s", chat.ErrFatal, c.name, f) }

// attempt sends the question once, and adds its cost to paid.
func (c *Client) attempt(ctx context.Context, q question, paid *chat.Usage) (answer, *fault, error) {
	epoch, err := c.gate.enter(ctx)
	if err != nil {
		return answer{}, nil, err
	}
	defer c.gate.leave()

	r := c.prepare(q)
	h, err := c.budget.reserve(ctx, func() hold { return c.meter.worst(len(r.body), c.settings.MaxTokens) })
	if err != nil {
		return answer{}, nil, err
	}
	a, f := c.exchange(ctx, r, q)
	if f == nil {
		a.tokens.guess(len(r.body), a.message)
	}
	u := c.meter.usage(a.tokens)
	if f != nil {
		u.LiveTurns, u.Unpriced = 0, u.Unpriced && a.tokens.in > 0
	}
	c.meter.learn(a.tokens)
	c.budget.settle(h, u, f != nil && f.kind == timedOut)
	paid.Add(u)
	if f != nil && ctx.Err() != nil {
		return a, nil, ctx.Err()
	}
	if end := c.gate.note(epoch, f); end != nil {
		c.gate.stop(c.fatal(end))
		return a, nil, context.Cause(c.gate.alive)
	}
	return a, f, nil
}

// A request is a question in the form of one API.
type request struct {
	path   string
	body   []byte
	decode func(gjson.Result, question) (answer, bool)
}

func (c *Client) prepare(q question) request {
	if c.responses.Load() {
		return request{"responses", c.encodeResponses(q), decodeResponses}
	}
	return request{"chat/completions", c.encodeChat(q), decodeChat}
}

// exchange returns the tokens that the provider counted even with a fault.
func (c *Client) exchange(ctx context.Context, r request, q question) (answer, *fault) {
	res, err := c.link.do(ctx, r.path, r.body)
	if err != nil {
		return answer{}, c.networkFault(err)
	}
	var doc gjson.Result
	if gjson.ValidBytes(res.body) {
		doc = gjson.ParseBytes(res.body)
	}
	a, ok := r.decode(doc, q)
	a.tokens = readTokens(doc.Get("usage"))
	p, complained := readComplaint(res, doc)
	switch {
	case complained && p.modelsOwn():
		text := cmp.Or(p.detail.Get("failed_generation").Str, c.link.clean(p.message), "(unreadable)")
		a.message = chat.Message{Role: chat.Assistant, Calls: []chat.Call{brokenCall(text, q)}}
		return a, nil
	case complained && c.adapt(p, r):
		return a, &fault{kind: adapted}
	case complained:
		return a, c.classify(p, res, q)
	case !ok && (doc.Get("choices.0.finish_reason").Str == "content_filter" || doc.Get("incomplete_details.reason").Str == "content_filter"):
		return a, &fault{kind: lost, what: "the provider's content filter withheld the reply", fix: "reword the scenario"}
	case !ok:
		return a, &fault{what: "the answer holds no reply: " + c.link.clean(string(res.body)), fix: "check the base URL, or try again later"}
	}
	return a, c.checkContext(ctx, q, a.tokens.in)
}

// adapt switches to the form of request that a refusal asks for, and reports whether r had another.
func (c *Client) adapt(p complaint, r request) bool {
	switch {
	case p.status != 400 && p.status != 404 || r.path == "responses":
		return false
	case p.says("v1/responses", "responses api"):
		c.responses.Store(true)
		return true
	case p.says("max_completion_tokens") && gjson.GetBytes(r.body, "max_tokens").Exists() && p.says("unsupported", "not supported"):
		c.completionTokens.Store(true)
		return true
	}
	return false
}

func (q question) hasResults() bool {
	return slices.ContainsFunc(q.messages, func(m chat.Message) bool { return m.Role == chat.Tool })
}
