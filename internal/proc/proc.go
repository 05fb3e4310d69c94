// Package proc runs child processes that do not outlive the program.
// A child is killed with all that it started: when its context ends, at Close,
// when it exits by itself, and when the program is killed.
package proc

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// drainTime limits the wait for output that a process outside the group holds open.
const drainTime = 2 * time.Second

// A Process is a running child and its descendants.
type Process struct {
	cmd     *exec.Cmd
	copying sync.WaitGroup
	pipes   []*os.File
	done    chan struct{}
	err     error

	mu     sync.Mutex
	group  group
	exited bool
}

// Start starts cmd. Its Stdin must be nil or an *os.File.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the forking thread ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.start()
		if started <- err; err == nil {
			p.wait(ctx)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// start makes its own pipes: with exec's, Wait would wait for grandchildren that are yet to be killed.
func (p *Process) start() (err error) {
	for _, out := range []*io.Writer{&p.cmd.Stdout, &p.cmd.Stderr} {
		to := *out
		if _, direct := to.(*os.File); direct || to == nil {
			continue
		}
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		defer w.Close()
		*out, p.pipes = w, append(p.pipes, r)
		p.copying.Go(func() {
			defer r.Close()
			_, _ = io.CopyBuffer(to, struct{ io.Reader }{r}, make([]byte, 4096))
		})
	}
	p.group, err = startGroup(p.cmd)
	return err
}

func (p *Process) wait(ctx context.Context) {
	defer close(p.done)
	defer context.AfterFunc(ctx, p.Kill)()
	p.err = p.cmd.Wait()
	p.mu.Lock()
	p.exited = true
	p.group.release()
	p.mu.Unlock()
	giveUp := time.AfterFunc(drainTime, func() {
		for _, r := range p.pipes {
			r.Close()
		}
	})
	defer giveUp.Stop()
	p.copying.Wait()
}

// Signal sends sig to the process and its group. On Windows it does nothing,
// since the console has already told them.
func (p *Process) Signal(sig os.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.exited {
		p.group.signal(sig)
	}
}

// Kill ends the process and its descendants without waiting.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.exited {
		p.group.kill()
	}
}

// Close kills the process and waits until it is gone.
func (p *Process) Close() {
	p.Kill()
	<-p.done
}

// Done is closed once the process has exited and its output has been copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the process and returns what [exec.Cmd.Wait] did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// ExitCode waits for the process and returns its status as a shell would: 128+N for signal N.
func (p *Process) ExitCode() int {
	<-p.done
	return exitCode(p.cmd.ProcessState)
}
