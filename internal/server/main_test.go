package server_test

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolhone/internal/server"
	"toolhone/internal/server/servertest"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

func TestMain(m *testing.M) {
	servertest.MainIfChild()
	os.Exit(m.Run())
}

type (
	config = servertest.Config
	tool   = servertest.Tool
)

// tools makes one tool for each behaviour, named after it.
func tools(behaviours ...string) []tool {
	var list []tool
	for _, do := range behaviours {
		list = append(list, tool{Name: do, Do: do})
	}
	return list
}

func suiteOf(t testing.TB, c config) *suite.Suite {
	return &suite.Suite{File: "suite.yaml", Server: servertest.Server(t, c)}
}

func open(t testing.TB, s *suite.Suite, o server.Options) *server.Host {
	t.Helper()
	h, err := server.Open(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

// expecting is a scenario that expects any of the host's tools.
func expecting(h *server.Host) suite.Scenario {
	return suite.Scenario{Expect: []suite.Expect{{Tools: h.Tools().Names()}}}
}

func begin(t testing.TB, h *server.Host) *server.Sandbox {
	b := h.Begin(t.Context(), expecting(h))
	t.Cleanup(b.Close)
	return b
}

func call(t testing.TB, b *server.Sandbox, name, args string) toolset.Result {
	t.Helper()
	r, err := b.Call(t.Context(), name, json.RawMessage(args))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantText(t testing.TB, b *server.Sandbox, name, args, want string) {
	t.Helper()
	if r := call(t, b, name, args); r != (toolset.Result{Text: want}) {
		t.Errorf("%s(%s) = %+v, want the text %q", name, args, r, want)
	}
}

func wantIn(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

// folder makes a folder from pairs of name and content.
func folder(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func freeAddress(t testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}
