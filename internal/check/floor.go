package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/verdict"
)

// floorDoublings is how often head's trials may double to settle whether it is under the floor.
const floorDoublings = 3

func (j *Job) applyFloor(ctx context.Context) error {
	if j.o.Floor == 0 {
		return nil
	}
	for _, g := range j.groups() {
		trials := g.trials()
		shown, suspected := j.belowFloor(trials)
		for round := 0; suspected && round < floorDoublings; round++ {
			j.progress.Stage("following up a score under the floor")
			if err := j.addTrials(ctx, g, trials, j.o.Runs<<round); err != nil {
				return err
			}
			shown, suspected = j.belowFloor(trials)
		}
		total := score.Total(trials, 0)
		text := fmt.Sprintf("%s on %s: strict success is %.1f%% in %d trials, under the floor of %.4g%%",
			g.head.Suite.Name, g.agent.Name(), 100*total.StrictSuccess, total.Trials, 100*j.o.Floor)
		if shown {
			j.run.Verdict, j.run.Reason = result.Regression, cmp.Or(j.run.Reason, text)
			return nil
		} else if suspected {
			j.note(text + ", but within noise of it.")
		}
	}
	return nil
}

func (j *Job) belowFloor(trials [][]score.Trial) (shown, suspected bool) {
	counts := make([]verdict.Count, len(trials))
	for i := range trials {
		counts[i] = count(trials[i])
	}
	return verdict.BelowFloor(counts, j.o.Floor)
}

// addTrials runs n more of each of head's scenarios, and appends them to trials.
func (j *Job) addTrials(ctx context.Context, g *group, trials [][]score.Trial, n int) error {
	var samples []*sample
	for _, c := range g.cells {
		if c.head != nil {
			samples = append(samples, slices.Repeat([]*sample{c.head}, n)...)
		}
	}
	drawn, err := j.draw(ctx, samples)
	for i, t := range drawn {
		if t != nil {
			samples[i].extra = append(samples[i].extra, *t)
			trials[i/n] = append(slices.Clip(trials[i/n]), *t)
		}
	}
	return err
}
