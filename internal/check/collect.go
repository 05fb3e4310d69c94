package check

import (
	"path/filepath"
	"slices"

	"toolhone/internal/result"
	"toolhone/internal/score"
)

// collect writes the groups into the result, in order and ahead of any removed suites.
func (j *Job) collect() {
	var suites []result.Suite
	for _, g := range j.groups() {
		s := result.Suite{
			Suite: g.head.Suite.Name, File: filepath.ToSlash(g.head.Suite.File), Model: g.agent.Name(),
			New: j.o.Base != "" && g.base == nil, Tools: g.head.Tools, ToolChanges: g.changes,
			Unstable: score.Unstable(g.observed(true)),
		}
		if len(g.changes) > 0 {
			s.BaseTools = g.base.Tools
		}
		for _, c := range g.cells {
			s.Scenarios = append(s.Scenarios, c.result())
		}
		s.Tally(g.status)
		suites = append(suites, s)
	}
	j.run.Suites = append(suites, j.run.Suites...)
}

func (c *cell) result() result.Scenario {
	out := result.Scenario{ID: c.scenario.ID, Definition: c.scenario, Status: c.status, Edit: c.edit}
	if c.head != nil {
		out.Head = c.head.result()
	}
	if c.base != nil {
		out.Base = new(c.base.result())
	}
	if c.former != nil {
		out.Former = new(c.former.result())
	}
	return out
}

func (s *sample) result() result.Sample {
	return result.Sample{Trials: s.planned, Extra: s.extra, Lost: s.asked - len(s.planned) - len(s.extra)}
}

// observed lists the planned trials of head's scenarios, with base's beside them if asked.
func (g *group) observed(withBase bool) []score.Observed {
	var all []score.Observed
	for _, c := range g.cells {
		if c.head == nil {
			continue
		}
		o := score.Observed{Scenario: c.scenario, Trials: c.head.planned}
		// A result that the pull request changed on purpose is no sign of an unstable tool.
		if withBase && c.base != nil && len(g.changes) == 0 {
			o.Trials = slices.Concat(o.Trials, c.base.planned)
		}
		all = append(all, o)
	}
	return all
}

// trials lists head's planned trials by scenario.
func (g *group) trials() [][]score.Trial {
	var all [][]score.Trial
	for _, o := range g.observed(false) {
		all = append(all, o.Trials)
	}
	return all
}
