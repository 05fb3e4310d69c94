package tune

import (
	"fmt"
	"slices"
	"strings"

	"toolhone/internal/result"
	"toolhone/internal/toolset"
)

// An attempt is something tried. Its cause is worded when it is read, since later trials may change it.
type attempt struct {
	round  int
	origin string
	edits  []*edit
	// list is nil if nothing was measured. over is the list that it had to beat.
	list, over *list
	// raced marks a candidate as it was proposed, rather than a combination.
	raced  bool
	broken []cell
	// cause is set for what was refused, skipped or trimmed; secret keeps it from the rewriter.
	cause  string
	secret bool
}

// note records that a list was measured beyond the race, against over.
func (s *search) note(l, over *list, broken []cell) {
	for i := range s.attempts {
		if a := &s.attempts[i]; a.list == l {
			a.broken = broken
			return
		}
	}
	s.attempts = append(s.attempts, attempt{
		round: s.round, origin: "combined edits", edits: l.edits, list: l, over: over, broken: broken,
	})
}

// finding says what the search saw of an attempt.
func (s *search) finding(a attempt) string {
	if a.list == nil {
		return a.cause
	}
	var parts []string
	if mended := moved(a.over, a.list, s.cells); len(mended) > 0 {
		parts = append(parts, "mended "+names(mended))
	}
	if len(a.broken) > 0 {
		parts = append(parts, "broke "+names(a.broken))
	}
	switch {
	case a.list.spent() == 0:
		return "not measured: no trial finished"
	case len(parts) > 0:
		return strings.Join(parts, " but ")
	case compare(a.over, a.list, s.cells).gain >= leastGain:
		return "gained a little, on no scenario clearly"
	}
	return "mended nothing"
}

// history lists the attempts, each with what became of it.
func (s *search) history(c *confirmation) []result.Attempt {
	var out []result.Attempt
	for _, a := range s.attempts {
		r := result.Attempt{Round: a.round, Origin: a.origin, Edits: plainEdits(a.edits), Cause: s.finding(a)}
		if a.list != nil {
			r.Change, r.Trials = compare(a.over, a.list, s.cells).gain/float64(len(s.cells)), a.list.spent()
			s.judge(&r, a, c)
		}
		out = append(out, r)
	}
	return out
}

// judge adds to a measured attempt how its edits ended.
func (s *search) judge(r *result.Attempt, a attempt, c *confirmation) {
	used := len(filter(a.edits, func(e *edit) bool { return slices.Contains(s.best.edits, e) }))
	switch {
	case c == nil:
	case a.list == s.best && c.failure != "":
		r.Cause += "; not confirmed: " + c.failure
	case a.list == s.best:
		r.Kept, r.Cause = true, r.Cause+"; confirmed"
	case a.raced && used > 0 && c.failure != "":
		r.Cause += fmt.Sprintf("; %d of %s went into the set that was not confirmed", used, count(len(a.edits), "edit"))
	case a.raced && used > 0:
		r.Kept, r.Cause = true, r.Cause+fmt.Sprintf("; %d of %s kept", used, count(len(a.edits), "edit"))
	case len(a.broken) == 0 && r.Change > 0:
		r.Cause += "; another set did as well or better"
	}
}

func plainEdits(edits []*edit) []toolset.Edit {
	var out []toolset.Edit
	for _, e := range edits {
		out = append(out, e.Edit)
	}
	return out
}

// account writes the result for each model. c is nil if no confirmation finished.
func (s *search) account(outcome string, c *confirmation) []result.Tuning {
	if c != nil {
		s.note(s.best, s.base, nil)
	}
	shared := result.Tuning{Outcome: outcome, Attempts: s.history(c), Practice: s.practised()}
	if s.err == nil {
		shared.Stuck = s.stuck(c)
	}
	if c != nil {
		shared.Growth = float64(s.guard.growth(s.best.overrides())) / float64(max(s.in.Tools.Size(), 1))
		if c.failure == "" {
			shared.Changes = s.changes(c)
		}
	}
	out := make([]result.Tuning, max(len(s.in.Models), len(s.in.Baseline)))
	for m := range out {
		out[m] = shared
		if c != nil {
			out[m].Confirmation = c.record(m)
			out[m].TokensBefore, out[m].TokensAfter = c.promptTokens(c.before, m), c.promptTokens(c.after, m)
		}
	}
	return out
}

// changes credits each kept edit with the scenarios that it bears on and that the confirmation saw mended.
func (s *search) changes(c *confirmation) []result.Change {
	var out []result.Change
	for _, e := range s.best.edits {
		mends := filter(c.own, func(x cell) bool {
			return shift(c.before, c.after, x) >= 0.25 && (len(s.best.edits) == 1 || bears(e, x, c.before))
		})
		out = append(out, result.Change{Edit: e.Edit, Reason: s.reason(e), Origin: e.origin, Mends: ids(mends)})
	}
	return out
}

// reason is the author's own, or else the fault that the edit's tool was part of.
func (s *search) reason(e *edit) string {
	if e.reason != "" {
		return e.reason
	}
	for _, f := range s.diagnose(s.base, s.cells) {
		if f.Expected == e.Tool || f.Called == e.Tool {
			return oneLine("With the old text the agent "+f.Text+".", maxReason)
		}
	}
	return "The set did better with this edit than without it."
}

// stuck lists the scenarios that mostly fail, and that no list lifted on any model where they do.
func (s *search) stuck(c *confirmation) []result.Stuck {
	var out []result.Stuck
	failing := filter(s.cells, func(x cell) bool { return s.own(x) && s.base.sample(x).rate() < 0.5 })
	for _, id := range ids(failing) {
		cells := filter(failing, func(x cell) bool { return x.scenario.ID == id })
		tried := filter(s.lists, func(l *list) bool { return l != s.base && l.sample(cells[0]).n() > 0 })
		if len(tried) == 0 || c != nil && len(moved(c.before, c.after, cells)) > 0 ||
			slices.ContainsFunc(tried, func(l *list) bool { return len(moved(s.base, l, cells)) > 0 }) {
			continue
		}
		out = append(out, result.Stuck{Scenario: id, Evidence: s.evidence(cells, tried)})
	}
	return out
}

func (s *search) evidence(cells []cell, tried []*list) string {
	passed, n, aimed := 0, 0, false
	for _, l := range tried {
		for _, x := range cells {
			passed, n = passed+l.sample(x).passed, n+l.sample(x).n()
			aimed = aimed || slices.ContainsFunc(l.edits, func(e *edit) bool { return bears(e, x, s.base) })
		}
	}
	text := fmt.Sprintf("%d of %s passed under %s", passed, count(n, "trial"), count(len(tried), "other wording"))
	if !aimed {
		text += ", though none changed its tools"
	}
	if findings := s.diagnose(s.base, cells); len(findings) > 0 {
		text += "; the agent " + oneLine(findings[0].Text, maxReason)
	}
	return text
}

func (s *search) nothingFound() string {
	raced := filter(s.attempts, func(a attempt) bool { return a.raced })
	switch {
	case len(raced) == 0:
		return "There was no usable candidate to measure."
	case !slices.ContainsFunc(raced, func(a attempt) bool { return a.list.spent() > 0 }):
		return "No candidate could be measured: every trial was lost."
	}
	return fmt.Sprintf("Tried %s; none did better than the current text without breaking a scenario.", count(len(raced), "candidate"))
}

// ids lists the cells' scenarios, each once.
func ids(cells []cell) []string {
	var out []string
	for _, c := range cells {
		if !slices.Contains(out, c.scenario.ID) {
			out = append(out, c.scenario.ID)
		}
	}
	return out
}

// names lists the first few of the cells' scenarios.
func names(cells []cell) string {
	const most = 4
	all := ids(cells)
	if len(all) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(all[:most], ", "), len(all)-most)
	}
	return strings.Join(all, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
