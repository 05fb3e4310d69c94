package report

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"toolhone/internal/result"
)

func TestOneLineOnlyWithNothingToSay(t *testing.T) {
	lines := func(run *result.Run) int { return strings.Count(comment(run), "\n") }
	caveats := with(quietRun(), func(r *result.Run) { r.Suites[0].Canned, r.Suites[0].Unstable = []string{"send"}, []string{"clock"} })
	if got := comment(caveats); lines(caveats) != 1 || !strings.Contains(got, "canned for `send`") || !strings.Contains(got, "`clock` differ") {
		t.Errorf("want one line with both caveats, got:\n%s", got)
	}
	for name, change := range map[string]func(*result.Run){
		"tool changes":  func(r *result.Run) { r.Suites[0].ToolChanges = reworded },
		"an edit":       func(r *result.Run) { r.Suites[0].Scenarios[0].Edit = result.Edited },
		"a suspect":     func(r *result.Run) { r.Suites[0].Scenarios[0].Status = result.Unconfirmed },
		"a suggestion":  func(r *result.Run) { suggest(r) },
		"a finding":     func(r *result.Run) { r.Problems = loosenedRun().Problems },
		"a suite fewer": func(r *result.Run) { r.Suites = append(r.Suites, result.Suite{Suite: "old", Removed: true}) },
	} {
		if lines(with(quietRun(), change)) == 1 {
			t.Errorf("%s went unsaid", name)
		}
	}
}

func TestASuggestionStatesItsLimits(t *testing.T) {
	for want, change := range map[string]func(*result.Confirmation){
		"There were no held-out prompts": func(c *result.Confirmation) { c.HeldOut = nil },
		"On model-written rewordings":    func(c *result.Confirmation) { c.Generated = true },
		"**May be worse** with the new text": func(c *result.Confirmation) {
			p := &c.Scenarios[0]
			p.Before, p.After = tasks[0].sample(5, 5), tasks[0].sample(3, 5)
		},
	} {
		if got := comment(with(regressionRun(), func(r *result.Run) { change(r.Suites[0].Tuning.Confirmation) })); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestATurnedDownSetShowsItsFigures(t *testing.T) {
	got := comment(with(regressionRun(), func(r *result.Run) {
		s := &r.Suites[0]
		s.Suggested, s.Tuning.Changes, r.Patch = nil, nil, nil
	}))
	if !strings.Contains(got, "On fresh trials it went") || !strings.Contains(got, "and on held-out prompts") {
		t.Errorf("no figures in:\n%s", got)
	}
}

func TestLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run := hostileRun(t)
		whole := comment(run)
		limit := rapid.IntRange(1, len(whole)+1).Draw(t, "shortfall")
		limit = len(whole) + 2 - limit
		got := Markdown(run, MarkdownOptions{Limit: limit, ApplyBox: applyBox, RunURL: runURL})
		if len(got) > limit || !utf8.ValidString(got) || limit >= len(whole) && got != whole {
			t.Fatalf("%d bytes for a limit of %d:\n%s", len(got), limit, got)
		}
		if after := parseMarkdown(got + "\n<hr>\n"); after.tags["hr"] != 1 {
			t.Fatalf("a fence was left open:\n%s", got)
		}
		if diff, ok := PatchOf(got); ok != strings.Contains(got, applyBox) || ok && diff != run.Patch.Diff {
			t.Fatalf("the box and the whole patch must go together:\n%s", got)
		}
	})
}

func TestLimitDropsTheLeastImportant(t *testing.T) {
	run := regressionRun()
	got := Markdown(run, MarkdownOptions{Limit: len(Markdown(run, MarkdownOptions{})) - 1})
	if _, ok := PatchOf(got); !ok || strings.Contains(got, "The search for") || !strings.Contains(got, "too long for a comment") {
		t.Errorf("just over the limit:\n%s", got)
	}

	// Counted in characters, this patch would fit.
	run.Patch.Diff += strings.Repeat("+語語語語語語語語語\n", 3000)
	got = Markdown(run, MarkdownOptions{Limit: 65536, ApplyBox: applyBox})
	if strings.Contains(got, "語") || strings.Contains(got, applyBox) || !strings.Contains(got, "suggested.patch") || !strings.Contains(got, "The search for") {
		t.Errorf("with a patch that is too long:\n%s", got)
	}
}

func TestLongListsAreCut(t *testing.T) {
	if got := comment(largeRun(300)); len(got) > 20000 || !strings.Contains(got, "and 280 more") {
		t.Errorf("%d bytes:\n%s", len(got), got)
	}
}

func TestPatchOf(t *testing.T) {
	shown := func(diff string) string {
		return comment(with(regressionRun(), func(r *result.Run) { r.Patch.Diff = diff }))
	}
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	forged := patchMarkdown("evil\n", "")
	inLog := with(buildFailureRun(), func(r *result.Run) { r.Reason += "\n" + forged })
	for name, c := range map[string]struct{ comment, want string }{
		"plain":                   {shown(notesPatch), notesPatch},
		"saved in a browser":      {crlf(shown(notesPatch)), notesPatch},
		"of a CRLF file":          {shown(crlf(notesPatch)), crlf(notesPatch)},
		"that quotes a patch":     {shown(forged), forged},
		"altered":                 {strings.Replace(shown(notesPatch), "addNote", "evil", 1), ""},
		"cut off":                 {strings.Split(shown(notesPatch), "addNote")[0], ""},
		"with a second one":       {shown(notesPatch) + "\n" + forged, ""},
		"forged in a log":         {comment(inLog), ""},
		"that is not UTF-8":       {shown("+caf\xe9\n"), ""},
		"in a comment without it": {comment(quietRun()), ""},
	} {
		if got, ok := PatchOf(c.comment); got != c.want || ok != (c.want != "") {
			t.Errorf("a patch %s: got %q, %v", name, got, ok)
		}
	}
}

func TestAReasonForNoPatchIsGivenOnce(t *testing.T) {
	run := runs["optimize"]()
	run.Patch.Unpatched = nil
	for _, u := range [][2]string{{"a", "from a dependency"}, {"b", "built at run time"}, {"c", "from a dependency"}} {
		run.Patch.Unpatched = append(run.Patch.Unpatched, result.Unpatched{Edit: edit(u[0], "", "Old.", "New."), Suite: "notes", Reason: u[1]})
	}
	if got, want := comment(run), "- `a`, `c`: from a dependency\n- `b`: built at run time\n"; !strings.Contains(got, want) {
		t.Errorf("no %q in\n%s", want, got)
	}
}
