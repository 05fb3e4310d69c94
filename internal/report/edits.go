package report

import (
	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

// edits lists what the change did to the suites themselves, with whatever could hide a regression first.
func (v *view) edits() doc.Section {
	var urgent, rest doc.List
	for _, group := range v.groups {
		s := group[0]
		if s.Removed {
			urgent = append(urgent, doc.Item{Text: doc.T("suite ", code(s.Suite), " ", doc.Warn.Of("removed:"), " nothing checks its scenarios any more")})
		} else if s.New {
			rest = append(rest, doc.Item{Text: doc.T("suite ", code(s.Suite), " added, with ", count(len(s.Scenarios), "scenario"))})
		}
		for _, versions := range edited(group) {
			if item, fall := v.edit(versions); fall {
				urgent = append(urgent, item)
			} else if !s.New && !s.Removed {
				rest = append(rest, item)
			}
		}
	}
	sec := doc.Section{Title: "Added, edited and removed scenarios", Folded: len(urgent) == 0}
	if len(urgent)+len(rest) > 0 {
		sec.Add(doc.T("These are left out of the comparison, and never count as a gain."), v.cut(append(urgent, rest...)))
	}
	return sec
}

// edited lists a suite's added, edited and removed scenarios, each as every model ran it.
func edited(group []*result.Suite) [][]placed {
	var out [][]placed
	index := map[string]int{}
	for _, s := range group {
		for i := range s.Scenarios {
			sc := &s.Scenarios[i]
			if sc.Edit == "" {
				continue
			}
			if _, ok := index[sc.ID]; !ok {
				index[sc.ID], out = len(out), append(out, nil)
			}
			out[index[sc.ID]] = append(out[index[sc.ID]], placed{sc, s})
		}
	}
	return out
}

// edit words one such scenario, and reports whether its former version fell on any model.
func (v *view) edit(versions []placed) (item doc.Item, fall bool) {
	var now, former []doc.Text
	for _, sc := range versions {
		var on doc.Text
		if v.manyModels {
			on = doc.T(" on ", code(sc.in.Model))
		}
		if sc.Edit != result.Deleted {
			now = append(now, doc.T(tally(sc.Head.Summary), on))
		}
		if sc.Former != nil {
			former = append(former, doc.T(movement(sc.Former), on))
		}
		if formerFell(sc.Scenario) && !fall {
			item.Detail, fall = v.evidence(sc.Former), true
		}
	}
	first := versions[0]
	name := doc.Join([]doc.Text{code(first.ID), v.suiteName(first.in)}, " in ")
	item.Text = doc.T(doc.Join([]doc.Text{doc.T(name, " ", string(first.Edit)), doc.Join(now, ", ")}, ": "), ".")
	if len(former) > 0 {
		item.Text = doc.T(item.Text, " Former version ", doc.Join(former, "; "), ".")
	} else if first.Edit != result.Added {
		item.Text = doc.T(item.Text, " Its former version was not run on head.")
	}
	return item, fall
}
