package report

import (
	"slices"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

// suggestions gives what the kept changes gain, and then each change.
func (v *view) suggestions() doc.Section {
	sec := doc.Section{Title: count(v.changeCount(), "suggested change")}
	for _, group := range v.groups {
		var blocks []doc.Block
		for _, s := range group {
			if c := confirmed(s); c != nil {
				blocks = append(blocks, v.gain(s, c))
			}
		}
		for _, c := range changes(group) {
			var about []doc.Text
			if len(c.Mends) > 0 {
				about = append(about, doc.T("Mends ", v.names(c.Mends), "."))
			}
			if c.Origin != "" {
				about = append(about, doc.Faint.Of("From "+sentence(v.clip(c.Origin))))
			}
			blocks = append(blocks,
				doc.Join(append([]doc.Text{doc.T(code(c.String()), ":"), doc.T(sentence(v.clip(c.Reason)))}, about...), " "),
				doc.Quote(v.wordDiff(c.Old, c.New)))
		}
		sec.AddUnder(v.suiteName(group[0]), blocks...)
	}
	return sec
}

// gain says what a confirmation showed.
func (v *view) gain(s *result.Suite, c *result.Confirmation) doc.List {
	var on doc.Text
	if v.manyModels {
		on = doc.T(code(s.Model), ":")
	}
	set := doc.T("Measured as a set, on fresh trials: ", doc.Strong.Of(shift(c.Before, c.After)), " (", points(c.Change, c.Interval), ").")
	if measured(s) && percent(c.Before.StrictSuccess) != percent(s.Summary.StrictSuccess) {
		set = doc.T(set, " The present text was run again for this, so it starts from ", percent(c.Before.StrictSuccess), ", not ", percent(s.Summary.StrictSuccess), ".")
	}
	held := doc.T("There were no held-out prompts, so the gain may not carry over to other wordings.")
	if h := c.HeldOut; h != nil {
		what := "On held-out prompts that the rewriter never saw: "
		if c.Generated {
			what = "On model-written rewordings that the rewriter never saw: "
		}
		held = doc.T(what, doc.Strong.Of(shift(h.Before, h.After)), " (", points(h.Change, h.Interval), ").")
	}
	lines := []doc.Text{set, held, fallen(c), size(s.Tuning)}
	lines = slices.DeleteFunc(lines, func(t doc.Text) bool { return len(t) == 0 })
	if on != nil {
		return doc.List{{Text: on, Detail: lines}}
	}
	var list doc.List
	for _, line := range lines {
		list = append(list, doc.Item{Text: line})
	}
	return list
}

// noticeableFall is more than one trial in five.
const noticeableFall = 0.25

// fallen names the scenarios that did worse with the new text, though not surely enough to turn it down.
func fallen(c *result.Confirmation) doc.Text {
	var falls []doc.Text
	for _, p := range c.Scenarios {
		if before, after := p.Before.Summary, p.After.Summary; after.Trials > 0 && before.StrictSuccess-after.StrictSuccess >= noticeableFall {
			falls = append(falls, doc.T(code(p.Definition.ID), " ", tally(before), " → ", tally(after)))
		}
	}
	if len(falls) == 0 {
		return nil
	}
	return doc.T(doc.Strong.Of("May be worse"), " with the new text: ", doc.Join(falls, ", "), ".")
}

// size says what the new text costs on each request.
func size(t *result.Tuning) doc.Text {
	var parts []doc.Text
	if t.TokensBefore > 0 && t.TokensAfter > 0 {
		parts = append(parts, doc.T("Tokens per request: ", thousands(t.TokensBefore), " → ", thousands(t.TokensAfter), "."))
	}
	if growth := tenths(t.Growth); growth > 0 {
		parts = append(parts, doc.T("The tool list is ", percent(t.Growth), " longer."))
	} else if growth < 0 {
		parts = append(parts, doc.T("The tool list is ", percent(-t.Growth), " shorter."))
	}
	return doc.Join(parts, " ")
}

// unpatched lists the suggestions that the patch does not make.
func (v *view) unpatched() doc.Section {
	sec := doc.Section{Title: "Not in the patch"}
	if v.diff() == "" {
		sec.Title = "No patch"
	}
	if v.Patch == nil || len(v.Patch.Unpatched) == 0 {
		if v.diff() == "" && v.changeCount() > 0 {
			sec.Add(doc.T("The run's overrides file has the new text, for ", code("toolhone apply"), " or ", code("toolhone proxy"), "."))
		}
		return sec
	}
	var list doc.List
	type cause struct{ suite, reason string }
	var causes []cause
	targets := map[cause][]string{}
	for _, u := range v.Patch.Unpatched {
		c := cause{u.Suite, u.Reason}
		if targets[c] == nil {
			causes = append(causes, c)
		}
		targets[c] = append(targets[c], u.String())
	}
	for _, c := range causes {
		var in doc.Text
		if v.manySuites {
			in = doc.T(" (", code(c.suite), ")")
		}
		list = append(list, doc.Item{Text: doc.T(v.names(targets[c]), in, ": ", v.clip(c.reason))})
	}
	sec.Add(v.cut(list), doc.T("The run's overrides file has the new text. The gain was measured with these changes included."))
	return sec
}

// tuning is the part of the search that a suite's entries share.
func tuning(group []*result.Suite) *result.Tuning {
	for _, s := range group {
		if s.Tuning != nil {
			return s.Tuning
		}
	}
	return nil
}

// stuck lists the scenarios that no wording moved.
func (v *view) stuck() doc.Section {
	var list doc.List
	for _, group := range v.groups {
		if t := tuning(group); t != nil {
			for _, s := range t.Stuck {
				list = append(list, doc.Item{Text: doc.T(doc.Join([]doc.Text{code(s.Scenario), v.suiteName(group[0])}, " in "), ": ", v.clip(s.Evidence))})
			}
		}
	}
	sec := doc.Section{Title: count(len(list), "scenario") + " that no wording moved", Folded: true}
	if len(list) > 0 {
		sec.Add(doc.T("The fault is likely in the design of the tools, or in the scenario."), v.cut(list))
	}
	return sec
}

// search says what was tried. A brief view lists only what was discarded.
func (v *view) search() doc.Section {
	sec := doc.Section{Title: "The search for better descriptions", Folded: true}
	for _, group := range v.groups {
		t := tuning(group)
		if t == nil {
			continue
		}
		var list doc.List
		for _, a := range t.Attempts {
			if !v.brief || !a.Kept {
				list = append(list, v.attempt(a))
			}
		}
		prompts := v.practice(t)
		sec.AddUnder(v.suiteName(group[0]), doc.T(sentence(v.clip(t.Outcome)), turnedDown(t), practised(t, len(prompts))), v.cut(list))
		if !v.brief && len(prompts) > 0 {
			sec.Add(doc.T("The practice prompts that failed:"), prompts)
		}
	}
	return sec
}

func practised(t *result.Tuning, failed int) doc.Text {
	if len(t.Practice) == 0 {
		return nil
	}
	return doc.T(" Of ", count(len(t.Practice), "model-written practice prompt"), ", ", failed, " failed and joined the search.")
}

// practice lists the practice prompts that joined the search, since the attempts name them.
func (v *view) practice(t *result.Tuning) doc.List {
	var list doc.List
	for _, p := range t.Practice {
		if p.Searched {
			list = append(list, doc.Item{Text: doc.T(code(p.Scenario), ": ", v.clip(p.Prompt))})
		}
	}
	return list
}

// turnedDown gives the figures of a set that failed its confirmation.
func turnedDown(t *result.Tuning) doc.Text {
	c := t.Confirmation
	if c == nil || len(t.Changes) > 0 {
		return nil
	}
	text := doc.T(" On fresh trials it went ", shift(c.Before, c.After))
	if c.HeldOut != nil {
		text = doc.T(text, ", and on held-out prompts ", shift(c.HeldOut.Before, c.HeldOut.After))
	}
	return doc.T(text, ".")
}

func (v *view) attempt(a result.Attempt) doc.Item {
	var targets []string
	var item doc.Item
	for _, e := range a.Edits {
		targets = append(targets, e.String())
		if !v.brief {
			item.Detail = append(item.Detail, doc.T(code(e.String()), " ", v.wordDiff(e.Old, e.New)))
		}
	}
	fate := doc.T("discarded")
	if a.Kept {
		fate = doc.Good.Of("kept")
	}
	about := []doc.Text{doc.T("round ", a.Round), doc.T(v.clip(a.Origin))}
	if v.brief {
		about = append(about, v.names(targets))
	}
	item.Text = doc.T(doc.Join(about, ", "), ": ", doc.Join([]doc.Text{fate, doc.T(v.clip(a.Cause))}, ", "))
	if a.Trials > 0 {
		item.Text = doc.T(item.Text, doc.Faint.Of(" ("+signed(a.Change)+" points in "+count(a.Trials, "search trial")+")"))
	}
	return item
}
