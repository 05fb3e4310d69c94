package verdict

import (
	"cmp"
	"slices"
)

const (
	// round is the usual number of pairs between two looks at a group.
	round = 8
	// namingPairs is the most extra pairs that a cell gets just so that it can be named.
	namingPairs = 16
)

// limit is the most extra pairs spent on the group's verdict.
// Whoever plans fewer than five trials wants a cheap run.
func (g *group) limit() int { return 40*min(max(g.live[0].Planned, 1), 5) + 2*len(g.live) }

// plan returns the cells of the group's next round, or none if it has finished.
func (g *group) plan() []int {
	if g.fixed || len(g.live) == 0 {
		return nil
	}
	g.blocked = g.blocks()
	if g.blocked {
		return g.naming(func(*cell) bool { return true })
	}
	left := g.limit() - g.extra
	if left <= 0 {
		return nil
	}
	picks := g.inquiry()
	return picks[:min(left, len(picks))]
}

// inquiry returns the pairs that would help to settle whether the group blocks.
func (g *group) inquiry() []int {
	size := max(round, len(g.live)/4)
	if g.shown && g.tolerance > 0 {
		picks := g.naming(g.inexcusable)
		if drop, _ := g.drop(); drop > g.tolerance {
			picks = append(picks, g.allot(g.uncertainty(), 2*size)...)
		}
		return picks
	}
	var picks []int
	if g.uneasy() {
		if g.suspicion() < 1 {
			size /= 2
		}
		picks = g.allot(g.promise(), size)
	}
	for _, c := range g.live {
		if c.alarms() && !c.abandoned() && !slices.Contains(picks, c.index) {
			picks = append(picks, c.index, c.index)
		}
	}
	return picks
}

// uneasy reports whether the group as a whole still looks as if it may have fallen.
func (g *group) uneasy() bool {
	return g.suspicion() >= calm && slices.ContainsFunc(g.live, func(c *cell) bool { return c.drop() > 0 })
}

// suspect reports whether a group that does not block still might, given more trials.
func (g *group) suspect() bool {
	if len(g.live) == 0 {
		return false
	}
	if g.shown && g.tolerance > 0 {
		drop, _ := g.drop()
		return drop > g.tolerance || slices.ContainsFunc(g.live, func(c *cell) bool {
			return c.extra < namingPairs && g.inexcusable(c)
		})
	}
	return g.uneasy() || slices.ContainsFunc(g.live, (*cell).alarms)
}

// naming returns pairs for the wanted cells that look badly broken but cannot be called so yet.
func (g *group) naming(wanted func(*cell) bool) []int {
	named := map[*cell]bool{}
	for _, c := range g.broken() {
		named[c] = true
	}
	var picks []int
	for _, c := range g.live {
		if !named[c] && wanted(c) && (c.alarms() || c.drop() > breakage) && !c.abandoned() {
			for range min(4, namingPairs-c.extra) {
				picks = append(picks, c.index)
			}
		}
	}
	return picks
}

// uncertainty rates each live cell by how much one more pair would narrow the group's mean.
func (g *group) uncertainty() []float64 {
	scores := make([]float64, len(g.live))
	for i, c := range g.live {
		scores[i] = c.variance() / float64(c.head.Trials+1)
	}
	return scores
}

// allot shares pairs among the live cells in proportion to their scores. It passes over cells
// that score far below the best, so it returns nothing if the only good ones were abandoned.
func (g *group) allot(scores []float64, pairs int) []int {
	type bid struct {
		cell  int
		score float64
		won   float64
	}
	var bids []bid
	least := slices.Max(scores) / round
	for i, c := range g.live {
		if scores[i] >= least && !c.abandoned() {
			// Of cells that look alike, the less tried goes first.
			bids = append(bids, bid{cell: c.index, score: scores[i] / float64(50+c.extra)})
		}
	}
	if len(bids) == 0 {
		return nil
	}
	slices.SortStableFunc(bids, func(a, b bid) int { return cmp.Compare(b.score, a.score) })
	bids = bids[:min(pairs, len(bids))]
	picks := make([]int, pairs)
	for i := range picks {
		best := &bids[0]
		for j := range bids {
			if b := &bids[j]; b.score/(b.won+1) > best.score/(best.won+1) {
				best = b
			}
		}
		best.won++
		picks[i] = best.cell
	}
	return picks
}
