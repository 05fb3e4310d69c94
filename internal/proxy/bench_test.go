package proxy

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"toolhone/internal/server/servertest"
)

// A peer is a server, or a proxy and its server, at the end of two pipes.
type peer struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// startPeer returns once the tools are listed.
func startPeer(b *testing.B, command []string) *peer {
	cmd := exec.Command(command[0], command[1:]...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	p := &peer{cmd, in, bufio.NewReader(out)}
	p.ask(b, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"b","version":"1"}}}`)
	if tools := p.ask(b, initialized+"\n"+list("1")); strings.Contains(tools, "New text") != slices.Contains(command, "proxy") {
		b.Fatalf("listed %s", tools)
	}
	return p
}

func (p *peer) ask(b *testing.B, request string) string {
	fmt.Fprintln(p.in, request)
	for {
		line, err := p.out.ReadString('\n')
		if err != nil || strings.Contains(line, `"error":`) {
			b.Fatal(line, err)
		}
		if strings.Contains(line, `"result"`) {
			return line
		}
	}
}

func (p *peer) close() {
	p.in.Close()
	_ = p.cmd.Wait()
}

// peakMB is the most memory that the process has held, where /proc tells.
func (p *peer) peakMB() (float64, bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	number, _, _ := strings.Cut(rest, "kB")
	kb, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return kb * 1024 / 1e6, err == nil
}

// BenchmarkOverhead builds toolhone and compares its proxy with a direct connection, turn and turn about, by medians.
func BenchmarkOverhead(b *testing.B) {
	dir := b.TempDir()
	binary, file := filepath.Join(dir, "toolhone"), filepath.Join(dir, "overrides.json")
	build := exec.Command("go", "build", "-o", binary, "toolhone/cmd/toolhone")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	if err := os.WriteFile(file, []byte(`{"echo": "New text"}`), 0o644); err != nil {
		b.Fatal(err)
	}
	proxy := []string{binary, "proxy", "--overrides", file, "--"}
	b.Run("small Go server", func(b *testing.B) {
		s := servertest.Server(b, servertest.Config{Tools: []servertest.Tool{{Name: "echo"}}})
		for name, value := range s.Env {
			b.Setenv(name, value)
		}
		compare(b, proxy, append([]string{s.Command}, s.Args...))
	})
	b.Run("server-everything", func(b *testing.B) { compare(b, proxy, everything(b)) })
}

// compare makes each round a start and 500 calls on either side.
func compare(b *testing.B, proxy, server []string) {
	var starts, calls [2][]time.Duration
	peak := 0.0
	for b.Loop() {
		for side, command := range [][]string{server, slices.Concat(proxy, server)} {
			began := time.Now()
			p := startPeer(b, command)
			starts[side] = append(starts[side], time.Since(began))
			for range 500 {
				began = time.Now()
				p.ask(b, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"message":"hi"}}}`)
				calls[side] = append(calls[side], time.Since(began))
			}
			if mb, ok := p.peakMB(); ok && side == 1 {
				peak = max(peak, mb)
			}
			p.close()
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMillis(calls[0]), "direct-ms/call")
	b.ReportMetric(medianMillis(calls[1])-medianMillis(calls[0]), "added-ms/call")
	b.ReportMetric(medianMillis(starts[0]), "direct-ms/start")
	b.ReportMetric(medianMillis(starts[1])-medianMillis(starts[0]), "added-ms/start")
	if peak > 0 {
		b.ReportMetric(peak, "proxy-MB")
	}
}

func medianMillis(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
