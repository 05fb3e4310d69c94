package verdict

import (
	"math"
	"slices"
)

// A reach is about how many scenarios of a group a regression touches.
type reach float64

const (
	one reach = 0.25 // as at least one is touched, that is seldom more
	few reach = 3
	all reach = 0
)

// A mixture turns the factors of a group's cells into the group's, supposing that
// each cell is touched by chance and that at least one is.
type mixture struct {
	// odds are those of one cell being touched. They are 0 where all are.
	odds float64
	// blank is what log would be if every cell's factor were 1.
	log, blank float64
}

func newMixture(r reach, cells int) mixture {
	if r == all {
		return mixture{}
	}
	share := min(float64(r)/float64(cells), 0.5)
	odds := share / (1 - share)
	return mixture{odds: odds, blank: float64(cells) * math.Log1p(odds)}
}

func (m *mixture) term(factor float64) float64 {
	if m.odds == 0 {
		return math.Log(factor)
	}
	return math.Log1p(m.odds * factor)
}

func (m *mixture) add(factor float64) { m.log += m.term(factor) }

func (m *mixture) replace(before, after float64) {
	if before != after {
		m.log += m.term(after) - m.term(before)
	}
}

func (m *mixture) factor() float64 {
	if m.odds == 0 {
		return boundedExp(m.log)
	}
	return (boundedExp(m.log) - 1) / math.Expm1(m.blank)
}

// touched is the chance that a cell with this factor is among those touched.
func (m *mixture) touched(factor float64) float64 {
	if m.odds == 0 {
		return 1
	}
	some := -math.Expm1(-max(m.log, 1e-9))
	return m.odds * factor / (1 + m.odds*factor) / some
}

// boundedExp keeps overwhelming evidence, either way, finite and above zero.
func boundedExp(x float64) float64 { return math.Exp(min(max(x, -200), 200)) }

// logSum returns the log of the sum of the numbers whose logs are given.
func logSum(logs []float64) float64 {
	top, sum := slices.Max(logs), 0.0
	for _, l := range logs {
		sum += math.Exp(l - top)
	}
	return top + math.Log(sum)
}
