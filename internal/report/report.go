// Package report draws a [result.Run] for people and for other tools: in a terminal, as a pull
// request comment, as HTML, as JUnit XML and as a badge. Any optional part of a run may be absent.
//
// What is said is decided once, as sections of a [doc] document; each format picks and orders them.
// Text from servers, models and suites stays text in every format, and what was not measured is never given a figure.
package report

import (
	"cmp"
	"slices"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

// A view words one run.
type view struct {
	*result.Run
	// groups has, for each suite, its entries: one for each model.
	groups  [][]*result.Suite
	entries []*result.Suite
	// manySuites and manyModels say which names a scenario or a figure needs beside it.
	manySuites, manyModels bool
	// brief cuts long lists and texts short.
	brief bool
}

// The limits of a brief view.
const (
	briefItems = 20
	briefChars = 300
)

func newView(run *result.Run, brief bool) *view {
	v := &view{Run: run, brief: brief}
	model := ""
	for i := range run.Suites {
		s := &run.Suites[i]
		v.entries = append(v.entries, s)
		model = cmp.Or(model, s.Model)
		v.manyModels = v.manyModels || s.Model != "" && s.Model != model
		if last := len(v.groups) - 1; last >= 0 && v.groups[last][0].Suite == s.Suite && v.groups[last][0].File == s.File {
			v.groups[last] = append(v.groups[last], s)
		} else {
			v.groups = append(v.groups, []*result.Suite{s})
		}
	}
	// A removed suite is named wherever it appears.
	v.manySuites = len(slices.DeleteFunc(slices.Clone(v.groups), func(g []*result.Suite) bool { return g[0].Removed })) > 1
	return v
}

// compares reports whether the run has a base, even one with nothing in common with head.
func (v *view) compares() bool {
	return v.Command == "check" || v.any(func(s *result.Suite) bool { return s.Base != nil || s.Comparison != nil || s.New || s.Removed })
}

func (v *view) any(f func(*result.Suite) bool) bool { return slices.ContainsFunc(v.entries, f) }

// suiteName names a suite, if there are several to tell apart.
func (v *view) suiteName(s *result.Suite) doc.Text {
	if !v.manySuites && !s.Removed {
		return nil
	}
	return code(s.Suite)
}

// entryName names as much of a suite and its model as tells it from the other entries.
func (v *view) entryName(s *result.Suite) doc.Text {
	if !v.manyModels {
		return v.suiteName(s)
	}
	return doc.Join([]doc.Text{v.suiteName(s), code(s.Model)}, " on ")
}

// where is [view.entryName] to follow a scenario or a figure.
func (v *view) where(s *result.Suite) doc.Text {
	if name := v.entryName(s); name != nil {
		return doc.T(" (", name, ")")
	}
	return nil
}

func fullName(s *result.Suite) doc.Text {
	if s.Model == "" {
		return code(s.Suite)
	}
	return doc.T(code(s.Suite), " on ", code(s.Model))
}

// clip shortens untrusted text in a brief view.
func (v *view) clip(text string) string {
	if v.brief {
		return doc.Clip(text, briefChars)
	}
	return text
}

// cut shortens a list in a brief view.
func (v *view) cut(list doc.List) doc.List {
	if !v.brief || len(list) <= briefItems+1 {
		return list
	}
	return append(list[:briefItems:briefItems], doc.Item{Text: doc.T("and ", len(list)-briefItems, " more, in ", code("report.html"))})
}

// coverage counts head's scenarios, and those of them that have a trial.
func coverage(s *result.Suite) (measured, total int) {
	for _, sc := range s.Scenarios {
		if sc.Edit != result.Deleted {
			total++
			if sc.Head.Summary.Trials > 0 {
				measured++
			}
		}
	}
	return measured, total
}

// measured reports whether head has a score that stands for the whole suite.
func measured(s *result.Suite) bool {
	done, total := coverage(s)
	return !s.Removed && s.Summary.Trials > 0 && done == total
}

// compared reports whether base and head both have scores that can be set side by side.
func compared(s *result.Suite) bool {
	lacking := func(sc result.Scenario) bool {
		return sc.Edit == "" && sc.Base != nil && min(sc.Base.Summary.Trials, sc.Head.Summary.Trials) == 0
	}
	return s.Base != nil && s.Base.Trials > 0 && s.Comparison != nil && s.Comparison.Head.Trials > 0 &&
		s.Comparison.Status != result.Unmeasured && !slices.ContainsFunc(s.Scenarios, lacking)
}

func (v *view) anyMeasured() bool { return v.any(measured) || v.any(compared) }

func hasExtra(s *result.Suite) bool {
	return slices.ContainsFunc(s.Scenarios, func(sc result.Scenario) bool { return len(sc.Head.Extra) > 0 })
}

// confirmed is the gain of the suite's suggestion, or nil if nothing is suggested.
func confirmed(s *result.Suite) *result.Confirmation {
	if s.Tuning == nil || len(s.Tuning.Changes) == 0 {
		return nil
	}
	return s.Tuning.Confirmation
}

// changes lists the suggestions that a suite's entries share.
func changes(group []*result.Suite) []result.Change {
	for _, s := range group {
		if s.Tuning != nil && len(s.Tuning.Changes) > 0 {
			return s.Tuning.Changes
		}
	}
	return nil
}

func (v *view) changeCount() int {
	n := 0
	for _, group := range v.groups {
		n += len(changes(group))
	}
	return n
}

func fell(s result.Status) bool { return s == result.Broke || s == result.Unconfirmed }

// formerFell reports whether head does worse on the version of the scenario that base had.
func formerFell(sc *result.Scenario) bool { return sc.Former != nil && fell(sc.Former.Status) }

// A placed scenario knows its entry.
type placed struct {
	*result.Scenario
	in *result.Suite
}

// find lists the run's scenarios for which f holds.
func (v *view) find(f func(*result.Scenario) bool) []placed {
	var found []placed
	for _, s := range v.entries {
		for i := range s.Scenarios {
			if f(&s.Scenarios[i]) {
				found = append(found, placed{&s.Scenarios[i], s})
			}
		}
	}
	return found
}

// withStatus lists the scenarios that both sides share unchanged and that moved in this way.
func (v *view) withStatus(status result.Status) []placed {
	return v.find(func(sc *result.Scenario) bool { return sc.Edit == "" && sc.Status == status })
}
