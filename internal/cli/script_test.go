package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"toolhone/internal/model/modeltest"
	"toolhone/internal/server/servertest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"toolhone":  func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"mcpserver": servertest.Main,
	})
}

// scripted picks the first tool whose description has the prompt's first word, and passes it what
// follows " with " as arguments. Asked without tools, as a rewriter is, it answers with reply.txt.
func scripted(dir string) modeltest.Script {
	return func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Model == "broke" || r.Model == "broke-rewriter":
			return modeltest.Fail(429, "insufficient_quota", "You exceeded your current quota.")
		case len(r.Tools) == 0:
			reply, _ := os.ReadFile(filepath.Join(dir, "reply.txt"))
			return modeltest.Say(string(reply))
		case len(r.Results()) > 0 || r.Model == "mute":
			return modeltest.Say("Done.")
		}
		verb, _, _ := strings.Cut(strings.ToLower(r.Prompt()), " ")
		_, args, ok := strings.Cut(r.Prompt(), " with ")
		if !ok {
			args = "{}"
		}
		for _, tool := range r.Tools {
			if strings.Contains(strings.ToLower(tool.Description), verb) {
				return modeltest.Use(tool.Name, args)
			}
		}
		return modeltest.Say("I cannot.")
	}
}

type provider struct {
	*modeltest.Server
	seen int
}

// Every script starts with testdata/project in its folder, under its own files,
// and with the scripted model as its default. $FLAKY is the same model behind a failing provider.
func setup(env *testscript.Env) error {
	entries, err := os.ReadDir("testdata/project")
	if err != nil {
		return err
	}
	for _, e := range entries {
		to := filepath.Join(env.WorkDir, e.Name())
		if _, err := os.Stat(to); err == nil {
			continue
		}
		data, err := os.ReadFile(filepath.Join("testdata/project", e.Name()))
		if err != nil {
			return err
		}
		if err := os.WriteFile(to, data, 0o644); err != nil {
			return err
		}
	}
	steady := modeltest.Start(scripted(env.WorkDir), modeltest.Options{})
	flaky := modeltest.Start(scripted(env.WorkDir), modeltest.Options{Faults: 0.2, Seed: 1})
	env.Defer(steady.Close)
	env.Defer(flaky.Close)
	env.Values["provider"] = &provider{Server: steady}
	home := filepath.Join(env.WorkDir, ".home")
	for name, value := range map[string]string{
		"TOOLHONE_BASE_URL": steady.URL, "TOOLHONE_MODEL": "scripted", "URL": steady.URL, "FLAKY": flaky.URL,
		"NEWLINE": "\n", "HOME": home, "XDG_CACHE_HOME": home,
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		env.Setenv(name, value)
	}
	return os.WriteFile(filepath.Join(env.WorkDir, ".gitignore"), []byte(".home\n.tmp\nout*\n"), 0o644)
}

var commands = map[string]func(*testscript.TestScript, bool, []string){
	// status N ARGS... runs toolhone and expects that exit status.
	"status": func(ts *testscript.TestScript, _ bool, args []string) {
		got := "0"
		if err := ts.Exec("toolhone", args[1:]...); err != nil {
			got = strings.TrimPrefix(err.Error(), "exit status ")
		}
		if got != args[0] {
			ts.Fatalf("exit status %s, want %s", got, args[0])
		}
	},
	// requests N expects that many model requests since it was last used.
	"requests": func(ts *testscript.TestScript, neg bool, args []string) {
		p := ts.Value("provider").(*provider)
		got := p.Counts().Requests - p.seen
		p.seen += got
		if (strconv.Itoa(got) == args[0]) == neg {
			ts.Fatalf("the model got %d requests", got)
		}
	},
	// json PATH VALUE looks into the JSON on standard output.
	"json": func(ts *testscript.TestScript, _ bool, args []string) {
		out := ts.ReadFile("stdout")
		if got := gjson.Get(out, args[0]).String(); !gjson.Valid(out) || got != args[1] {
			ts.Fatalf("%s is %q, want %q", args[0], got, args[1])
		}
	},
	// edit FILE OLD NEW replaces text that must be there.
	"edit": func(ts *testscript.TestScript, _ bool, args []string) {
		text := ts.ReadFile(args[0])
		if !strings.Contains(text, args[1]) {
			ts.Fatalf("%s does not have %q", args[0], args[1])
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o644))
	},
	// commit puts everything into a repository, which it makes if need be.
	"commit": func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Check(ts.Exec("git", "init", "--quiet"))
		ts.Check(ts.Exec("git", "add", "--all"))
		ts.Check(ts.Exec("git", "commit", "--quiet", "--message", "Change"))
	},
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Setup: setup, Cmds: commands, RequireExplicitExec: true})
}

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
