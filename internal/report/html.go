package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

//go:embed style.css
var style string

// A page writes the HTML report as it goes. The writer keeps the first error for Flush.
type page struct {
	*view
	out *bufio.Writer
	// transcripts counts those written, to give each an id.
	transcripts int
}

// HTML writes the whole run as one file. It has no scripts and loads nothing, and its policy forbids both.
func HTML(w io.Writer, run *result.Run) error {
	p := &page{view: newView(run, false), out: bufio.NewWriterSize(w, 64<<10)}
	p.printf(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>toolhone · %s</title>
<style>
%s</style>
<main>
`, doc.T(Headline(run)).HTML(), style)
	p.header()
	p.scoreChart()
	p.sections(p.moved(), p.edits(), p.toolChanges(), p.suggestions())
	p.patch()
	p.sections(p.unpatched(), p.diagnosis(), p.stuck(), p.problems(), p.notes())
	for _, s := range p.entries {
		p.grid(s)
		p.matrix(s)
		p.freshGrid(s)
	}
	p.sections(p.search())
	p.printf("<footer>%s</footer>\n</main>\n</html>\n", p.usage().HTML())
	return p.out.Flush()
}

// printf writes markup. Its arguments must be numbers, constants or rendered by doc.
func (p *page) printf(format string, args ...any) { fmt.Fprintf(p.out, format, args...) }

func (p *page) blocks(blocks ...doc.Block) {
	for _, b := range blocks {
		p.printf("%s", doc.BlockHTML(b))
	}
}

func (p *page) sections(sections ...doc.Section) {
	for _, sec := range sections {
		p.printf("%s", sec.HTML())
	}
}

func (p *page) header() {
	word, cause := p.verdict()
	class := map[doc.Style]string{doc.Good: "passed", doc.Bad: "failed", doc.Warn: "unsure"}[p.tone()]
	if word == nil {
		word, cause = cause, nil
	} else if p.Reason == "" && len(cause) > 0 && cause[0].Style == doc.Plain {
		cause[0].Text = strings.ToUpper(cause[0].Text[:1]) + cause[0].Text[1:] // our own words, which now start a sentence
	}
	about := []doc.Text{doc.T(strings.TrimSpace("toolhone " + p.Command))}
	if p.BaseRef != "" {
		about = append(about, doc.T("against ", code(p.BaseRef)))
	}
	if !p.Created.IsZero() {
		about = append(about, doc.T(p.Created.UTC().Format("2006-01-02 15:04 UTC")))
	}
	p.printf("<header class=\"%s\"><p class=\"faint\">%s</p>\n<h1>%s</h1>\n", class, doc.Join(about, " · ").HTML(), doc.T(strings.TrimSuffix(word.String(), ".")).HTML())
	p.blocks(doc.Join([]doc.Text{cause, p.warnings(), p.offer()}, " "))
	p.blocks(p.reasonDetail().Blocks...)
	p.blocks(doc.Join(p.caveats(), " "))
	p.printf("</header>\n")
}

// scoreChart draws each side's strict success as a point on its interval, over the table of all measures.
func (p *page) scoreChart() {
	if !p.any(hasFigure) {
		return
	}
	p.printf("<section><h2>Strict success, with its 95%% interval</h2>\n")
	for _, s := range p.entries {
		if !hasFigure(s) {
			continue
		}
		p.blocks(doc.Heading(fullName(s)))
		p.printf(`<div class="chart">`)
		for _, f := range figures(s) {
			p.printf(`<span>%s</span>`, p.sideName(f.side))
			if f.missing != "" {
				p.printf("<span class=\"faint\">%s</span><b></b>\n", f.missing)
				continue
			}
			at := func(rate float64) float64 { return 100 * min(max(rate, 0), 1) }
			p.printf(`<span class="track %s" role="img" aria-label="interval %s"><i class="range" style="left:%.1f%%;right:%.1f%%"></i><i class="point" style="left:%.1f%%"></i></span><b>%s</b>`+"\n",
				chartClass(s, f.side), interval(f.Interval), at(f.Interval[0]), 100-at(f.Interval[1]), at(f.StrictSuccess), percent(f.StrictSuccess))
		}
		p.printf("<span></span><span class=\"axis\"><i>0%%</i><i>25%%</i><i>50%%</i><i>75%%</i><i>100%%</i></span></div>\n")
		p.blocks(p.measures(s)...)
	}
	p.blocks(doc.Faint.Of(legend))
	p.printf("</section>\n")
}

func chartClass(s *result.Suite, at side) string {
	switch {
	case at == suggestedSide:
		return "good"
	case at == headSide && compared(s) && s.Comparison.Status == result.Broke:
		return "bad"
	case at == headSide:
		return "accent"
	}
	return "faint"
}

func (p *page) patch() {
	if p.diff() == "" {
		return
	}
	p.printf(`<section><h2>Suggested patch</h2><pre class="patch">`)
	for line := range strings.Lines(p.diff()) {
		class := map[doc.Style]string{doc.Good: "good", doc.Bad: "bad", doc.Faint: "faint"}[diffStyle(line)]
		p.printf(`<span class="%s">%s</span>`, class, doc.LinesHTML(line))
	}
	p.printf("</pre></section>\n")
}
