//go:build unix

package server_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"toolhone/internal/server"
)

// ownCPU leaves out what the servers use.
func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkTrial is a sandbox with one fixture, a server and one call.
func BenchmarkTrial(b *testing.B) {
	for _, reuse := range []bool{false, true} {
		b.Run(fmt.Sprint("reuse=", reuse), func(b *testing.B) {
			s := suiteOf(b, config{Tools: tools("read")})
			s.Fixtures, s.Server.Reuse = folder(b, "a.txt", "hello"), reuse
			h := open(b, s, server.Options{})
			sc, before := expecting(h), ownCPU()
			for b.Loop() {
				box := h.Begin(b.Context(), sc)
				wantText(b, box, "read", `{"path":"/sandbox/a.txt"}`, "hello")
				box.Close()
			}
			b.ReportMetric((ownCPU()-before).Seconds()*1000/float64(b.N), "own-cpu-ms/trial")
		})
	}
}
