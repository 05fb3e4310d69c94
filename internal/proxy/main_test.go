package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"toolhone/internal/server/servertest"
	"toolhone/internal/toolset"
)

// TestMain lets the test binary stand in for the proxy: "proxy OVERRIDES-JSON URL-or-COMMAND...".
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != "proxy" {
		servertest.MainIfChild()
		os.Exit(m.Run())
	}
	// Like any main that stops on Ctrl-C, this cancels the context on the signals that are forwarded.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	o := Options{Command: os.Args[3:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	o.Overrides, _ = toolset.ParseFile("", []byte(os.Args[2]))
	if strings.HasPrefix(o.Command[0], "http://") {
		o.URL, o.Command = o.Command[0], nil
	}
	code, err := Run(ctx, o)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

// A client talks to Run line by line.
type client struct {
	t    testing.TB
	in   io.WriteCloser
	out  *bufio.Reader
	done chan struct{}
	code int
	err  error
}

func connect(ctx context.Context, t testing.TB, o Options) *client {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	o.Stdin, o.Stdout = stdin, stdout
	c := &client{t: t, in: in, out: bufio.NewReader(out), done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer stdout.Close()
		c.code, c.err = Run(ctx, o)
	}()
	t.Cleanup(func() {
		in.Close()
		out.Close()
		<-c.done
	})
	return c
}

func (c *client) send(line string) { fmt.Fprintln(c.in, line) }

// want reads a line and looks for each part in it.
func (c *client) want(parts ...string) {
	c.t.Helper()
	line, err := c.out.ReadString('\n')
	for _, part := range parts {
		if !strings.Contains(line, part) {
			c.t.Fatalf("got %q, %v; want %q in it", line, err, part)
		}
	}
}

func (c *client) wait() (int, error) {
	<-c.done
	return c.code, c.err
}
