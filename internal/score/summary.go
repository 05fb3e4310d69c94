package score

import "math"

const (
	// z95 is the normal quantile of a two-sided 95% interval.
	z95 = 1.959963984540054
	// defaultK is the k of pass^k where none is asked for.
	defaultK = 5
)

// A tally counts one scenario's trials.
type tally struct{ n, passed, hits, correct, extra int }

func count(trials []Trial) tally {
	t := tally{n: len(trials)}
	for _, trial := range trials {
		s := trial.Score
		t.passed += one(s.Strict)
		t.hits += one(s.Hit)
		t.correct += one(s.Hit && s.ArgsCorrect)
		t.extra += one(s.Extra)
	}
	return t
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// passK is the share of all choices of k trials in which every one passed.
func (t tally) passK(k int) float64 {
	p := 1.0
	for i := range k {
		p *= ratio(max(t.passed-i, 0), t.n-i)
	}
	return p
}

// Summarize sums up one scenario's trials from their scores.
func Summarize(trials []Trial) Summary { return Total([][]Trial{trials}, 0) }

// Total gives the mean of the scenarios' rates, leaving out scenarios with no trials.
// The K of pass^k is k, or 5 if k is not positive, but no more than any scenario's trials.
// With no trials at all the rates are 0 and the interval runs from 0 to 1.
func Total(scenarios [][]Trial, k int) Summary {
	if k <= 0 {
		k = defaultK
	}
	var tallies []tally
	for _, trials := range scenarios {
		if len(trials) > 0 {
			tallies = append(tallies, count(trials))
			k = min(k, len(trials))
		}
	}
	if len(tallies) == 0 {
		return Summary{Interval: [2]float64{0, 1}}
	}
	s, withHits := Summary{K: k}, 0
	for _, t := range tallies {
		s.HitRate += ratio(t.hits, t.n)
		s.ArgCorrectness += ratio(t.correct, t.hits)
		s.ExtraCallRate += ratio(t.extra, t.n)
		s.PassK += t.passK(k)
		s.Passed += t.passed
		s.Trials += t.n
		withHits += one(t.hits > 0)
	}
	n := float64(len(tallies))
	s.HitRate /= n
	s.ExtraCallRate /= n
	s.PassK /= n
	s.ArgCorrectness /= float64(max(withHits, 1))
	s.StrictSuccess = meanRate(tallies)
	s.Interval = rateInterval(tallies, s.StrictSuccess)
	return s
}

// Difference gives the mean change in strict success, pairing scenarios by index, and its 95% interval.
// Only scenarios with trials on both sides count. With none, the interval runs from -1 to 1.
func Difference(before, after [][]Trial) (change float64, interval [2]float64) {
	var old, now []tally
	for i := range min(len(before), len(after)) {
		if len(before[i]) > 0 && len(after[i]) > 0 {
			old, now = append(old, count(before[i])), append(now, count(after[i]))
		}
	}
	if len(old) == 0 {
		return 0, [2]float64{-1, 1}
	}
	// Rounding keeps gains and losses that cancel from leaving a change of 1e-17. Adding 0 turns -0 into 0.
	change = math.Round((meanRate(now)-meanRate(old))*1e12)/1e12 + 0
	oldMean, oldVariance := adjusted(old, 1)
	nowMean, nowVariance := adjusted(now, 1)
	return change, around(nowMean-oldMean, z95*math.Sqrt(oldVariance+nowVariance), change, -1)
}

func meanRate(tallies []tally) float64 {
	sum := 0.0
	for _, t := range tallies {
		sum += ratio(t.passed, t.n)
	}
	return sum / float64(len(tallies))
}

// rateInterval is Wilson's interval for one scenario, and the adjusted one for several.
func rateInterval(tallies []tally, rate float64) [2]float64 {
	if len(tallies) > 1 {
		mean, variance := adjusted(tallies, 2)
		return around(mean, z95*math.Sqrt(variance), rate, 0)
	}
	n, zz := float64(tallies[0].n), z95*z95
	return around((n*rate+zz/2)/(n+zz), z95*math.Sqrt(n*rate*(1-rate)+zz/4)/(n+zz), rate, 0)
}

// adjusted estimates the mean rate and its variance, taking the scenarios as fixed.
// It spreads a few made-up passes, and as many failures, over them, so that 5 of 5 is not taken for certainty.
func adjusted(tallies []tally, made float64) (mean, variance float64) {
	scenarios := float64(len(tallies))
	each, single := made/scenarios, 0.0
	for _, t := range tallies {
		n := float64(t.n) + 2*each
		p := (float64(t.passed) + each) / n
		mean += p / scenarios
		if t.n == 1 {
			single++
		} else {
			variance += p * (1 - p) / (n - 1)
		}
	}
	// One trial shows nothing of a scenario's spread, so the suite's stands in as an upper bound.
	variance += single * mean * (1 - mean)
	return mean, variance / (scenarios * scenarios)
}

// around returns centre ± half, stretched to hold the estimate and cut to lie between floor and 1.
func around(centre, half, estimate, floor float64) [2]float64 {
	return [2]float64{max(floor, min(centre-half, estimate)), min(1, max(centre+half, estimate))}
}
