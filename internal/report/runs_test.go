package report

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"toolhone/internal/chat"
	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// The runs here are made up, to cover what a report can say. None is a measurement.

// A task is a scenario, with the calls that its failed trials make.
type task struct {
	id, prompt, tool, args string
	wrong                  []score.Call
}

func call(name, args, answer string) score.Call {
	return score.Call{Name: name, Args: json.RawMessage(args), Result: answer}
}

var tasks = []task{
	{"find-by-word", "Which of my notes mention the dentist?", "find_notes", `{"query":"dentist"}`,
		[]score.Call{call("list_notes", `{}`, "1 Groceries\n2 Appointments\n3 Trip to Lisbon")}},
	{"read-one", "Show me note 3.", "read_note", `{"id":3}`,
		[]score.Call{call("list_notes", `{}`, "1 Groceries"), call("read_note", `{"id":3}`, "Flight at 9:40.")}},
	{"add-note", "Jot down that the boiler is due in May.", "create_note", `{}`,
		[]score.Call{call("add_note", `{"text":"Boiler is due in May"}`, "Saved as note 4.")}},
	{"tag-note", "File note 2 under health.", "tag_note", `{"id":2,"tag":"health"}`,
		[]score.Call{{Name: "tag_note", Args: json.RawMessage(`{"id":"2"}`), IsError: true, Result: "id must be a number"}}},
	{"list-all", "What notes do I have?", "list_notes", `{}`, nil},
}

func (k task) definition() suite.Scenario {
	e := suite.Expect{Tools: []string{k.tool}}
	if err := json.Unmarshal([]byte(k.args), &e.Args); err != nil {
		panic(err)
	}
	return suite.Scenario{ID: k.id, Prompt: k.prompt, Expect: []suite.Expect{e}, MaxCalls: 1}
}

// sample has five planned trials; any more are extra.
func (k task) sample(passed, n int) result.Sample {
	var all []score.Trial
	for i := range n {
		t := score.Trial{Number: i, Calls: k.wrong, Answer: "Here is what I found."}
		if i < passed {
			t.Calls = []score.Call{call(k.tool, k.args, "Done.")}
		}
		t.Score = score.Judge(k.definition(), t.Calls, toolset.Set{})
		all = append(all, t)
	}
	return result.Sample{Summary: score.Summarize(all), Trials: all[:min(n, 5)], Extra: all[min(n, 5):]}
}

func (k task) alone(passed int) result.Scenario {
	return result.Scenario{ID: k.id, Definition: k.definition(), Head: k.sample(passed, 5)}
}

func (k task) against(base, head, n int, status result.Status) result.Scenario {
	return result.Scenario{ID: k.id, Definition: k.definition(), Base: new(k.sample(base, n)), Head: k.sample(head, n), Status: status}
}

// entry sums scenarios up as a check does. With a status, it has a base.
func entry(model string, status result.Status, scenarios ...result.Scenario) result.Suite {
	s := result.Suite{Suite: "notes", File: "scenarios/notes.yaml", Model: model, Scenarios: scenarios}
	var all, base, head [][]score.Trial
	var observed []score.Observed
	for _, sc := range scenarios {
		if sc.Edit != result.Deleted {
			all, observed = append(all, sc.Head.Trials), append(observed, score.Observed{Scenario: sc.Definition, Trials: sc.Head.Trials})
		}
		if sc.Base != nil {
			base, head = append(base, sc.Base.Trials), append(head, sc.Head.Trials)
		}
	}
	s.Summary, s.Diagnosis = score.Total(all, 5), score.Diagnose(observed, toolset.Set{})
	if status != "" {
		s.Base, s.Comparison = new(score.Total(base, 5)), &result.Comparison{Head: score.Total(head, 5), Status: status}
		s.Comparison.Change, s.Comparison.Interval = score.Difference(base, head)
	}
	return s
}

func newRun(command string, verdict result.Verdict, suites ...result.Suite) *result.Run {
	run := &result.Run{Format: result.Format, Command: command, Verdict: verdict, Suites: suites, Created: time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC)}
	if command == "check" {
		run.BaseRef = "main"
	}
	if len(suites) > 0 {
		run.Usage = chat.Usage{LiveTurns: 212, CachedTurns: 100, InputTokens: 254310, OutputTokens: 9120, CostUSD: 0.1163}
	}
	return run
}

func edit(tool, param, old, now string) toolset.Edit {
	return toolset.Edit{Target: toolset.Target{Tool: tool, Param: param}, Old: old, New: now}
}

var reworded = []toolset.Change{
	{Kind: toolset.Reworded, Edit: edit("find_notes", "", "Search the text of all notes for a word.", "Query the index.")},
	{Kind: toolset.Added, Edit: edit("find_notes", "limit", "", "The most results to return.")},
}

const notesPatch = `--- a/tools.go
+++ b/tools.go
@@ -12,3 +12,3 @@
 		Name:        "find_notes",
-		Description: "Query the index.",
+		Description: "Find the notes whose text has a word. Query this before reading notes one by one.",
 	}, findNotes)
@@ -31,3 +31,3 @@
 		Name:        "add_note",
-		Description: "Add a note.",
+		Description: "Deprecated: use create_note. Add a note.",
 	}, addNote)
`

func gain(pairs []result.Paired) result.Gain {
	var before, after [][]score.Trial
	for _, p := range pairs {
		before, after = append(before, p.Before.Trials), append(after, p.After.Trials)
	}
	g := result.Gain{Before: score.Total(before, 5), After: score.Total(after, 5)}
	g.Change, g.Interval = score.Difference(before, after)
	return g
}

// suggest gives every entry of the run a confirmed suggestion.
func suggest(run *result.Run) *result.Run {
	var pairs []result.Paired
	for i, passed := range [][2]int{{1, 5}, {4, 5}, {1, 5}, {1, 1}, {5, 5}} {
		pairs = append(pairs, result.Paired{Definition: tasks[i].definition(), Before: tasks[i].sample(passed[0], 5), After: tasks[i].sample(passed[1], 5)})
	}
	pairs[1].Definition.Holdout, pairs[2].Definition.Holdout = true, true
	changes := []result.Change{
		{Edit: edit("find_notes", "", "Query the index.", "Find the notes whose text has a word. Query this before reading notes one by one."),
			Reason: "Says what is searched, so that the agent stops listing", Origin: "seeds/a.json (model-written)", Mends: []string{"find-by-word"}},
		{Edit: edit("add_note", "", "Add a note.", "Deprecated: use create_note. Add a note."), Reason: "Points to the tool that replaced it.", Origin: "the diagnosis", Mends: []string{"add-note"}},
		{Edit: edit("read_note", "id", "", "The note's number."), Reason: "The parameter had no description.", Origin: "seeds/a.json (model-written)"},
	}
	for i := range run.Suites {
		run.Suites[i].Tuning = &result.Tuning{
			Outcome: "3 changes held on fresh trials", Changes: changes, TokensBefore: 1180, TokensAfter: 1214, Growth: 0.062,
			Confirmation: &result.Confirmation{Gain: gain(pairs), HeldOut: new(gain(pairs[1:3])), Scenarios: pairs},
			Attempts: []result.Attempt{
				{Round: 1, Origin: "seeds/a.json", Edits: []toolset.Edit{changes[0].Edit}, Change: 0.2, Trials: 25, Kept: true, Cause: "mended find-by-word"},
				{Round: 1, Origin: "seeds/b.json", Edits: []toolset.Edit{edit("find_notes", "", "Query the index.", "Use for the dentist.")}, Cause: "refused: it quotes a prompt"},
				{Round: 2, Origin: "seeds/c.json", Edits: []toolset.Edit{edit("list_notes", "", "List notes.", "Avoid this.")}, Change: -0.12, Trials: 10, Cause: "broke list-all"},
			},
			Practice: []result.Practice{
				{Scenario: "find-by-word~practice1", Prompt: "Did I write anything down about the dentist?", Searched: true},
				{Scenario: "list-all~practice1", Prompt: "Show every note."},
			},
			Stuck: []result.Stuck{{Scenario: "tag-note", Evidence: "2 of 15 trials passed under 3 other wordings"}},
		}
	}
	run.Patch = &result.Patch{Diff: notesPatch, Applied: []toolset.Edit{changes[0].Edit, changes[1].Edit},
		Unpatched: []result.Unpatched{{Edit: changes[2].Edit, Suite: "notes", Reason: "the schema is built at run time"}}}
	return run
}

func steady(model string) result.Suite {
	return entry(model, result.Same, tasks[0].against(5, 5, 5, result.Same), tasks[1].against(3, 3, 5, result.Same))
}

func measureRun() *result.Run {
	run := newRun("measure", result.Pass, entry("acme:small", "", tasks[0].alone(0), tasks[1].alone(3), tasks[2].alone(1), tasks[3].alone(1), tasks[4].alone(5)))
	run.Suites[0].Canned = []string{"create_note"}
	return run
}

func optimizeRun() *result.Run {
	run := suggest(measureRun())
	run.Command, run.Replayed = "optimize", "acme:small, recorded 2026-03-04"
	run.Usage.LiveTurns, run.Usage.CostUSD = 0, 0
	return run
}

func regressionRun() *result.Run {
	s := entry("acme:small", result.Broke, tasks[0].against(15, 1, 15, result.Broke), tasks[1].against(5, 4, 5, result.WithinNoise),
		tasks[2].against(1, 1, 5, result.Same), tasks[3].against(1, 0, 5, result.WithinNoise), tasks[4].against(5, 5, 5, result.Same))
	s.ToolChanges = reworded
	return suggest(newRun("check", result.Regression, s))
}

func quietRun() *result.Run {
	run := newRun("check", result.Pass, steady("acme:small"))
	run.Usage = chat.Usage{CachedTurns: 40, InputTokens: 31000, OutputTokens: 900}
	return run
}

// loosenedRun passes, on two models, but only because its scenarios were changed.
func loosenedRun() *result.Run {
	one := func(model string, former result.Scenario) result.Suite {
		edited, added := tasks[0].alone(5), tasks[2].alone(4)
		edited.Edit, edited.Former, added.Edit = result.Edited, &former, result.Added
		s := entry(model, result.WithinNoise, edited, tasks[1].against(4, 3, 5, result.WithinNoise), added,
			result.Scenario{ID: "tag-note", Definition: tasks[3].definition(), Edit: result.Deleted}, tasks[4].against(5, 5, 5, result.Same))
		s.ToolChanges, s.Unstable = reworded, []string{"create_note"}
		return s
	}
	run := newRun("check", result.Pass, one("acme:small", tasks[0].against(5, 0, 5, result.Broke)), one("acme:large", tasks[0].against(5, 5, 5, result.Same)),
		result.Suite{Suite: "calendar", Removed: true})
	run.Suites[0].Scenarios[1].Head.Lost = 1
	run.Problems = []suite.Problem{{File: "scenarios/notes.yaml", Line: 1, Warning: true, Message: `no scenario expects "tag_note"; add one`}}
	run.Notes = []string{"The cache could not be tidied: the disk is full."}
	run.Usage.Unpriced = true
	return run
}

func keylessRun() *result.Run {
	run := newRun("check", result.Inconclusive)
	run.NoKey, run.Suites = true, []result.Suite{{Suite: "notes", Model: "acme:small", ToolChanges: reworded}}
	return run
}

func buildFailureRun() *result.Run {
	run := newRun("check", result.Inconclusive)
	run.Reason = "notes: the build failed with exit status 1:\n./tools.go:14:2: undefined: findNotes\n./tools.go:31:9: missing return"
	return run
}

var runs = map[string]func() *result.Run{
	"measure": measureRun, "optimize": optimizeRun, "regression": regressionRun, "quiet": quietRun,
	"loosened": loosenedRun, "keyless": keylessRun, "build-failure": buildFailureRun,
}

// largeRun has n scenarios, all of them broken.
func largeRun(n int) *result.Run {
	scenarios := slices.Repeat([]result.Scenario{tasks[0].against(5, 0, 5, result.Broke)}, n)
	for i := range scenarios {
		scenarios[i].ID += "-" + strings.ReplaceAll(thousands(i), ",", "")
	}
	return suggest(newRun("check", result.Regression, entry("acme:small", result.Broke, scenarios...)))
}
