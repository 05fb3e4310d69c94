//go:build unix

package server_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"toolhone/internal/server"
	"toolhone/internal/suite"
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

// BenchmarkFilesystem runs 90 trials on the official filesystem server. A sleep of 1 s stands for each of two model turns.
func BenchmarkFilesystem(b *testing.B) {
	for _, reuse := range []bool{false, true} {
		for _, workers := range []int{16, 32} {
			b.Run(fmt.Sprintf("reuse=%v/workers=%d", reuse, workers), func(b *testing.B) {
				s := &suite.Suite{Server: npmServer(b, "filesystem", "{{sandbox}}"), Fixtures: folder(b, "a.txt", "hello")}
				s.Server.Reuse = reuse
				for b.Loop() {
					h := open(b, s, server.Options{})
					var trials errgroup.Group
					trials.SetLimit(workers)
					for range 90 {
						trials.Go(func() error {
							box := h.Begin(b.Context(), expecting(h))
							defer box.Close()
							time.Sleep(time.Second)
							wantText(b, box, "read_text_file", `{"path":"/sandbox/a.txt"}`, "hello")
							time.Sleep(time.Second)
							return nil
						})
					}
					_ = trials.Wait()
					h.Close()
				}
			})
		}
	}
}
