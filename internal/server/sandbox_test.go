package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"toolhone/internal/server"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

func TestTrialsAreApart(t *testing.T) {
	for _, reuse := range []bool{false, true} {
		c := config{Tools: tools("read", "write", "list")}
		count := logOf(t, &c)
		s := suiteOf(t, c)
		s.Server.Reuse, s.Fixtures, s.Setup = reuse, folder(t, "fixture", "f"), `cp {{sandbox}}/fixture "$TOOLHONE_SANDBOX/seeded"`
		h := open(t, s, server.Options{})
		const workers, trials = 4, 4
		var wg sync.WaitGroup
		for w := range workers {
			wg.Go(func() {
				for range trials {
					b := begin(t, h)
					wantText(t, b, "list", `{}`, "fixture seeded")
					wantText(t, b, "write", fmt.Sprintf(`{"path":"/sandbox/mine","text":"%d"}`, w), "wrote /sandbox/mine")
					wantText(t, b, "read", `{"path":"/sandbox/mine"}`, fmt.Sprint(w))
					b.Close()
				}
			})
		}
		wg.Wait()
		if n := count("start"); reuse && n > workers || !reuse && n != workers*trials {
			t.Errorf("reuse %v: %d starts", reuse, n)
		}
	}
}

func TestPathsAreTheSameInEveryCheckout(t *testing.T) {
	link := filepath.Join(t.TempDir(), "linked temp")
	if err := os.Symlink(t.TempDir(), link); err != nil {
		t.Skip(err)
	}
	s := suiteOf(t, config{Instructions: "Use {{sandbox}}.", Tools: append(tools("cwd", "read"), tool{
		Name: "where", Description: "In {{sandbox}}/notes", Schema: json.RawMessage(`{"properties":{"dir":{"default":"{{sandbox}}"}}}`),
	})})
	root := filepath.Join(t.TempDir(), "linked root")
	if err := os.Symlink(folder(t, "README", "read me"), root); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", link)
	h := open(t, s, server.Options{Root: root})
	where, _ := h.Tools().Tool("where")
	if got := h.Tools().Instructions + where.Description + string(where.Schema); got != `Use /sandbox.In /sandbox/notes{"properties":{"dir":{"default":"/sandbox"}}}` {
		t.Errorf("listed %s", got)
	}
	b := begin(t, h)
	wantText(t, b, "cwd", `{}`, server.RootPath)
	wantText(t, b, "read", `{"path":"/repo-root/README"}`, "read me")
	wantIn(t, call(t, b, "read", `{"path":"\/sandbox\/absent"}`).Text, "open /sandbox/absent:")
	h.Close()
	if left, _ := os.ReadDir(link); len(left) > 0 {
		t.Errorf("Close left %v", left)
	}
}

func TestServerWithItsOwnSandboxFolder(t *testing.T) {
	s := suiteOf(t, config{Tools: tools("read")})
	s.Fixtures, s.Server.Env["VOLUME"] = folder(t, "only-here", "x"), "{{sandbox}}:/sandbox"
	if r := call(t, begin(t, open(t, s, server.Options{})), "read", `{"path":"/sandbox/only-here"}`); !r.IsError {
		t.Errorf("the path was mapped: %+v", r)
	}
}

func TestBuildAndEnvironment(t *testing.T) {
	for name, value := range map[string]string{"UNNAMED": "u", "GITHUB_TOKEN": "g", "REGION": "eu-central-1", "DB": "pg://me:p4ssw0rd!@db/x", "FLAG": "$(exit 1)"} {
		t.Setenv(name, value)
	}
	s, root := suiteOf(t, config{Tools: tools("env")}), t.TempDir()
	s.Server.Build = fmt.Sprintf(`for dir in bin; do mkdir ${dir}; done; ln -s '%s' bin/server; echo "$A,${FLAG},$UNNAMED" > built`, s.Server.Command)
	s.Server.Command = "bin/server"
	maps.Copy(s.Server.Env, map[string]string{"A": "${REGION}", "B": "${NEVER_SET:-fallback}", "C": "$${KEPT} $HOME", "D": "{{sandbox}}/db", "E": "${DB}"})
	env := call(t, begin(t, open(t, s, server.Options{Root: root})), "env", `{}`).Text
	wantIn(t, env, "PATH=", "A=eu-central-1", "B=fallback", "C=${KEPT} $HOME", "D=/sandbox/db", "E=pg://me:***@db/x")
	if strings.Contains(env, "UNNAMED") || strings.Contains(env, "GITHUB_TOKEN") {
		t.Error("the server got a variable that the suite does not name")
	}
	if built, _ := os.ReadFile(filepath.Join(root, "built")); string(built) != "eu-central-1,$(exit 1),\n" {
		t.Errorf("the build saw %q", built)
	}
}

func TestSerial(t *testing.T) {
	root := folder(t, "shared.sh", "# no {{sandbox}} yet\necho reset >> state", "env.sh", `touch "$TOOLHONE_SANDBOX/a"`, "mark.sh", `touch "{{sandbox}}/a"`)
	for _, tt := range []struct{ script, setup, flag, why, files string }{
		{},
		{script: "shared.sh", why: "shared.sh resets state that trials share; to go faster"},
		{script: "env.sh", files: "a"},
		{script: "mark.sh", files: "a"},
		{setup: "true", why: "the setup resets"},
		{setup: "sh env.sh", files: "a"},
		{script: "shared.sh", setup: "false", flag: "touch {{sandbox}}/b", files: "b"},
	} {
		s := suiteOf(t, config{Tools: tools("list")})
		if s.Setup = tt.setup; tt.script != "" {
			s.SetupScript = filepath.Join(root, tt.script)
		}
		h := open(t, s, server.Options{Root: root, Setup: tt.flag})
		if why := h.Serial(); !strings.HasPrefix(why, tt.why) || tt.why == "" && why != "" {
			t.Errorf("%+v: Serial() = %q", tt, why)
		}
		for range 2 {
			b := begin(t, h)
			wantText(t, b, "list", `{}`, tt.files)
			b.Close()
		}
	}
	if state, _ := os.ReadFile(filepath.Join(root, "state")); strings.Count(string(state), "reset") != 3 {
		t.Errorf("want a reset for the listing and for each of two trials, got %q", state)
	}
}

func TestFixedPortIsSharedInTurn(t *testing.T) {
	s := suiteOf(t, config{Tools: tools("count")})
	address := freeAddress(t)
	s.Server.Args, s.Server.URL, s.Server.Reuse = append(s.Server.Args, address), "http://"+address, true
	opened := make(chan *server.Host)
	go func() {
		defer close(opened)
		opened <- open(t, s, server.Options{})
	}()
	base, head := open(t, s, server.Options{}), <-opened
	wantIn(t, head.Serial(), "fixed port", "{{port}}")
	for _, h := range []*server.Host{base, head, base} {
		b := begin(t, h)
		wantText(t, b, "count", `{}`, "1")
		b.Close()
	}
}

func TestCanned(t *testing.T) {
	c := config{Tools: []tool{{Name: "get", Text: "live", Annotations: json.RawMessage(`{"readOnlyHint":true}`)}, {Name: "put", Text: "live"}, {Name: "send"}}}
	live, neutral := toolset.Result{Text: "live"}, toolset.Result{Text: server.NeutralResult, Canned: true}
	for mode, want := range map[suite.Execute][2]toolset.Result{"": {live, live}, suite.ExecuteReadOnly: {live, neutral}, suite.ExecuteNone: {neutral, neutral}} {
		count := logOf(t, &c)
		s := suiteOf(t, c)
		s.Execute, s.Results = mode, map[string]suite.Canned{"send": {Text: "sent"}}
		h := open(t, s, server.Options{})
		b := begin(t, h)
		if got := [2]toolset.Result{call(t, b, "get", ``), call(t, b, "put", ``)}; got != want {
			t.Errorf("execute %q: got %+v", mode, got)
		}
		if r := call(t, b, "send", ``); r != (toolset.Result{Text: "sent", Canned: true}) {
			t.Errorf("execute %q: canned by tool gave %+v", mode, r)
		}
		b = h.Begin(t.Context(), suite.Scenario{Results: map[string]suite.Canned{"send": {Text: "bounced", IsError: true}}})
		if r := call(t, b, "send", ``); r != (toolset.Result{Text: "bounced", IsError: true, Canned: true}) {
			t.Errorf("execute %q: canned by scenario gave %+v", mode, r)
		}
		b.Close()
		if h.Close(); count("start") != 1 {
			t.Errorf("execute %q: %d starts, want 1", mode, count("start"))
		}
	}
}

func TestSavedToolList(t *testing.T) {
	list := filepath.Join(folder(t, "t.json", `{"tools":[{"name":"echo","description":"Saved."}]}`), "t.json")
	idle := &suite.Suite{Execute: suite.ExecuteNone, Setup: "false", Server: suite.Server{Tools: list, Build: "false", Command: "absent", Args: []string{"${NEVER_SET}"}}}
	if h := open(t, idle, server.Options{}); h.Serial() != "" || !call(t, begin(t, h), "echo", ``).Canned {
		t.Error("a list that executes nothing needs no server")
	}
	s := suiteOf(t, config{Tools: tools("echo")})
	s.Server.Tools = list
	h := open(t, s, server.Options{})
	wantText(t, begin(t, h), "echo", `{}`, `{}`)
	if got := h.Tools().Tools[0].Description; got != "Saved." {
		t.Errorf("description %q", got)
	}
}

func TestPublishedToolLists(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/data/tool-lists/*.json")
	if len(files) == 0 {
		t.Skip("../shared/data/tool-lists is absent")
	}
	for _, file := range files {
		h := open(t, &suite.Suite{Server: suite.Server{Tools: file}}, server.Options{})
		if r := call(t, begin(t, h), h.Tools().Names()[0], `{}`); !r.Canned || r.IsError {
			t.Errorf("%s: got %+v", file, r)
		}
	}
}

func TestStartOnDemand(t *testing.T) {
	b := open(t, suiteOf(t, config{Tools: tools("echo")}), server.Options{}).Begin(t.Context(), suite.Scenario{})
	wantText(t, b, "echo", `{}`, `{}`)
	b.Close()
	if _, err := b.Call(t.Context(), "echo", nil); err == nil {
		t.Error("a closed sandbox ran a call")
	}
}

// The launcher's child holds a named pipe, which ends only when it is dead.
func TestCloseLeavesNoProcess(t *testing.T) {
	s, root := suiteOf(t, config{Tools: tools("hang")}), t.TempDir()
	s.Server.Build = "mkfifo pipe"
	s.Server.Args = append([]string{"-c", `sleep 300 > pipe & "$0" "$@"`, s.Server.Command}, s.Server.Args...)
	s.Server.Command = "sh"
	h := open(t, s, server.Options{Root: root})
	pipe, err := os.Open(filepath.Join(root, "pipe"))
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	var wg sync.WaitGroup
	for range 6 {
		b := h.Begin(t.Context(), expecting(h))
		wg.Go(func() {
			if r, err := b.Call(t.Context(), "hang", nil); err == nil {
				t.Errorf("a call that Close cut off was scored as %+v", r)
			}
		})
	}
	time.Sleep(30 * time.Millisecond) // any mix of queued, starting and calling will do
	h.Close()
	wg.Wait()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("a grandchild is alive: %v", err)
	}
	if _, err := begin(t, h).Call(t.Context(), "hang", nil); err == nil {
		t.Error("a closed host ran a call")
	}
}
