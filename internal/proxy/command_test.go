//go:build unix

package proxy

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"toolhone/internal/server/servertest"
)

func TestEverythingPassesThrough(t *testing.T) {
	t.Setenv("SERVER_TOKEN", "passed on")
	input := list("1") + "\r\n\nnot json \xff\n" + strings.Repeat("x", 20<<20) + "\n" + listed("2") + "\nno newline"
	var stdout, stderr bytes.Buffer
	code, err := Run(t.Context(), Options{
		Overrides: overrides(t, `{"a": "NEW"}`), Command: []string{"sh", "-c", `cat; echo "$SERVER_TOKEN" >&2; exit 7`},
		Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr,
	})
	if code != 7 || err != nil || stdout.String() != input || stderr.String() != "passed on\n" {
		t.Errorf("status %d, %v; %d of %d bytes; standard error %q", code, err, stdout.Len(), len(input), stderr.String())
	}
}

func TestEveryPage(t *testing.T) {
	s := servertest.Server(t, servertest.Config{PageSize: 1, Tools: []servertest.Tool{{Name: "a"}, {Name: "b"}}})
	for name, value := range s.Env {
		t.Setenv(name, value)
	}
	c := connect(t.Context(), t, Options{Overrides: overrides(t, `{"a": "First.", "b": "Second."}`), Command: append([]string{s.Command}, s.Args...)})
	c.send(list("1"))
	c.want("First.", `"nextCursor":"1"`)
	c.send(`{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"cursor":"1"}}`)
	c.want("Second.")
}

func TestSlowClientGetsTheLastWords(t *testing.T) {
	c := connect(t.Context(), t, Options{Command: []string{"sh", "-c", "echo one; sleep 0.1; echo two"}})
	time.Sleep(quietTime + 300*time.Millisecond)
	c.want("one")
	c.want("two")
	if code, err := c.wait(); code != 0 || err != nil {
		t.Errorf("status %d, %v", code, err)
	}
}

func TestSignals(t *testing.T) {
	for _, tt := range []struct {
		sig    syscall.Signal
		traps  string
		status int
	}{
		{syscall.SIGTERM, `trap 'sleep 0.4; exit 5' TERM`, 5},
		{syscall.SIGINT, `trap 'sleep 0.4; exit 6' INT`, 6},
		{syscall.SIGUSR1, `:`, 128 + int(syscall.SIGUSR1)},
		{syscall.SIGKILL, `:`, -1},
	} {
		t.Run(tt.sig.String(), func(t *testing.T) {
			if signal.Ignored(tt.sig) {
				t.Skip("the tests were started with this signal ignored")
			}
			// The grandchild holds the pipe too, so the pipe ends only when all are gone.
			r, w, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer r.Close()
			cmd := exec.Command(os.Args[0], "proxy", "{}", "sh", "-c", tt.traps+`; sleep 300 & read line; echo ready >&2; wait`)
			cmd.Stdin, cmd.Stderr = strings.NewReader("go\n"), w
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			w.Close()
			_ = r.SetReadDeadline(time.Now().Add(time.Minute))
			_, _ = bufio.NewReader(r).ReadString('\n')
			_ = cmd.Process.Signal(tt.sig)
			_ = cmd.Wait()
			if _, err := io.ReadAll(r); err != nil || cmd.ProcessState.ExitCode() != tt.status {
				t.Errorf("status %d, want %d; waiting for the server's children: %v", cmd.ProcessState.ExitCode(), tt.status, err)
			}
		})
	}
}

func TestCancelStopsTheServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := connect(ctx, t, Options{Command: []string{"sh", "-c", "echo ready; exec sleep 300"}})
	c.want("ready")
	cancel()
	if code, err := c.wait(); code != 143 || err != nil {
		t.Errorf("status %d, %v", code, err)
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]Options{
		"no server is given":      {},
		"keep one":                {Command: []string{"cat"}, URL: "http://127.0.0.1"},
		"headers need --url":      {Command: []string{"cat"}, Headers: map[string]string{"A": "b"}},
		"needs ${NEVER_SET}":      {URL: "http://127.0.0.1", Headers: map[string]string{"A": "${NEVER_SET}"}},
		"not an HTTP address":     {URL: "localhost:80"},
		"cannot start the server": {Command: []string{"./absent"}},
	} {
		if code, err := Run(t.Context(), o); code != 2 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %d, %v; want %q", code, err, want)
		}
	}
}
