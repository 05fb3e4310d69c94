// Package tune searches for tool descriptions that make an agent succeed more often, and keeps
// only a set that holds on fresh trials and held-out prompts.
//
// It does no I/O beyond [Lab] and [Rewriter]. Every choice follows from trial outcomes alone,
// and trials have fixed numbers, so a second run replays wholly from the cache.
// Held-out scenarios are used by the guard, to refuse text, and by the confirmation; by nothing else.
package tune

import (
	"context"
	"fmt"

	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// A Job is one trial to run.
type Job struct {
	Model int
	// Overrides go over Input.Tools. Nil is the current text.
	Overrides toolset.Overrides
	Scenario  suite.Scenario
	Number    int
	// StrictOnly lets the trial stop as soon as strict success is lost, leaving the other measures unreliable.
	StrictOnly bool
}

// A Lab runs trials. The jobs of one call share one tool list.
type Lab interface {
	// Run returns trials in the jobs' order. A nil trial was lost and is never a failure.
	// An error ends the search.
	Run(ctx context.Context, jobs []Job) ([]*score.Trial, error)
}

// A Rewriter answers a brief. Ask is called from several goroutines at once.
type Rewriter interface {
	Name() string
	// Ask takes a number that keeps repeats of one brief apart in the cache.
	Ask(ctx context.Context, brief string, number int) (string, error)
}

// A Seed is an overrides file to try as a candidate.
type Seed struct {
	Name string
	File toolset.File
}

// Input is what a search starts from.
type Input struct {
	Suite  *suite.Suite
	Tools  toolset.Set
	Models []string
	// Baseline holds the trials of the current text, by model and then by scenario.
	Baseline [][][]score.Trial
	// Fixtures is the text and the names of the fixture files.
	Fixtures string
	Seeds    []Seed
	// Rewriter may be nil. It is not asked when Rounds is 0.
	Rewriter                 Rewriter
	Rounds, Candidates, Runs int
	// Practice is how many rewordings of the open scenarios to ask the rewriter for, to search on as well.
	Practice int
	// ConfirmRuns fixes the confirmation's trials for each scenario and side.
	// At 0 it runs in batches until the result is clear.
	ConfirmRuns int
	Lab         Lab
	// Progress, if set, is told of each stage.
	Progress func(stage string)
}

func (in Input) rewrites() bool { return in.Rewriter != nil && in.Rounds > 0 }

func (in Input) progress(format string, args ...any) {
	if in.Progress != nil {
		in.Progress(fmt.Sprintf(format, args...))
	}
}

// Optimize returns the confirmed overrides, if any, and an account of the search for each model.
// With an error it returns the attempts so far, and no overrides.
func Optimize(ctx context.Context, in Input) (kept toolset.Overrides, perModel []result.Tuning, err error) {
	s := newSearch(in)
	if why := s.pointless(); why != "" {
		return nil, s.account(why, nil), nil
	}
	s.explore(ctx)
	var c *confirmation
	if s.err == nil && s.best != s.base {
		s.trim(ctx)
		c = s.confirm(ctx)
	}
	switch {
	case s.err != nil:
		return nil, s.account("The search stopped early, so nothing is suggested.", nil), s.err
	case c == nil:
		return nil, s.account(s.nothingFound(), nil), nil
	case c.failure == "":
		kept = s.best.overrides()
	}
	return kept, s.account(c.outcome(), c), nil
}

// A search holds the state of one call of [Optimize].
type search struct {
	bench
	guard *guard
	// cells are the search scenarios on each model, with the practice prompts that it fails.
	cells    []cell
	practice []suite.Scenario
	runs     int
	round    int
	// base is the current text, best the best list so far, and lists all that were tried, oldest first.
	base, best *list
	lists      []*list
	// pool holds every edit that passed the guard, in the order of arrival.
	pool     []*edit
	attempts []attempt
}

func newSearch(in Input) *search {
	s := &search{bench: bench{in: in}, guard: newGuard(in), runs: max(in.Runs, 2)}
	s.base = s.listOf(nil)
	s.best = s.base
	for m, scenarios := range in.Baseline {
		for i, trials := range scenarios {
			if i < len(in.Suite.Scenarios) && !in.Suite.Scenarios[i].Holdout && len(trials) > 0 {
				c := cell{m, &in.Suite.Scenarios[i]}
				s.cells = append(s.cells, c)
				s.base.sample(c).add(trials...)
			}
		}
	}
	return s
}

// pointless says why there is no search, or nothing if there is one.
func (s *search) pointless() string {
	switch {
	case len(s.cells) == 0:
		return "There is no measured scenario to search on: held-out ones are kept for the confirmation."
	case len(s.failing()) == 0:
		return "No scenario open to the search fails, so there is nothing to mend."
	case !s.in.rewrites() && len(s.in.Seeds) == 0:
		return "No search was made: there is no rewriter to ask and no seed to try."
	}
	return ""
}

// explore runs the rounds. Seeds and the plain candidate race with the rewriter's first.
func (s *search) explore(ctx context.Context) {
	if !s.in.rewrites() {
		s.contest(ctx, s.given())
		return
	}
	s.practise(ctx)
	candidates := s.given()
	for s.round = 1; s.round <= s.in.Rounds && s.err == nil && len(s.failing()) > 0; s.round++ {
		s.contest(ctx, append(candidates, s.propose(ctx)...))
		candidates = nil
	}
	s.round--
}

// failing lists the cells that the best list does not always pass.
func (s *search) failing() []cell {
	return filter(s.cells, func(c cell) bool { return s.best.sample(c).rate() < 1 })
}

func filter[T any](all []T, keep func(T) bool) []T {
	var out []T
	for _, v := range all {
		if keep(v) {
			out = append(out, v)
		}
	}
	return out
}
