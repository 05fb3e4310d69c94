package proc

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a job object. Windows kills its members when the handle closes, so also when we die.
type group windows.Handle

func startGroup(cmd *exec.Cmd) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = startIn(job, cmd)
	}
	if err != nil {
		group(job).release()
	}
	return group(job), err
}

func startIn(job windows.Handle, cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	var joinErr error
	_ = cmd.Process.WithHandle(func(h uintptr) { joinErr = windows.AssignProcessToJobObject(job, windows.Handle(h)) })
	// A process that has already exited can neither join nor be killed, and is no error.
	if joinErr != nil && cmd.Process.Kill() == nil {
		_ = cmd.Wait()
		return joinErr
	}
	return nil
}

func (g group) signal(os.Signal) {}
func (g group) kill()            { _ = windows.TerminateJobObject(windows.Handle(g), 1) }
func (g group) release()         { _ = windows.CloseHandle(windows.Handle(g)) }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// Expect says that many children will come and go until done is called. Windows needs no preparation.
func Expect() (done func()) { return func() {} }

// shell prefers the sh that comes with Git, so that one suite serves every system.
func shell(script string) *exec.Cmd {
	if sh, err := exec.LookPath("sh"); err == nil {
		return exec.Command(sh, "-c", script)
	}
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + script + `"`}
	return cmd
}
