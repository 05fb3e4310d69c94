package verdict

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"toolhone/internal/result"
)

// of5 makes one group from base's and head's passes out of five, in turn.
func of5(passes ...int) (cells []Cell) {
	for p := range slices.Chunk(passes, 2) {
		cells = append(cells, Cell{Base: Count{p[0], 5}, Head: Count{p[1], 5}, Planned: 5})
	}
	return cells
}

func inGroup(group int, cells []Cell) []Cell {
	for i := range cells {
		cells[i].Group = group
	}
	return cells
}

func allPass(int) (base, head bool) { return true, true }

func headFails(cells ...int) func(int) (bool, bool) {
	return func(i int) (bool, bool) { return true, !slices.Contains(cells, i) }
}

func TestDecisions(t *testing.T) {
	type list = []result.Status
	const (
		same, noise, better = result.Same, result.WithinNoise, result.Improved
		unsure, broke, none = result.Unconfirmed, result.Broke, result.Unmeasured
	)
	thin := Cell{Base: Count{5, 5}, Head: Count{0, 2}, Planned: 5}
	replayed := Cell{Base: Count{2, 5}, Head: Count{2, 5}, Planned: 5, Identical: true}
	for _, tt := range []struct {
		name    string
		cells   []Cell
		options Options
		// extra answers the gate's requests. If nil, it must make none.
		extra func(int) (bool, bool)
		want  Decision
	}{
		{"nothing to compare", nil, Options{}, nil, Decision{result.Pass, list{}, list{}}},
		{"replayed", []Cell{replayed, replayed}, Options{}, nil, Decision{result.Pass, list{same, same}, list{same}}},
		{"equal counts", of5(5, 5, 3, 3, 0, 0), Options{}, nil, Decision{result.Pass, list{same, same, same}, list{same}}},
		{"a small gain", of5(5, 5, 2, 4), Options{}, nil, Decision{result.Pass, list{same, noise}, list{noise}}},
		{"a clear gain", of5(0, 5, 2, 4), Options{}, nil, Decision{result.Pass, list{better, noise}, list{better}}},
		{"a drop that does not recur", of5(5, 2, 5, 5), Options{}, allPass, Decision{result.Pass, list{noise, same}, list{noise}}},
		{"a drop that does", of5(5, 2, 5, 5), Options{}, headFails(0), Decision{result.Regression, list{broke, same}, list{broke}}},
		{
			"broken amid gains", of5(5, 0, 0, 5, 0, 5),
			Options{},
			headFails(0),
			Decision{result.Regression, list{broke, better, better}, list{broke}},
		},
		{
			"every broken scenario is named", of5(5, 0, 5, 0, 5, 0, 5, 2, 5, 5),
			Options{},
			headFails(0, 1, 2, 3),
			Decision{result.Regression, list{broke, broke, broke, broke, same}, list{broke}},
		},
		{
			"groups are judged apart", append(of5(5, 0), inGroup(2, of5(0, 5))...),
			Options{},
			headFails(0),
			Decision{result.Regression, list{broke, better}, list{broke, none, better}},
		},
		{"too few trials", append(of5(5, 5), thin), Options{}, nil, Decision{result.Inconclusive, list{same, none}, list{none}}},
		{
			"too few trials hide no regression", append(of5(5, 0), thin),
			Options{},
			headFails(0),
			Decision{result.Regression, list{broke, none}, list{broke}},
		},
		{"everything tolerated", of5(5, 0, 5, 0), Options{Tolerance: 1}, nil, Decision{result.Pass, list{unsure, unsure}, list{unsure}}},
		{"saved, 5/5 to 0/5", of5(5, 0, 5, 5, 0, 0), Options{Fixed: true}, nil, Decision{result.Regression, list{broke, same, same}, list{broke}}},
		{"saved, 5/5 to 1/5", of5(5, 1, 5, 5), Options{Fixed: true}, nil, Decision{result.Pass, list{unsure, same}, list{unsure}}},
		{
			"saved, a broad fall", of5(5, 3, 5, 3, 5, 3, 5, 3, 5, 4),
			Options{Fixed: true},
			nil,
			Decision{result.Regression, list{unsure, unsure, unsure, unsure, noise}, list{broke}},
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			g := New(tt.cells, tt.options)
			if tt.extra != nil {
				drive(g, tt.extra)
			}
			if next := g.Next(); len(next) > 0 {
				t.Errorf("asks for %v", next)
			}
			if got := g.Decide(); !reflect.DeepEqual(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestStoppingEarly(t *testing.T) {
	if d := New(of5(5, 1, 5, 5), Options{}).Decide(); d.Verdict != result.Inconclusive || d.Cells[0] != result.Unconfirmed {
		t.Errorf("an open suspicion gave %q", d)
	}
	g := New(append(of5(5, 0, 5, 0, 5, 0), inGroup(1, of5(5, 1))...), Options{})
	if len(g.Next()) == 0 || g.Decide().Verdict != result.Regression {
		t.Errorf("a shown regression beside an open suspicion gave %q and asked for %v", g.Decide(), g.Next())
	}
}

func TestLostPairs(t *testing.T) {
	for name, tt := range map[string]struct {
		lose func(turn, cell int) bool
		want result.Verdict
	}{
		"all":           {func(int, int) bool { return true }, result.Inconclusive},
		"the suspect's": {func(_, cell int) bool { return cell == 0 }, result.Inconclusive},
		"one in three":  {func(turn, _ int) bool { return turn%3 == 0 }, result.Regression},
	} {
		g, turn := New(of5(5, 1, 5, 5, 5, 4), Options{}), 0
		for next := g.Next(); len(next) > 0 && turn < 100; next = g.Next() {
			for _, i := range next {
				if tt.lose(turn, i) {
					g.Lose(i)
				} else {
					g.Observe(i, true, i != 0)
				}
				turn++
			}
		}
		if got := g.Decide().Verdict; got != tt.want || turn >= 100 {
			t.Errorf("losing %s: %s after %d pairs, want %s", name, got, turn, tt.want)
		}
	}
}

func TestPairsNotAskedForAreIgnored(t *testing.T) {
	g := New(of5(5, 5), Options{})
	for range 50 {
		g.Observe(0, true, false)
	}
	if d := g.Decide(); d.Verdict != result.Pass {
		t.Errorf("got %q", d)
	}
}

func TestBatchChangesNothing(t *testing.T) {
	for seed := range uint64(40) {
		cells, base, head := experiment{suite: anyBaseline, change: fallTo60(2), groups: 3}.draw(rand.New(rand.NewPCG(seed, 0)))
		cells[1].Identical, cells[1].Head = true, cells[1].Base
		play := func(batch int) (asked []int, d Decision) {
			g, r := New(cells, Options{Batch: batch}), rand.New(rand.NewPCG(seed, 1))
			drive(g, func(i int) (bool, bool) {
				if next := g.Next(); len(next) > batch || next[0] != i {
					t.Fatalf("seed %d: with batches of %d and cell %d unanswered, Next gave %v", seed, batch, i, next)
				}
				asked = append(asked, i)
				return r.Float64() < base[i], r.Float64() < head[i]
			})
			return asked, g.Decide()
		}
		asked1, d1 := play(1)
		asked64, d64 := play(64)
		if !slices.Equal(asked1, asked64) || !reflect.DeepEqual(d1, d64) {
			t.Errorf("seed %d: %v %q, but %v %q", seed, asked1, d1, asked64, d64)
		}
		if slices.Contains(asked1, 1) {
			t.Errorf("seed %d: spent trials on an identical cell", seed)
		}
	}
}

func TestVeryManyTrials(t *testing.T) {
	cell := func(base, head int) Cell {
		return Cell{Base: Count{base, 5000}, Head: Count{head, 5000}, Planned: 5000}
	}
	for _, fixed := range []bool{false, true} {
		d := New([]Cell{cell(5000, 0), cell(0, 5000), cell(2500, 2490)}, Options{Fixed: fixed}).Decide()
		if want := []result.Status{result.Broke, result.Improved, result.WithinNoise}; !slices.Equal(d.Cells, want) {
			t.Errorf("fixed %v: got %q, want %q", fixed, d.Cells, want)
		}
	}
}

func TestEnough(t *testing.T) {
	for planned, least := range map[int]int{0: 1, 1: 1, 2: 2, 3: 2, 5: 3, 10: 6} {
		if Enough(least-1, planned) || !Enough(least, planned) {
			t.Errorf("%d planned trials should need exactly %d valid ones", planned, least)
		}
	}
}

func TestBelowFloor(t *testing.T) {
	times := func(n int, c Count) []Count { return slices.Repeat([]Count{c}, n) }
	for _, tt := range []struct {
		name             string
		scenarios        []Count
		floor            float64
		shown, suspected bool
	}{
		{"no trials", []Count{{}}, 0.9, false, false},
		{"no floor", times(10, Count{0, 5}), 0, false, false},
		{"exactly on it", times(10, Count{4, 5}), 0.8, false, false},
		{"40 of 50 under 90%: p = 0.025", times(10, Count{4, 5}), 0.9, false, true},
		{"39 of 50 under 90%: p = 0.009", append(times(9, Count{4, 5}), Count{3, 5}), 0.9, true, false},
		{"one failure under 100%", append(times(9, Count{5, 5}), Count{4, 5}), 1, true, false},
		{"scenarios weigh alike", []Count{{100, 100}, {0, 1}}, 0.6, false, true},
	} {
		if shown, suspected := BelowFloor(tt.scenarios, tt.floor); shown != tt.shown || suspected != tt.suspected {
			t.Errorf("%s: got shown %v, suspected %v", tt.name, shown, suspected)
		}
	}
}
