package tune

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"toolhone/internal/toolset"
)

var searches = flag.Int("searches", 0, "simulated searches for each row of the table; 0 runs a quick check")

// A setting is one row of the simulation: a scripted agent on 12 scenarios and what is proposed to it.
type setting struct {
	name string
	// base holds the scenarios' rates with the current text.
	base []float64
	// lift is what a list adds to a scenario's rate. Nil means that no wording has any effect.
	lift func(scenario int, o toolset.Overrides) float64
	// good is the first candidate. If decoys is set the other five differ and have no effect; if not they repeat it.
	good   toolset.Overrides
	decoys bool
	// heldOut is how many of the scenarios, counted from the last, are held out.
	heldOut int
	// hard marks a row that is shown but not held to the targets.
	hard bool
}

var (
	coins  = []float64{.5, .5, .5, .5, .5, .5, .5, .5, .5, .5, .5, .5}
	sixty  = []float64{.6, .6, .6, .6, .6, .6, .6, .6, .6, .6, .6, .6}
	uneven = []float64{.1, .2, .3, .5, .6, .8, .9, .95, .95, 1, 1, 1}
)

const good = "Fetch the right plant."

// byOwnEdit lifts each of the first n scenarios when its own tool has the good text.
func byOwnEdit(n int, by float64) func(int, toolset.Overrides) float64 {
	return func(i int, o toolset.Overrides) float64 {
		if i < n && has(o, i, good) {
			return by
		}
		return 0
	}
}

func byOneEdit(_ int, o toolset.Overrides) float64 { return byOwnEdit(1, .15)(0, o) }

var settings = []setting{
	{name: "no effect, one rewrite, uneven rates", base: uneven, good: edits(good, 0, 1, 2)},
	{name: "no effect, best of 6, uneven rates", base: uneven, good: edits(good, 0, 1, 2), decoys: true},
	{name: "no effect, best of 6, all at 50%", base: coins, good: edits(good, 0, 1, 2), decoys: true},
	{name: "3 edits lift 3 scenarios by 60", base: uneven, lift: byOwnEdit(3, .6), good: edits(good, 0, 1, 2)},
	{name: "the same among 5 useless rewrites", base: uneven, lift: byOwnEdit(3, .6), good: edits(good, 0, 1, 2), decoys: true},
	{name: "6 edits lift 6 scenarios by 30", base: append(coins[:6:6], uneven[6:]...), lift: byOwnEdit(6, .3), good: edits(good, 0, 1, 2, 3, 4, 5)},
	{
		name: "3 edits lift 3 by 60; 3 held out at 50%, unmoved", heldOut: 3, hard: true,
		base: append(uneven[:9:9], coins[:3]...), lift: byOwnEdit(3, .6), good: edits(good, 0, 1, 2),
	},
	{name: "1 edit lifts all 12 by 15; 3 held out", base: sixty, lift: byOneEdit, good: edits(good, 0), heldOut: 3},
	{name: "1 edit lifts all 12 by 15", base: sixty, lift: byOneEdit, good: edits(good, 0)},
	{name: "the same among 5 useless rewrites", base: sixty, lift: byOneEdit, good: edits(good, 0), decoys: true},
}

func (c setting) world(seed int) *world {
	return &world{seed: uint64(seed), rate: func(_, i int, o toolset.Overrides) float64 {
		if c.lift == nil {
			return c.base[i]
		}
		return c.base[i] + c.lift(i, o)
	}}
}

func (c setting) rewriter() *script {
	return &script{reply: func(number int) (string, error) {
		switch k := number / 2; {
		case number >= rewordNumber:
			return "no rewordings", nil
		case k > 0 && c.decoys:
			return reply(edits(fmt.Sprintf("Fetch a plant, wording %c.", 'a'+k), k, k+1, k+2))
		}
		return reply(c.good)
	}}
}

// An outcome holds means over many searches; reported and actual cover those that suggested something.
type outcome struct{ suggested, reported, actual, covered, searched, confirmed float64 }

func (c setting) simulate(t *testing.T, n int) outcome {
	var sum outcome
	for seed := range n {
		w := c.world(seed)
		in := w.input(12, c.heldOut, 5, 1)
		in.Rounds, in.Rewriter = 2, c.rewriter()
		kept, tunings, err := Optimize(t.Context(), in)
		if err != nil {
			t.Fatal(err)
		}
		searched, _, confirmed := w.cost()
		sum.searched, sum.confirmed = sum.searched+float64(searched), sum.confirmed+float64(confirmed)
		if len(kept) == 0 {
			continue
		}
		var actual float64
		for i := range 12 {
			actual += (w.rate(0, i, kept) - w.rate(0, i, nil)) / 12
		}
		gain := tunings[0].Confirmation.Gain
		sum.suggested, sum.reported, sum.actual = sum.suggested+1, sum.reported+gain.Change, sum.actual+actual
		if gain.Interval[0] <= actual && actual <= gain.Interval[1] {
			sum.covered++
		}
	}
	all, some := float64(n), max(sum.suggested, 1)
	return outcome{sum.suggested / all, sum.reported / some, sum.actual / some, sum.covered / some, sum.searched / all, sum.confirmed / all}
}

// TestSimulation runs the whole of Optimize at its default settings against a scripted agent.
func TestSimulation(t *testing.T) {
	// The quick check allows for its own sampling error. The table's run is held to the targets themselves.
	n, slack := *searches, 0.0
	if n == 0 {
		n, slack = 120, 0.015
	}
	for _, c := range settings {
		got := c.simulate(t, n)
		t.Logf("| %s | %.1f%% | %.1f | %.1f | %.0f%% | %.0f | %.0f |", c.name, 100*got.suggested,
			100*got.reported, 100*got.actual, 100*got.covered, got.searched, got.confirmed)
		switch {
		case c.lift == nil && got.suggested > 0.025+slack:
			t.Errorf("%s: suggested %.3f of the time, want at most 0.025", c.name, got.suggested)
		case c.lift == nil || c.hard:
		case got.suggested < 0.9-2*slack:
			t.Errorf("%s: suggested %.3f of the time, want at least 0.9", c.name, got.suggested)
		case math.Abs(got.reported-got.actual) > 0.02+slack/2:
			t.Errorf("%s: reported %.3f for a gain of %.3f, want it within 0.02", c.name, got.reported, got.actual)
		}
	}
}

// TestErraticAgent is about cost and repair. Most rates are near 0 or 1, each of three seeds mends
// two scenarios and breaks one, and any new list flips each scenario 3% of the time.
func TestErraticAgent(t *testing.T) {
	n := max(*searches, 60)
	for _, runs := range []int{3, 5} {
		var suggested, searched, lists, confirmed, mended int
		for seed := range n {
			w := &world{seed: uint64(seed), stray: func(i int, _ toolset.Overrides) string { return toolNames[(i+13)%14] }}
			w.rate = func(_, i int, o toolset.Overrides) float64 {
				passes := i >= 7 && !has(o, i-1, "greedy") || has(o, i, good)
				if len(o) > 0 && w.draw(digest(o), i) < 0.03 {
					passes = !passes
				}
				if passes {
					return 0.95
				}
				return 0.05
			}
			in := w.input(14, 0, runs, 1)
			for k := range 3 {
				in.Seeds = append(in.Seeds, seeds(edits("Fetch a plant.", 0, 1, 2, 3, 4, 5, 6).With(edits(good, 2*k, 2*k+1)).With(edits("A greedy text.", 7+k)))...)
			}
			kept, _, err := Optimize(t.Context(), in)
			if err != nil {
				t.Fatal(err)
			}
			a, b, c := w.cost()
			searched, lists, confirmed = searched+a, lists+b, confirmed+c
			if len(kept) > 0 {
				suggested++
				mended += len(filter([]int{0, 1, 2, 3, 4, 5}, func(i int) bool { return has(kept, i, good) }))
			}
		}
		t.Logf("%d runs: suggested %.0f%%, with %.1f of the 6 good edits; %d search trials on %.1f lists, %d to confirm",
			runs, 100*float64(suggested)/float64(n), float64(mended)/float64(max(suggested, 1)), searched/n, float64(lists)/float64(n), confirmed/n)
		if searched/n > 80*runs || lists > 13*n || suggested < n*85/100 {
			t.Errorf("%d runs: want at most %d search trials, 13 lists, and a suggestion 85%% of the time", runs, 80*runs)
		}
	}
}
