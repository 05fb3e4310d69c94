package model

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"toolhone/internal/chat"
	"toolhone/internal/model/modeltest"
	"toolhone/internal/toolset"
)

var noteTools = []toolset.Tool{{
	Name: "find_notes", Description: "Finds <notes> & more.",
	Schema: json.RawMessage(`{"type":"object","properties":{"zeta":{"type":"string"},"alpha":{"type":"integer","maximum":9007199254740993}}}`),
}}

func ask(prompt string, trial int) chat.Request {
	return chat.Request{Messages: []chat.Message{{Role: chat.User, Text: prompt}}, Tools: noteTools, Trial: trial}
}

// then continues a conversation with the model's reply and an answer to each of its calls.
func then(r chat.Request, reply chat.Reply) chat.Request {
	r.Messages = append(slices.Clip(r.Messages), reply.Message)
	for _, call := range reply.Message.Calls {
		r.Messages = append(r.Messages, chat.Message{Role: chat.Tool, CallID: call.ID, Text: "2 notes"})
	}
	return r
}

// agent calls find_notes, then answers.
func agent(r modeltest.Request) modeltest.Reply {
	if len(r.Results()) > 0 {
		return modeltest.Say("Done.")
	}
	return modeltest.Use("find_notes", "{ \"zeta\": \"<a & b>\u2028é\" }")
}

func always(reply modeltest.Reply) modeltest.Script {
	return func(modeltest.Request) modeltest.Reply { return reply }
}

func raw(status int, body string) modeltest.Reply { return modeltest.Reply{Status: status, Body: body} }

// inTurn gives the replies in order, and the last one from then on.
func inTurn(replies ...modeltest.Reply) modeltest.Script {
	var mu sync.Mutex
	return func(modeltest.Request) modeltest.Reply {
		mu.Lock()
		defer mu.Unlock()
		reply := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return reply
	}
}

func env(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

func serve(t testing.TB, script modeltest.Script) *modeltest.Server {
	return modeltest.New(t, script, modeltest.Options{})
}

// open returns a client that retries quickly.
func open(t testing.TB, c Config, b *Budget, cache *Cache) *Client {
	t.Helper()
	if c.Model == "" {
		c.Model = "m"
	}
	if c.Getenv == nil {
		c.Getenv = env()
	}
	client, err := Open(c, b, cache)
	if err != nil {
		t.Fatal(err)
	}
	client.gate.patience.backoff = time.Millisecond
	return client
}

func openCache(t testing.TB, dir string, o CacheOptions) *Cache {
	t.Helper()
	cache, err := OpenCache(dir, o)
	if err != nil {
		t.Fatal(err)
	}
	return cache
}

func mustTurn(t testing.TB, c *Client, r chat.Request) chat.Reply {
	t.Helper()
	reply, err := c.Turn(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// converse takes two turns, and returns the whole conversation.
func converse(t testing.TB, c *Client, r chat.Request) []chat.Message {
	t.Helper()
	r = then(r, mustTurn(t, c, r))
	return then(r, mustTurn(t, c, r)).Messages
}

// together takes n different turns at once.
func together(t testing.TB, c *Client, n int) []error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { _, errs[i] = c.Turn(t.Context(), ask("hi", i)) })
	}
	wg.Wait()
	return errs
}

func wantError(t testing.TB, err, kind error, phrases ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got error %v, want %v with %q", err, kind, phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %q lacks %q", err, phrase)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// divert sends every request to the fake, whatever its host, after showing it to see.
func divert(s *modeltest.Server, see func(*http.Request)) transport {
	fake, _ := url.Parse(s.URL)
	return func(r *http.Request) (*http.Response, error) {
		see(r)
		r = r.Clone(r.Context())
		r.URL.Scheme, r.URL.Host = fake.Scheme, fake.Host
		return http.DefaultTransport.RoundTrip(r)
	}
}
