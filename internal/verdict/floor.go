package verdict

import "math"

// BelowFloor compares strict success, the mean of the scenarios' rates, with a floor.
// It is shown to be below when chance explains the gap less than once in a hundred, and
// suspected when only its point estimate is below. The two are never both true.
// Scenarios with no trials are left out.
func BelowFloor(scenarios []Count, floor float64) (shown, suspected bool) {
	var n, sum, inverse float64
	for _, c := range scenarios {
		if c.Trials > 0 {
			n++
			sum += c.rate()
			inverse += 1 / float64(c.Trials)
		}
	}
	const rounding = 1e-9
	if n == 0 || sum/n >= floor-rounding {
		return false, false
	}
	if floor >= 1 {
		return true, false
	}
	// Scenarios with unlike rates vary less than one binomial of their mean (Hoeffding, 1956),
	// so this errs towards not blocking. Unequal counts are worth fewer trials than their sum.
	trials := int(n*n/inverse + rounding*n)
	passed := int(math.Ceil(sum/n*float64(trials) - rounding*n))
	shown = binomialTail(passed, trials, floor) <= falseBlocks
	return shown, !shown
}

// binomialTail is the chance of at most k passes in n trials at rate p.
func binomialTail(k, n int, p float64) float64 {
	logs := make([]float64, k+1)
	logs[0] = float64(n) * math.Log1p(-p)
	for i := 1; i <= k; i++ {
		logs[i] = logs[i-1] + math.Log(float64(n-i+1)/float64(i)*p/(1-p))
	}
	return math.Exp(logSum(logs))
}
