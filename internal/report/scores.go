package report

import (
	"fmt"
	"slices"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
	"toolhone/internal/score"
)

// A side is one version of the server that a suite was scored on.
type side int

const (
	baseSide side = iota
	headSide
	// allSide is head with its added and edited scenarios, which a comparison leaves out.
	allSide
	// freshSide is head again, on the trials that confirmed a suggestion.
	freshSide
	suggestedSide
)

func (v *view) sideName(at side) string {
	if v.compares() {
		return [...]string{"Base", "Head", "Head, all scenarios", "Head, fresh trials", "Head with suggestions"}[at]
	}
	return [...]string{"", "Current", "", "Current, fresh trials", "With suggestions"}[at]
}

// A figure is a score to show. Missing is what to say where there is none.
type figure struct {
	side side
	score.Summary
	missing string
}

// figures lists an entry's scores in the order of their sides.
func figures(s *result.Suite) []figure {
	var out []figure
	add := func(at side, sum score.Summary, done, total int) {
		f := figure{side: at, Summary: sum}
		if sum.Trials == 0 {
			f.missing = notMeasured
		} else if done < total {
			f.missing = fmt.Sprintf("only %d of %d scenarios measured", done, total)
		}
		out = append(out, f)
	}
	done, total := coverage(s)
	shared, onBase := sharedCoverage(s)
	switch {
	case s.Removed:
		return nil
	case compared(s):
		add(baseSide, *s.Base, 0, 0)
		add(headSide, s.Comparison.Head, 0, 0)
		if shared < total {
			add(allSide, s.Summary, done, total)
		}
	case s.Base != nil:
		add(baseSide, *s.Base, onBase, shared)
		fallthrough
	default:
		add(headSide, s.Summary, done, total)
	}
	if c := confirmed(s); c != nil {
		if percent(c.Before.StrictSuccess) != percent(s.Summary.StrictSuccess) {
			add(freshSide, c.Before, 0, 0)
		}
		add(suggestedSide, c.After, 0, 0)
	}
	return out
}

func hasFigure(s *result.Suite) bool {
	return slices.ContainsFunc(figures(s), func(f figure) bool { return f.missing == "" })
}

// sharedCoverage counts the scenarios that both sides have unchanged, and those of them with a trial on base.
func sharedCoverage(s *result.Suite) (shared, onBase int) {
	for _, sc := range s.Scenarios {
		if sc.Edit == "" {
			shared++
			if sc.Base != nil && sc.Base.Summary.Trials > 0 {
				onBase++
			}
		}
	}
	return shared, onBase
}

// scores is strict success by side, with a column for each model.
func (v *view) scores() doc.Section {
	var sec doc.Section
	for _, group := range v.groups {
		table := doc.Table{Head: []doc.Text{doc.Join([]doc.Text{v.suiteName(group[0]), doc.T("Strict success (95% interval)")}, " · ")}}
		cells, anyFigure := map[side][]doc.Text{}, false
		for i, s := range group {
			table.Head = append(table.Head, code(s.Model))
			for _, f := range figures(s) {
				if cells[f.side] == nil {
					cells[f.side] = slices.Repeat([]doc.Text{doc.T("–")}, len(group))
				}
				cells[f.side][i] = scoreCell(s, f)
				anyFigure = anyFigure || f.missing == ""
			}
		}
		// The suggestion's own cell gives its fresh baseline, so that needs no row.
		for _, at := range []side{baseSide, headSide, allSide, suggestedSide} {
			if cells[at] != nil && anyFigure {
				table.Rows = append(table.Rows, append([]doc.Text{doc.T(v.sideName(at))}, cells[at]...))
			}
		}
		sec.Add(table)
	}
	return sec
}

func scoreCell(s *result.Suite, f figure) doc.Text {
	if f.missing != "" {
		return doc.Faint.Of(f.missing)
	}
	cell := doc.T(doc.Strong.Of(percent(f.StrictSuccess)), " (", interval(f.Interval), ")")
	switch {
	case f.side == suggestedSide:
		c := confirmed(s)
		return doc.T(cell, " · ", signed(c.Change), " points from ", percent(c.Before.StrictSuccess), " on fresh trials")
	case f.side != headSide:
		return cell
	case compared(s) && s.Comparison.Status == result.Same:
		return doc.T(cell, " · same")
	case compared(s):
		return doc.T(cell, " · ", doc.Join([]doc.Text{doc.T(signed(s.Comparison.Change), " points"), status(s.Comparison.Status)}, ", "))
	case s.Base != nil:
		return doc.T(cell, " · from ", count(f.Trials, "trial"), ", not compared")
	}
	return cell
}

func measureHead(first string, more ...string) []doc.Text {
	var head []doc.Text
	for _, name := range append([]string{first, "Hit", "Args", "Extra", "Strict"}, more...) {
		head = append(head, doc.T(name))
	}
	return head
}

// measureCells is hit rate, argument correctness, extra calls and strict success.
func measureCells(s score.Summary, format func(float64) string) []doc.Text {
	args := format(s.ArgCorrectness)
	if s.HitRate == 0 {
		args = "–" // without a hit there are no arguments to judge
	}
	return []doc.Text{doc.T(format(s.HitRate)), doc.T(args), doc.T(format(s.ExtraCallRate)), doc.Strong.Of(format(s.StrictSuccess))}
}

func dashes(n int) []doc.Text { return slices.Repeat([]doc.Text{doc.T("–")}, n) }

func passK(s score.Summary) string { return fmt.Sprintf("pass^%d", s.K) }

// measures is every measure of one entry, by side, under a line on what the table leaves unsaid.
func (v *view) measures(s *result.Suite) []doc.Block {
	figs, k := figures(s), "pass^k"
	if s.Summary.K > 0 && !slices.ContainsFunc(figs, func(f figure) bool { return f.missing == "" && f.K != s.Summary.K }) {
		k = passK(s.Summary)
	}
	table := doc.Table{Head: measureHead("", "95% interval", k), Numeric: true}
	var remarks []doc.Text
	if compared(s) && s.Comparison.Status != result.Same {
		remarks = append(remarks, doc.T("Head against base: ", doc.Join([]doc.Text{status(s.Comparison.Status), doc.T("(", points(s.Comparison.Change, s.Comparison.Interval), ").")}, " ")))
	}
	for _, f := range figs {
		name := v.sideName(f.side)
		if f.missing != "" {
			remarks = append(remarks, doc.T(name, ": ", f.missing, "."))
			continue
		}
		all := "–"
		if f.K > 0 {
			if all = percent(f.PassK); k != passK(f.Summary) {
				all += fmt.Sprintf(" k=%d", f.K)
			}
		}
		table.Rows = append(table.Rows, slices.Concat([]doc.Text{doc.T(name)}, measureCells(f.Summary, percent), []doc.Text{doc.T(interval(f.Interval)), doc.T(all)}))
	}
	return []doc.Block{doc.Join(remarks, " "), table}
}

const legend = "Hit: the expected tool was called. Args: with the right arguments, given a hit. Extra: more calls than allowed. " +
	"Strict: a hit with the right arguments and no extra call. pass^k: the chance that k trials of a scenario all pass."

func (v *view) allMeasures() doc.Section {
	sec := doc.Section{Title: "All measures", Folded: true}
	for _, s := range v.entries {
		if hasFigure(s) {
			sec.AddUnder(v.entryName(s), v.measures(s)...)
		}
	}
	if len(sec.Blocks) > 0 {
		sec.Add(doc.Faint.Of(legend))
	}
	return sec
}

// byScenario is head's measures by scenario and in total.
func byScenario(s *result.Suite) []doc.Block {
	if done, _ := coverage(s); done == 0 {
		return nil
	}
	table := doc.Table{Head: measureHead("Scenario", "Passed"), Numeric: true}
	for i := range s.Scenarios {
		sc := &s.Scenarios[i]
		if sc.Edit == result.Deleted {
			continue
		}
		cells, passed := dashes(4), doc.T(tallies(sc))
		if sum := sc.Head.Summary; sum.Trials > 0 {
			cells = measureCells(sum, whole)
			cells[3][0].Style = rateStyle(sum.StrictSuccess)
		}
		table.Rows = append(table.Rows, slices.Concat([]doc.Text{doc.T(doc.Clip(sc.ID, 60))}, cells, []doc.Text{passed}))
	}
	if measured(s) {
		table.Rows = append(table.Rows, slices.Concat([]doc.Text{doc.Strong.Of("Total")}, measureCells(s.Summary, percent), []doc.Text{doc.T(tally(s.Summary))}))
	}
	if measured(s) && hasExtra(s) {
		return []doc.Block{doc.Faint.Of("The total leaves out the extra trials that were spent on suspected drops."), table}
	}
	return []doc.Block{table}
}

func rateStyle(rate float64) doc.Style {
	switch {
	case rate >= 0.9:
		return doc.Good
	case rate >= 0.6:
		return doc.Warn
	}
	return doc.Bad
}

// certainty gives the interval and pass^k that a table by scenario has no room for.
func certainty(s *result.Suite) doc.Text {
	if !measured(s) {
		return nil
	}
	text := doc.T("95% interval of strict success: ", interval(s.Summary.Interval), ".")
	if s.Summary.K > 1 {
		text = doc.T(text, " All ", s.Summary.K, " trials pass (", passK(s.Summary), "): ", percent(s.Summary.PassK), ".")
	}
	return text
}
