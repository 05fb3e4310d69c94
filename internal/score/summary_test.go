package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func outcomes(passed, n int) []Trial {
	trials := make([]Trial, n)
	for i := range passed {
		trials[i].Score = Score{Hit: true, ArgsCorrect: true, Strict: true}
	}
	return trials
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4 }

func TestTotal(t *testing.T) {
	mixed := append(outcomes(1, 2), Trial{Score: Score{Hit: true}}, Trial{Score: Score{Hit: true, ArgsCorrect: true, Extra: true}})
	s := Total([][]Trial{mixed, nil, outcomes(0, 3), outcomes(4, 5)}, 2)
	got := []float64{s.StrictSuccess, s.HitRate, s.ArgCorrectness, s.ExtraCallRate, s.PassK}
	want := []float64{(0.25 + 0.8) / 3, (0.75 + 0.8) / 3, (2.0/3 + 1) / 2, 0.25 / 3, 0.6 / 3}
	if !slices.EqualFunc(got, want, near) || s.K != 2 || s.Passed != 5 || s.Trials != 12 {
		t.Errorf("got %+v, want the rates %v", s, want)
	}
	if a, b := Total([][]Trial{outcomes(9, 9)}, 0).K, Total([][]Trial{outcomes(9, 9), outcomes(1, 3)}, 7).K; a != 5 || b != 3 {
		t.Errorf("K is %d and %d, want 5 and 3", a, b)
	}
	if got := Total([][]Trial{nil}, 0); got != (Summary{Interval: [2]float64{0, 1}}) {
		t.Errorf("with no trials: %+v", got)
	}
}

func TestIntervalsAtTheEdges(t *testing.T) {
	if got := Summarize(outcomes(5, 5)).Interval; !near(got[0], 0.5655) || got[1] != 1 {
		t.Errorf("5 of 5 gives %v, not Wilson's interval", got)
	}
	if got := Summarize(outcomes(0, 5)); got.Interval[0] != 0 || !near(got.Interval[1], 0.4345) || got.ArgCorrectness != 0 {
		t.Errorf("0 of 5 gives %+v", got)
	}
	perfect := slices.Repeat([][]Trial{outcomes(5, 5)}, 12)
	if got := Total(perfect, 0).Interval; got[0] > 0.95 || got[0] < 0.9 || got[1] != 1 {
		t.Errorf("60 of 60 gives %v", got)
	}
	if change, got := Difference(perfect, perfect); change != 0 || got[0] > -0.03 || got[1] < 0.03 {
		t.Errorf("no change gives %v, %v", change, got)
	}
}

func TestDifferencePairsByIndex(t *testing.T) {
	change, _ := Difference([][]Trial{outcomes(1, 4), nil, outcomes(5, 5), outcomes(0, 5)}, [][]Trial{outcomes(2, 2), outcomes(5, 5), outcomes(4, 5)})
	if !near(change, (0.75-0.2)/2) {
		t.Errorf("got %v", change)
	}
	change, _ = Difference([][]Trial{outcomes(1, 10), outcomes(2, 10)}, [][]Trial{outcomes(3, 10), outcomes(0, 10)})
	if change != 0 || math.Signbit(change) {
		t.Errorf("moves that cancel give %v", change)
	}
	if change, interval := Difference(nil, nil); change != 0 || interval != [2]float64{-1, 1} {
		t.Errorf("nothing gives %v, %v", change, interval)
	}
}

// Run with -v for the figures in docs/suites.md.
func TestCoverage(t *testing.T) {
	const runs = 2000
	r := rand.New(rand.NewPCG(3, 4))
	shapes := map[string][]float64{"even": {0.5}, "high": {0.9}, "mixed": {0.95, 0.6, 1, 0.2, 0.8}, "split": {0.98, 0.02}}
	const most = 10
	pool := outcomes(most, 2*most)
	draw := func(rates []float64, n int) ([][]Trial, float64) {
		all, mean := make([][]Trial, len(rates)), 0.0
		for i, p := range rates {
			passed := 0
			for range n {
				passed += one(r.Float64() < p)
			}
			all[i], mean = pool[most-passed:][:n], mean+p/float64(len(rates))
		}
		return all, mean
	}
	holds := func(in [2]float64, truth float64) int { return one(in[0]-1e-9 <= truth && truth <= in[1]+1e-9) }
	worstSingle, worstRate, worstChange, mostFalse := 1.0, 1.0, 1.0, 0.0
	for _, shape := range []string{"even", "high", "mixed", "split"} {
		for _, size := range [][2]int{{1, 5}, {4, 3}, {4, 5}, {12, 1}, {12, 3}, {12, 5}, {12, 10}, {40, 2}} {
			rates := slices.Repeat(shapes[shape], size[0])[:size[0]]
			better := slices.Clone(rates)
			for i, p := range rates {
				better[i] = p + (1-p)*0.6
			}
			var rate, change, falseGain int
			for range runs {
				before, from := draw(rates, size[1])
				again, _ := draw(rates, size[1])
				after, to := draw(better, size[1])
				_, gain := Difference(before, after)
				_, null := Difference(before, again)
				rate += holds(Total(before, 0).Interval, from)
				change += holds(gain, to-from)
				falseGain += one(null[0] > 0)
			}
			a, b, c := ratio(rate, runs), ratio(change, runs), ratio(falseGain, runs)
			if size[0] == 1 {
				worstSingle, a = min(worstSingle, a), 1
			}
			if worstSingle < 0.89 || a < 0.93 || b < 0.93 || c > 0.035 {
				t.Errorf("%s %v: the rate is covered %.3f, the change %.3f; false gains %.3f", shape, size, a, b, c)
			}
			worstRate, worstChange, mostFalse = min(worstRate, a), min(worstChange, b), max(mostFalse, c)
		}
	}
	t.Logf("worst coverage: one scenario %.3f, a suite %.3f, a change %.3f; most false gains %.3f", worstSingle, worstRate, worstChange, mostFalse)
}
