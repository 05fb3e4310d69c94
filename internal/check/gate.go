package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/verdict"
)

// followUpBatch lets several groups share a round of extra trials. It does not change the verdict.
const followUpBatch = 64

// gate measures, spends extra trials where a drop is suspected, and sets the verdict.
// An error means that there is none.
func (j *Job) gate(ctx context.Context) error {
	defer j.collect()
	j.progress.Stage("measuring")
	samples := j.planned()
	trials, stopped := j.draw(ctx, samples)
	for i, t := range trials {
		if t != nil {
			samples[i].planned = append(samples[i].planned, *t)
		}
	}

	compared, formers := j.comparable()
	gate := verdict.New(j.counts(compared), verdict.Options{Tolerance: j.o.Tolerance, Batch: followUpBatch})
	if stopped == nil {
		stopped = j.followUp(ctx, gate, compared)
	}
	decision := gate.Decide()
	for i, c := range compared {
		c.status = decision.Cells[i]
	}
	for i, status := range decision.Groups {
		j.groups()[i].status = status
	}
	for i, status := range verdict.New(j.counts(formers), verdict.Options{Fixed: true}).Decide().Cells {
		formers[i].status = status
	}

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(compared) > 0 && decision.Verdict == result.Regression:
		j.run.Verdict = result.Regression
		return nil
	case stopped != nil:
		return stopped
	}
	if err := j.soundness(); err != nil {
		return err
	}
	if len(compared) > 0 && decision.Verdict == result.Inconclusive {
		return j.withLoss(errors.New("a suspected drop could not be settled; run it again"))
	}
	j.run.Verdict = result.Pass
	return j.applyFloor(ctx)
}

func (j *Job) followUp(ctx context.Context, gate *verdict.Gate, cells []*cell) error {
	for round := 0; ; round++ {
		wanted := gate.Next()
		if len(wanted) == 0 {
			return nil
		}
		if round == 0 {
			j.progress.Stage("following up a suspected drop")
		}
		var samples []*sample
		for _, i := range wanted {
			samples = append(samples, cells[i].base, cells[i].head)
		}
		trials, err := j.draw(ctx, samples)
		for k, i := range wanted {
			base, head := trials[2*k], trials[2*k+1]
			switch {
			case base != nil && head != nil:
				cells[i].base.extra = append(cells[i].base.extra, *base)
				cells[i].head.extra = append(cells[i].head.extra, *head)
				gate.Observe(i, base.Score.Strict, head.Score.Strict)
			case err == nil:
				gate.Lose(i)
			}
		}
		if err != nil {
			return err
		}
	}
}

// comparable lists the cells that have both sides: the unchanged scenarios, and base's versions of the changed ones.
func (j *Job) comparable() (unchanged, formers []*cell) {
	for _, g := range j.groups() {
		for _, c := range g.cells {
			if c.base != nil {
				unchanged = append(unchanged, c)
			} else if c.former != nil {
				formers = append(formers, c.former)
			}
		}
	}
	return unchanged, formers
}

func (j *Job) counts(cells []*cell) []verdict.Cell {
	groups := j.groups()
	out := make([]verdict.Cell, len(cells))
	for i, c := range cells {
		out[i] = verdict.Cell{
			Group: slices.Index(groups, c.head.group), Planned: j.o.Runs,
			Base: count(c.base.planned), Head: count(c.head.planned),
			Identical: len(c.head.group.changes) == 0 && slices.EqualFunc(c.base.planned, c.head.planned, sameCalls),
		}
	}
	return out
}

func count(trials []score.Trial) verdict.Count {
	s := score.Summarize(trials)
	return verdict.Count{Passed: s.Passed, Trials: s.Trials}
}

func sameCalls(a, b score.Trial) bool {
	return a.Score == b.Score && slices.EqualFunc(a.Calls, b.Calls, func(x, y score.Call) bool {
		return x.Name == y.Name && bytes.Equal(x.Args, y.Args) && x.Digest == y.Digest
	})
}

// soundness refuses a measurement that says nothing about wording.
func (j *Job) soundness() error {
	for _, g := range j.groups() {
		for _, c := range g.cells {
			for _, s := range c.samples() {
				if !verdict.Enough(len(s.planned), j.o.Runs) {
					return j.withLoss(fmt.Errorf("only %d of %d trials of %s could be run", len(s.planned), j.o.Runs, c.scenario.ID))
				}
			}
		}
		if fault := g.deadServer(); fault != "" {
			return fmt.Errorf("%s: the server failed on every call: %s", g.head.Suite.Name, fault)
		}
	}
	return nil
}

func (j *Job) withLoss(err error) error {
	if loss := j.runner.LastLoss(); loss != nil {
		return fmt.Errorf("%w; the last trial lost was %w", err, loss)
	}
	return err
}

// deadServer returns a fault if several tools were tried and none worked. One bad tool only fails its trials.
func (g *group) deadServer() string {
	faults := map[string]string{}
	for _, o := range g.observed(false) {
		for _, t := range o.Trials {
			for _, call := range t.Calls {
				if call.Fault != "" {
					faults[call.Name] = cmp.Or(faults[call.Name], call.Fault)
				} else if !call.IsError && !call.Canned {
					return ""
				}
			}
		}
	}
	if len(faults) < 2 {
		return ""
	}
	return faults[slices.Min(slices.Collect(maps.Keys(faults)))]
}
