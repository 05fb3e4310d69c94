// Package proxy serves an MCP server on standard input and output with new descriptions.
// It splices text into tools/list replies and changes no other byte. Messages are never
// decoded and encoded again, so it works with revisions and fields that it has not heard of.
package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"

	"toolhone/internal/toolset"
)

const (
	bufferSize = 64 << 10
	// failed is the exit status where the proxy itself could not go on.
	failed = 2
)

// Options say what to serve. Exactly one of Command and URL is set.
type Options struct {
	Overrides toolset.File
	// Command is a stdio server and its arguments.
	Command []string
	// URL is a streamable HTTP server. Headers go with every request to it, ${VAR} filled in.
	URL     string
	Headers map[string]string
	// Stdin and Stdout lead to the client. Stderr gets the server's own and the proxy's warnings.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run serves until the server exits or, with a URL, until the client leaves. It passes signals on,
// and returns the server's exit status. With an error the status is 2.
func Run(ctx context.Context, o Options) (exitCode int, err error) {
	switch {
	case len(o.Command) > 0 && o.URL != "":
		return failed, errors.New("both a command and --url are given; keep one")
	case len(o.Command) == 0 && o.URL == "":
		return failed, errors.New("no server is given; put its command after --, or use --url")
	case len(o.Headers) > 0 && o.URL == "":
		return failed, errors.New("headers need --url; a command gets its settings from the environment")
	}
	if o.Stderr == nil {
		o.Stderr = io.Discard
	} else if _, file := o.Stderr.(*os.File); !file {
		o.Stderr = &lockedWriter{w: o.Stderr}
	}
	signals := make(chan os.Signal, 8)
	for _, sig := range forwarded {
		if !signal.Ignored(sig) { // as under nohup, which the server then inherits
			signal.Notify(signals, sig)
		}
	}
	defer signal.Stop(signals)
	e := newEditor(o.Overrides, func(format string, args ...any) {
		fmt.Fprintf(o.Stderr, "toolhone proxy: "+format+"\n", args...)
	})
	if o.URL != "" {
		return serveURL(ctx, o, e, signals)
	}
	return serveCommand(ctx, o, e, signals)
}

// readLine reads a line of any length, with its ending. The bytes last until the next read.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	line = bytes.Clone(line)
	rest, err := r.ReadBytes('\n')
	return append(line, rest...), err
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
