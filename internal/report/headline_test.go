package report

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"toolhone/internal/chat"
	"toolhone/internal/result"
	"toolhone/internal/suite"
)

func with(run *result.Run, change func(*result.Run)) *result.Run {
	change(run)
	return run
}

func check(verdict result.Verdict, status result.Status, scenarios ...result.Scenario) *result.Run {
	return newRun("check", verdict, entry("acme:small", status, scenarios...))
}

// halfRun stopped with head measured on one of its two scenarios.
func halfRun() *result.Run {
	missing := tasks[1].against(5, 5, 5, result.Unmeasured)
	missing.Head = result.Sample{}
	return check(result.Inconclusive, result.Same, tasks[0].against(5, 5, 5, result.Same), missing)
}

func TestHeadline(t *testing.T) {
	broke := func(i int) result.Scenario { return tasks[i].against(15, 1, 15, result.Broke) }
	removed := result.Scenario{ID: "read-one", Edit: result.Deleted, Former: new(tasks[1].against(5, 2, 5, result.Unconfirmed))}
	for _, c := range []struct {
		run  *result.Run
		want string
	}{
		{measureRun(), "Strict success 40.0% for notes on acme:small."},
		{optimizeRun(), "Strict success 40.0% for notes on acme:small. With 3 suggested changes, strict success is 84.0%."},
		{quietRun(), "Passed: strict success unchanged at 80.0%."},
		{check(result.Pass, result.Improved, tasks[0].against(0, 5, 5, result.Improved)), "Passed: strict success 0.0% → 100.0%, improved."},
		{check(result.Pass, result.WithinNoise, tasks[0].against(10, 7, 10, result.Unconfirmed)),
			"Passed: strict success 100.0% → 100.0%, within noise. find-by-word drop not confirmed: 10/10 → 7/10."},
		{check(result.Pass, result.Same, tasks[0].against(5, 5, 5, result.Same), removed),
			"Passed: strict success unchanged at 100.0%. read-one was removed, and its former version may have fallen 5/5 → 2/5."},
		{with(check(result.Pass, "", tasks[0].alone(4)), func(r *result.Run) { r.Suites[0].New = true }), "Passed: strict success 80.0% on a new suite."},
		{newRun("check", result.Pass, result.Suite{Suite: "notes", Removed: true}), "Not measured: Suite notes was removed."},
		{check(result.Regression, result.Broke, broke(0), broke(1), broke(2)), "Regression: find-by-word broke: 15/15 → 1/15, read-one broke: 15/15 → 1/15 and 1 more."},
		{check(result.Regression, result.Broke, tasks[0].against(5, 3, 5, result.WithinNoise)), "Regression: strict success 100.0% → 60.0%, broke."},
		{with(check(result.Regression, result.Broke, broke(0)), func(r *result.Run) { r.ReportOnly = true }), "Regression (report only): find-by-word broke: 15/15 → 1/15."},
		{with(measureRun(), func(r *result.Run) { r.Verdict, r.Reason = result.Regression, "under the floor" }), "Regression: under the floor."},
		{buildFailureRun(), "No verdict: notes: the build failed with exit status 1."},
		{halfRun(), "No verdict: too few trials were scored."},
		{keylessRun(), "Not measured: there is no model key, and stored turns do not cover this change."},
		{with(keylessRun(), func(r *result.Run) { r.Verdict = result.Pass }), "Not measured: there is no model key, and stored turns do not cover this change."},
		{with(quietRun(), func(r *result.Run) { r.NoKey = true }), "Passed: strict success unchanged at 80.0%."},
		{&result.Run{Estimate: &result.Estimate{}, Reason: "dry run: 60 trials would take $1"}, "Dry run: 60 trials would take $1."},
	} {
		if got := Headline(c.run); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestNextStepPromisesOnlyWhatWasShown(t *testing.T) {
	run := regressionRun()
	run.Suites[0].Tuning.Confirmation.Scenarios[0].After = tasks[0].sample(3, 5)
	if got := newView(run, true).nextStep().String(); !strings.HasPrefix(got, "Next: undo or reword") {
		t.Errorf("with the broken scenario only half mended: %s", got)
	}
}

func TestCallsShowArgumentsOnlyWhereTheyMatter(t *testing.T) {
	for want, k := range map[string]task{
		"called: list_notes, then read_note (4 of 5 trials)":                                    tasks[1],
		`called: tag_note {"id":"2"}, which was refused: “id must be a number” (4 of 5 trials)`: tasks[3],
	} {
		if got := newView(&result.Run{}, true).evidence(new(k.alone(1)))[2].String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestUnmeasuredHasNoFigure(t *testing.T) {
	for _, run := range []*result.Run{keylessRun(), buildFailureRun()} {
		if out := comment(run) + render(t, run, terminal(TerminalOptions{})) + string(Badge(run)); strings.Contains(out, "%") || strings.Contains(out, "✅") {
			t.Errorf("nothing was measured, yet:\n%s", out)
		}
	}
	if got := comment(halfRun()); !strings.Contains(got, "| Head | only 1 of 2 scenarios measured |") {
		t.Errorf("half of head was measured, yet:\n%s", got)
	}
	if got := render(t, halfRun(), terminal(TerminalOptions{})); strings.Contains(got, "Total") {
		t.Errorf("half of head was measured, yet:\n%s", got)
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{percent(0.0625), "6.3%"}, {percent(2.0 / 3), "66.7%"}, {whole(0.999), "99%"}, {whole(0.001), "1%"}, {whole(1), "100%"},
		{signed(-0.0001), "0.0"}, {signed(-0.125), "−12.5"}, {interval([2]float64{0.555, 0.991}), "55–100%"},
		{thousands(1234567), "1,234,567"}, {thousands(-123), "-123"},
		{cost(chat.Usage{CostUSD: 0.0042}), "$0.0042"}, {cost(chat.Usage{CostUSD: 1e-7}), "$0.0001"},
		{cost(chat.Usage{Unpriced: true}), "unknown"}, {cost(chat.Usage{Unpriced: true, CostUSD: 1}), "at least $1.00"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestBadge(t *testing.T) {
	twoSuites := with(measureRun(), func(r *result.Run) { r.Suites = append(r.Suites, entry("acme:small", "", tasks[0].alone(5))) })
	for want, run := range map[string]*result.Run{"40%": measureRun(), "50%": twoSuites, "85%": loosenedRun(), "not measured": halfRun()} {
		var endpoint struct {
			SchemaVersion int
			Message       string
		}
		if err := json.Unmarshal(Badge(run), &endpoint); err != nil || endpoint.SchemaVersion != 1 || endpoint.Message != want {
			t.Errorf("%s, want %s (%v)", Badge(run), want, err)
		}
		var svg struct {
			Title string `xml:"title"`
		}
		if err := xml.Unmarshal(BadgeSVG(run), &svg); err != nil || svg.Title != "tool use: "+want {
			t.Errorf("%s, want %s (%v)", BadgeSVG(run), want, err)
		}
	}
}

func TestJUnitCounts(t *testing.T) {
	for name, c := range map[string]struct {
		run  *result.Run
		want junitCounts
	}{
		"only the verdict and what broke fail": {regressionRun(), junitCounts{"toolhone", 6, 2, 0, 0}},
		"report only fails nothing":            {with(regressionRun(), func(r *result.Run) { r.ReportOnly = true }), junitCounts{"toolhone", 6, 0, 0, 2}},
		"noise fails nothing":                  {loosenedRun(), junitCounts{"toolhone", 11, 0, 0, 2}},
		"with no base, most trials decide":     {measureRun(), junitCounts{"toolhone", 6, 3, 0, 0}},
		"no verdict is an error":               {halfRun(), junitCounts{"toolhone", 3, 0, 1, 1}},
	} {
		var got junitRun
		if err := xml.Unmarshal([]byte(render(t, c.run, JUnit)), &got); err != nil || got.junitCounts != c.want {
			t.Errorf("%s: got %v, want %v (%v)", name, got.junitCounts, c.want, err)
		}
	}
}

func TestProblems(t *testing.T) {
	var b strings.Builder
	Problems(&b, nil, true)
	Problems(&b, []suite.Problem{{File: "a.yaml", Line: 3, Message: "no such tool"}, {File: "b.yaml", Warning: true, Message: "too\nlong"}}, false)
	if want := "a.yaml:3: error: no such tool\nb.yaml: warning: too long\n1 error, 1 warning\n"; b.String() != want {
		t.Errorf("got %q, want %q", b.String(), want)
	}
}

func TestTerminalEndsWithTableAndPatch(t *testing.T) {
	plain := render(t, optimizeRun(), terminal(TerminalOptions{Width: 60}))
	before, ok := strings.CutSuffix(plain, "\n\nSuggested patch\n"+notesPatch)
	if last := before[strings.LastIndexByte(before, '\n')+1:]; !ok || !strings.HasPrefix(last, "With suggestions") || strings.Contains(plain, "\x1b") {
		t.Errorf("got:\n%s", plain)
	}
	crlf := with(optimizeRun(), func(r *result.Run) { r.Patch.Diff = strings.ReplaceAll(notesPatch, "\n", "\r\n") })
	if got := render(t, crlf, terminal(TerminalOptions{})); !strings.Contains(got, "apply suggested.patch, not a copy") {
		t.Errorf("a copy of this patch would not apply, yet:\n%s", got)
	}
}

func TestWordDiff(t *testing.T) {
	long := strings.Repeat("word ", 50)
	for _, c := range [][3]string{
		{"Add a note.", "Add one note.", "Add <del>a</del> <b>one</b> note."},
		{"a b", "a\n b", "Only white space differs."},
		{"Safe.", "Safe.\u202e", `Safe.<b>&#92;u202e</b>`},
		{long + "old", long + "new", strings.Repeat("word ", 12) + `\[…\] ` + strings.Repeat("word ", 11) + "<del>old</del> <b>new</b>"},
	} {
		if got := newView(&result.Run{}, true).wordDiff(c[0], c[1]).Markdown(); got != c[2] {
			t.Errorf("got  %s\nwant %s", got, c[2])
		}
	}
}
