//go:build linux

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"toolhone/internal/model/modeltest"
	"toolhone/internal/server/servertest"
)

// reader is a scripted model that reads the file named at the end of the prompt, and then stops.
func reader(r modeltest.Request) modeltest.Reply {
	if len(r.Results()) > 0 {
		return modeltest.Say("Done.")
	}
	words := strings.Fields(r.Prompt())
	return modeltest.Use("read_text_file", fmt.Sprintf(`{"path": %q}`, words[len(words)-1]))
}

// workload writes a suite of n scenarios of two turns each, for the official filesystem server.
func workload(b *testing.B, n int, reuse bool) (dir string) {
	dir = b.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "fixtures"), 0o755); err != nil {
		b.Fatal(err)
	}
	write(b, dir, "fixtures/notes.txt", "Some notes.\n")
	text := fmt.Sprintf("suite: bench\nfixtures: fixtures\nserver: {command: node, args: [%q, '{{sandbox}}'], reuse: %t}\nscenarios:\n", filesystemServer(b), reuse)
	for i := range n {
		text += fmt.Sprintf("  - {id: s%d, prompt: 'Request %[1]d: read {{sandbox}}/notes.txt', expected_tool: read_text_file}\n", i)
	}
	write(b, dir, "bench.yaml", text)
	return dir
}

func filesystemServer(b *testing.B) string {
	return filepath.Join(servertest.Packages(b), "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
}

// benchMeasure runs the built binary with an empty cache, and reports its own CPU time and memory, without its servers'.
func benchMeasure(b *testing.B, dir string, latency time.Duration, flags ...string) {
	bin := filepath.Join(b.TempDir(), "toolhone")
	if out, err := exec.Command("go", "build", "-o", bin, "toolhone/cmd/toolhone").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	provider := modeltest.New(b, reader, modeltest.Options{Latency: latency})
	for b.Loop() {
		var out strings.Builder
		cmd := exec.Command(bin, append([]string{"measure", "bench.yaml", "--json", "--base-url", provider.URL, "-m", "scripted", "--cache-dir", b.TempDir()}, flags...)...)
		cmd.Dir, cmd.Stdout = dir, &out
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		cpu, memory := watch(cmd.Process.Pid)
		if err := cmd.Wait(); err != nil || gjson.Get(out.String(), "suites.0.summary.strict_success").Float() != 1 {
			b.Fatalf("%v\n%.2000s", err, &out)
		}
		b.ReportMetric(cpu.Seconds()*1000/gjson.Get(out.String(), "usage.live_turns").Float(), "cpu-ms/turn")
		b.ReportMetric(memory, "peak-MB")
	}
}

// watch follows a child until it has exited. Its resource usage would count the servers too, so this reads /proc.
func watch(pid int) (cpu time.Duration, peakMB float64) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
			_, _ = fmt.Sscan(rest, &peakMB)
			continue
		}
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		var user, system time.Duration
		_, _ = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:15], " "), &user, &system)
		return (user + system) * 10 * time.Millisecond, peakMB * 1024 / 1e6
	}
}

// BenchmarkSlowModel is 18 scenarios × 5 at a second a turn, which takes 180 s one at a time.
func BenchmarkSlowModel(b *testing.B) {
	b.Run("default", func(b *testing.B) { benchMeasure(b, workload(b, 18, false), time.Second) })
	b.Run("reuse", func(b *testing.B) { benchMeasure(b, workload(b, 18, true), time.Second) })
}

// BenchmarkOverhead has no latency, so it shows our own cost and how it grows.
func BenchmarkOverhead(b *testing.B) {
	for _, n := range []int{250, 500, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchMeasure(b, workload(b, n, true), 0, "--jobs", "4") })
	}
}
