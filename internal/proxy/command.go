package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"toolhone/internal/proc"
)

const (
	// stopTime is how long the server gets to stop when the context ends.
	stopTime = 5 * time.Second
	// signalLag is how far a signal may trail the cancellation that it caused.
	signalLag = 250 * time.Millisecond
	// quietTime ends the wait for output that a daemon holds open after the server has gone.
	quietTime = time.Second
)

func serveCommand(ctx context.Context, o Options, e *editor, signals <-chan os.Signal) (int, error) {
	stdin, toServer, err := os.Pipe()
	if err != nil {
		return failed, err
	}
	defer toServer.Close()
	fromServer, stdout, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return failed, err
	}
	defer fromServer.Close()
	cmd := exec.Command(o.Command[0], o.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, o.Stderr
	p, err := proc.Start(context.WithoutCancel(ctx), cmd)
	stdin.Close()
	stdout.Close()
	if err != nil {
		return failed, fmt.Errorf("cannot start the server: %w; check the command after --", err)
	}
	go func() {
		defer toServer.Close()
		forwardRequests(toServer, o.Stdin, e)
	}()
	output, forwarded := &draining{File: fromServer}, make(chan struct{})
	go func() {
		defer close(forwarded)
		forwardReplies(o.Stdout, output, e)
		// Whichever side hung up, the other finds out as it would without the proxy.
		fromServer.Close()
		if closer, ok := o.Stdout.(io.Closer); ok {
			closer.Close()
		}
	}()
	supervise(ctx, p, signals)
	output.finish()
	select {
	case <-forwarded:
	case <-signals:
	case <-after(ctx, stopTime):
	}
	return p.ExitCode(), nil
}

// supervise passes signals on until the server exits.
func supervise(ctx context.Context, p *proc.Process, signals <-chan os.Signal) {
	cancelled := after(ctx, signalLag)
	for {
		select {
		case <-p.Done():
			return
		case sig := <-signals:
			p.Signal(sig)
			if sig == syscall.SIGINT || sig == syscall.SIGTERM {
				// The caller's context may end on the same signal. How to stop is the server's choice.
				cancelled = nil
			}
		case <-cancelled:
			cancelled = nil
			p.Signal(syscall.SIGTERM)
			time.AfterFunc(stopTime, p.Kill)
		}
	}
}

// after returns a channel that is closed a while after ctx ends.
func after(ctx context.Context, delay time.Duration) <-chan struct{} {
	done := make(chan struct{})
	context.AfterFunc(ctx, func() { time.AfterFunc(delay, func() { close(done) }) })
	return done
}

func forwardRequests(server io.Writer, client io.Reader, e *editor) {
	r := bufio.NewReaderSize(client, bufferSize)
	for {
		line, readErr := readLine(r)
		e.fromClient(line)
		if _, err := server.Write(line); err != nil || readErr != nil {
			return
		}
	}
}

// forwardReplies holds a whole line only while a tool list is due. At other times bytes stream through.
func forwardReplies(client io.Writer, server io.Reader, e *editor) {
	r := bufio.NewReaderSize(server, bufferSize)
	for midLine := false; ; {
		if _, err := r.Peek(1); err != nil {
			return
		}
		var data []byte
		var readErr error
		if !midLine && e.waiting() {
			data, readErr = readLine(r)
			data = e.fromServer(data)
		} else {
			data, readErr = r.ReadSlice('\n')
			midLine = errors.Is(readErr, bufio.ErrBufferFull)
		}
		if _, err := client.Write(data); err != nil || readErr != nil && !midLine {
			return
		}
	}
}

// draining reads the server's output. After finish, a read gives up on silence, however slow the client is.
type draining struct {
	*os.File
	finishing atomic.Bool
}

func (d *draining) Read(p []byte) (int, error) {
	if d.finishing.Load() {
		d.finish()
	}
	return d.File.Read(p)
}

func (d *draining) finish() {
	d.finishing.Store(true)
	_ = d.SetReadDeadline(time.Now().Add(quietTime))
}
