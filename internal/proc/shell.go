package proc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
)

// MaxFilterOutput limits what [Filter] reads.
const MaxFilterOutput = 8 << 20

// Shell runs script in dir with the minimal environment plus env. Its error carries the last lines of output.
func Shell(ctx context.Context, dir, script string, env []string) error {
	cmd := shell(script)
	cmd.Dir, cmd.Env = dir, append(Env(), env...)
	return Run(ctx, cmd)
}

// Run runs cmd to its end. Its error carries the last lines of output.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	var tail Tail
	cmd.Stderr = &tail
	if cmd.Stdout == nil {
		cmd.Stdout = &tail
	}
	p, err := Start(ctx, cmd)
	if err == nil {
		err = p.Wait()
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return tail.Explain(err)
}

// Filter runs the user's own command with our whole environment, gives it stdin and returns its standard output.
func Filter(ctx context.Context, dir, script string, stdin []byte) ([]byte, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	go func() {
		defer w.Close()
		_, _ = w.Write(stdin) // a command need not read its input
	}()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := &bounded{cancel: cancel}
	cmd := shell(script)
	cmd.Dir, cmd.Stdin, cmd.Stdout = dir, r, out
	if err := Run(ctx, cmd); err != nil {
		return nil, err
	}
	if out.err != nil {
		return nil, out.err
	}
	return out.buf.Bytes(), nil
}

// bounded collects output and stops the command that writes too much.
type bounded struct {
	buf    bytes.Buffer
	cancel context.CancelCauseFunc
	err    error
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.buf.Len()+len(p) > MaxFilterOutput {
		b.err = fmt.Errorf("the command printed more than %d MiB", MaxFilterOutput>>20)
		b.cancel(b.err)
		return 0, b.err
	}
	return b.buf.Write(p)
}
