package report

import (
	"cmp"
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

// MarkdownOptions adds to a comment and limits it.
type MarkdownOptions struct {
	// Limit is the most bytes that the comment may have. Zero means any number.
	Limit int
	// ApplyBox is trusted Markdown. It goes right under the suggested changes, and only if the whole patch is shown.
	ApplyBox string
	// RunURL is where the run's files are.
	RunURL string
}

// Fence puts text, unchanged, in a code block that it cannot close. The block must start a line, and has no final line end.
func Fence(lang, text string) string { return doc.Fence(lang, text) }

// Inline makes untrusted text inert on one line of Markdown: in a paragraph, a list or a table, but not in code.
func Inline(text string) string { return doc.Inline(text) }

// A part is a section of the comment. Over the limit, those of the highest rank go first.
type part struct {
	rank     int
	markdown string
}

// Markdown is the pull request comment, with the verdict in its first line. With nothing to say it is that line alone.
func Markdown(run *result.Run, o MarkdownOptions) string {
	v := newView(run, true)
	fits := func(n int) bool { return o.Limit <= 0 || n <= o.Limit }
	first := v.firstLine()
	if line := first + " " + v.footer(doc.T("Cost: ", cost(v.Usage), "."), o.RunURL) + "\n"; v.quiet() && fits(len(line)) {
		return line
	}
	if !fits(len(first) + 1) {
		return shortHeadline(v.headline().String(), o.Limit)
	}
	var parts []part
	if !v.quiet() {
		parts = v.parts(o)
	}
	if all := assemble(first, parts); fits(len(all)) {
		return all
	}
	return assemble(first, v.choose(parts, o.Limit-len(first)-1))
}

func (v *view) firstLine() string {
	mark := map[doc.Style]string{doc.Plain: "📊", doc.Good: "✅", doc.Warn: "⚠️", doc.Bad: "❌"}[v.tone()]
	line := v.headline()
	if v.tone() != doc.Plain {
		line[0].Style = doc.Strong
	}
	return doc.T(mark, " toolhone · ", line).Markdown()
}

// quiet reports whether the change left everything as it was.
func (v *view) quiet() bool {
	eventful := func(sc *result.Scenario) bool {
		return sc.Edit != "" || sc.Status != "" && sc.Status != result.Same && sc.Status != result.WithinNoise
	}
	news := func(s *result.Suite) bool {
		return !compared(s) || s.Comparison.Status != result.Same && s.Comparison.Status != result.WithinNoise || len(s.ToolChanges) > 0
	}
	return v.Verdict == result.Pass && len(v.entries) > 0 && !v.any(news) && len(v.find(eventful)) == 0 &&
		v.changeCount() == 0 && v.diff() == "" && len(v.Problems) == 0 && len(v.Notes) == 0
}

func (v *view) footer(usage doc.Text, url string) string {
	text := doc.Join(append(v.caveats(), usage), " ").Markdown()
	if url != "" {
		text += " [Full report](<" + strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C").Replace(doc.Line(url)) + ">)"
	}
	return "<sub>" + text + "</sub>"
}

// patchRank is the rank of the part that holds the patch and the apply box, which stand or fall together.
const patchRank = 6

// parts lists the comment's sections in reading order: the open ones, then those folded away.
func (v *view) parts(o MarkdownOptions) []part {
	var parts, folded []part
	add := func(rank int, sec doc.Section) {
		if sec.Folded {
			folded = append(folded, part{rank, sec.Markdown()})
		} else {
			parts = append(parts, part{rank, sec.Markdown()})
		}
	}
	add(3, v.reasonDetail())
	parts = append(parts, part{1, v.nextStep().Markdown()})
	add(2, v.scores())
	add(3, v.moved())
	add(4, v.edits())
	add(8, v.toolChanges())
	add(5, v.suggestions())
	parts = append(parts, part{patchRank, patchMarkdown(v.diff(), o.ApplyBox)})
	add(5, v.unpatched())
	diagnosis := v.diagnosis()
	diagnosis.Folded = diagnosis.Folded || v.changeCount() > 0
	add(10, diagnosis)
	add(7, v.problems())
	add(9, v.notes())
	add(11, v.stuck())
	add(13, v.search())
	add(12, v.allMeasures())
	parts = slices.Concat(parts, folded, []part{{0, v.footer(v.usage(), o.RunURL)}})
	return slices.DeleteFunc(parts, func(p part) bool { return p.markdown == "" })
}

// choose keeps the most important parts that fit in room bytes, and says that others were left out.
func (v *view) choose(parts []part, room int) []part {
	notice := "Some sections are too long for a comment. They are in `report.html`, among the run's files."
	if v.diff() != "" {
		notice += " The patch is there as `suggested.patch`."
	}
	parts = append(parts, part{-1, notice})
	kept := map[part]bool{}
	for _, p := range slices.SortedStableFunc(slices.Values(parts), func(a, b part) int { return cmp.Compare(a.rank, b.rank) }) {
		if size := len(p.markdown) + 2; size <= room {
			kept[p], room = true, room-size
		}
	}
	return slices.DeleteFunc(parts, func(p part) bool { return !kept[p] })
}

func assemble(first string, parts []part) string {
	var b strings.Builder
	b.WriteString(first)
	for _, p := range parts {
		b.WriteString("\n\n" + p.markdown)
	}
	return b.String() + "\n"
}

// shortHeadline clips before it escapes, so that no escape is cut in two.
func shortHeadline(headline string, limit int) string {
	for n := min(limit, len(headline)); n > 0; n-- {
		if line := Inline(doc.Clip(headline, n)) + "\n"; len(line) <= limit {
			return line
		}
	}
	return ""
}
