package proxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"toolhone/internal/server/servertest"
)

const (
	initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize"}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	meta        = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

func TestURLWithSessions(t *testing.T) {
	t.Setenv("KEY", "k")
	for _, mode := range []string{"json", "stream"} {
		log, key := filepath.Join(t.TempDir(), "log"), map[string]string{"X-Key": "k"}
		handler := servertest.Handler(servertest.Config{HTTP: mode, Log: log, Headers: key, Tools: []servertest.Tool{{Name: "a", Description: "OLD"}, {Name: "h", Do: "hang"}}})
		c := connect(t.Context(), t, Options{Overrides: overrides(t, `{"a": "NEW"}`), URL: serve(t, handler.ServeHTTP), Headers: map[string]string{"X-Key": "${KEY}"}})
		c.send(initialize + "\n" + initialized + "\n" + `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"h"}}` + "\n" + list("2"))
		c.want("serverInfo")
		c.want(`"id":2`, `"description":"NEW"`)
		c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		c.send(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"a","arguments":{"z":1.50}}}`)
		c.in.Close()
		c.want(`{\"z\":1.50}`)
		code, err := c.wait()
		if seen, _ := os.ReadFile(log); code != 0 || err != nil || !strings.Contains(string(seen), "cancelled") || !strings.HasSuffix(string(seen), "DELETE\n") {
			t.Errorf("%s: status %d, %v; the server saw %q", mode, code, err, seen)
		}
	}
}

func TestStatelessURL(t *testing.T) {
	handler := servertest.Handler(servertest.Config{Protocol: "2026-07-28", Tools: []servertest.Tool{
		{Name: "a", Schema: json.RawMessage(`{"properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)},
	}})
	c := connect(t.Context(), t, Options{Overrides: overrides(t, `{"a": "NEW"}`), URL: serve(t, handler.ServeHTTP)})
	c.send(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{` + meta + `}}`)
	c.want("supportedVersions")
	c.send(`{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{` + meta + `}}`)
	c.want("NEW", `"ttlMs":60000`)
	c.send(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"a","arguments":{"region":"eu"},` + meta + `}}`)
	c.want(`"result"`, "eu")
}

func TestHeaderValue(t *testing.T) {
	for text, want := range map[string]string{"a b": "a b", " a": "=?base64?IGE=?=", "é": "=?base64?w6k=?=", "a\nb": "=?base64?YQpi?="} {
		if got := headerValue(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestStreams(t *testing.T) {
	answered := make(chan string, 1)
	c := connect(t.Context(), t, Options{Overrides: overrides(t, `{"a": "NEW"}`), URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		switch method := gjson.GetBytes(body, "method").Str; {
		case r.Header.Get("Last-Event-ID") == "e1":
			fmt.Fprintf(w, "data: %s\r\n\r\n", strings.Replace(listed("1"), ",", ",\r\ndata: ", 1))
		case r.Header.Get("Last-Event-ID") != "":
			w.WriteHeader(http.StatusMethodNotAllowed)
		case r.Method == http.MethodGet:
			fmt.Fprint(w, ": comment\nevent: ping\ndata: no\n\nid: g1\ndata: {\"id\":1,\"method\":\"roots/list\"}\n\n")
		case method == "tools/list":
			fmt.Fprint(w, "id: e1\nretry: 1\ndata:\n\ndata: {\"method\":\"notifications/progress\"}\n\n")
		case method == "":
			answered <- string(body)
			fallthrough
		default:
			w.WriteHeader(http.StatusAccepted)
		}
	})})
	c.send(initialized)
	c.want("roots/list")
	const roots = `{"id":1, "result":{"roots":[]}}`
	if c.send(roots); <-answered != roots {
		t.Error("the client's answer was changed")
	}
	c.send(list("1"))
	c.want("notifications/progress")
	c.want(`"2.0", "id":1`, "NEW")
}

func TestEveryRequestIsAnswered(t *testing.T) {
	var leaked atomic.Bool
	other := serve(t, func(http.ResponseWriter, *http.Request) { leaked.Store(true) })
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 401":          func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"its own words":     func(w http.ResponseWriter, _ *http.Request) { http.Error(w, `{"id":"x","error":"its own words"}`, 400) },
		"not JSON":          func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"without an answer": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/event-stream") },
		"cannot reach":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"it redirects":      http.RedirectHandler(other, http.StatusTemporaryRedirect).ServeHTTP,
	} {
		c := connect(t.Context(), t, Options{URL: serve(t, handler) + "?key=hidden"})
		c.send(list(`"x"`))
		if line, _ := c.out.ReadString('\n'); !strings.Contains(line, `"id":"x"`) || !strings.Contains(line, want) || strings.Contains(line, "hidden") {
			t.Errorf("got %q, want %q in it", line, want)
		}
	}
	if leaked.Load() {
		t.Error("a redirect to another host was followed")
	}
}

func TestLostSessionEndsTheProxy(t *testing.T) {
	c := connect(t.Context(), t, Options{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(sessionHeader) != "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set(sessionHeader, "s")
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":0,"result":{}}`)
	})})
	c.send(initialize + "\n" + list("1"))
	c.want(`"result"`)
	c.want(`"id":1`, "ended the session")
	if code, err := c.wait(); code != 2 || !errors.Is(err, errSessionLost) {
		t.Errorf("status %d, %v", code, err)
	}
}
