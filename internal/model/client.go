// Package model takes chat turns from hosted and local models.
//
// A [Client] answers from the [Cache] where it can, and otherwise asks its provider within the [Budget].
// Passing faults are retried here. What the model got wrong is a reply; an error means nothing was measured.
// No vendor type leaves the package, and a key goes only to the provider it belongs to.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	"toolhone/internal/chat"
)

// Config says which model to ask, and how.
type Config struct {
	// Model is provider:id or a bare id.
	Model   string
	BaseURL string
	// APIKey, if set, is used in place of any key in the environment.
	APIKey      string
	Temperature *float64
	// MaxTokens caps a reply; 0 is 4096, or 1024 for a local model.
	MaxTokens int
	// Extra is a JSON object of further request settings.
	Extra json.RawMessage
	// PriceIn and PriceOut are USD per million tokens.
	PriceIn, PriceOut *float64
	// Jobs is the most requests in flight; 0 is 64.
	Jobs int
	// Offline answers only from stored turns, and needs no key.
	Offline bool
	// Getenv defaults to [os.Getenv].
	Getenv func(string) string
	// Warn is called at most once for each kind of trouble, from any goroutine.
	Warn func(string)
	// Transport, if set, carries the requests.
	Transport http.RoundTripper
}

// A Client is one model with its settings. It is safe for concurrent use.
type Client struct {
	name     string
	route    route
	settings settings
	identity digest
	offline  bool

	budget *Budget
	cache  *Cache
	meter  *meter
	gate   *gate
	link   *link
	lists  toolLists

	// What the provider has said it needs, in refusing a request.
	responses, completionTokens atomic.Bool

	warn   func(string)
	warned sync.Map
}

// Open checks the configuration and returns a client, without using the network.
// A nil budget has no ceiling in dollars, and a nil cache is kept in memory.
func Open(c Config, b *Budget, cache *Cache) (*Client, error) {
	if c.Getenv == nil {
		c.Getenv = os.Getenv
	}
	r, err := resolve(c)
	if err != nil {
		return nil, err
	}
	s, err := newSettings(c, r)
	if err != nil {
		return nil, err
	}
	m, err := newMeter(c, r)
	if err != nil {
		return nil, err
	}
	client := &Client{
		name: c.Model, route: r, settings: s, identity: s.digest(), offline: c.Offline,
		budget: cmp.Or(b, NewBudget(math.Inf(1), 0)), cache: cmp.Or(cache, newCache()), meter: m,
		gate: newGate(cmp.Or(max(c.Jobs, 0), 64)), link: newLink(c, r, s), warn: c.Warn,
	}
	client.responses.Store(r.provider.openAI && needsResponses(r.id))
	client.completionTokens.Store(r.provider.openAI)
	return client, nil
}

// Name is the model as the user named it.
func (c *Client) Name() string { return c.name }

// Provider is the provider's prefix, or "compatible" for any other URL.
func (c *Client) Provider() string { return c.route.provider.name }

// Local reports whether the model runs on the user's own hardware.
func (c *Client) Local() bool { return c.route.local }

// Turn implements [chat.Model].
func (c *Client) Turn(ctx context.Context, r chat.Request) (chat.Reply, error) {
	tools := digestTools(r.Tools)
	k := turnKey(c.identity, tools, r)
	for ctx.Err() == nil {
		if t, ok := c.cache.get(k); ok {
			reply := t.reply(chat.Usage{CachedTurns: 1})
			c.budget.count(reply.Usage)
			return reply, nil
		}
		if c.offline {
			return chat.Reply{}, fmt.Errorf("%w: no stored turn of %s matches this request", chat.ErrOffline, c.name)
		}
		f, first := c.cache.join(k)
		if first {
			return c.lead(ctx, f, r, c.lists.get(tools, r.Tools, c.route.provider))
		}
		select {
		case <-f.done: // Stored by now, or else it is this caller's turn to ask.
		case <-ctx.Done():
		case <-c.gate.alive.Done():
			return chat.Reply{}, context.Cause(c.gate.alive)
		}
	}
	return chat.Reply{}, ctx.Err()
}

// lead asks the provider in a goroutine of its own, so that a reply on its way is stored even if the caller leaves.
func (c *Client) lead(caller context.Context, f *flight, r chat.Request, tools *toolList) (chat.Reply, error) {
	ctx, cancel := context.WithCancel(caller)
	defer cancel()
	defer context.AfterFunc(c.gate.alive, cancel)()

	var reply chat.Reply
	var err error
	q := newQuestion(r, tools)
	go func() {
		defer c.cache.leave(f)
		var t turn
		var paid chat.Usage
		if t, paid, err = c.ask(ctx, q); err != nil {
			return
		}
		var failed error
		if t, failed = c.cache.put(f.key, t); failed != nil {
			c.warnOnce("cache", "turns cannot be saved, so the next run will pay for them again: %v; check --cache-dir", failed)
		}
		reply = t.reply(paid)
	}()
	select {
	case <-f.done:
		if !errors.Is(err, context.Canceled) {
			return reply, err
		}
	case <-ctx.Done():
	}
	return chat.Reply{}, cmp.Or(context.Cause(c.gate.alive), caller.Err(), context.Canceled)
}

// Estimate is what the turn would likely use. A stored turn costs nothing.
func (c *Client) Estimate(r chat.Request) chat.Usage {
	tools := digestTools(r.Tools)
	if t, ok := c.cache.peek(turnKey(c.identity, tools, r)); ok {
		return t.reply(chat.Usage{CachedTurns: 1}).Usage
	}
	body := c.encodeChat(newQuestion(r, c.lists.get(tools, r.Tools, c.route.provider)))
	out := 150 // a call, with a little reasoning
	if len(r.Tools) == 0 {
		out = 800 // prose
	}
	return c.meter.usage(tokens{in: likelyTokens(len(body)), out: min(out, c.settings.MaxTokens)})
}

func (c *Client) warnOnce(kind, format string, args ...any) {
	if _, again := c.warned.LoadOrStore(kind, true); !again && c.warn != nil {
		c.warn(fmt.Sprintf(format, args...))
	}
}
