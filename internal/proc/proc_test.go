//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// family prints a line once a grandchild runs. All of them hold standard output, so it ends when the last one does.
const family = `sleep 300 & echo ready; wait`

func TestMain(m *testing.M) {
	if os.Getenv("PROC_TEST_PARENT") != "" {
		beParent()
	}
	os.Exit(m.Run())
}

// beParent starts two families and waits to be killed. Children that end early make the watchdog edit its list.
func beParent() {
	ctx := context.Background()
	early, _ := Start(ctx, shell("sleep 300"))
	for range 2 {
		r, w, _ := os.Pipe()
		cmd := shell(family)
		cmd.Stdout, cmd.Stderr = w, os.Stdout
		if _, err := Start(ctx, cmd); err != nil {
			os.Exit(1)
		}
		_, _ = bufio.NewReader(r).ReadString('\n')
		_ = Shell(ctx, "", "true", nil)
	}
	early.Close()
	fmt.Println("ready")
	time.Sleep(time.Hour)
}

// watchOutput starts cmd by start, waits for its first line, and returns a check that every holder of its output has gone.
func watchOutput(t *testing.T, cmd *exec.Cmd, start func() error) (allGone func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	cmd.Stdout = w
	err = start()
	w.Close()
	if err != nil {
		t.Fatal(err)
	}
	_ = r.SetReadDeadline(time.Now().Add(time.Minute))
	if line, err := bufio.NewReader(r).ReadString('\n'); line != "ready\n" {
		t.Fatalf("read %q, %v", line, err)
	}
	return func() {
		t.Helper()
		if _, err := io.ReadAll(r); err != nil {
			t.Fatalf("a process is still alive: %v", err)
		}
	}
}

func TestGrandchildrenDie(t *testing.T) {
	tests := []struct {
		name, script string
		end          func(*Process, context.CancelFunc)
	}{
		{"close", family, func(p *Process, _ context.CancelFunc) { p.Close() }},
		{"cancel", family, func(_ *Process, cancel context.CancelFunc) { cancel() }},
		{"deaf to SIGTERM", `trap '' TERM; ` + family, func(p *Process, _ context.CancelFunc) { p.Close() }},
		{"launcher exits", `sleep 300 & echo ready`, func(*Process, context.CancelFunc) {}},
		{"own session", `setsid sh -c '` + family + `' & wait`, func(p *Process, _ context.CancelFunc) { p.Close() }},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if _, err := os.Stat("/proc/thread-self/children"); tt.name == "own session" && err != nil {
				t.Skip("this system does not list a process's children")
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			cmd := shell(tt.script)
			var p *Process
			allGone := watchOutput(t, cmd, func() (err error) { p, err = Start(ctx, cmd); return err })
			tt.end(p, cancel)
			allGone()
		})
	}
}

func TestGrandchildrenDieWhenWeAreKilled(t *testing.T) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "PROC_TEST_PARENT=1")
	allGone := watchOutput(t, cmd, cmd.Start)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	allGone()
}

func TestChildOutlivesTheCallersThread(t *testing.T) {
	started := make(chan *Process)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		p, _ := Start(t.Context(), shell("sleep 0.3; exit 7"))
		started <- p
	}()
	if code := (<-started).ExitCode(); code != 7 {
		t.Errorf("exit status %d, want 7", code)
	}
}

func TestExitCodeOfASignal(t *testing.T) {
	p, err := Start(t.Context(), exec.Command("sleep", "300"))
	if err != nil {
		t.Fatal(err)
	}
	if p.Signal(syscall.SIGTERM); p.ExitCode() != 143 {
		t.Errorf("exit status %d, want 143", p.ExitCode())
	}
}

func TestShell(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("OPENAI_API_KEY", "sk-secret")
	if err := Shell(t.Context(), dir, `echo "$A/$OPENAI_API_KEY" > out`, []string{"A=given"}); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(dir + "/out"); string(data) != "given/\n" {
		t.Errorf("the script saw %q", data)
	}
	err := Shell(t.Context(), dir, `echo broken >&2; exit 4`, nil)
	if want := "exit status 4; its last lines:\n  | broken"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := Shell(ctx, dir, "sleep 300", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestFilter(t *testing.T) {
	t.Setenv("REWRITER_KEY", "mine")
	big := strings.Repeat("x", 1<<20)
	for _, tt := range []struct{ script, out, err string }{
		{script: `cat`, out: big},
		{script: `printf "$REWRITER_KEY"; echo chatter >&2`, out: "mine"},
		{script: `echo why >&2; exit 1`, err: "| why"},
		{script: `yes`, err: "more than 8 MiB"},
	} {
		out, err := Filter(t.Context(), "", tt.script, []byte(big))
		if string(out) != tt.out || (err == nil) != (tt.err == "") || err != nil && !strings.Contains(err.Error(), tt.err) {
			t.Errorf("%s: got %.20q, %v", tt.script, out, err)
		}
	}
}

func TestEnv(t *testing.T) {
	for name, want := range map[string]bool{
		"PATH": true, "LC_ALL": true, "https_proxy": true, "GOPROXY": true, "npm_config_registry": true, "UV_INDEX_URL": true,
		"OPENAI_API_KEY": false, "GITHUB_TOKEN": false, "INPUT_API_KEY": false, "GITHUB_ENV": false, "GITHUB_PATH": false,
		"NPM_CONFIG__AUTH": false, "UV_PUBLISH_TOKEN": false, "LC_API_KEY": false, "SSH_AUTH_SOCK": false, "ANYTHING": false,
	} {
		t.Setenv(name, "v")
		if got := slices.Contains(Env(), name+"=v"); got != want {
			t.Errorf("%s inherited: %v, want %v", name, got, want)
		}
	}
}

func TestTail(t *testing.T) {
	var tail Tail
	for i := range 5000 {
		fmt.Fprintln(&tail, "line", i)
	}
	fmt.Fprint(&tail, "\x1b[31mred\x1b[0m\a\r::error::x\n\n##[error]y")
	lines := strings.Split(tail.Explain(errors.New("failed")).Error(), "\n")
	want := []string{"  | line 4999", "  | red", "  | ::error::x", "  | ## [error]y"}
	if len(lines) != 1+tailLines || !slices.Equal(lines[len(lines)-4:], want) {
		t.Errorf("got %q", lines)
	}
}

func TestTailDropsACutWord(t *testing.T) {
	var tail Tail
	fmt.Fprint(&tail, "a-secret-value ", strings.Repeat("x", tailBytes-8))
	if got := tail.Lines(); len(got) != 1 || strings.Contains(got[0], "value") {
		t.Errorf("got %.40q", got)
	}
}
