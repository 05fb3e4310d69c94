package server_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolhone/internal/server"
	"toolhone/internal/server/servertest"
	"toolhone/internal/suite"
)

// transports maps a name to the value of Config.HTTP.
var transports = map[string]string{"stdio": "", "http json": "json", "http stream": "stream", "legacy sse": "sse"}

// startedBy is a suite that starts c on the transport that c names.
func startedBy(t testing.TB, c config) *suite.Suite {
	s := suiteOf(t, c)
	if c.HTTP != "" {
		s.Server.Args, s.Server.URL = append(s.Server.Args, "127.0.0.1:{{port}}"), "http://127.0.0.1:{{port}}/mcp"
	}
	return s
}

// logOf makes c log, and returns a count of the lines that start with a prefix.
func logOf(t testing.TB, c *config) func(prefix string) int {
	c.Log = filepath.Join(t.TempDir(), "log")
	return func(prefix string) int {
		data, _ := os.ReadFile(c.Log)
		return strings.Count("\n"+string(data), "\n"+prefix)
	}
}

func TestEveryRevisionAndTransport(t *testing.T) {
	const schema = `{"type":"object","properties":{"zeta":{"type":"integer","maximum":9007199254740993},"alpha":{"type":"string"}},"x-later":true}`
	for name, transport := range transports {
		for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
			if transport == "sse" && version == "2026-07-28" {
				continue
			}
			t.Run(name+" "+version, func(t *testing.T) {
				h := open(t, startedBy(t, config{
					Protocol: version, HTTP: transport, Instructions: "Be brief.", PageSize: 1,
					Tools: []tool{{Name: "first"}, {Name: "a.dotted/name", Schema: json.RawMessage(schema)}},
				}), server.Options{})
				set := h.Tools()
				if len(set.Tools) != 2 || string(set.Tools[1].Schema) != schema || set.Instructions != "Be brief." {
					t.Errorf("listed %+v", set)
				}
				const args = `{"zeta":9007199254740993,"alpha":"a"}`
				for range 2 {
					wantText(t, begin(t, h), "a.dotted/name", args, args)
				}
			})
		}
	}
}

func TestServersThatChokeOnDiscovery(t *testing.T) {
	for _, how := range []string{"exit", "ignore"} {
		c := config{Discover: how, Tools: tools("echo")}
		count := logOf(t, &c)
		wantText(t, begin(t, open(t, suiteOf(t, c), server.Options{})), "echo", `{}`, `{}`)
		if count("start") != 1 {
			t.Errorf("%s: %d starts, want 1", how, count("start"))
		}
	}
}

func TestDialectIsRemembered(t *testing.T) {
	c := config{Protocol: "2026-07-28", Tools: tools("echo")}
	count := logOf(t, &c)
	h := open(t, suiteOf(t, c), server.Options{})
	for range 3 {
		wantText(t, begin(t, h), "echo", `{}`, `{}`)
	}
	if count("initialize") != 1 || count("tools/list") != 1 {
		t.Errorf("%d handshakes and %d lists, want one of each", count("initialize"), count("tools/list"))
	}
}

func TestCursors(t *testing.T) {
	for cursor, want := range map[string]string{"": "abcde", "empty": "abcde", "empty-end": "abcde", "stuck": "ab", "endless": "ab"} {
		for _, c := range []config{{}, {Protocol: "2026-07-28", HTTP: "json"}} {
			c.Cursor, c.PageSize, c.Tools = cursor, 2, tools("a", "b", "c", "d", "e")
			if got := strings.Join(open(t, startedBy(t, c), server.Options{}).Tools().Names(), ""); got != want {
				t.Errorf("cursor %q, revision %q: listed %q, want %q", cursor, c.Protocol, got, want)
			}
		}
	}
	_, err := server.Open(t.Context(), suiteOf(t, config{Cursor: "endless"}), server.Options{})
	if err == nil || !strings.Contains(err.Error(), "more than 1000 pages") {
		t.Errorf("endless empty pages gave %v", err)
	}
}

func TestLogLinesOnStandardOutput(t *testing.T) {
	noise := []string{
		"Listening...", "", `{"level":"info","id":1}`, "[INFO] ready", `[1,2]`, `{"broken`, `42`,
		`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}`,
		`{"jsonrpc":"2.0","id":2,"method":"roots/list"}`, // the id of one of our own requests
		`[{"jsonrpc":"2.0","id":"p","method":"ping"}]`,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}`,
		`{"jsonrpc":"2.0","id":999,"result":{}}`,
	}
	b := begin(t, open(t, suiteOf(t, config{Noise: noise, Tools: tools("echo")}), server.Options{}))
	wantText(t, b, "echo", `{"n":1}`, `{"n":1}`)
	wantText(t, b, "echo", `{"n":2}`, `{"n":2}`)
}

func TestHeaderParameters(t *testing.T) {
	h := open(t, startedBy(t, config{Protocol: "2026-07-28", HTTP: "json", Tools: []tool{
		{Name: "good", Schema: json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)},
		{Name: "bad", Schema: json.RawMessage(`{"type":"object","properties":{"list":{"type":"array","x-mcp-header":"a b"}}}`)},
	}}), server.Options{})
	if got := h.Tools().Names(); !slices.Equal(got, []string{"good", "bad"}) {
		t.Errorf("listed %v", got)
	}
	for range 2 {
		wantText(t, begin(t, h), "good", `{"region":"eu"}`, `{"region":"eu"}`)
	}
}

func TestResults(t *testing.T) {
	tests := []struct {
		name, result, want string
		isError            bool
	}{
		{"texts", `{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`, "a\nb", false},
		{"nothing", `{}`, "", false},
		{"structured alone", `{"content":[],"structuredContent":{"z":9007199254740993,"a":1}}`, `{"z":9007199254740993,"a":1}`, false},
		{"structured with text", `{"content":[{"type":"text","text":"22 C"}],"structuredContent":{"t":22}}`, "22 C", false},
		{"error details", `{"isError":true,"content":[{"type":"text","text":"No."}],"structuredContent":{"retry":5}}`, "No.\n{\"retry\":5}", true},
		{"error said twice", `{"isError":true,"content":[{"type":"text","text":"{\"a\": 1}"}],"structuredContent":{"a":1}}`, `{"a": 1}`, true},
		{"bad base64", `{"content":[{"type":"image","mimeType":"image/png","data":"!!"}]}`, "[image: image/png]", false},
		{"unknown type", `{"content":[{"type":"hologram"},{"type":"text","text":"t"}]}`, "[hologram]\nt", false},
		{"link", `{"content":[{"type":"resource_link","uri":"n://1","name":"One"}]}`, "[resource: n://1, One]", false},
		{"embedded", `{"content":[{"type":"resource","resource":{"uri":"n://1","text":"body"}}]}`, "[resource: n://1]\nbody", false},
		{"blob", `{"content":[{"type":"resource","resource":{"uri":"n://1","mimeType":"a/b","blob":"AA=="}}]}`, "[resource: n://1, a/b]", false},
		{
			"input required", `{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":{"message":"Sure?","requestedSchema":{"type":"object"}}}}}`,
			"The tool needs input from the user or the client, and none can be given.", true,
		},
		{"refused", "", "MCP error -32602: bad path", true},
	}
	c := config{Protocol: "2026-07-28"}
	for _, tt := range tests {
		c.Tools = append(c.Tools, tool{Name: tt.name, Result: json.RawMessage(tt.result), Do: "refuse", Text: "bad path"})
	}
	b := begin(t, open(t, suiteOf(t, c), server.Options{}))
	for _, tt := range tests {
		if r := call(t, b, tt.name, ``); r.Text != tt.want || r.IsError != tt.isError || r.Fault != "" {
			t.Errorf("%s: got %+v, want %q", tt.name, r, tt.want)
		}
	}
	for name, args := range map[string]string{"absent": `{}`, "texts": `[1]`, "link": `{"a":"`} {
		if r := call(t, b, name, args); !r.IsError || r.Fault != "" {
			t.Errorf("%s(%s) = %+v, want an error result", name, args, r)
		}
	}
}

func serve(t *testing.T, handler http.Handler) string {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

func TestSharedURL(t *testing.T) {
	c := config{Tools: tools("echo"), Headers: map[string]string{"Authorization": "Bearer long-token"}}
	count := logOf(t, &c)
	var status atomic.Int64
	inner := servertest.Handler(c)
	s := &suite.Suite{Server: suite.Server{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if code := status.Load(); code != 0 {
			w.WriteHeader(int(code))
			return
		}
		inner.ServeHTTP(w, r)
	}))}}
	if _, err := server.Open(t.Context(), s, server.Options{}); err == nil || !strings.Contains(err.Error(), "401 Unauthorized; check the credentials") {
		t.Errorf("without the header: %v", err)
	}
	t.Setenv("NOTES", "long-token")
	s.Server.Headers = map[string]string{"Authorization": "Bearer ${NOTES}"}
	h := open(t, s, server.Options{})
	for _, code := range []int64{429, 500, 503} {
		b := begin(t, h)
		wantText(t, b, "echo", `{"a":"long-token"}`, `{"a":"${NOTES}"}`)
		status.Store(code)
		if r, err := b.Call(t.Context(), "echo", nil); err == nil {
			t.Errorf("HTTP %d was scored as %+v", code, r)
		}
		status.Store(0)
	}
	if h.Close(); count("DELETE") != 4 {
		t.Errorf("%d of 4 sessions were ended", count("DELETE"))
	}
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	var leaked atomic.Bool
	other := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leaked.Store(leaked.Load() || r.Header.Get("X-Key") != "")
		w.WriteHeader(http.StatusForbidden)
	}))
	s := &suite.Suite{Server: suite.Server{URL: serve(t, http.RedirectHandler(other, http.StatusTemporaryRedirect)), Headers: map[string]string{"X-Key": "k"}}}
	if _, err := server.Open(t.Context(), s, server.Options{}); err == nil || leaked.Load() {
		t.Errorf("error %v; header leaked: %v", err, leaked.Load())
	}
}

func TestGoSDKServer(t *testing.T) {
	srv := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	type pair struct{ A, B int }
	mcp.AddTool(srv, &mcp.Tool{Name: "swap"}, func(_ context.Context, _ *mcp.CallToolRequest, in pair) (*mcp.CallToolResult, pair, error) {
		return nil, pair{in.B, in.A}, nil
	})
	get := func(*http.Request) *mcp.Server { return srv }
	for name, handler := range map[string]http.Handler{
		"sessions":  mcp.NewStreamableHTTPHandler(get, nil),
		"stateless": mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}),
		"sse":       mcp.NewSSEHandler(get, nil),
	} {
		t.Run(name, func(t *testing.T) {
			h := open(t, &suite.Suite{Server: suite.Server{URL: serve(t, handler)}}, server.Options{})
			wantText(t, begin(t, h), "swap", `{"A":1,"B":2}`, `{"A":2,"B":1}`)
		})
	}
}
