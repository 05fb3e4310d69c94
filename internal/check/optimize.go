package check

import (
	"context"
	"errors"
	"maps"
	"slices"

	"toolhone/internal/measure"
	"toolhone/internal/score"
	"toolhone/internal/toolset"
	"toolhone/internal/trial"
	"toolhone/internal/tune"
)

// optimize searches each suite for better wording, and proves a patch of what was kept.
// What was confirmed before an error is still offered.
func (j *Job) optimize(ctx context.Context) error {
	var stopped error
	var wanted []Rewrite
	for i, p := range j.pairs {
		if stopped != nil || !j.worthSearching(p) {
			continue
		}
		var kept toolset.Overrides
		kept, stopped = j.search(ctx, i)
		if len(kept) > 0 {
			wanted = append(wanted, Rewrite{Side: p.head, Overrides: kept})
		}
	}
	if len(wanted) == 0 || ctx.Err() != nil {
		return stopped
	}
	j.progress.Stage("proving the patch")
	var err error
	if j.run.Patch, err = j.work.Patch(ctx, wanted); err != nil {
		j.note("The suggestion is in the overrides file only, as no patch could be made: " + j.explain(err))
	}
	return errors.Join(stopped, ctx.Err())
}

// worthSearching keeps a pull request that the model cannot see free, and its comment short.
// Seeds on the command line ask for a search all the same.
func (j *Job) worthSearching(p *pair) bool {
	if j.o.Rounds == 0 && len(p.seeds) == 0 {
		return false
	}
	g := p.groups[0]
	return p.base == nil || len(j.o.Seeds) > 0 || len(g.changes) > 0 ||
		slices.ContainsFunc(g.cells, func(c *cell) bool { return c.head != nil && c.edit != "" })
}

func (j *Job) search(ctx context.Context, i int) (toolset.Overrides, error) {
	in, err := j.tuneInput(j.pairs[i])
	if err != nil {
		return nil, err
	}
	kept, tunings, err := tune.Optimize(ctx, in)
	for m := range tunings {
		s := &j.run.Suites[i*len(j.models.agents)+m]
		s.Suggested, s.Tuning = kept, &tunings[m]
	}
	return kept, err
}

func (j *Job) briefs() ([]string, error) {
	var briefs []string
	for _, p := range j.pairs {
		in, err := j.tuneInput(p)
		if err != nil {
			return nil, err
		}
		briefs = append(briefs, tune.Brief(in))
	}
	return briefs, nil
}

func (j *Job) tuneInput(p *pair) (tune.Input, error) {
	in := tune.Input{
		Suite: p.head.Suite, Tools: p.head.Tools, Seeds: p.seeds, Rewriter: j.models.rewriter,
		Rounds: j.o.Rounds, Candidates: j.o.Candidates, Practice: j.o.Practice, Runs: j.o.Runs, ConfirmRuns: j.o.ConfirmRuns,
		Lab:      lab{j, p.head},
		Progress: func(stage string) { j.progress.Stage(p.head.Suite.Name + ": " + stage) },
	}
	if in.Rewriter == nil {
		in.Rounds = 0
	}
	for _, g := range p.groups {
		in.Models = append(in.Models, g.agent.Name())
		in.Baseline = append(in.Baseline, g.trials())
	}
	var err error
	in.Fixtures, err = fixtureText(p.head.Suite)
	return in, err
}

// lab runs the search's trials on head's server, with new wording applied in memory.
type lab struct {
	job  *Job
	side *Side
}

func (l lab) Run(ctx context.Context, wanted []tune.Job) ([]*score.Trial, error) {
	jobs := make([]measure.Job, len(wanted))
	for i, w := range wanted {
		jobs[i] = measure.Job{Host: l.side.host, Plan: trial.Plan{
			Model: l.job.models.agents[w.Model], Scenario: w.Scenario, Number: w.Number,
			MaxTurns: l.job.maxTurns(l.side), StrictOnly: w.StrictOnly,
		}}
		if i > 0 && maps.Equal(w.Overrides, wanted[i-1].Overrides) {
			jobs[i].Tools = jobs[i-1].Tools
		} else {
			jobs[i].Tools = l.side.Tools.Apply(w.Overrides)
		}
	}
	return l.job.runner.Run(ctx, jobs)
}
