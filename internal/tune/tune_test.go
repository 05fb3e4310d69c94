package tune

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/result"
	"toolhone/internal/toolset"
)

// sure is a world without noise.
func sure(passes func(model, scenario int, o toolset.Overrides) bool) *world {
	return &world{rate: func(m, i int, o toolset.Overrides) float64 {
		if passes(m, i, o) {
			return 1
		}
		return 0
	}}
}

// mendable is a world whose first n scenarios fail unless their own tool has the good text.
func mendable(n int) *world {
	return sure(func(_, i int, o toolset.Overrides) bool { return i >= n || has(o, i, good) })
}

func optimize(t *testing.T, in Input) (toolset.Overrides, result.Tuning) {
	t.Helper()
	kept, tunings, err := Optimize(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return kept, tunings[0]
}

func wantKept(t *testing.T, got, want toolset.Overrides) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func causes(tuning result.Tuning) string {
	var b strings.Builder
	for _, a := range tuning.Attempts {
		fmt.Fprintf(&b, "%s: %s\n", a.Origin, a.Cause)
	}
	return b.String()
}

func TestNoSearchCostsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		w               *world
		heldOut, rounds int
		seeds           []Seed
		want            string
	}{
		"nothing fails":        {mendable(0), 0, 2, seeds(edits(good, 0)), "nothing to mend"},
		"only held-out fails":  {sure(func(_, i int, _ toolset.Overrides) bool { return i < 5 }), 1, 2, nil, "nothing to mend"},
		"all held out":         {mendable(2), 6, 2, nil, "no measured scenario"},
		"no rounds or seeds":   {mendable(2), 0, 0, nil, "No search was made"},
		"no rounds, no change": {mendable(0), 0, 0, nil, "nothing to mend"},
	} {
		t.Run(name, func(t *testing.T) {
			in, rewriter := c.w.input(6, c.heldOut, 5, 1), &script{}
			in.Rewriter, in.Rounds, in.Seeds = rewriter, c.rounds, c.seeds
			kept, tuning := optimize(t, in)
			wantText(t, tuning.Outcome, c.want)
			if len(kept)+len(c.w.jobs)+len(rewriter.briefs) > 0 {
				t.Errorf("kept %v after %d trials and %d requests", kept, len(c.w.jobs), len(rewriter.briefs))
			}
		})
	}
}

func TestCombinesTheGoodEditsOfSeveralSeeds(t *testing.T) {
	w := sure(func(_, i int, o toolset.Overrides) bool { return has(o, i, good) || i >= 3 && !has(o, i, "bad") })
	in := w.input(8, 2, 3, 1)
	in.Rewriter = &script{} // asking it at 0 rounds would panic
	in.Seeds = seeds(edits(good, 0).With(edits("A bad text.", 1, 3)), edits(good, 1).With(edits("A bad text.", 0, 4)))
	in.Seeds[0].File.Origin, in.Seeds[0].File.Reasons = "a model", edits("Says\nwhich plant.", 0)
	kept, tuning := optimize(t, in)

	wantKept(t, kept, edits(good, 0, 1))
	old := in.Tools.Tools[0].Description
	want := []result.Change{
		{Edit: toolset.Edit{Target: tool(0), Old: old, New: good}, Reason: "Says which plant.", Origin: "seed1.json (a model)", Mends: []string{"s0"}},
		{Edit: toolset.Edit{Target: tool(1), Old: old, New: good}, Reason: "With the old text the agent never called get_birch.", Origin: "seed2.json", Mends: []string{"s1"}},
	}
	if !reflect.DeepEqual(tuning.Changes, want) {
		t.Errorf("changes are %+v, want %+v", tuning.Changes, want)
	}
	c := tuning.Confirmation
	if c.Change != 0.25 || c.Interval[0] <= 0 || c.HeldOut.Before.Trials != 10 || len(c.Scenarios) != 8 {
		t.Errorf("confirmation is %+v, held out %+v", c.Gain, c.HeldOut)
	}
	if tuning.TokensBefore != 100 || tuning.TokensAfter != 110 || tuning.Growth >= 0 {
		t.Errorf("tokens go from %d to %d, growth %v", tuning.TokensBefore, tuning.TokensAfter, tuning.Growth)
	}
	if len(tuning.Stuck) != 1 || tuning.Stuck[0].Scenario != "s2" {
		t.Fatalf("stuck: %v, want s2", tuning.Stuck)
	}
	wantText(t, tuning.Stuck[0].Evidence, "0 of ", "never called get_cedar")
	wantText(t, causes(tuning), "seed2.json: mended s1; 1 of 3 edits kept", "the diagnosis: mended nothing", "combined edits: mended s0, s1; confirmed")

	used := map[string]bool{}
	for _, j := range w.jobs {
		key := fmt.Sprint(j.Overrides, j.Scenario.ID, j.Number)
		if used[key] || j.Number < 10000 || j.StrictOnly != (j.Number < firstConfirmTrial) || j.StrictOnly && j.Scenario.Holdout {
			t.Errorf("job %+v is repeated, not fresh, or shows the search a held-out scenario", j)
		}
		used[key] = true
	}
}

func TestRepair(t *testing.T) {
	// The greedy text mends its scenario and draws the calls of s5.
	passes := func(_, i int, o toolset.Overrides) bool {
		if i == 5 {
			return !has(o, 1, "greedy") || has(o, 5, "shield")
		}
		return i >= 2 || has(o, i, good) || has(o, i, "greedy")
	}
	greedy := edits(good, 0).With(edits("greedy", 1))
	for name, c := range map[string]struct {
		seeds []Seed
		want  toolset.Overrides
	}{
		"drops the edit to blame": {seeds(greedy), edits(good, 0)},
		"swaps it for another":    {seeds(greedy, edits(good, 1)), edits(good, 0, 1)},
		"shields the other tool":  {seeds(edits("greedy", 1).With(edits("shield", 5))), edits("greedy", 1).With(edits("shield", 5))},
	} {
		t.Run(name, func(t *testing.T) {
			w := sure(passes)
			w.stray = func(i int, _ toolset.Overrides) string { return map[int]string{5: toolNames[1]}[i] }
			in := w.input(6, 0, 3, 1)
			in.Seeds = c.seeds
			kept, tuning := optimize(t, in)
			wantKept(t, kept, c.want)
			wantText(t, causes(tuning), "broke s5")
		})
	}
}

func TestRepairFindsACulpritThatNoCallPointsTo(t *testing.T) {
	for culprit := range 8 {
		w := sure(func(_, i int, o toolset.Overrides) bool {
			return i < 8 && has(o, i, good) || i == 8 && !has(o, culprit, good)
		})
		in := w.input(9, 0, 3, 1)
		all := edits(good, 0, 1, 2, 3, 4, 5, 6, 7)
		in.Seeds = seeds(maps.Clone(all))
		kept, _ := optimize(t, in)
		delete(all, tool(culprit))
		wantKept(t, kept, all)
	}
}

func TestAnUnluckyBaselineIsNotChased(t *testing.T) {
	w := mendable(0)
	in := w.input(4, 0, 3, 1)
	for i := range in.Baseline[0][0][:2] {
		in.Baseline[0][0][i].Score.Strict = false
	}
	in.Seeds = seeds(edits(good, 0))
	_, tuning := optimize(t, in)
	if _, _, confirmed := w.cost(); confirmed > 0 {
		t.Errorf("%d trials went to confirm a set that mends nothing:\n%s", confirmed, causes(tuning))
	}
}

func TestTrimTriesEveryEdit(t *testing.T) {
	// Every failure calls some other tool, so each of the ten edits seems to bear on the gain.
	w, calls := mendable(1), 0
	w.stray = func(int, toolset.Overrides) string { calls++; return toolNames[1+calls%9] }
	in := w.input(10, 0, 9, 1)
	in.Seeds = seeds(edits(good, 0).With(edits("Idle.", 1, 2, 3, 4, 5, 6, 7, 8, 9)))
	kept, _ := optimize(t, in)
	wantKept(t, kept, edits(good, 0))
}

func TestAParameterDoesNotBorrowTheReasonForItsToolsText(t *testing.T) {
	find, query := toolset.Target{Tool: "find"}, toolset.Target{Tool: "find", Param: "query"}
	for want, file := range map[string]toolset.File{
		"":            {Overrides: toolset.Overrides{find: "A", query: "B"}, Reasons: toolset.Overrides{find: "The tool's."}},
		"The tool's.": {Overrides: toolset.Overrides{query: "B"}, Reasons: toolset.Overrides{find: "The tool's."}},
		"Its own.":    {Overrides: toolset.Overrides{find: "A", query: "B"}, Reasons: toolset.Overrides{find: "The tool's.", {Tool: "find.query"}: "Its own."}},
	} {
		if got := reasonFor(file, toolset.Edit{Target: query}); got != want {
			t.Errorf("the reason is %q, want %q", got, want)
		}
	}
}

func TestTrimmedEditsOfOneCandidateAreOneAttempt(t *testing.T) {
	s := newSearch(mendable(1).input(6, 0, 5, 1))
	s.round = 2
	for i, origin := range []string{"a", "b", "a"} {
		s.noteTrimmed(&edit{Edit: toolset.Edit{Target: tool(i)}, round: 1, origin: origin})
	}
	if got := s.history(nil); len(got) != 2 || len(got[0].Edits) != 2 || got[0].Round != 1 {
		t.Errorf("attempts are %+v", got)
	}
}

func TestTrimRemovesAnEditThatOnlyRodeAlong(t *testing.T) {
	w := mendable(1)
	w.stray = func(int, toolset.Overrides) string { return toolNames[3] }
	in := w.input(6, 0, 5, 1)
	in.Seeds = seeds(edits(good, 0).With(edits("Idle.", 3, 4)))
	kept, tuning := optimize(t, in)
	wantKept(t, kept, edits(good, 0))
	wantText(t, causes(tuning), "seed1.json: trimmed")
	if last := tuning.Attempts[len(tuning.Attempts)-1]; !last.Kept || last.Change <= 0 {
		t.Errorf("the trimmed set is not shown with its gain over the current text: %+v", last)
	}
	wantText(t, tuning.Outcome, "no held-out prompts")
}

func TestKeepsEditsThatWorkOnlyTogetherOrFromAfar(t *testing.T) {
	in := sure(func(_, i int, o toolset.Overrides) bool { return i > 1 || has(o, 3, good) && has(o, 4, good) }).input(6, 0, 5, 1)
	in.Seeds = seeds(edits(good, 3, 4, 5))
	kept, _ := optimize(t, in)
	wantKept(t, kept, edits(good, 3, 4))
}

func TestPlainCandidateServesWhenTheSeedDoesNot(t *testing.T) {
	w := sure(func(_, i int, o toolset.Overrides) bool { return i > 0 || has(o, 1, "use get_apple") })
	w.stray = func(int, toolset.Overrides) string { return toolNames[1] }
	in := w.input(4, 0, 5, 1)
	in.Tools.Tools[1].Description = "Legacy alias."
	in.Seeds = seeds(edits("Useless.", 0))
	kept, tuning := optimize(t, in)
	wantKept(t, kept, edits("Deprecated: use get_apple.", 1))
	wantText(t, tuning.Changes[0].Origin, "the diagnosis")
}

func TestConfirmationRefuses(t *testing.T) {
	mends := func(i int, o toolset.Overrides) float64 {
		if i < 3 && !has(o, i, good) {
			return 0
		}
		return 1
	}
	hurting := func(model int, by float64, scenarios ...int) func(int, int, toolset.Overrides) float64 {
		return func(m, i int, o toolset.Overrides) float64 {
			if m == model && slices.Contains(scenarios, i) && has(o, 0, good) {
				return 1 - by
			}
			return mends(i, o)
		}
	}
	for name, c := range map[string]struct {
		w      *world
		models int
		want   string
	}{
		"a held-out break":         {&world{rate: hurting(0, 1, 7)}, 1, "it broke secret-s7"},
		"a break on another model": {&world{rate: hurting(1, 1, 7)}, 2, "it broke secret-s7 on model1"},
		"a held-out loss":          {&world{rate: hurting(0, 0.3, 5, 6, 7)}, 1, "worse on held-out prompts"},
		"a held-out loss on one model": {&world{rate: func(m, i int, o toolset.Overrides) float64 {
			if m == 0 && i >= 5 && !has(o, 0, good) {
				return 0
			}
			return hurting(1, 0.25, 5, 6, 7)(m, i, o)
		}}, 2, "worse on held-out prompts"},
		"lost trials": {&world{rate: hurting(0, 0), meddle: func(j Job) (bool, error) {
			return j.Scenario.Line == 6, nil
		}}, 1, "too many trials of secret-s6 were lost"},
	} {
		t.Run(name, func(t *testing.T) {
			in := c.w.input(8, 3, 5, c.models)
			in.Seeds = seeds(edits(good, 0, 1, 2))
			kept, tuning := optimize(t, in)
			wantKept(t, kept, nil)
			wantText(t, tuning.Outcome, c.want)
			if tuning.Confirmation == nil || tuning.Changes != nil || slices.ContainsFunc(tuning.Attempts, func(a result.Attempt) bool { return a.Kept }) {
				t.Errorf("want a failed confirmation on record and nothing kept, got %+v", tuning)
			}
		})
	}
}

// confirmed counts how often a set passes the confirmation alone, with no search to screen it.
func confirmed(t *testing.T, n, confirmRuns int, rate func(int, int, toolset.Overrides) float64) float64 {
	passed := 0
	for seed := range n {
		in := (&world{seed: uint64(seed), rate: rate}).input(12, 0, 5, 1)
		in.ConfirmRuns = confirmRuns
		s := newSearch(in)
		s.best = s.listOf([]*edit{{Edit: toolset.Edit{Target: tool(0), New: good}}})
		if s.confirm(t.Context()).failure == "" {
			passed++
		}
	}
	return float64(passed) / float64(n)
}

func TestConfirmationAlone(t *testing.T) {
	for _, runs := range []int{0, 10} {
		got := confirmed(t, max(*searches, 500), runs, func(int, int, toolset.Overrides) float64 { return 0.5 })
		if t.Logf("with ConfirmRuns %d, a set with no effect is confirmed %.1f%% of the time", runs, 100*got); got > level {
			t.Errorf("want at most %v", level)
		}
	}
	// A large gain must not hide one scenario that falls from 95% to 30%.
	got := confirmed(t, max(*searches, 200), 0, func(_, i int, o toolset.Overrides) float64 {
		switch {
		case i == 11 && len(o) > 0:
			return 0.3
		case i < 4 && len(o) == 0:
			return 0.05
		}
		return 0.95
	})
	if t.Logf("a set that breaks one scenario is confirmed %.1f%% of the time", 100*got); got > 0.15 {
		t.Error("want at most 15%")
	}
}

func TestABreakOnAllItsTrialsNeedsLessProof(t *testing.T) {
	// s3 falls from 22 of 25 to 14 of 25, which is one chance in 80.
	w, number := &world{}, 0
	w.meddle = func(j Job) (bool, error) { number = j.Number - firstConfirmTrial; return false, nil }
	w.rate = sure(func(_, i int, o toolset.Overrides) bool {
		switch {
		case i < 3:
			return has(o, i, good)
		case len(o) == 0:
			return number < 0 || number%7 != 6
		}
		return number < 0 || number%5 < 3 && number != 2
	}).rate
	in := w.input(4, 0, 5, 1)
	in.Seeds, in.ConfirmRuns = seeds(edits(good, 0, 1, 2)), 5
	kept, tuning := optimize(t, in)
	wantKept(t, kept, nil)
	wantText(t, tuning.Outcome, "it broke s3")
	if x := tuning.Confirmation.Scenarios[3]; len(x.After.Trials)+len(x.After.Extra) != breakRuns {
		t.Errorf("s3 had %d and %d trials", len(x.After.Trials), len(x.After.Extra))
	}
}

func TestConfirmRunsFixesTheTrials(t *testing.T) {
	in := mendable(2).input(4, 0, 5, 1)
	in.Seeds, in.ConfirmRuns = seeds(edits(good, 0, 1)), 3
	kept, tuning := optimize(t, in)
	if c := tuning.Confirmation; len(kept) != 2 || c.Before.Trials != 12 || c.After.Trials != 12 {
		t.Errorf("kept %v on %+v", kept, c.Gain)
	}
}

func TestLostTrialsAreNeverFailures(t *testing.T) {
	w := mendable(2)
	w.meddle = func(j Job) (bool, error) { return j.Number%3 == 1, nil }
	in := w.input(6, 0, 5, 1)
	in.Seeds = seeds(edits(good, 0, 1))
	kept, tuning := optimize(t, in)
	wantKept(t, kept, edits(good, 0, 1))
	if c := tuning.Confirmation; c.After.StrictSuccess != 1 || c.Scenarios[0].After.Lost == 0 {
		t.Errorf("after: %+v, lost %d", c.After, c.Scenarios[0].After.Lost)
	}

	w.meddle = func(Job) (bool, error) { return true, nil }
	_, tuning = optimize(t, in)
	if wantText(t, tuning.Outcome, "every trial was lost"); tuning.Stuck != nil {
		t.Errorf("unmeasured scenarios are called stuck: %v", tuning.Stuck)
	}
}

func TestAnErrorAnywhereKeepsNothing(t *testing.T) {
	budget := errors.New("the budget is spent")
	for limit := 0; ; limit += 3 {
		w := mendable(2)
		w.meddle = func(Job) (bool, error) {
			if len(w.jobs) > limit {
				return false, budget
			}
			return false, nil
		}
		in := w.input(5, 1, 3, 1)
		in.Seeds = seeds(edits(good, 0, 3), edits(good, 1))
		kept, tunings, err := Optimize(t.Context(), in)
		if err == nil {
			wantKept(t, kept, edits(good, 0, 1))
			return
		}
		got := tunings[0]
		if !errors.Is(err, budget) || kept != nil || got.Changes != nil || got.Confirmation != nil || len(got.Attempts) == 0 || len(w.jobs) != limit+1 {
			t.Fatalf("stopped after %d of %d trials: %v, %v, %+v", limit, len(w.jobs), err, kept, got)
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	w := mendable(2)
	in := w.input(4, 0, 5, 1)
	in.Seeds = seeds(edits(good, 0))
	if _, _, err := Optimize(ctx, in); !errors.Is(err, context.Canceled) || len(w.jobs) > 0 {
		t.Errorf("got %v after %d trials", err, len(w.jobs))
	}
}

func TestASecondRunAsksForTheSameTrials(t *testing.T) {
	c := settings[len(settings)-1]
	for seed := range 8 {
		var runs [2][]any
		for i := range runs {
			w, rewriter := c.world(seed), c.rewriter()
			in := w.input(12, 2, 5, 2)
			in.Rounds, in.Rewriter = 2, rewriter
			kept, tuning := optimize(t, in)
			runs[i] = []any{kept, tuning, w.jobs, rewriter.briefs}
		}
		if !reflect.DeepEqual(runs[0], runs[1]) {
			t.Fatalf("seed %d: two runs differ", seed)
		}
	}
}

func TestChance(t *testing.T) {
	for _, c := range []struct {
		// Each cell is passes and trials before, then after.
		cells [][4]int
		want  float64
	}{
		{[][4]int{{0, 5, 5, 5}}, 1.0 / 252},
		{[][4]int{{0, 5, 4, 5}}, 5.0 / 210},
		{[][4]int{{0, 3, 3, 3}, {0, 3, 3, 3}, {3, 3, 3, 3}}, 1.0 / 400},
		{[][4]int{{0, 1, 1, 1}, {1, 1, 0, 1}}, 0.75},
		{[][4]int{{0, 3, 6, 6}, {0, 0, 2, 4}}, 1.0 / 84},
		{[][4]int{{5, 5, 5, 5}}, 1},
	} {
		a, b := &list{}, &list{}
		var cells []cell
		for m, n := range c.cells {
			at := cell{model: m}
			cells = append(cells, at)
			*a.sample(at), *b.sample(at) = tally(n[0], n[1]), tally(n[2], n[3])
		}
		if got := chance(a, b, cells); got != steady(c.want) {
			t.Errorf("chance(%v) = %v, want %v", c.cells, got, c.want)
		}
	}
}
