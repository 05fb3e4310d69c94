package draft

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

func TestRecipes(t *testing.T) {
	const built = `{"scripts": {"build": "tsc"}}`
	for _, c := range []struct{ files, here, command, name, build, start, steps string }{
		{"go.mod cmd/notes/main.go", "", "go run ./cmd/notes --dir x", "notes", "go build -o bin/notes ./cmd/notes", "bin/notes --dir x", "setup-go"},
		{"go.mod main.go", "", "go run .", "repo", "go build -o bin/repo .", "bin/repo", "setup-go"},
		{"go.mod main.go", "", "go run -tags x .", "x", "", "go run -tags x .", "setup-go"},
		{"go.mod cmd/a/main.go cmd/b/main.go out/b", "", "ROOT/out/b stdio", "b", "go build -o bin/b ./cmd/b", "bin/b stdio", "setup-go"},
		{"srv/go.mod srv/main.go srv/notes", "srv", "./notes", "notes", "(cd ./srv && go build -o bin/notes .)", "srv/bin/notes", "srv/go.mod"},
		{"go.mod main.go run.sh", "", "./run.sh", "repo", "", "./run.sh", "setup-go"},
		{"package.json package-lock.json dist/index.js", "", "node ROOT/dist/index.js", "repo", "npm ci && npm run build", "node dist/index.js", "setup-node"},
		{"pnpm-lock.yaml package.json a/package.json a/x.js", "a", "node x.js", "x", "pnpm install --frozen-lockfile && (cd ./a && pnpm run build)", "node a/x.js", "corepack"},
		{"package.json src/index.ts", "", "tsx src/index.ts", "repo", "npm install && npm run build", "npx tsx src/index.ts", "setup-node"},
		{"package.json", "", "npx -y @modelcontextprotocol/server-memory@1.2", "memory", "", "npx -y @modelcontextprotocol/server-memory@1.2", "setup-node"},
		{"package.json", "", "npx -y @scope/server-filesystem .", "filesystem", "", "npx -y @scope/server-filesystem .", "setup-node"},
		{"pyproject.toml uv.lock", "", "uv --directory ROOT run weather", "weather", "uv sync", "uv --directory . run weather", "setup-uv"},
		{"pyproject.toml uv.lock w.py", "", "python w.py", "w", "uv sync", ".venv/bin/python w.py", "setup-uv"},
		{"requirements.txt server.py", "", "python3 server.py", "repo", "python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt", ".venv/bin/python server.py", "setup-python"},
		{"pyproject.toml", "", "weather", "weather", "python3 -m venv .venv && .venv/bin/pip install -q .", ".venv/bin/weather", "setup-python"},
		{"", "", "uvx --with mcp<2 mcp-server-sqlite==1.0", "sqlite", "", "uvx --with mcp<2 mcp-server-sqlite==1.0", "setup-uv"},
		{"Cargo.toml target/release/srv", "", "target/release/srv", "srv", "cargo build --release", "target/release/srv", ""},
		{"Cargo.toml", "", "cargo run --bin srv -- -v", "srv", "cargo build --bin srv", "cargo run --bin srv -- -v", ""},
		{"", "", "docker run -i image", "repo", "", "docker run -i image", ""},
	} {
		t.Run(c.command, func(t *testing.T) {
			files := map[string]string{}
			for name := range strings.FieldsSeq(c.files) {
				files[name] = map[string]string{".go": "package main", ".json": built, ".sh": "#!/bin/sh", ".toml": "weather = 'w:main'"}[filepath.Ext(name)]
			}
			root := repository(t, files)
			words := strings.Fields(c.command)
			for i := range words {
				words[i] = strings.ReplaceAll(words[i], "ROOT", root)
			}
			l := place{root, filepath.Join(root, c.here)}.launch("", fromCommand(words))
			start := strings.Join(append([]string{l.saved.Command}, l.saved.Args...), " ")
			if l.name != c.name || l.saved.Build != c.build || start != c.start || !strings.Contains(l.steps, c.steps) {
				t.Errorf("got the name %q, build %q, command %q and steps %q", l.name, l.saved.Build, start, l.steps)
			}
		})
	}
}

func TestGoRecipeBuilds(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the recipe is for a POSIX shell")
	}
	root := repository(t, map[string]string{"it's/go.mod": "module x\n", "it's/cmd/hi/main.go": `package main; func main() { print("hi") }`})
	l := place{root, filepath.Join(root, "it's")}.launch("", fromCommand([]string{"go", "run", "./cmd/hi"}))
	if out, err := exec.Command("sh", "-c", l.saved.Build+` && "$0"`, l.saved.Command).CombinedOutput(); err != nil || string(out) != "hi" {
		t.Errorf("%s: %v: %s", l.saved.Build, err, out)
	}
}

const clientConfig = "\ufeff" + `{
  // As an editor allows it.
  "servers": {
    "local": {
      "command": "node",
      "args": ["${workspaceFolder}/index.js", "--api-key", "SECRET1", "--token=SECRET2", "-e", "DB_PASSWORD=SECRET3", "--port", "80", "--auth-mode",
        "--header", "Authorization: Bearer SECRET4", "postgres://me:SECRET5@db/x", "ghp_SECRET6abcdefgh", "{\"password\":\"SECRET7\"}"],
      "env": {"GITHUB_TOKEN": "SECRET8", "PIN": "4321", "DATABASE": "SECRET9", "LOG": "debug", "API": "https://example.com/v1",
        "HOOK": "https://example.com/SECRETabcdefghijklmnop", "A": "${env:MINE}", "B": "${input:my-key}", "C": "${C:-SECRET10}", "D": "${D:-80}",},
    },
    /* A remote one. */
    "remote": {"type": "sse", "url": "https://example.com/sse?key=SECRET11", "headers": {"Authorization": "Bearer SECRET12"}},
  },
}`

func TestNoSecretIsCopied(t *testing.T) {
	repository(t, map[string]string{"mcp.json": clientConfig, "index.js": ""})
	var live suite.Server
	o := scripted()
	o.Command, o.Config, o.Entry = nil, "mcp.json", "local"
	o.List = func(_ context.Context, s *suite.Suite) (toolset.Set, error) {
		live = s.Server
		return notes, nil
	}
	out, s := run(t, o)
	want := []string{"index.js", "--api-key", "${LOCAL_API_KEY}", "--token=${LOCAL_TOKEN}", "-e", "DB_PASSWORD=${LOCAL_DB_PASSWORD}", "--port", "80", "--auth-mode",
		"--header", "Authorization: Bearer ${LOCAL_AUTHORIZATION}", "${LOCAL_URL}", "${LOCAL_SECRET}", "${LOCAL_SECRET_2}"}
	if !slices.Equal(s.Server.Args, want) || live.Args[2] != "SECRET1" || live.Env["DATABASE"] != "SECRET9" {
		t.Errorf("saved %q, started with %+v", s.Server.Args, live)
	}
	for key, want := range map[string]string{"GITHUB_TOKEN": "${SERVER_GITHUB_TOKEN}", "PIN": "${PIN}", "LOG": "debug",
		"API": "https://example.com/v1", "A": "${MINE}", "B": "${MY_KEY}", "C": "${C}", "D": "${D:-80}"} {
		if got := s.Server.Env[key]; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	o.Entry = "remote"
	remote, s := run(t, o)
	if s.Server.URL != "${REMOTE_URL}" || s.Server.Transport != "sse" || s.Server.Headers["Authorization"] != "Bearer ${REMOTE_AUTHORIZATION}" {
		t.Errorf("got %+v", s.Server)
	}
	all := strings.Join(slices.Concat(out.Notes, remote.Notes), "\n")
	for _, file := range slices.Concat(out.Written, remote.Written) {
		all += read(t, file)
	}
	all = strings.ReplaceAll(all, "LOCAL_SECRET", "")
	if strings.Contains(all, "SECRET") || !strings.Contains(all, "  DATABASE: ${{ secrets.DATABASE }}\n") {
		t.Errorf("got\n%s", all)
	}
}

func TestConfigErrors(t *testing.T) {
	repository(t, map[string]string{"two.json": clientConfig, "none.json": "{}", "cut.json": "{\n\"a\": SECRET", "bare.json": `{"mcpServers": {"a": {}}}`})
	for _, c := range []struct{ file, entry, want string }{
		{"two.json", "", `two.json holds 2 servers; name one of ["local" "remote"]`},
		{"two.json", "locl", `two.json has no server "locl"`},
		{"none.json", "", "none.json: there is no server"},
		{"cut.json", "", "cut.json:2: this is not valid JSON;"},
		{"bare.json", "", `bare.json: the server "a" has no command and no url`},
	} {
		if _, _, err := readConfig(c.file, c.entry); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
