//go:build unix

package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"toolhone/internal/model/modeltest"
)

func TestInterruptLeavesNoProcess(t *testing.T) {
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	write(t, dir, "server.json", `{"log": `+strconv.Quote(log)+`, "tools": [{"name": "nap", "description": "Nap.", "do": "hang"}]}`)
	// The shell stays as the server's parent, as a launcher does.
	write(t, dir, "nap.yaml", `suite: nap
server: {command: sh, args: [-c, "mcpserver server.json; true"]}
scenarios: [{id: nap, prompt: Nap now, expected_tool: nap}]`)
	provider := modeltest.New(t, scripted(dir), modeltest.Options{})
	cmd := exec.Command("toolhone", "measure", "nap.yaml", "--no-cache", "--base-url", provider.URL, "-m", "scripted")
	cmd.Dir = dir
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	logged := func() string {
		data, _ := os.ReadFile(log)
		return string(data)
	}
	eventually(t, "five hanging calls", func() bool { return strings.Count(logged(), "tools/call") == 5 })
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if exit, ok := errors.AsType[*exec.ExitError](cmd.Wait()); !ok || exit.ExitCode() != exitNoVerdict {
		t.Errorf("exit = %v, want status 2", exit)
	}
	for _, start := range regexp.MustCompile(`start (\d+)`).FindAllStringSubmatch(logged(), -1) {
		pid, _ := strconv.Atoi(start[1])
		eventually(t, "the end of process "+start[1], func() bool {
			stat, _ := os.ReadFile("/proc/" + start[1] + "/stat")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z")
		})
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
