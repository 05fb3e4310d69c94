// Package verdict decides whether head is worse than base, and where more
// trials would settle it. It does no I/O, and the same outcomes always give the
// same answer.
//
// A run in which no scenario's true rate fell is blocked at most once in a
// hundred, whatever its size and wherever it stops. That promise rests on
// evidence.go and exact.go alone. The guesses in suspicion.go only choose where
// to look and when to give up. Missing trials yield [result.Inconclusive], never
// an error.
package verdict

import "slices"

const (
	// falseBlocks is the chance, for a whole run, of blocking a harmless change.
	falseBlocks = 0.01
	// defaultBatch stands in for an unset [Options.Batch].
	defaultBatch = 8
)

// A Count is the strict successes among some valid trials.
type Count struct{ Passed, Trials int }

func (c Count) failed() int { return c.Trials - c.Passed }

func (c Count) rate() float64 { return float64(c.Passed) / float64(c.Trials) }

// A Cell is one scenario on one model, unchanged between base and head.
type Cell struct {
	// Group numbers one suite on one model, from 0.
	Group int
	// Base and Head count the valid planned trials.
	Base, Head Count
	// Planned is the number of trials planned a side.
	Planned int
	// Identical means that head replayed base turn for turn, so the difference is exactly zero.
	Identical bool
}

// Options adjust a [Gate].
type Options struct {
	// Tolerance is the tolerated drop in a group's mean strict success, from 0 to 1.
	// It excuses slippage, not breakage: a scenario that is shown to have fallen, by
	// more than 50 points and by more than Tolerance, blocks whatever the mean did.
	Tolerance float64
	// Batch is the most pairs that [Gate.Next] asks for at once; 0 means 8.
	// It changes neither the pairs asked for nor the decision.
	Batch int
	// Fixed means that no extra trials can be had, as with saved runs.
	Fixed bool
}

// A Gate weighs the planned trials, asks for more where it suspects a drop, and decides.
// It is not safe for concurrent use.
type Gate struct {
	batch  int
	cells  []cell
	groups []group
	// queue holds the pairs of the current round that are still unanswered.
	queue []int
}

// New returns a gate that has seen the planned trials.
func New(cells []Cell, o Options) *Gate {
	g := &Gate{batch: o.Batch, cells: make([]cell, len(cells))}
	if g.batch <= 0 {
		g.batch = defaultBatch
	}
	for i, c := range cells {
		g.cells[i] = newCell(i, c)
		for len(g.groups) <= c.Group {
			g.groups = append(g.groups, group{tolerance: o.Tolerance, fixed: o.Fixed})
		}
		g.groups[c.Group].add(&g.cells[i])
	}
	// Only groups that could block take a share of the chance to block wrongly.
	tested := 0
	for i := range g.groups {
		if len(g.groups[i].live) > 0 {
			tested++
		}
	}
	for i := range g.groups {
		g.groups[i].start(falseBlocks / float64(max(tested, 1)))
	}
	return g
}

// Next returns the indexes of cells that each want one fresh base/head pair.
// An index may repeat. It is empty when the gate has finished.
func (g *Gate) Next() []int {
	if len(g.queue) == 0 {
		for i := range g.groups {
			g.queue = append(g.queue, g.groups[i].plan()...)
		}
	}
	return slices.Clone(g.queue[:min(g.batch, len(g.queue))])
}

// Observe records whether each side of a pair was a strict success.
// Pairs are reported in the order that [Gate.Next] gave.
func (g *Gate) Observe(cell int, base, head bool) {
	if c := g.answer(cell); c != nil {
		g.groups[c.Group].observe(c, base, head)
	}
}

// Lose records that a pair could not be measured.
func (g *Gate) Lose(cell int) {
	if c := g.answer(cell); c != nil {
		c.lost++
	}
}

// answer takes a pair off the queue. It returns nil for one that was not asked for,
// since trials that the caller picked could have been picked for their outcome.
func (g *Gate) answer(cell int) *cell {
	at := slices.Index(g.queue, cell)
	if at < 0 {
		return nil
	}
	copy(g.queue[1:], g.queue[:at])
	g.queue = g.queue[1:]
	return &g.cells[cell]
}

// Enough reports whether one side of a scenario has enough valid trials to be judged:
// three fifths of those planned, and at least one.
func Enough(valid, planned int) bool {
	return valid > 0 && 5*valid >= 3*planned
}
