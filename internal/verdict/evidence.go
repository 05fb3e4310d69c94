package verdict

import "math"

// Evidence is a likelihood ratio of "head is worse" against "nothing changed",
// taken given how many trials passed on both sides together. That removes the
// scenario's unknown rate: all that counts is on which side the passes fell.
//
// While head is no worse, such a ratio does not grow on average, and nor does any
// product or weighted mean of them. By Ville's inequality the chance that it ever
// reaches 1/α is then at most α, however trials are allotted and whenever they stop.

// oddsRatios are the falls that are bet on: head's odds of passing over base's.
var oddsRatios = [...]float64{0.7, 1.0 / 3, 1.0 / 10, 1.0 / 40, 1.0 / 1000}

// A bet is one shape that a regression may have.
type bet struct {
	// weight is its part of the stake. The weights sum to 1.
	weight float64
	reach  reach
	// depth spreads a fallen scenario over oddsRatios, and sums to 1.
	depth [len(oddsRatios)]float64
}

var bets = [...]bet{
	{0.2, one, [...]float64{0, 0.1, 0.2, 0.3, 0.4}},
	{0.4, few, [...]float64{0, 0.15, 0.4, 0.35, 0.1}},
	{0.35, all, [...]float64{0.1, 0.45, 0.35, 0.1, 0}},
	{0.05, all, [...]float64{1, 0, 0, 0, 0}},
}

// Indexes into bets.
const (
	betOne = iota
	betFew
)

// plannedRatios returns the log likelihood ratio of each odds ratio on the planned trials.
func plannedRatios(base, head Count) (ratios [len(oddsRatios)]float64) {
	least, logChance := splits(base, head)
	terms := make([]float64, len(logChance))
	for i, odds := range oddsRatios {
		logOdds := math.Log(odds)
		for j, l := range logChance {
			terms[j] = l + float64(least+j-head.Passed)*logOdds
		}
		ratios[i] = -logSum(terms)
	}
	return ratios
}

// pairRatio returns the log likelihood ratio of a pair in which only one side passed.
func pairRatio(odds float64, headPassed bool) float64 {
	if headPassed {
		return math.Log(2 * odds / (1 + odds))
	}
	return math.Log(2 / (1 + odds))
}

// evidenceOf returns a cell's likelihood ratio under each bet.
func evidenceOf(logRatio [len(oddsRatios)]float64) (e [len(bets)]float64) {
	for i, l := range logRatio {
		ratio := boundedExp(l)
		for b := range bets {
			e[b] += bets[b].depth[i] * ratio
		}
	}
	return e
}

// evidence is the group's likelihood ratio over all bets.
func (g *group) evidence() float64 {
	total := 0.0
	for b := range bets {
		total += bets[b].weight * g.bets[b].factor()
	}
	return total
}
