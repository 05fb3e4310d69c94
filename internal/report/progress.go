package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"toolhone/internal/chat"
	"toolhone/internal/report/doc"
)

// ProgressOptions says where progress goes.
type ProgressOptions struct {
	// Terminal asks for a bar that is redrawn in place. Without it, there are a few plain lines.
	Terminal, Color bool
	// Width is the terminal's. Zero means 80.
	Width int
	// Usage gives the cost so far. It may be nil, and must not call the Progress.
	Usage func() chat.Usage
}

const (
	barInterval  = 200 * time.Millisecond
	lineInterval = 15 * time.Second
)

// Progress shows how far a run has come. It is safe for concurrent use, and a nil one shows nothing.
type Progress struct {
	w    io.Writer
	o    ProgressOptions
	stop chan struct{}
	// The ticker starts with the first stage or trial, so a Progress that only logs needs no Close.
	start  sync.Once
	ticker sync.WaitGroup

	mu            sync.Mutex
	stage         string
	done, planned int
	started       time.Time
	// shown is the bar on the screen, or else the count in the last plain line.
	shown  string
	closed bool
}

// NewProgress starts showing progress on w. Close it before writing anything else there.
func NewProgress(w io.Writer, o ProgressOptions) *Progress {
	if o.Width <= 0 {
		o.Width = 80
	}
	return &Progress{w: w, o: o, stop: make(chan struct{}), started: time.Now()}
}

// Stage starts a stage with no trials planned.
func (p *Progress) Stage(name string) {
	p.update(func() {
		p.stage, p.done, p.planned, p.started = name, 0, 0, time.Now()
		if p.o.Terminal {
			p.draw()
		} else {
			p.shown = ""
			p.println(name)
		}
	})
}

// Add plans more trials in this stage. A negative number takes back trials that will not run.
func (p *Progress) Add(trials int) { p.update(func() { p.planned += trials }) }

// Done counts one finished trial.
func (p *Progress) Done() { p.update(func() { p.done++ }) }

// Logf prints a message that stays, above the bar. Unlike the other methods, it still works after Close.
func (p *Progress) Logf(format string, args ...any) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.println(strings.TrimRight(fmt.Sprintf(format, args...), "\n"))
	if p.o.Terminal && !p.closed {
		p.draw()
	}
}

// Close removes the bar. It may be called more than once.
func (p *Progress) Close() {
	if p == nil {
		return
	}
	p.update(func() {
		p.erase()
		p.closed = true
		close(p.stop)
	})
	p.ticker.Wait()
}

func (p *Progress) update(f func()) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.start.Do(func() { p.ticker.Go(p.tick) })
		f()
	}
}

// tick does all the drawing between stages, so that a finished trial never waits for the terminal's redraw.
func (p *Progress) tick() {
	every, show := lineInterval, p.report
	if p.o.Terminal {
		every, show = barInterval, p.draw
	}
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.update(show)
		}
	}
}

// report prints a plain line, if a trial has finished since the last one.
func (p *Progress) report() {
	if now := fmt.Sprint(p.done); p.done > 0 && now != p.shown {
		p.shown = now
		p.println(doc.Join([]doc.Text{doc.T(p.stage), doc.T(p.figures())}, ": ").String())
	}
}

func (p *Progress) println(text string) {
	for line := range strings.SplitSeq(doc.Lines(text), "\n") {
		fmt.Fprintln(p.w, doc.Defuse(line))
	}
}

// figures is the count, the cost and the time left, as far as each is known.
func (p *Progress) figures() string {
	var parts []string
	if total := max(p.planned, p.done); total > 0 {
		parts = append(parts, fmt.Sprintf("%d/%d trials", p.done, total))
	}
	if p.o.Usage != nil {
		if u := p.o.Usage(); u.CostUSD > 0 {
			parts = append(parts, cost(u))
		}
	}
	if elapsed := time.Since(p.started); p.done > 0 && p.done < p.planned && elapsed >= time.Second {
		parts = append(parts, duration(elapsed/time.Duration(p.done)*time.Duration(p.planned-p.done))+" left")
	} else if p.done == 0 && elapsed >= 2*time.Second {
		parts = append(parts, duration(elapsed)+" so far")
	}
	return strings.Join(parts, ", ")
}

func duration(d time.Duration) string {
	switch s := int(max(d.Round(time.Second), time.Second).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s%3600/60)
	}
}

// draw keeps the bar short of the last column, since a line that wraps cannot be erased.
func (p *Progress) draw() {
	room := p.o.Width - 1
	figures := fit(p.figures(), room)
	stage := fit(doc.Line(p.stage), room-doc.Columns(figures)-1)
	var bar doc.Text
	if size := min(24, room-doc.Columns(stage)-doc.Columns(figures)-2); p.planned > 0 && size >= 6 {
		full := size * min(p.done, p.planned) / p.planned
		bar = doc.T(doc.Good.Of(strings.Repeat("█", full)), doc.Faint.Of(strings.Repeat("░", size-full)))
	}
	line := doc.Terminal{Color: p.o.Color}.Line(doc.Join([]doc.Text{doc.T(stage), bar, doc.T(figures)}, " "))
	if line != p.shown {
		p.shown = line
		fmt.Fprint(p.w, "\r"+line+"\x1b[K")
	}
}

func (p *Progress) erase() {
	if p.o.Terminal && p.shown != "" {
		p.shown = ""
		fmt.Fprint(p.w, "\r\x1b[K")
	}
}

// fit clips text to a number of columns.
func fit(text string, columns int) string {
	for n := columns; n > 0; n-- {
		if text = doc.Clip(text, n); doc.Columns(text) <= columns {
			return text
		}
	}
	return ""
}
