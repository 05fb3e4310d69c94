package tune

import (
	"context"
	"fmt"
	"slices"

	"toolhone/internal/result"
	"toolhone/internal/score"
)

// A look is one point at which the confirmation may stop.
type look struct {
	// runs is the trials so far, for each scenario and side.
	runs int
	// The gain is proven if its chance is at most proven, and given up if that is above hopeless.
	proven, hopeless float64
}

// level is the most often that a set with no effect may be confirmed.
const level = 0.025

// looks spend level over six batches. The early bars are high, since
// stopping on a merely good batch would overstate the gain.
var looks = []look{
	{5, 0.0003, 0.85}, {10, 0.0003, 0.6}, {15, 0.0005, 0.4},
	{20, 0.001, 0.25}, {25, 0.004, 0.12}, {30, 0.023, 0.023},
}

// roughGain is the standard error above which an early look needs a chance 100 times smaller still.
const roughGain = 0.05

// A scenario has broken if it fell by breakDrop with a chance of at most breakLevel.
// One that fell that far on thinner evidence gets more trials, up to breakRuns a side, where level is enough.
const (
	breakDrop  = 0.3
	breakLevel = 0.005
	breakRuns  = 25
)

// A confirmation sets the best list against the current text on fresh trials.
type confirmation struct {
	*bench
	before, after *list
	// own are the suite's scenarios, heldOut those that the search never saw, and all both with any rewordings.
	own, heldOut, all []cell
	generated         bool
	// checked holds the samples with the further trials of suspected breaks, which stay out of the gain.
	checked [2]*list
	// failure says why the set was not confirmed. It is empty if it was.
	failure string
}

func (s *search) confirm(ctx context.Context) *confirmation {
	c := &confirmation{bench: &s.bench, before: &list{confirming: true}, after: &list{edits: s.best.edits, confirming: true}}
	c.checked = [2]*list{{confirming: true}, {edits: s.best.edits, confirming: true}}
	reworded := s.reword(ctx)
	c.generated = len(reworded) > 0
	c.own = s.cellsOf(s.in.Suite.Scenarios)
	c.all = slices.Concat(c.own, s.cellsOf(reworded))
	c.heldOut = filter(c.all, func(at cell) bool { return at.scenario.Holdout })
	plan := looks
	if s.in.ConfirmRuns > 0 {
		plan = []look{{s.in.ConfirmRuns, level, level}}
	}
	if c.failure = c.measure(ctx, plan); c.failure == "" {
		c.failure = c.harm(ctx)
	}
	return c
}

// measure runs batches until the gain is proven with no loss on held-out prompts, or says why it is not.
func (c *confirmation) measure(ctx context.Context, plan []look) string {
	cells, proven, failure := c.all, false, ""
	for i, at := range plan {
		c.in.progress("confirming on fresh trials (%d a scenario)", at.runs)
		// The sides take turns to go first, which saves a change of tool list and evens out drift.
		sides := []*list{c.after, c.before}
		c.fill(ctx, sides[i%2], cells, at.runs)
		c.fill(ctx, sides[1-i%2], cells, at.runs)
		if thin := filter(cells, func(x cell) bool { return 2*min(c.before.sample(x).n(), c.after.sample(x).n()) < at.runs }); len(thin) > 0 {
			return "too many trials of " + names(thin) + " were lost"
		}
		if broken := filter(cells, func(x cell) bool { return fell(c.before, c.after, x, breakDrop, breakLevel) }); len(broken) > 0 {
			return c.breaks(broken)
		}
		p := chance(c.before, c.after, c.own)
		if i < len(plan)-1 && compare(c.before, c.after, c.own).noise > roughGain*float64(len(c.own)) {
			at.proven /= 100
		}
		proven = proven || p <= at.proven
		// On each model, the held-out prompts together must do no worse.
		doubted := filter(c.heldOut, func(x cell) bool { return compare(c.before, c.after, onModel(c.heldOut, x.model)).gain < 0 })
		cells = c.all
		switch {
		case !proven || c.gain(c.own).Interval[0] <= 0:
			if failure = "the gain on fresh trials was within noise"; p > at.hopeless {
				return failure
			}
		case len(doubted) > 0:
			// Only the held-out prompts are still in doubt, so only they run on.
			if failure, cells = "it did worse on held-out prompts", doubted; chance(c.after, c.before, doubted) <= level {
				return failure
			}
		default:
			return ""
		}
	}
	return failure
}

// harm looks for a model that loses overall, and follows up each scenario that seems to have fallen.
func (c *confirmation) harm(ctx context.Context) string {
	for m, name := range c.in.Models {
		if chance(c.after, c.before, onModel(c.all, m)) <= level {
			return "it did worse on " + name
		}
	}
	before, after := c.checked[0], c.checked[1]
	for _, x := range c.all {
		*before.sample(x), *after.sample(x) = c.before.sample(x).clone(), c.after.sample(x).clone()
	}
	suspects := c.all
	for n := 10; n <= breakRuns; n += 5 {
		suspects = filter(suspects, func(x cell) bool { return shift(before, after, x) <= -breakDrop })
		c.fill(ctx, c.checked[n%2], suspects, n)
		c.fill(ctx, c.checked[1-n%2], suspects, n)
		bar := breakLevel
		if n == breakRuns {
			bar = level
		}
		if broken := filter(suspects, func(x cell) bool { return fell(before, after, x, breakDrop, bar) }); len(broken) > 0 {
			return c.breaks(broken)
		}
	}
	return ""
}

func (s *sample) clone() sample { return sample{slices.Clone(s.trials), s.passed, s.asked} }

func onModel(cells []cell, model int) []cell {
	return filter(cells, func(c cell) bool { return c.model == model })
}

func (c *confirmation) breaks(broken []cell) string {
	if m := broken[0].model; len(c.in.Models) > 1 {
		return fmt.Sprintf("it broke %s on %s", names(onModel(broken, m)), c.in.Models[m])
	}
	return "it broke " + names(broken)
}

func (c *confirmation) gain(cells []cell) result.Gain {
	var before, after [][]score.Trial
	for _, x := range cells {
		before, after = append(before, c.before.sample(x).trials), append(after, c.after.sample(x).trials)
	}
	g := result.Gain{Before: score.Total(before, c.in.Runs), After: score.Total(after, c.in.Runs)}
	g.Change, g.Interval = score.Difference(before, after)
	return g
}

// record is the confirmation as one model's part of the result.
func (c *confirmation) record(model int) *result.Confirmation {
	out := &result.Confirmation{Gain: c.gain(onModel(c.own, model)), Generated: c.generated}
	if len(c.heldOut) > 0 {
		out.HeldOut = new(c.gain(onModel(c.heldOut, model)))
	}
	side := func(planned, checked *sample) result.Sample {
		if checked.n() == 0 {
			checked = planned
		}
		return result.Sample{
			Summary: score.Summarize(checked.trials),
			Trials:  planned.trials, Extra: checked.trials[planned.n():], Lost: checked.asked - checked.n(),
		}
	}
	for _, x := range onModel(c.all, model) {
		out.Scenarios = append(out.Scenarios, result.Paired{
			Definition: *x.scenario,
			Generated:  !slices.Contains(c.own, x),
			Before:     side(c.before.sample(x), c.checked[0].sample(x)),
			After:      side(c.after.sample(x), c.checked[1].sample(x)),
		})
	}
	return out
}

// promptTokens is the mean size of a first request on the suite's own scenarios, each counting the same.
func (c *confirmation) promptTokens(l *list, model int) int {
	sum, n := 0, 0
	for _, x := range onModel(c.own, model) {
		if counted := filter(l.sample(x).trials, func(t score.Trial) bool { return t.PromptTokens > 0 }); len(counted) > 0 {
			sum, n = sum+counted[0].PromptTokens, n+1
		}
	}
	return (sum + n/2) / max(n, 1)
}

func (c *confirmation) outcome() string {
	edits := count(len(c.after.edits), "edit")
	switch {
	case c.failure != "":
		return fmt.Sprintf("The best set (%s) is not suggested: %s.", edits, c.failure)
	case len(c.heldOut) == 0:
		return edits + " held on fresh trials; there were no held-out prompts to test on."
	case c.generated:
		return edits + " held on fresh trials, with no loss on generated rewordings of the prompts."
	}
	return edits + " held on fresh trials, with no loss on held-out prompts."
}
