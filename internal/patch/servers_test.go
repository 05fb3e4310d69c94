package patch

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolhone/internal/server"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

const awkward = "Use \"a, b\" or `c`: 100% of ${d} in C:\\new."

// serve makes the repository's server a real process.
func (r *repo) serve(s suite.Server) {
	r.list = func(ctx context.Context, dir string) (toolset.Set, error) {
		host, err := server.Open(ctx, &suite.Suite{Server: s}, server.Options{Root: dir})
		if err != nil {
			return toolset.Set{}, err
		}
		defer host.Close()
		return host.Tools(), nil
	}
}

// patchAll requires that every target takes awkward text, and that the written patch gives it.
func (r *repo) patchAll(targets ...string) {
	var pairs []string
	for _, target := range targets {
		text := target + ". " + awkward
		if !strings.Contains(target, ".") {
			text += "\n\nMore."
		}
		pairs = append(pairs, target, text)
	}
	p := r.make(r.job("s", pairs...))
	if len(p.Applied) != len(targets) {
		r.Fatalf("unpatched: %+v", p.Unpatched)
	}
	must(r.T, Write(r.root, p))
	if left := r.job("s", pairs...).Edits; len(left) > 0 {
		r.Errorf("not in the written source: %+v", left)
	}
}

func TestGoServer(t *testing.T) {
	files := map[string]string{"main.go": strings.ReplaceAll(`package main

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type findArgs struct {
	ID    string ~json:"id" jsonschema:"An id"~
	Limit int    ~json:"limit"~
}

type readArgs struct {
	ID string ~json:"id" jsonschema:"An id"~
}

func nothing[T any](context.Context, *mcp.CallToolRequest, T) (*mcp.CallToolResult, any, error) {
	return nil, nil, nil
}

const readText = ~Read a note.~

func main() {
	s := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	mcp.AddTool(s, &mcp.Tool{Name: "find", Description: "Find " +
		"notes."}, nothing[findArgs])
	mcp.AddTool(s, &mcp.Tool{Name: "read", Description: readText}, nothing[readArgs])
	mcp.AddTool(s, &mcp.Tool{Name: "drop"}, nothing[struct{}])
	s.Run(context.Background(), &mcp.StdioTransport{})
}
`, "~", "`")}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join("..", "..", name))
		must(t, err)
		files[name] = string(data)
	}
	r := newRepo(t, files)
	r.serve(suite.Server{Build: "go build -buildvcs=false -ldflags=-w -o bin/notes.exe .", Command: "bin/notes.exe"})
	r.patchAll("find", "read", "drop", "read.id", "find.limit")
}

func installed(t *testing.T) string {
	dir := os.Getenv("TOOLHONE_TEST_SERVERS")
	if dir == "" {
		t.Skip("set TOOLHONE_TEST_SERVERS to a folder with node_modules/ and venv/")
	}
	return dir
}

func TestPythonServer(t *testing.T) {
	python := filepath.Join(installed(t), "venv", "bin", "python")
	r := newRepo(t, map[string]string{"notes.py": `try:
    from mcp.server.mcpserver import MCPServer
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer
from pydantic import BaseModel

app = MCPServer("notes")


class Filter(BaseModel):
    tag: str = "all"


@app.tool()
def find(query: str, only: Filter, limit: int = 5) -> str:
    """Find notes."""
    return ""


def read_note(query: str) -> str:
    """
    Read a note.
    """
    return ""


app.tool(name="read")(read_note)
app.run()
`})
	r.serve(suite.Server{Command: python, Args: []string{"notes.py"}})
	r.patchAll("find", "read", "read.query", "find.limit", "find.only.tag")
}

func TestNodeServer(t *testing.T) {
	modules := filepath.Join(installed(t), "node_modules")
	r := newRepo(t, map[string]string{"notes.cjs": `const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
const { z } = require('zod');

const server = new McpServer({ name: 'notes', version: '1' });
server.registerTool('find', {
  description: ['Find', 'notes.'].join('\n'),
  inputSchema: { id: z.string().describe('An id'), limit: z.number().optional() },
}, () => ({}));
server.registerTool('read', { inputSchema: { id: z.string().describe('An id') } }, () => ({}));
const Shelf = z.string().describe('A shelf');
server.registerTool('move', { inputSchema: z.object({ shelf: Shelf }).shape }, () => ({}));
server.registerTool('list', { inputSchema: { shelf: z.string() } }, () => ({}));
server.connect(new StdioServerTransport());
`})
	r.serve(suite.Server{Command: "node", Args: []string{"notes.cjs"}, Env: map[string]string{"NODE_PATH": modules}})
	r.patchAll("find", "read", "read.id", "find.limit", "move.shelf", "list.shelf")
}
