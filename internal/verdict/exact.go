package verdict

import "math"

// splits returns the log chance, if nothing changed, of each number of passes that head
// could have had out of both sides' passes, from least upwards: Fisher's distribution.
func splits(base, head Count) (least int, logChance []float64) {
	passed := base.Passed + head.Passed
	least = max(0, passed-base.Trials)
	logChance = make([]float64, min(passed, head.Trials)-least+1)
	for i := 1; i < len(logChance); i++ {
		h := least + i
		logChance[i] = logChance[i-1] + math.Log(
			float64(head.Trials-h+1)*float64(passed-h+1)/(float64(h)*float64(base.Trials-passed+h)))
	}
	total := logSum(logChance)
	for i := range logChance {
		logChance[i] -= total
	}
	return least, logChance
}

// fisher is the chance, if nothing changed, that after does this badly against before, or worse.
func fisher(before, after Count) float64 {
	least, logChance := splits(before, after)
	return math.Exp(logSum(logChance[:after.Passed-least+1]))
}

// A table is one scenario's counts on two sides.
type table struct{ before, after Count }

// exact is the chance, if nothing changed, of a fall across the tables as marked as this one.
// Each table earns points, more than in proportion for a deep fall, and the distribution of
// their sum is worked out in full. With a fixed number of trials this wastes less of the
// chance to be wrong than a likelihood ratio does.
func exact(tables []table) float64 {
	type outcome struct {
		points int
		chance float64
	}
	outcomes := make([][]outcome, len(tables))
	seen := 0
	for i, t := range tables {
		least, logChance := splits(t.before, t.after)
		// The ratios for one pass more differ by just the odds ratio.
		ratios := plannedRatios(t.before, t.after)
		for j, l := range logChance {
			more := least + j - t.after.Passed
			shifted := ratios
			for k, odds := range oddsRatios {
				shifted[k] += float64(more) * math.Log(odds)
			}
			p := points(evidenceOf(shifted)[betFew])
			outcomes[i] = append(outcomes[i], outcome{p, math.Exp(l)})
			if more == 0 {
				seen += p
			}
		}
	}
	// sums[s] is the chance of s points so far; the last entry stands for that many or more.
	sums, next := make([]float64, seen+1), make([]float64, seen+1)
	sums[0] = 1
	for _, list := range outcomes {
		clear(next)
		for s, chance := range sums {
			if chance < 1e-30 {
				continue
			}
			for _, o := range list {
				next[min(s+o.points, seen)] += chance * o.chance
			}
		}
		sums, next = next, sums
	}
	return sums[seen]
}

// points grows with the evidence against one scenario, and a gain cannot take it below 0.
func points(evidence float64) int { return int(math.Round(6 * math.Log1p(evidence))) }
