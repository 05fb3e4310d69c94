package verdict

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"toolhone/internal/result"
)

// A baseline says how many scenarios of a suite passed 0, 1, ... 5 of their 5 trials.
type baseline struct {
	name   string
	passed [6]int
}

// baselines sums up the four gpt-oss-120b baselines published with Toolmetry (by Sujay, MIT).
var baselines = []baseline{
	{"sqlite", [6]int{6, 0, 0, 1, 1, 2}},
	{"memory", [6]int{3, 1, 0, 0, 2, 5}},
	{"git", [6]int{2, 1, 0, 0, 1, 8}},
	{"filesystem", [6]int{2, 0, 2, 2, 3, 9}},
}

// A suiteOf draws one suite's true rates.
type suiteOf func(*rand.Rand) []float64

// draw gives true rates that could have led to the baseline, best record first:
// Beta(k+0.2, 5-k+0.2) for k passes, which makes 5/5 a rate of 96% on average.
func (b baseline) draw(r *rand.Rand) []float64 { return b.drawWith(r, 0.2) }

// drawFlaky makes 5/5 a rate of 92% on average, so that fewer scenarios are steady.
func (b baseline) drawFlaky(r *rand.Rand) []float64 { return b.drawWith(r, 0.5) }

func (b baseline) drawWith(r *rand.Rand, prior float64) []float64 {
	var rates []float64
	for k := 5; k >= 0; k-- {
		for range b.passed[k] {
			x, y := gamma(r, float64(k)+prior), gamma(r, float64(5-k)+prior)
			rates = append(rates, x/(x+y))
		}
	}
	return rates
}

// gamma draws from a gamma distribution, by Marsaglia and Tsang's method.
func gamma(r *rand.Rand, shape float64) float64 {
	if shape < 1 {
		return gamma(r, shape+1) * math.Pow(r.Float64(), 1/shape)
	}
	d := shape - 1.0/3
	for {
		x := r.NormFloat64()
		v := math.Pow(1+x/math.Sqrt(9*d), 3)
		if v > 0 && math.Log(r.Float64()) < x*x/2+d-d*v+d*math.Log(v) {
			return d * v
		}
	}
}

func anyBaseline(r *rand.Rand) []float64 { return baselines[r.IntN(len(baselines))].draw(r) }

// large joins the four baselines twenty times over: 1,020 scenarios.
func large(r *rand.Rand) (rates []float64) {
	for i := range 20 * len(baselines) {
		rates = append(rates, baselines[i%len(baselines)].draw(r)...)
	}
	return rates
}

func flat(scenarios int, rate float64) suiteOf {
	return func(*rand.Rand) []float64 { return slices.Repeat([]float64{rate}, scenarios) }
}

// A change turns a copy of base's rates into head's.
type change func(rates []float64)

func harmless([]float64) {}

// oneBreaks drops the scenario with the highest true rate to 10%.
func oneBreaks(rates []float64) { rates[slices.Index(rates, slices.Max(rates))] = 0.1 }

// fallTo60 lowers the n scenarios with the best record to 60%.
func fallTo60(n int) change {
	return func(rates []float64) {
		for i := range n {
			rates[i] = min(rates[i], 0.6)
		}
	}
}

// allFall scales every rate by the same factor, so that the mean falls by drop.
func allFall(drop float64) change {
	return func(rates []float64) {
		sum := 0.0
		for _, p := range rates {
			sum += p
		}
		for i := range rates {
			rates[i] *= max(0, 1-drop*float64(len(rates))/sum)
		}
	}
}

// breaksAmidGains breaks one scenario and lifts all the others to at least 95%.
func breaksAmidGains(rates []float64) {
	for i := range rates {
		rates[i] = max(rates[i], 0.95)
	}
	oneBreaks(rates)
}

// An experiment is many simulated pull requests. The change touches only the first group.
type experiment struct {
	suite   suiteOf
	change  change
	groups  int // 1 if unset
	planned int // 5 if unset
	options Options
}

// A tally holds an experiment's means.
type tally struct {
	blocked, cost, rounds float64
	// named is how often a scenario that fell to 10% was called broken.
	named float64
	// doubted is how often the first group ended as "drop not confirmed".
	doubted float64
	// undecided counts runs with no verdict.
	undecided int
}

func (e experiment) run(runs int) tally {
	r := rand.New(rand.NewPCG(2026, uint64(e.groups<<8|e.planned)))
	var t tally
	for range runs {
		cells, base, head := e.draw(r)
		gate := New(cells, e.options)
		pairs, rounds := drive(gate, func(i int) (bool, bool) {
			return r.Float64() < base[i], r.Float64() < head[i]
		})
		d := gate.Decide()
		switch d.Verdict {
		case result.Regression:
			t.blocked++
		case result.Inconclusive:
			t.undecided++
		}
		for i, s := range d.Cells {
			if s == result.Broke && head[i] == 0.1 {
				t.named++
			}
		}
		if d.Groups[0] == result.Unconfirmed {
			t.doubted++
		}
		t.cost += 1 + float64(pairs)/float64(len(cells)*cells[0].Planned)
		t.rounds += float64(rounds)
	}
	n := float64(runs)
	return tally{t.blocked / n, t.cost / n, t.rounds / n, t.named / n, t.doubted / n, t.undecided}
}

// draw returns one pull request's planned trials and true rates.
func (e experiment) draw(r *rand.Rand) (cells []Cell, base, head []float64) {
	planned := cmp.Or(e.planned, 5)
	count := func(p float64) (c Count) {
		for range planned {
			c.record(r.Float64() < p)
		}
		return c
	}
	for g := range cmp.Or(e.groups, 1) {
		before := e.suite(r)
		after := slices.Clone(before)
		if g == 0 {
			e.change(after)
		}
		for i := range before {
			cells = append(cells, Cell{Group: g, Base: count(before[i]), Head: count(after[i]), Planned: planned})
		}
		base, head = append(base, before...), append(head, after...)
	}
	return cells, base, head
}

// drive answers the gate until it has finished.
func drive(g *Gate, pair func(cell int) (base, head bool)) (pairs, rounds int) {
	for next := g.Next(); len(next) > 0; next = g.Next() {
		rounds++
		for _, i := range next {
			base, head := pair(i)
			g.Observe(i, base, head)
			pairs++
		}
	}
	return pairs, rounds
}
