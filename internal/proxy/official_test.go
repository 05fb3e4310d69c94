package proxy

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"toolhone/internal/proc"
	"toolhone/internal/server/servertest"
)

func everything(t testing.TB) []string {
	return []string{"node", filepath.Join(servertest.Packages(t), "node_modules/@modelcontextprotocol/server-everything/dist/index.js")}
}

// everythingURL starts server-everything on streamable HTTP.
func everythingURL(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := l.Addr().String()
	l.Close()
	cmd := exec.Command("node", everything(t)[1], "streamableHttp")
	cmd.Env = append(proc.Env(), "PORT="+strings.TrimPrefix(address, "127.0.0.1:"))
	p, err := proc.Start(t.Context(), cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	for range 1200 {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return "http://" + address + "/mcp"
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("server-everything did not start")
	return ""
}

// An official client must see the same through the proxy as without it, but for two descriptions.
func TestOfficialClients(t *testing.T) {
	packages := servertest.Packages(t)
	proxy := []string{os.Args[0], "proxy", `{"echo": {"description": "New <tool> text", "parameters": {"message": "New parameter text"}}}`}
	rewrite := strings.NewReplacer("Echoes back the input string", "New <tool> text", "Message to echo", "New parameter text")
	for name, client := range map[string][]string{
		"TypeScript": {"node", "testdata/client.cjs"},
		"Python":     {filepath.Join(packages, "venv/bin/python"), "testdata/client.py"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tour := func(server ...string) string {
				var out bytes.Buffer
				cmd := exec.Command(client[0], slices.Concat(client[1:], server)...)
				cmd.Stdout, cmd.Env = &out, append(proc.Env(), "NODE_PATH="+filepath.Join(packages, "node_modules"))
				if err := proc.Run(t.Context(), cmd); err != nil {
					t.Fatal(err)
				}
				return out.String()
			}
			want := rewrite.Replace(tour(everything(t)...))
			for _, part := range []string{"New <tool> text", "New parameter text", "tour-root", "tour-sample", `"progress":true`, `"long":1000006`, "humidity"} {
				if !strings.Contains(want, part) {
					t.Fatalf("the direct tour lacks %q", part)
				}
			}
			for _, server := range [][]string{everything(t), {everythingURL(t)}} {
				if got := tour(slices.Concat(proxy, server)...); got != want {
					t.Errorf("through the proxy to %s:\n%s\nwant:\n%s", server[0], got, want)
				}
			}
		})
	}
}
