// Package modeltest is a scripted OpenAI-compatible provider on loopback, for tests and benchmarks.
// It refuses what real providers refuse, and can be slow or fail on purpose.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Request is a chat completions request, decoded.
type Request struct {
	Model    string
	Messages []Message
	Tools    []Tool
	Header   http.Header
	Body     []byte
}

// A Message is one entry of the conversation.
type Message struct {
	Role, Text, CallID string
	Calls              []Call
}

// A Tool is a tool as the model sees it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"parameters"`
}

// A Call is a tool call. Args is sent as it is, so it can be malformed. An empty ID is filled in.
type Call struct{ ID, Name, Args string }

// Prompt is the last user message.
func (r Request) Prompt() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			return m.Text
		}
	}
	return ""
}

// Results are the tools' answers since the last user message. There are none on a trial's first turn.
func (r Request) Results() []string {
	var results []string
	for _, m := range r.Messages {
		switch m.Role {
		case "user":
			results = nil
		case "tool":
			results = append(results, m.Text)
		}
	}
	return results
}

// Tool finds a tool by name, or returns the zero Tool.
func (r Request) Tool(name string) Tool {
	if i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return r.Tools[i]
	}
	return Tool{}
}

// A Reply is the scripted model's turn or, if Status is set, a raw HTTP response.
type Reply struct {
	Text  string
	Calls []Call
	// InputTokens and OutputTokens default to a quarter of the bytes.
	InputTokens, OutputTokens int
	// CostUSD, if not 0, is reported as the turn's cost.
	CostUSD float64

	Status int
	Header http.Header
	Body   string
}

// Say answers in words.
func Say(text string) Reply { return Reply{Text: text} }

// Use calls one tool.
func Use(name, args string) Reply { return Reply{Calls: []Call{{Name: name, Args: args}}} }

// Fail answers with an error in OpenAI's shape.
func Fail(status int, code, message string) Reply {
	return Reply{Status: status, Body: encode(dict{"error": dict{"code": code, "message": message}})}
}

// A Script plays the model. It is called from many goroutines at once.
type Script func(Request) Reply

// Options make the provider harder to use.
type Options struct {
	// Latency is added to every scripted reply.
	Latency time.Duration
	// Faults is the share of requests that get a 429, a 500, a 503, a reset or an error inside a 200.
	Faults float64
	Seed   uint64
	// Key, if set, is the only bearer token accepted.
	Key string
}

// Counts say what the provider has seen.
type Counts struct {
	// Requests counts all; Replies reached the script; Faults were injected; Refused were invalid.
	Requests, Replies, Faults, Refused int
	// Peak is the most requests that were in progress at once.
	Peak int
}

// A Server is the provider. It is also an [http.Handler].
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	script  Script
	options Options
	http    *httptest.Server

	mu     sync.Mutex
	random *rand.Rand
	counts Counts
	active int
}

// New starts a provider that stops when the test ends.
func New(t testing.TB, script Script, o Options) *Server {
	s := Start(script, o)
	t.Cleanup(s.Close)
	return s
}

// Start starts a provider that the caller must close.
func Start(script Script, o Options) *Server {
	s := &Server{script: script, options: o, random: rand.New(rand.NewPCG(o.Seed, 1))}
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the provider.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Counts returns the counts so far.
func (s *Server) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var serial, fault int
	s.locked(func() {
		s.active++
		s.counts.Requests++
		s.counts.Peak = max(s.counts.Peak, s.active)
		serial = s.counts.Requests
		if s.random.Float64() < s.options.Faults {
			s.counts.Faults++
			fault = 1 + s.random.IntN(5)
		}
	})
	defer s.locked(func() { s.active-- })
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var reply Reply
	if fault > 0 {
		reply = inject(fault)
	} else {
		reply = s.answer(r, body, serial)
	}
	maps.Copy(w.Header(), reply.Header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, reply.Body) // The client may have left.
}

func inject(fault int) Reply {
	switch fault {
	case 1:
		reply := Fail(429, "rate_limit_exceeded", "Rate limit reached.")
		reply.Header = http.Header{"Retry-After-Ms": {"20"}}
		return reply
	case 2:
		return Fail(500, "server_error", "The server had an error.")
	case 3:
		return Reply{Status: 503, Body: "<html>Service Unavailable</html>"}
	case 4:
		return Reply{Status: 200, Body: `{"error":{"code":502,"message":"The upstream provider failed."}}`}
	}
	panic(http.ErrAbortHandler) // drops the connection
}

func (s *Server) answer(r *http.Request, body []byte, serial int) Reply {
	req, err := decode(body)
	var refusal Reply
	switch {
	case r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/chat/completions"):
		refusal = Fail(404, "not_found", "No such path.")
	case s.options.Key != "" && r.Header.Get("Authorization") != "Bearer "+s.options.Key:
		refusal = Fail(401, "invalid_api_key", "Incorrect API key provided: "+r.Header.Get("Authorization"))
	case err != nil:
		refusal = Fail(400, "invalid_request_error", err.Error())
	}
	if refusal.Status != 0 {
		s.locked(func() { s.counts.Refused++ })
		return refusal
	}
	s.locked(func() { s.counts.Replies++ })
	req.Header = r.Header
	reply := s.script(req)
	select {
	case <-time.After(s.options.Latency):
	case <-r.Context().Done():
	}
	if reply.Status == 0 {
		reply.Status, reply.Body = 200, completion(req, reply, serial)
	}
	return reply
}

type dict = map[string]any

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func completion(req Request, reply Reply, serial int) string {
	message, finish, size := dict{"role": "assistant", "content": reply.Text}, "stop", len(reply.Text)
	var calls []dict
	for i, c := range reply.Calls {
		id := cmp.Or(c.ID, fmt.Sprintf("call_%d_%d", serial, i)) // new each time, as a real provider's is
		calls = append(calls, dict{"id": id, "type": "function", "function": dict{"name": c.Name, "arguments": c.Args}})
		size += len(c.Name) + len(c.Args)
	}
	if calls != nil {
		message["tool_calls"], finish = calls, "tool_calls"
	}
	in, out := cmp.Or(reply.InputTokens, len(req.Body)/4), cmp.Or(reply.OutputTokens, size/4+1)
	usage := dict{"prompt_tokens": in, "completion_tokens": out, "total_tokens": in + out}
	if reply.CostUSD != 0 {
		usage["cost"] = reply.CostUSD
	}
	return encode(dict{
		"id": fmt.Sprint("chatcmpl-", serial), "object": "chat.completion", "model": req.Model, "usage": usage,
		"choices": []dict{{"index": 0, "message": message, "finish_reason": finish}},
	})
}
