package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
	"toolhone/internal/suite"
)

// caveats says in what ways the figures are less than a live run of everything.
func (v *view) caveats() []doc.Text {
	var out []doc.Text
	if v.Replayed != "" {
		out = append(out, doc.T("The model's turns were replayed from a recording (", v.clip(v.Replayed), ")."))
	} else if v.NoKey && v.any(func(s *result.Suite) bool { return s.Summary.Trials > 0 || s.Base != nil && s.Base.Trials > 0 }) {
		out = append(out, doc.T("With no model key, only stored turns were used."))
	}
	var canned, unstable []string
	lost := 0
	for _, s := range v.entries {
		canned, unstable = append(canned, s.Canned...), append(unstable, s.Unstable...)
		for _, sc := range s.Scenarios {
			if lost += sc.Head.Lost; sc.Base != nil {
				lost += sc.Base.Lost
			}
		}
	}
	distinct := func(names []string) doc.Text { return v.names(slices.Compact(slices.Sorted(slices.Values(names)))) }
	if len(canned) > 0 {
		out = append(out, doc.T("Results were canned for ", distinct(canned), "."))
	}
	if len(unstable) > 0 {
		out = append(out, doc.T("Results of ", distinct(unstable), " differ between runs, so later turns cannot be reused."))
	}
	if lost > 0 {
		out = append(out, doc.T(count(lost, "trial"), " lost to provider or harness errors, and not scored."))
	}
	return out
}

func (v *view) notes() doc.Section {
	var list doc.List
	for _, note := range v.Notes {
		list = append(list, doc.Item{Text: doc.T(doc.Clip(note, 1000))})
	}
	sec := doc.Section{Title: "Notes"}
	sec.Add(v.cut(list))
	return sec
}

// usage is the run's cost, turns and tokens.
func (v *view) usage() doc.Text {
	u := v.Usage
	if u.LiveTurns+u.CachedTurns+u.InputTokens == 0 && u.CostUSD == 0 {
		return doc.T("No model calls.")
	}
	text := "Cost: " + cost(u)
	if v.Command == "report" {
		text = "Cost when recorded: " + cost(u)
	}
	if u.Unpriced {
		text += " (a model has no known price)"
	}
	if u.LiveTurns+u.CachedTurns > 0 {
		text += fmt.Sprintf(". Model turns: %s live, %s stored", thousands(u.LiveTurns), thousands(u.CachedTurns))
	}
	return doc.T(text, ". Tokens: ", thousands(u.InputTokens), " in, ", thousands(u.OutputTokens), " out.")
}

func (v *view) problems() doc.Section {
	noun := "lint finding"
	if v.compares() {
		noun = "new " + noun
	}
	sec := doc.Section{Title: count(len(v.Problems), noun), Folded: len(v.Problems) > 3 && errorCount(v.Problems) == 0}
	var list doc.List
	for _, p := range v.Problems {
		p.Message = doc.Clip(p.Message, 1000)
		list = append(list, doc.Item{Text: problem(p)})
	}
	sec.Add(v.cut(list))
	return sec
}

func problem(p suite.Problem) doc.Text {
	place, kind := p.File, doc.Bad.Of("error:")
	if p.Line > 0 {
		place += fmt.Sprintf(":%d", p.Line)
	}
	if p.Warning {
		kind = doc.Warn.Of("warning:")
	}
	if place == "" {
		return doc.T(kind, " ", p.Message)
	}
	return doc.T(doc.Code.Of(place), ": ", kind, " ", p.Message)
}

func errorCount(problems []suite.Problem) int {
	n := 0
	for _, p := range problems {
		if !p.Warning {
			n++
		}
	}
	return n
}

// Problems prints lint findings one to a line, as editors read them, and then their count. For none it prints nothing.
func Problems(w io.Writer, problems []suite.Problem, color bool) {
	if len(problems) == 0 {
		return
	}
	var b strings.Builder
	for _, p := range problems {
		b.WriteString(doc.Terminal{Color: color}.Line(problem(p)) + "\n")
	}
	n := errorCount(problems)
	fmt.Fprintf(w, "%s%s, %s\n", b.String(), count(n, "error"), count(len(problems)-n, "warning"))
}
