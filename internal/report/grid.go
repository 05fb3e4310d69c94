package report

import (
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/suite"
)

// grid writes the trials of an entry's measurement.
func (p *page) grid(s *result.Suite) {
	if len(s.Scenarios) == 0 {
		return
	}
	sides, hint := []string{p.sideName(headSide)}, ""
	if slices.ContainsFunc(s.Scenarios, func(sc result.Scenario) bool { return sc.Base != nil || sc.Former != nil }) {
		sides = []string{p.sideName(baseSide), sides[0]}
	}
	if hasExtra(s) {
		hint = " Round marks are extra trials, spent on a suspected drop."
	}
	row := func(sc *result.Scenario, note string) {
		remark := doc.T(note)
		if sc.Status != "" && sc.Status != result.Same {
			remark = doc.Join([]doc.Text{remark, status(sc.Status)}, ": ")
		}
		def := sc.Definition
		def.ID = sc.ID
		p.gridRow(def, remark, sides, []*result.Sample{sc.Base, &sc.Head}[2-len(sides):])
	}
	p.openGrid(doc.T("Trials", p.where(s)), sides, hint)
	for i := range s.Scenarios {
		sc := &s.Scenarios[i]
		if row(sc, string(sc.Edit)); sc.Former != nil {
			row(sc.Former, "former version")
		}
	}
	p.printf("</table></div></section>\n")
}

// freshGrid writes the trials that tested a suggestion.
func (p *page) freshGrid(s *result.Suite) {
	if s.Tuning == nil || s.Tuning.Confirmation == nil || len(s.Tuning.Confirmation.Scenarios) == 0 {
		return
	}
	title := "Fresh trials of the suggestion"
	if confirmed(s) == nil {
		title = "Fresh trials of a rewrite that was not kept"
	}
	sides := []string{"Present text", "New text"}
	p.openGrid(doc.T(title, p.where(s)), sides, "")
	for _, pair := range s.Tuning.Confirmation.Scenarios {
		var note doc.Text
		if pair.Generated {
			note = doc.Faint.Of("model-written rewording")
		} else if pair.Definition.Holdout {
			note = doc.Faint.Of("held out")
		}
		p.gridRow(pair.Definition, note, sides, []*result.Sample{&pair.Before, &pair.After})
	}
	p.printf("</table></div></section>\n")
}

func (p *page) openGrid(title doc.Text, sides []string, hint string) {
	p.printf("<section><h2>%s</h2>\n", title.HTML())
	p.blocks(doc.Faint.Of("Each mark is a trial, and opens its transcript." + hint))
	p.printf("<div class=\"scroll\"><table class=\"grid\"><tr><th>Scenario</th><th colspan=\"2\">%s</th><th></th></tr>\n", strings.Join(sides, `</th><th colspan="2">`))
}

func (p *page) gridRow(def suite.Scenario, remark doc.Text, sides []string, samples []*result.Sample) {
	p.printf(`<tr><td>%s<div class="detail">%s</div></td>`, code(def.ID).HTML(), doc.T(doc.Clip(def.Prompt, 100)).HTML())
	request := p.request(def)
	for i, sample := range samples {
		if sample == nil || sample.Summary.Trials+sample.Lost == 0 {
			p.printf(`<td colspan="2" class="faint">–</td>`)
			continue
		}
		p.printf(`<td class="tally">%s</td><td><div class="marks">`, tally(sample.Summary))
		for n, t := range trials(*sample) {
			p.trial(doc.T(code(def.ID), " · ", sides[i], " · trial ", n+1), request, t, n >= len(sample.Trials))
		}
		if sample.Lost > 0 {
			p.printf(`<span class="faint">%d lost</span>`, sample.Lost)
		}
		p.printf("</div></td>")
	}
	p.printf("<td>%s</td></tr>\n", remark.HTML())
}

// request is the start of a transcript, which a scenario's trials share. It is repeated in each, and so is clipped.
func (p *page) request(def suite.Scenario) string {
	var b strings.Builder
	b.WriteString(step("Expected", p.expected(def).HTML()))
	if def.System != "" {
		b.WriteString(step("System", doc.LinesHTML(doc.Clip(def.System, 1000))))
	}
	for _, turn := range def.History {
		who := "User"
		if turn.Role == "assistant" {
			who = "Model"
		}
		b.WriteString(step(who, doc.LinesHTML(doc.Clip(turn.Text, 1000))))
	}
	return b.String() + step("User", doc.LinesHTML(doc.Clip(def.Prompt, 4000)))
}

func step(label, markup string) string { return "<dt>" + label + "</dt><dd>" + markup + "</dd>" }

// trial writes a mark, and the transcript that it opens.
func (p *page) trial(title doc.Text, request string, t score.Trial, extra bool) {
	p.transcripts++
	class, mark, outcome := "pass", "✓", doc.Good.Of("passed")
	if !t.Score.Strict {
		class, mark, outcome = "fail", "✕", doc.Bad.Of(shortfall(t))
	}
	if extra {
		class += " extra"
	}
	p.printf(`<button class="%s" popovertarget="t%d" title="%s">%s</button><div popover id="t%[2]d"><h3>%[5]s</h3><dl>%[6]s`,
		class, p.transcripts, outcome.String(), mark, doc.T(title, " · ", outcome).HTML(), request)
	for _, c := range t.Calls {
		call := p.call(c.Name, arguments(c))
		if c.Malformed != "" {
			call = doc.T(call, " ", doc.Bad.Of("malformed"))
		}
		p.printf("%s", step("Call", call.HTML()))
		label := "Result"
		if c.IsError {
			label = "Error"
		}
		if c.Canned {
			label += ", canned"
		}
		if c.Fault != "" {
			p.printf("%s", step("Fault", doc.Bad.Of(c.Fault).HTML()))
		} else if c.Result != "" || label != "Result" {
			p.printf("%s", step(label, "<pre>"+doc.LinesHTML(c.Result)+"</pre>"))
		}
	}
	if t.Answer != "" {
		p.printf("%s", step("Model", doc.LinesHTML(t.Answer)))
	}
	p.printf("</dl></div>")
}

// shortfall says which measure a failed trial missed.
func shortfall(t score.Trial) string {
	switch {
	case slices.ContainsFunc(t.Calls, func(c score.Call) bool { return c.Fault != "" }):
		return "failed: tool fault"
	case len(t.Calls) == 0:
		return "failed: no call"
	case !t.Score.Hit:
		return "failed: wrong tool"
	case !t.Score.ArgsCorrect:
		return "failed: wrong or refused arguments"
	case t.Score.Extra:
		return "failed: extra calls"
	}
	return "failed"
}
