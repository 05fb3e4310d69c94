// Package measure runs many trials in parallel, each in its own sandbox.
// Results depend on the jobs alone, never on the order in which they finish.
package measure

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"toolhone/internal/chat"
	"toolhone/internal/score"
	"toolhone/internal/server"
	"toolhone/internal/trial"
)

const (
	// attempts is how often a trial is tried when the provider or the harness breaks it. Its earlier turns replay.
	attempts = 3
	// maxLostInARow ends a run in which nothing works, before every trial has paid for a first turn.
	maxLostInARow = 8
)

// A Job is one trial on one server.
type Job struct {
	Host *server.Host
	trial.Plan
}

// Progress hears of trials planned and finished.
type Progress interface {
	Add(trials int)
	Done()
}

// A Runner runs batches of jobs, one batch at a time.
type Runner struct {
	Jobs     int
	Progress Progress

	// alone is held by a trial whose suite resets shared state. Base and head share that state too.
	alone sync.Mutex

	mu        sync.Mutex
	lostInRow int
	lastLoss  error
}

// Run returns each job's trial, or nil for one that was lost or never ran.
// After an error no new trial starts, but those under way finish, since their turns are paid for.
// [chat.ErrOffline] stops nothing, as other trials may be stored, and is returned at the end.
func (r *Runner) Run(ctx context.Context, jobs []Job) ([]*score.Trial, error) {
	r.Progress.Add(len(jobs))
	trials := make([]*score.Trial, len(jobs))
	group, starting := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	var unstored atomic.Pointer[error]
	for i, job := range jobs {
		group.Go(func() (err error) {
			if job.Host.Serial() != "" {
				r.alone.Lock()
				defer r.alone.Unlock()
			}
			if starting.Err() != nil {
				return nil //nolint:nilerr // whoever stopped the batch reports why
			}
			trials[i], err = r.try(ctx, job)
			r.Progress.Done()
			if errors.Is(err, chat.ErrOffline) {
				unstored.CompareAndSwap(nil, new(err))
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	if ctx.Err() != nil {
		err = ctx.Err()
	} else if err == nil && unstored.Load() != nil {
		err = *unstored.Load()
	}
	return trials, err
}

// LastLoss is why the most recently lost trial was lost.
func (r *Runner) LastLoss() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lastLoss
}

func (r *Runner) try(ctx context.Context, job Job) (*score.Trial, error) {
	var err error
	for range attempts {
		box := job.Host.Begin(ctx, job.Scenario)
		var t score.Trial
		t, err = trial.Run(ctx, job.Plan, box)
		box.Close()
		switch {
		case ctx.Err() != nil:
			// A server that we killed did not crash.
			return nil, ctx.Err()
		case err == nil:
			return &t, r.note(nil)
		case chat.Stops(err):
			return nil, err
		}
	}
	return nil, r.note(fmt.Errorf("%s: %w", job.Scenario.ID, err))
}

func (r *Runner) note(loss error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if loss == nil {
		r.lostInRow = 0
		return nil
	}
	r.lastLoss = loss
	if r.lostInRow++; r.lostInRow >= maxLostInARow {
		return fmt.Errorf("%d trials in a row could not run; the last was %w", r.lostInRow, loss)
	}
	return nil
}
