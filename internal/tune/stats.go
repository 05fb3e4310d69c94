package tune

import "math"

// A difference sets one list against another, counted in scenarios: a gain of 1 is one scenario wholly mended.
type difference struct {
	gain float64
	// noise is the standard error of gain.
	noise float64
}

// compare sums b's lead over a on the cells where both have trials.
func compare(a, b *list, cells []cell) difference {
	var gain, variance float64
	for _, c := range cells {
		x, y := a.sample(c), b.sample(c)
		if x.n() > 0 && y.n() > 0 {
			gain += y.rate() - x.rate()
			variance += x.variance() + y.variance()
		}
	}
	return difference{steady(gain), steady(math.Sqrt(variance))}
}

// shift is b's lead over a on one cell.
func shift(a, b *list, c cell) float64 { return compare(a, b, []cell{c}).gain }

func (s *sample) variance() float64 { return s.rate() * (1 - s.rate()) / float64(max(s.n()-1, 1)) }

// steady rounds away the last bits, which differ between processors and would break ties differently.
func steady(x float64) float64 { return math.Round(x*1e9) / 1e9 }

// chance is the probability that b would pass at least as many trials as it did if the wording made
// no difference: a one-sided exact test, stratified by cell.
func chance(a, b *list, cells []cell) float64 {
	total, passed := []float64{1}, 0
	for _, c := range cells {
		x, y := a.sample(c), b.sample(c)
		passed += y.passed
		both := x.passed + y.passed
		next := make([]float64, len(total)+y.n())
		for k := max(0, both-x.n()); k <= min(both, y.n()); k++ {
			p := math.Exp(logChoose(y.n(), k) + logChoose(x.n(), both-k) - logChoose(x.n()+y.n(), both))
			for i, q := range total {
				next[i+k] += p * q
			}
		}
		total = next
	}
	var tail float64
	for _, p := range total[passed:] {
		tail += p
	}
	return steady(tail)
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// fell reports whether a cell dropped from a to b by at least drop, and by more than luck gives at that level.
func fell(a, b *list, c cell, drop, level float64) bool {
	return shift(a, b, c) <= -drop && chance(b, a, []cell{c}) <= level
}
