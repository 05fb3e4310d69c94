package report

import (
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

// reasonChars is how much of a reason fits in a headline.
const reasonChars = 500

// Headline is the verdict and its cause on one plain line. For a run without a base, it is the score.
func Headline(run *result.Run) string { return doc.Defuse(newView(run, true).headline().String()) }

func (v *view) headline() doc.Text {
	word, cause := v.verdict()
	if len(word) > 0 {
		word[0].Text += ":"
	}
	return doc.Join([]doc.Text{word, cause, v.warnings(), v.offer()}, " ")
}

// verdict gives the verdict's word, which a plain score does without, and its cause as a sentence.
func (v *view) verdict() (word, cause doc.Text) {
	reason, _ := v.reason()
	given := func(fallback doc.Text) doc.Text {
		if reason != "" {
			return doc.T(sentence(doc.Clip(reason, reasonChars)))
		}
		return doc.T(fallback, ".")
	}
	unmeasured := !v.anyMeasured()
	switch {
	case v.Estimate != nil:
		reason = strings.TrimPrefix(reason, "dry run: ")
		return doc.Warn.Of("Dry run"), given(doc.T(count(v.Estimate.Trials, "trial"), " planned, estimated cost ", cost(v.Estimate.Usage)))
	case v.Verdict == result.Regression && v.ReportOnly:
		return doc.Bad.Of("Regression (report only)"), given(v.drop())
	case v.Verdict == result.Regression:
		return doc.Bad.Of("Regression"), given(v.drop())
	case v.NoKey && (v.Verdict != result.Pass || unmeasured):
		return doc.Warn.Of("Not measured"), given(doc.T("there is no model key, and stored turns do not cover this change"))
	case v.Verdict != result.Pass:
		return doc.Warn.Of("No verdict"), given(doc.T("too few trials were scored"))
	case unmeasured && !v.any(func(s *result.Suite) bool { return s.Removed }):
		return doc.Warn.Of("Not measured"), given(doc.T("no scenario was run"))
	case unmeasured:
		return doc.Warn.Of("Not measured"), nil
	case !v.compares():
		return nil, doc.T("Strict success ", v.standing(), ".")
	}
	return doc.Good.Of("Passed"), doc.T("strict success ", v.standing(), ".")
}

// tone is how the verdict should strike a reader. A pass with warnings is not plain good news.
func (v *view) tone() doc.Style {
	switch word, _ := v.verdict(); {
	case word == nil:
		return doc.Plain
	case word[0].Style == doc.Good && v.warnings() != nil:
		return doc.Warn
	default:
		return word[0].Style
	}
}

// reason splits the run's reason into its first line and the detail.
func (v *view) reason() (first, detail string) {
	first, detail, _ = strings.Cut(strings.TrimSpace(v.Reason), "\n")
	return strings.TrimSpace(first), detail
}

// drop is the cause of a regression that came without a reason.
func (v *view) drop() doc.Text {
	var causes []doc.Text
	for _, sc := range v.withStatus(result.Broke) {
		causes = append(causes, doc.T(code(sc.ID), v.where(sc.in), " broke: ", tallies(sc.Scenario)))
	}
	if len(causes) == 0 {
		return doc.T("strict success ", v.standing())
	}
	return some(causes, 2)
}

// standing gives each entry's score, to follow the words "strict success".
func (v *view) standing() doc.Text {
	var parts []doc.Text
	for _, s := range v.entries {
		var text string
		switch c := s.Comparison; {
		case s.Removed:
			continue
		case compared(s) && c.Status == result.Same && c.Change == 0:
			text = "unchanged at " + percent(c.Head.StrictSuccess)
		case compared(s):
			text = strings.TrimSuffix(shift(*s.Base, c.Head)+", "+string(c.Status), ", ")
		case !measured(s):
			text = notMeasured
		case s.New:
			text = percent(s.Summary.StrictSuccess) + " on a new suite"
		case v.compares():
			text = percent(s.Summary.StrictSuccess) + ", not compared with base"
		default:
			text = percent(s.Summary.StrictSuccess)
		}
		if v.compares() {
			parts = append(parts, doc.T(text, v.where(s)))
		} else {
			parts = append(parts, doc.T(text, " for ", fullName(s)))
		}
	}
	if len(parts) == 0 {
		return doc.T(notMeasured)
	}
	if len(parts) > 3 {
		parts = append(parts[:3], doc.T("and ", len(parts)-3, " more"))
	}
	return doc.Join(parts, "; ")
}

// warnings names what a reader must see even though it did not decide the verdict.
func (v *view) warnings() doc.Text {
	var suspects, formers, removed []doc.Text
	if v.Verdict == result.Pass {
		for _, sc := range slices.Concat(v.withStatus(result.Broke), v.withStatus(result.Unconfirmed)) {
			suspects = append(suspects, doc.T(code(sc.ID), v.where(sc.in), " ", string(sc.Status), ": ", tallies(sc.Scenario)))
		}
	}
	for _, sc := range v.find(formerFell) {
		how := " fell "
		if sc.Former.Status == result.Unconfirmed {
			how = " may have fallen "
		}
		formers = append(formers, doc.T(code(sc.ID), v.where(sc.in), " was ", string(sc.Edit), ", and its former version", how, tallies(sc.Former)))
	}
	for _, group := range v.groups {
		if group[0].Removed {
			removed = append(removed, doc.T("Suite ", code(group[0].Suite), " was removed"))
		}
	}
	var sentences []doc.Text
	for _, texts := range [][]doc.Text{suspects, formers, removed} {
		if len(texts) > 0 {
			sentences = append(sentences, doc.T(some(texts, 2), "."))
		}
	}
	return doc.Join(sentences, " ")
}

// offer sums up the suggestions.
func (v *view) offer() doc.Text {
	n := v.changeCount()
	if n == 0 {
		return nil
	}
	if c := confirmed(v.entries[0]); c != nil && len(v.entries) == 1 {
		return doc.T("With ", count(n, "suggested change"), ", strict success is ", percent(c.After.StrictSuccess), ".")
	}
	return doc.T(count(n, "change"), " suggested.")
}

// nextStep tells a maintainer what to do about the verdict, if anything.
func (v *view) nextStep() doc.Text {
	step := func(parts ...any) doc.Text { return doc.T(doc.Strong.Of("Next:"), " ", doc.T(parts...)) }
	const otherwise = " If the new behavior is intended, update the scenarios."
	regression, broken := v.Verdict == result.Regression, len(v.withStatus(result.Broke)) > 0
	dropped := broken || v.any(func(s *result.Suite) bool { return compared(s) && s.Comparison.Status == result.Broke })
	switch {
	case v.Estimate != nil:
	case regression && v.mendsAll():
		return step("apply the suggested changes, which mend what broke.", otherwise)
	case regression && dropped && v.any(func(s *result.Suite) bool { return len(s.ToolChanges) > 0 }):
		return step("undo or reword the changes to the tool list.", otherwise)
	case regression && broken:
		return step("compare the calls made with the calls expected.", otherwise)
	case regression && v.changeCount() > 0:
		return step("review the suggested changes.")
	case regression && v.any(func(s *result.Suite) bool { return len(s.Diagnosis) > 0 }):
		return step("start with the first entry under “Why trials fail”.")
	case regression:
	case v.Verdict != result.Pass && v.NoKey:
		return step("to measure this change, run it where the model key is available, such as on a branch of this repository.")
	case v.Verdict != result.Pass:
		return step("mend the cause and run the check again. This result says nothing for or against the change.")
	case len(v.find(formerFell)) > 0:
		return step("check that the edits to the scenarios are intended, since head does worse on their former versions.")
	}
	return nil
}

// mendsAll reports whether, with the suggestions, every scenario that broke did about as well as on base.
func (v *view) mendsAll() bool {
	const slack = 0.15
	broken := v.withStatus(result.Broke)
	for _, sc := range broken {
		mended := func(p result.Paired) bool {
			return !p.Generated && p.Definition.ID == sc.ID && p.After.Summary.StrictSuccess >= sc.Base.Summary.StrictSuccess-slack
		}
		if c := confirmed(sc.in); c == nil || sc.Base == nil || !slices.ContainsFunc(c.Scenarios, mended) {
			return false
		}
	}
	return len(broken) > 0
}

// reasonDetail is what the headline left out of the reason, such as a server's last lines.
func (v *view) reasonDetail() doc.Section {
	first, detail := v.reason()
	if doc.Clip(first, reasonChars) != first {
		detail = first + "\n" + detail
	}
	if v.brief {
		detail = doc.Clip(detail, 8000)
	}
	var sec doc.Section
	sec.Add(doc.Pre(detail))
	return sec
}
