package docs

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"toolhone/internal/result"
	"toolhone/internal/saved"
)

// TestRealRuns scores the runs in runs/ again from their calls, and holds measurements.md to the result.
func TestRealRuns(t *testing.T) {
	for _, model := range []string{"smollm3-3b", "smollm2-1.7b"} {
		files, _ := filepath.Glob("runs/" + model + "/*.json.gz")
		table := "| Suite | Suggested | Before | After | Gain, 95% interval | Held out | Held-out gain | Trials a side | Tokens a request | List growth | Agent |\n" +
			"|---|---|--:|--:|---|--:|---|--:|--:|--:|---|\n"
		for _, file := range files {
			table += "| " + strings.Join(row(strings.TrimSuffix(filepath.Base(file), ".json.gz"), savedSuite(t, file)), " | ") + " |\n"
		}
		t.Log("\n" + table)
		if len(files) == 0 || !strings.Contains(read(t, "measurements.md"), table+"\n") {
			t.Error("measurements.md does not have this table")
		}
	}
}

func TestRealRunsWithNoCut(t *testing.T) {
	before, after := savedSuite(t, "runs/uncut/memory-before.json.gz"), savedSuite(t, "runs/uncut/memory-after.json.gz")
	claim := fmt.Sprintf("on %d new trials a side: strict success went from %.1f%% to %.1f%%, and held-out failures from %d to %d.",
		after.Summary.Trials, 100*before.Summary.StrictSuccess, 100*after.Summary.StrictSuccess, heldOutFailures(before), heldOutFailures(after))
	t.Log(claim)
	if !strings.Contains(read(t, "measurements.md"), claim) {
		t.Error("measurements.md does not say this")
	}
}

func heldOutFailures(s result.Suite) (n int) {
	for _, sc := range s.Scenarios {
		for _, trial := range sc.Head.Trials {
			if sc.Definition.Holdout && !trial.Score.Strict {
				n++
			}
		}
	}
	return n
}

func savedSuite(t *testing.T, file string) result.Suite {
	t.Helper()
	run, err := saved.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return run.Suites[0]
}

func row(name string, s result.Suite) []string {
	percent := func(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }
	gain := func(g result.Gain) string {
		return fmt.Sprintf("%+.1f (%+.1f to %+.1f)", 100*g.Change, 100*g.Interval[0], 100*g.Interval[1])
	}
	suggested := "no"
	if len(s.Suggested) > 0 {
		suggested = fmt.Sprintf("%d edits", len(s.Suggested))
	}
	if s.Tuning.Confirmation == nil {
		tokens := s.Scenarios[0].Head.Trials[0].PromptTokens
		return []string{name, suggested, percent(s.Summary.StrictSuccess), "", "", "", "", fmt.Sprint(s.Summary.Trials), fmt.Sprint(tokens), "", s.Model}
	}
	c := s.Tuning.Confirmation
	return []string{
		name, suggested, percent(c.Before.StrictSuccess), percent(c.After.StrictSuccess), gain(c.Gain),
		percent(c.HeldOut.Before.StrictSuccess) + " → " + percent(c.HeldOut.After.StrictSuccess), gain(*c.HeldOut),
		fmt.Sprint(c.After.Trials), fmt.Sprintf("%d → %d", s.Tuning.TokensBefore, s.Tuning.TokensAfter),
		fmt.Sprintf("%+.0f%%", 100*s.Tuning.Growth), s.Model,
	}
}
