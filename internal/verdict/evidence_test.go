package verdict

import (
	"math"
	"testing"
)

// overAllOutcomes visits every way in which two scenarios can come out, with its chance.
// The rates are base's and head's for the first, then for the second.
func overAllOutcomes(trials [4]int, rates [4]float64, visit func(cells []Cell, chance float64)) {
	var counts [4]Count
	var fill func(side int, chance float64)
	fill = func(side int, chance float64) {
		if side == len(counts) {
			visit([]Cell{{Base: counts[0], Head: counts[1]}, {Base: counts[2], Head: counts[3]}}, chance)
			return
		}
		n, p, ways := trials[side], rates[side], 1.0
		for k := 0; k <= n; k++ {
			counts[side] = Count{k, n}
			fill(side+1, chance*ways*math.Pow(p, float64(k))*math.Pow(1-p, float64(n-k)))
			ways *= float64(n-k) / float64(k+1)
		}
	}
	fill(0, 1)
}

// The promise of 1% follows from these sums, which no simulation could check as closely.
func TestHarmlessChangesEarnNothing(t *testing.T) {
	for _, trials := range [][4]int{{5, 5, 5, 5}, {3, 5, 7, 4}} {
		for _, rates := range [][4]float64{{0.5, 0.5, 0.5, 0.5}, {0.9, 0.9, 0.2, 0.2}, {0.5, 0.5, 0.3, 0.8}} {
			var mean, savedBlocks float64
			overAllOutcomes(trials, rates, func(cells []Cell, chance float64) {
				g := New(cells, Options{Fixed: true})
				mean += chance * g.groups[0].evidence()
				if g.groups[0].shown {
					savedBlocks += chance
				}
			})
			if unchanged := rates[2] == rates[3]; mean > 1+1e-9 || unchanged && mean < 1-1e-9 {
				t.Errorf("%v trials at %v: evidence averages %v, want 1, or less after a gain", trials, rates, mean)
			}
			if savedBlocks > falseBlocks {
				t.Errorf("%v trials at %v: saved runs block with chance %v", trials, rates, savedBlocks)
			}
		}
	}
}

func TestExtraPairIsAFairBet(t *testing.T) {
	after := func(cell int, base, head bool) float64 {
		g := New(of5(5, 2, 4, 3, 1, 2), Options{})
		g.groups[0].observe(&g.cells[cell], base, head)
		return g.groups[0].evidence()
	}
	for cell := range 3 {
		tie, worse, better := after(cell, true, true), after(cell, true, false), after(cell, false, true)
		if worse <= tie || math.Abs((worse+better)/2/tie-1) > 1e-9 || after(cell, false, false) != tie {
			t.Errorf("cell %d: evidence %v becomes %v or %v", cell, tie, worse, better)
		}
	}
}

func TestExactChances(t *testing.T) {
	fell := table{Count{5, 5}, Count{0, 5}}
	for _, tt := range []struct {
		name      string
		got, want float64
	}{
		{"5/5 to 0/5", fisher(fell.before, fell.after), 1.0 / 252},
		{"5/5 to 1/5", fisher(Count{5, 5}, Count{1, 5}), 5.0 / 210},
		{"3/4 to 1/4", fisher(Count{3, 4}, Count{1, 4}), 17.0 / 70},
		{"0/5 to 5/5", fisher(fell.after, fell.before), 1},
		{"no tables", exact(nil), 1},
		{"one table", exact([]table{fell}), 1.0 / 252},
		{"two tables", exact([]table{fell, fell}), 1.0 / 252 / 252},
	} {
		if math.Abs(tt.got/tt.want-1) > 1e-9 {
			t.Errorf("%s: got %v, want %v", tt.name, tt.got, tt.want)
		}
	}
}
