package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// patience says how long each kind of trouble may last, with no reply in between, before the run stops.
type patience struct {
	backoff     time.Duration // the first wait; it doubles five times
	unreachable time.Duration // for an endpoint that has never answered
	outage      time.Duration
	limited     time.Duration // also the longest Retry-After that is waited for
}

// A gate is what one client's callers share: how many may send, when, and whether there is any point.
type gate struct {
	patience patience
	// alive ends, with the cause, when no request can succeed any more.
	alive context.Context
	stop  context.CancelCauseFunc

	mu       sync.Mutex
	limit    float64
	most     int
	active   int
	queue    []chan struct{}
	epoch    int // counts cuts of the limit, so that one burst of refusals is one cut
	resume   time.Time
	answered bool

	failing, throttled streak
}

// A streak is the faults since the last reply.
type streak struct {
	count int
	since time.Time
}

func (s *streak) add(n int) time.Duration {
	if s.count == 0 {
		s.since = time.Now()
	}
	s.count += n
	return time.Since(s.since)
}

func newGate(jobs int) *gate {
	g := &gate{limit: float64(jobs), most: jobs, patience: patience{
		backoff: 200 * time.Millisecond, unreachable: time.Second, outage: 15 * time.Second, limited: 3 * time.Minute,
	}}
	g.alive, g.stop = context.WithCancelCause(context.Background())
	return g
}

// enter waits for a place, first come first served, and for any pause that the provider asked for.
func (g *gate) enter(ctx context.Context) (epoch int, err error) {
	admitted := make(chan struct{})
	g.mu.Lock()
	g.queue = append(g.queue, admitted)
	g.admit()
	g.mu.Unlock()
	select {
	case <-admitted:
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.queue, admitted); i >= 0 {
		g.queue = slices.Delete(g.queue, i, i+1)
		return 0, ctx.Err()
	}
	if ctx.Err() != nil || g.alive.Err() != nil {
		g.active--
		g.admit()
		return 0, context.Canceled
	}
	return g.epoch, nil
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.active--
	g.admit()
}

func (g *gate) admit() {
	for len(g.queue) > 0 && g.active < int(g.limit) && !time.Now().Before(g.resume) {
		close(g.queue[0])
		g.queue = g.queue[1:]
		g.active++
	}
}

func (g *gate) pause(d time.Duration) {
	if until := time.Now().Add(d); d > 0 && until.After(g.resume) {
		g.resume = until
		time.AfterFunc(d, func() {
			g.mu.Lock()
			defer g.mu.Unlock()
			g.admit()
		})
	}
}

// note takes the outcome of an attempt, nil for a reply. It returns a fault if the run should stop.
func (g *gate) note(epoch int, f *fault) *fault {
	g.mu.Lock()
	defer g.mu.Unlock()
	if f == nil || f.kind == lost || f.kind == truncated || f.kind == adapted {
		g.answered, g.failing, g.throttled = true, streak{}, streak{}
		g.limit = min(g.limit+0.25, float64(g.most))
		return nil
	}
	if f.kind == fatal {
		return f
	}
	if f.wait > g.patience.limited {
		return &fault{what: fmt.Sprintf("the provider asks for a wait of %v (%s)", f.wait.Round(time.Second), f.what)}
	}
	g.pause(f.wait)
	if f.kind == limited && epoch == g.epoch {
		g.epoch++
		g.limit = max(1, 0.7*g.limit)
	}
	return g.outage(f)
}

func (g *gate) outage(f *fault) *fault {
	s, weight, enough, limit := &g.failing, 1, 8, g.patience.outage
	switch {
	case f.kind == limited:
		s, enough, limit = &g.throttled, 3, g.patience.limited
	case f.kind == timedOut:
		weight = 4
	case f.kind == unreachable && !g.answered:
		enough, limit = 3, g.patience.unreachable
	}
	lasted := s.add(weight)
	if lasted < limit || s.count < enough && lasted < g.patience.limited {
		return nil
	}
	return &fault{what: fmt.Sprintf("every request has failed for %v (%s)", lasted.Round(time.Second), f.what), fix: f.fix}
}

func (g *gate) backoff(tries int) time.Duration {
	d := g.patience.backoff << min(tries, 5)
	return d/2 + rand.N(d/2+1)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
