package check

import (
	"cmp"
	"context"
	"slices"

	"toolhone/internal/measure"
	"toolhone/internal/model"
	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
	"toolhone/internal/trial"
)

// DefaultMaxIterations limits the model's turns in a trial.
const DefaultMaxIterations = 6

// A group is one suite on one model.
type group struct {
	*pair
	agent   *model.Client
	changes []toolset.Change
	cells   []*cell
	status  result.Status
}

// A cell is one scenario in a group.
type cell struct {
	scenario suite.Scenario
	edit     result.Edit
	// head is nil for a removed scenario, and base for one with nothing to compare.
	head, base *sample
	// former is base's version of an edited or removed scenario.
	former *cell
	status result.Status
}

// A sample collects one scenario's trials on one side.
type sample struct {
	group          *group
	side           *Side
	scenario       suite.Scenario
	planned, extra []score.Trial
	// asked counts the trials requested, which is the next one's number.
	asked int
}

// plan lays out the cells, matching head's scenarios with base's.
func (j *Job) plan() {
	for _, p := range j.pairs {
		for _, agent := range j.models.agents {
			g := &group{pair: p, agent: agent}
			g.layOut()
			p.groups = append(p.groups, g)
		}
	}
}

func (g *group) layOut() {
	olds := map[string]suite.Scenario{}
	if g.base != nil {
		g.changes = toolset.Diff(g.base.Tools, g.head.Tools)
		for _, old := range g.base.Suite.Scenarios {
			olds[old.ID] = old
		}
	}
	for _, sc := range g.head.Suite.Scenarios {
		c := &cell{scenario: sc, head: g.sample(g.head, sc)}
		switch old, ok := olds[sc.ID]; {
		case g.base == nil:
		case !ok:
			c.edit = result.Added
		case old.Same(sc):
			c.base = g.sample(g.base, old)
		default:
			c.edit, c.former = result.Edited, g.former(old)
		}
		delete(olds, sc.ID)
		g.cells = append(g.cells, c)
	}
	if g.base == nil {
		return
	}
	for _, old := range g.base.Suite.Scenarios {
		if _, removed := olds[old.ID]; removed {
			g.cells = append(g.cells, &cell{scenario: old, edit: result.Deleted, former: g.former(old)})
		}
	}
}

func (g *group) former(old suite.Scenario) *cell {
	if missingTool(old, g.head.Tools) != "" {
		return nil
	}
	return &cell{scenario: old, head: g.sample(g.head, old), base: g.sample(g.base, old)}
}

func (g *group) sample(side *Side, sc suite.Scenario) *sample {
	return &sample{group: g, side: side, scenario: sc}
}

func (c *cell) samples() []*sample {
	all := slices.DeleteFunc([]*sample{c.head, c.base}, func(s *sample) bool { return s == nil })
	if c.former != nil {
		all = append(all, c.former.samples()...)
	}
	return all
}

func (j *Job) groups() []*group {
	var all []*group
	for _, p := range j.pairs {
		all = append(all, p.groups...)
	}
	return all
}

// planned names a sample for each trial that every run makes.
// Hosted models take turns over the scenarios, so that a provider's bad minute falls on all alike.
// A local model gets a scenario's trials together, since it keeps the last prompt.
func (j *Job) planned() []*sample {
	var all []*sample
	for _, g := range j.groups() {
		var once []*sample
		for _, c := range g.cells {
			once = append(once, c.samples()...)
		}
		if !g.agent.Local() {
			all = append(all, slices.Repeat(once, j.o.Runs)...)
			continue
		}
		for _, s := range once {
			all = append(all, slices.Repeat([]*sample{s}, j.o.Runs)...)
		}
	}
	return all
}

// waits reports whether a sample's trials go after the others. Base does where it will
// only replay head's turns, and on a local model, for which each switch of tool list is slow.
func (s *sample) waits() bool {
	return s.side == s.group.base && (len(s.group.changes) == 0 || s.group.agent.Local())
}

// maxTurns goes by head's suite on both sides, so that the two are measured alike.
func (j *Job) maxTurns(head *Side) int {
	return cmp.Or(j.o.MaxIterations, head.Suite.MaxIterations, DefaultMaxIterations)
}

func (j *Job) trialPlan(s *sample, number int) trial.Plan {
	return trial.Plan{Model: s.group.agent, Tools: s.side.Tools, Scenario: s.scenario, Number: number, MaxTurns: j.maxTurns(s.group.head)}
}

// draw runs one new trial for each entry. The trials come back in the same order, nil where lost.
func (j *Job) draw(ctx context.Context, samples []*sample) ([]*score.Trial, error) {
	order := make([]int, len(samples))
	for i := range order {
		order[i] = i
	}
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[samples[a].waits()], rank[samples[b].waits()]) })
	jobs := make([]measure.Job, len(samples))
	for at, i := range order {
		jobs[at] = measure.Job{Host: samples[i].side.host, Plan: j.trialPlan(samples[i], samples[i].asked)}
		samples[i].asked++
	}
	done, err := j.runner.Run(ctx, jobs)
	trials := make([]*score.Trial, len(samples))
	for at, i := range order {
		trials[i] = done[at]
	}
	return trials, err
}
