package report

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"toolhone/internal/chat"
	"toolhone/internal/report/doc"
)

func spent() chat.Usage { return chat.Usage{CostUSD: 0.25} }

func TestProgressLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out, ProgressOptions{Usage: spent})
		p.Stage("building")
		time.Sleep(20500 * time.Millisecond)
		p.Stage("measuring")
		p.Add(100)
		for range 30 {
			time.Sleep(time.Second)
			p.Done()
		}
		time.Sleep(time.Minute)
		p.Logf("server said:\n::error::%s", "\x1b[2J")
		p.Close()
		p.Close()
		p.Stage("too late")
		want := `building
measuring
measuring: 9/100 trials, $0.25, 1m36s left
measuring: 24/100 trials, $0.25, 1m18s left
measuring: 30/100 trials, $0.25, 1m32s left
server said:
: :error::\x1b[2J
`
		if out.String() != want {
			t.Errorf("got:\n%s", out.String())
		}
	})
}

func TestProgressBar(t *testing.T) {
	for _, width := range []int{1, 10, 40, 80} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			p := NewProgress(&out, ProgressOptions{Terminal: true, Width: width, Usage: spent})
			p.Stage("measuring 語語語")
			p.Add(100)
			var wg sync.WaitGroup
			for range 50 {
				wg.Go(func() { time.Sleep(10100 * time.Millisecond); p.Done() })
			}
			wg.Wait()
			p.Logf("kept")
			p.Close()
			for frame := range strings.SplitSeq(strings.ReplaceAll(out.String(), "\x1b[K", ""), "\r") {
				if frame != "kept\n" && doc.Columns(frame) >= width {
					t.Errorf("%q would wrap at %d columns", frame, width)
				}
			}
			const end = "\r\x1b[Kkept\n\rmeasuring 語語語 ████████████░░░░░░░░░░░░ 50/100 trials, $0.25, 10s left\x1b[K\r\x1b[K"
			if width == 80 && !strings.HasSuffix(out.String(), end) {
				t.Errorf("got %q", out.String())
			}
		})
	}
}
