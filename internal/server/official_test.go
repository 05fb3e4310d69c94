package server_test

import (
	"path/filepath"
	"strings"
	"testing"

	"toolhone/internal/server"
	"toolhone/internal/server/servertest"
	"toolhone/internal/suite"
)

func npmServer(t testing.TB, name string, args ...string) suite.Server {
	main := filepath.Join(servertest.Packages(t), "node_modules/@modelcontextprotocol/server-"+name, "dist/index.js")
	return suite.Server{Command: "node", Args: append([]string{main}, args...)}
}

func TestOfficialFilesystem(t *testing.T) {
	s := &suite.Suite{Server: npmServer(t, "filesystem", "{{sandbox}}"), Fixtures: folder(t, "a.txt", "hello")}
	b := begin(t, open(t, s, server.Options{}))
	wantText(t, b, "read_text_file", `{"path":"/sandbox/a.txt"}`, "hello")
	wantText(t, b, "list_allowed_directories", `{}`, "Allowed directories:\n/sandbox")
	if r := call(t, b, "read_text_file", `{}`); !r.IsError {
		t.Errorf("bad arguments gave %+v", r)
	}
}

func TestOfficialEverything(t *testing.T) {
	for transport, path := range map[string]string{"stdio": "", "streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(transport, func(t *testing.T) {
			config := npmServer(t, "everything", transport)
			if path != "" {
				config.URL, config.Env = "http://127.0.0.1:{{port}}"+path, map[string]string{"PORT": "{{port}}"}
			}
			h := open(t, &suite.Suite{Server: config}, server.Options{})
			if _, ok := h.Tools().Tool("get-roots-list"); ok || h.Tools().Instructions == "" {
				t.Errorf("want instructions and no tool that needs roots; got %v", h.Tools().Names())
			}
			b := begin(t, h)
			wantText(t, b, "echo", `{"message":"hi"}`, "Echo: hi")
			if r := call(t, b, "get-tiny-image", `{}`); !strings.Contains(r.Text, "[image: image/png]") {
				t.Errorf("image shown as %q", r.Text)
			}
		})
	}
}

func TestOfficialPythonServer(t *testing.T) {
	const program = `
from mcp.server.mcpserver import MCPServer
app = MCPServer("sums", instructions="Add.")
@app.tool()
def add(zeta: int, alpha: int) -> int:
    return zeta + alpha
print("starting", flush=True)
app.run()
`
	python := filepath.Join(servertest.Packages(t), "venv/bin/python")
	h := open(t, &suite.Suite{Server: suite.Server{Command: python, Args: []string{"-c", program}}}, server.Options{})
	if params := h.Tools().Tools[0].Params(); len(params) != 2 || params[0].Path != "zeta" || h.Tools().Instructions != "Add." {
		t.Errorf("listed %+v", h.Tools())
	}
	wantText(t, begin(t, h), "add", `{"zeta":1,"alpha":2}`, "3")
}
