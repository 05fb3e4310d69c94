// Package docs holds the tests that keep the manual true.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/checkout"
	"toolhone/internal/model"
	"toolhone/internal/model/modeltest"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// blocks returns the text of a page's code blocks in one language.
func blocks(page, lang string) []string {
	var found []string
	for _, m := range regexp.MustCompile("(?s)```"+lang+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, m[1])
	}
	return found
}

// sh runs a script with no model or key set, but for those in env, and returns its standard output.
func sh(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	unset := append(model.KeyVars(), "TOOLHONE_MODEL", "TOOLHONE_BASE_URL")
	cmd := exec.Command("sh", "-ec", "unset "+strings.Join(unset, " ")+"\n"+"export _=_ "+strings.Join(env, " ")+"\n"+script)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", script, err, out, &stderr)
	}
	return string(out)
}

const commitAll = "git init -q; git add -A; git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm all\n"

func TestReadmeCommands(t *testing.T) {
	repo, err := checkout.Find(t.Context(), "..")
	if err != nil {
		t.Fatal(err)
	}
	work := t.TempDir()
	if err := repo.Copy(t.Context(), filepath.Join(work, "origin")); err != nil {
		t.Fatal(err)
	}
	sh(t, work, "cd origin\n"+commitAll+`git clone -q "file://$PWD" ../clone`)
	clone := filepath.Join(work, "clone")
	commands := blocks(read(t, "../README.md"), "sh")

	// The first replays the example and ends with a patch that applies.
	out := sh(t, clone, commands[0])
	before, patch, _ := strings.Cut(out, "diff --git")
	if !strings.Contains(strings.ToLower(before), "replayed") || !strings.Contains(before, "Head with suggestions") {
		t.Errorf("no replay notice or score table:\n%s", out)
	}
	if shown := strings.TrimSpace(blocks(read(t, "../README.md"), "text")[0]); !strings.Contains(out, shown) {
		t.Errorf("the README shows\n%s\nbut the command prints\n%s", shown, out)
	}
	if err := os.WriteFile(filepath.Join(work, "patch"), []byte("diff --git"+patch), 0o644); err != nil {
		t.Fatal(err)
	}
	sh(t, clone, `test -z "$(git status --porcelain)"; git apply --check ../patch`)

	// The others install it, and use it from an unpacked archive in someone else's repository.
	install := slices.IndexFunc(commands, func(c string) bool { return strings.Contains(c, "go install") })
	use := slices.IndexFunc(commands, func(c string) bool { return strings.Contains(c, "toolhone init") })
	sh(t, clone, commands[install], "GOBIN="+filepath.Join(work, "built"))
	sh(t, work, `tar -czf toolhone.tar.gz -C built toolhone; mkdir bin user; tar -xzf toolhone.tar.gz -C bin
		mkdir user/cmd; cp -R clone/scenarios.example/notes/server user/cmd/server; cp clone/go.mod clone/go.sum user; cd user
		`+commitAll+"git branch -M main")
	provider := modeltest.New(t, lister, modeltest.Options{})
	out = sh(t, filepath.Join(work, "user"), commands[use], `PATH="`+work+`/bin:$PATH"`,
		"TOOLHONE_MODEL=scripted", "TOOLHONE_BASE_URL="+provider.URL, "XDG_CACHE_HOME="+filepath.Join(work, "cache"),
		`GOCACHE="`+strings.TrimSpace(sh(t, work, "go env GOCACHE"))+`"`)
	if !strings.Contains(out, "100.0%") {
		t.Errorf("no score:\n%s", out)
	}
}

// lister drafts one scenario, and passes it.
func lister(r modeltest.Request) modeltest.Reply {
	switch {
	case len(r.Tools) == 0:
		return modeltest.Say(`{"scenarios": [{"id": "all", "prompt": "What have I jotted down?", "expected_tool": "list_notes"}]}`)
	case len(r.Results()) == 0:
		return modeltest.Use("list_notes", "{}")
	}
	return modeltest.Say("Done.")
}

func TestReadmeWorkflowLints(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	cmd := exec.Command("actionlint", "-")
	cmd.Stdin = strings.NewReader(blocks(read(t, "../README.md"), "yaml")[0])
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestLinks(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	code, punctuation := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`[^a-z0-9 \n#_-]`)
	for _, page := range append(pages, "../README.md", "../scenarios.example/README.md") {
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if m[2] != "" {
				slugs := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(read(t, target)), ""), " ", "-")
				if !strings.Contains(slugs, "#-"+m[2]+"\n") {
					t.Errorf("%s: %s has no heading #%s", page, target, m[2])
				}
			}
		}
	}
}
