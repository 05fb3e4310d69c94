//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// A group is a process group, named by its leader's id.
// It has a session of its own, so that a prompt for a password fails where it would otherwise hang.
type group int

func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = attributes()
	watch.hold()
	if err := cmd.Start(); err != nil {
		watch.drop()
		return 0, err
	}
	watch.tell('+', cmd.Process.Pid)
	return group(cmd.Process.Pid), nil
}

func (g group) signal(sig os.Signal) {
	if n, ok := sig.(syscall.Signal); ok {
		_ = syscall.Kill(-int(g), n)
	}
}

func (g group) kill() {
	// Look first: once their parents are dead, those that left the group cannot be found.
	below := descendants(int(g))
	g.signal(syscall.SIGKILL)
	for _, pid := range below {
		group(pid).signal(syscall.SIGKILL)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// release kills what the leader left behind.
func (g group) release() {
	g.signal(syscall.SIGKILL)
	watch.tell('-', int(g))
	watch.drop()
}

func exitCode(state *os.ProcessState) int {
	if state != nil {
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal())
		}
	}
	return state.ExitCode()
}

func shell(script string) *exec.Cmd { return exec.Command("/bin/sh", "-c", script) }
