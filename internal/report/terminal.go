package report

import (
	"io"
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

// TerminalOptions says what the terminal can do. A Width of zero wraps nothing.
type TerminalOptions struct {
	Color bool
	Width int
}

// Terminal prints the run with the detail first, so that the verdict, the score table and the patch stay on the screen.
func Terminal(w io.Writer, run *result.Run, o TerminalOptions) error {
	v, term := newView(run, true), doc.Terminal(o)
	// With one side only, the table by scenario is the score table.
	oneSide := !v.compares() && v.changeCount() == 0
	var detail, scores, about doc.Section
	for _, s := range v.entries {
		if oneSide {
			scores.AddUnder(fullName(s), append([]doc.Block{certainty(s)}, byScenario(s)...)...)
		} else {
			detail.AddUnder(fullName(s), byScenario(s)...)
			scores.AddUnder(fullName(s), v.measures(s)...)
		}
	}
	for _, line := range append(v.caveats(), v.usage()) {
		about.Add(line)
	}
	verdict := v.reasonDetail()
	verdict.Blocks = slices.Insert(verdict.Blocks, 0, doc.Block(v.headline()))

	var parts []string
	for _, sec := range []doc.Section{
		detail, v.diagnosis(), v.toolChanges(), v.moved(), v.edits(), v.search(), v.stuck(),
		v.suggestions(), v.unpatched(), v.problems(), v.notes(), about, verdict, scores,
	} {
		parts = append(parts, term.Section(sec))
	}
	parts = append(parts, terminalPatch(term, v.diff()))
	_, err := io.WriteString(w, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n"))
	return err
}

func (v *view) diff() string {
	if v.Patch == nil {
		return ""
	}
	return v.Patch.Diff
}

// terminalPatch is the diff, neither indented nor wrapped, so that it can be copied.
func terminalPatch(term doc.Terminal, diff string) string {
	if diff == "" {
		return ""
	}
	diff = strings.TrimSuffix(diff, "\n")
	var b strings.Builder
	var shown []string
	for line := range strings.SplitSeq(doc.Lines(diff), "\n") {
		line = doc.Defuse(line)
		shown = append(shown, line)
		b.WriteString(term.Paint(diffStyle(line), line) + "\n")
	}
	title := doc.Strong.Of("Suggested patch")
	if strings.Join(shown, "\n") != diff {
		title = doc.T(title, " (not all of it can be printed as it is, so apply suggested.patch, not a copy of this)")
	}
	return term.Line(title) + "\n" + b.String()
}

func diffStyle(line string) doc.Style {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "@@"):
		return doc.Faint
	case strings.HasPrefix(line, "+"):
		return doc.Good
	case strings.HasPrefix(line, "-"):
		return doc.Bad
	}
	return doc.Plain
}
