package verdict

import (
	"flag"
	"fmt"
	"strings"
	"testing"
)

var tableRuns = flag.Int("table", 0, "print the tables of docs/verdict.md from this many runs a cell")

var targets = []struct {
	name        string
	change      change
	least, most float64
}{
	{"Harmless", harmless, 0, 0.01},
	{"One scenario falls to 10%", oneBreaks, 0.99, 1},
	{"Three fall to 60%", fallTo60(3), 0.90, 1},
	{"All fall, 15 points in total", allFall(0.15), 0.85, 1},
}

func TestTargets(t *testing.T) {
	for _, b := range baselines {
		for _, target := range targets {
			got := experiment{suite: b.draw, change: target.change}.run(700)
			if got.blocked < target.least || got.blocked > target.most {
				t.Errorf("%s, %s: blocked %.3f, want %v to %v", b.name, target.name, got.blocked, target.least, target.most)
			}
			if target.least == 0 && got.cost > 1.2 {
				t.Errorf("%s: a harmless change took %.2f times the planned trials, want at most 1.2", b.name, got.cost)
			}
			if got.undecided > 0 {
				t.Errorf("%s, %s: %d runs had no verdict, though no trial was lost", b.name, target.name, got.undecided)
			}
		}
	}
}

func TestHarmlessRunsOfAnySizeRarelyBlock(t *testing.T) {
	const runs = 150
	var blocked, kinds float64
	for _, groups := range []int{1, 4, 12} {
		for _, planned := range []int{1, 3, 5, 10} {
			for name, suite := range map[string]suiteOf{"baselines": anyBaseline, "coin flips": flat(12, 0.5)} {
				got := experiment{suite: suite, change: harmless, groups: groups, planned: planned}.run(runs)
				// So few runs can expose only a gross excess; the mean below is the sharper check.
				if got.blocked > 4*falseBlocks || got.undecided > 0 {
					t.Errorf("%d groups of %s at -n %d: %+v", groups, name, planned, got)
				}
				blocked += got.blocked
				kinds++
			}
		}
	}
	if blocked/kinds > falseBlocks {
		t.Errorf("blocked %.2f%% of harmless runs", 100*blocked/kinds)
	}
}

func TestBrokenScenarioIsFoundAndNamed(t *testing.T) {
	for name, tt := range map[string]struct {
		experiment
		runs int
	}{
		"amid gains":            {experiment{suite: anyBaseline, change: breaksAmidGains}, 200},
		"in one of 12 groups":   {experiment{suite: anyBaseline, change: oneBreaks, groups: 12}, 100},
		"despite a tolerance":   {experiment{suite: anyBaseline, change: oneBreaks, options: Options{Tolerance: 0.2}}, 200},
		"among 1,020 scenarios": {experiment{suite: large, change: oneBreaks}, 10},
	} {
		if got := tt.run(tt.runs); got.blocked < 0.95 || got.named < 0.95 || got.undecided > 0 {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestToleranceExcusesOnlySmallerDrops(t *testing.T) {
	e := experiment{suite: baselines[3].draw, options: Options{Tolerance: 0.1}}
	for _, tt := range []struct{ drop, least, most float64 }{{0.05, 0, 0.01}, {0.1, 0, 0.1}, {0.25, 0.95, 1}} {
		e.change = allFall(tt.drop)
		if got := e.run(200); got.blocked < tt.least || got.blocked > tt.most || got.undecided > 0 {
			t.Errorf("a drop of %v: %+v, want %v to %v blocked", tt.drop, got, tt.least, tt.most)
		}
	}
}

// TestTable prints, more precisely, the figures that the tests above bound.
func TestTable(t *testing.T) {
	runs := *tableRuns
	if runs == 0 {
		t.Skip("pass -table RUNS to print the tables")
	}
	header := func(names ...string) {
		fmt.Printf("\n| %s |\n|%s\n", strings.Join(names, " | "), strings.Repeat("---|", len(names)))
	}
	row := func(name string, e experiment, suite func(baseline) suiteOf) {
		fmt.Printf("| %s |", name)
		for _, b := range baselines {
			e.suite = suite(b)
			got := e.run(runs / max(1, e.groups/3))
			fmt.Printf(" %.1f%%, %.2f× |", 100*got.blocked, got.cost)
		}
		fmt.Println()
	}
	usual := func(b baseline) suiteOf { return b.draw }
	suites := []string{"Change", "sqlite", "memory", "git", "filesystem"}
	for _, variant := range []struct {
		name string
		experiment
		suite func(baseline) suiteOf
	}{
		{"Defaults", experiment{}, usual},
		{"Flakier suites", experiment{}, func(b baseline) suiteOf { return b.drawFlaky }},
		{"Saved runs", experiment{options: Options{Fixed: true}}, usual},
	} {
		fmt.Printf("\n%s\n", variant.name)
		header(suites...)
		for _, target := range targets {
			variant.change = target.change
			row(target.name, variant.experiment, variant.suite)
		}
	}

	header(suites...)
	tolerant := Options{Tolerance: 0.1}
	row("One falls to 10%, the rest rise to 95% or more", experiment{change: breaksAmidGains}, usual)
	row("One falls to 60%", experiment{change: fallTo60(1)}, usual)
	row("All fall, 5 points in total", experiment{change: allFall(0.05)}, usual)
	row("Three fall to 60%, in one of 12 groups", experiment{change: fallTo60(3), groups: 12}, usual)
	row("One falls to 10%, `-n 1`", experiment{change: oneBreaks, planned: 1}, usual)
	row("Three fall to 60%, `-n 3`", experiment{change: fallTo60(3), planned: 3}, usual)
	for _, drop := range []float64{0.05, 0.1, 0.2} {
		row(fmt.Sprintf("All fall %.0f points, `--tolerance 0.1`", 100*drop), experiment{change: allFall(drop), options: tolerant}, usual)
	}

	header("Harmless change to", "`-n 1`", "`-n 3`", "`-n 5`", "`-n 10`")
	for _, s := range []struct {
		name  string
		suite suiteOf
	}{{"baselines", anyBaseline}, {"12 scenarios at 50%", flat(12, 0.5)}} {
		for _, groups := range []int{1, 4, 12} {
			fmt.Printf("| %d × %s |", groups, s.name)
			for _, planned := range []int{1, 3, 5, 10} {
				got := experiment{suite: s.suite, change: harmless, groups: groups, planned: planned}.run(runs / max(1, groups/3))
				fmt.Printf(" %.1f%%, %.2f× |", 100*got.blocked, got.cost)
			}
			fmt.Println()
		}
	}

	header("Change", "Rounds of extra trials", `Passed as "drop not confirmed"`)
	for _, target := range targets {
		got := experiment{suite: anyBaseline, change: target.change}.run(runs)
		fmt.Printf("| %s | %.1f | %.1f%% |\n", target.name, got.rounds, 100*got.doubted)
	}
}

// BenchmarkGate includes drawing the simulated trials.
func BenchmarkGate(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(n, "-scenarios"), func(b *testing.B) {
			e := experiment{suite: flat(n, 0.9), change: oneBreaks}
			for b.Loop() {
				e.run(1)
			}
		})
	}
}
