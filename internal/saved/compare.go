package saved

import (
	"errors"
	"slices"

	"toolhone/internal/result"
	"toolhone/internal/toolset"
	"toolhone/internal/verdict"
)

// Compare sets the head side of one saved run against that of another. No extra trials can be had,
// so only a drop that the saved ones show is a regression.
func Compare(base, head *result.Run, baseName string, tolerance float64) (*result.Run, error) {
	run := &result.Run{Format: result.Format, Command: "report", Created: head.Created, BaseRef: baseName, Usage: head.Usage}
	run.Usage.Add(base.Usage)
	var cells []verdict.Cell
	var rows []*result.Scenario
	for _, s := range slices.DeleteFunc(slices.Clone(head.Suites), func(s result.Suite) bool { return s.Removed }) {
		out := result.Suite{Suite: s.Suite, File: s.File, Model: s.Model, Tools: s.Tools}
		old, ok := counterpart(base, s)
		out.New, out.BaseTools, out.Scenarios = !ok, old.Tools, pairUp(old, s)
		if ok && old.Model != s.Model {
			run.Notes = append(run.Notes, s.Suite+": the base was measured on another model, "+old.Model+".")
		}
		if len(old.Tools.Tools) > 0 && len(s.Tools.Tools) > 0 {
			out.ToolChanges = toolset.Diff(old.Tools, s.Tools)
		}
		for i := range out.Scenarios {
			if sc := &out.Scenarios[i]; sc.Base != nil {
				rows = append(rows, sc)
				cells = append(cells, verdict.Cell{
					Group: len(run.Suites), Base: count(*sc.Base), Head: count(sc.Head),
					Planned: min(len(sc.Base.Trials)+sc.Base.Lost, len(sc.Head.Trials)+sc.Head.Lost),
				})
			}
		}
		run.Suites = append(run.Suites, out)
	}
	if len(cells) == 0 {
		return nil, errors.New("the two runs share no scenario; compare runs of the same suite")
	}
	decision := verdict.New(cells, verdict.Options{Tolerance: tolerance, Fixed: true}).Decide()
	if run.Verdict = decision.Verdict; run.Verdict == result.Inconclusive {
		run.Reason = "a scenario has too few valid trials to compare"
	}
	for i, row := range rows {
		row.Status = decision.Cells[i]
	}
	for i := range run.Suites {
		var status result.Status
		if i < len(decision.Groups) {
			status = decision.Groups[i]
		}
		run.Suites[i].Tally(status)
	}
	return run, nil
}

// counterpart finds the same suite in base, on the same model if it has that.
func counterpart(base *result.Run, s result.Suite) (found result.Suite, ok bool) {
	for _, old := range base.Suites {
		if old.Suite == s.Suite && !old.Removed && (!ok || old.Model == s.Model) {
			found, ok = old, true
		}
	}
	return found, ok
}

func pairUp(base, head result.Suite) []result.Scenario {
	olds := map[string]result.Scenario{}
	for _, old := range base.Scenarios {
		if old.Edit != result.Deleted {
			olds[old.ID] = old
		}
	}
	var rows []result.Scenario
	for _, sc := range head.Scenarios {
		if sc.Edit == result.Deleted {
			continue
		}
		row := result.Scenario{ID: sc.ID, Definition: sc.Definition, Head: planned(sc.Head)}
		switch old, ok := olds[sc.ID]; {
		case len(base.Scenarios) == 0:
		case !ok:
			row.Edit = result.Added
		case old.Definition.Same(sc.Definition):
			row.Base = new(planned(old.Head))
		default:
			row.Edit = result.Edited
		}
		delete(olds, sc.ID)
		rows = append(rows, row)
	}
	for _, old := range base.Scenarios {
		if _, removed := olds[old.ID]; removed {
			rows = append(rows, result.Scenario{ID: old.ID, Definition: old.Definition, Edit: result.Deleted})
		}
	}
	return rows
}

// planned leaves out extra trials, which were drawn because the first ones looked bad.
func planned(s result.Sample) result.Sample {
	s.Extra = nil
	s.Tally()
	return s
}

func count(s result.Sample) verdict.Count {
	return verdict.Count{Passed: s.Summary.Passed, Trials: s.Summary.Trials}
}
