package verdict

import (
	"cmp"
	"math"
	"slices"
)

const (
	// falseNames is the share of scenarios called broken that may be so by chance.
	falseNames = 0.02
	// breakage is the fall of one scenario that no tolerance for the mean excuses.
	breakage = 0.5
)

// A group is one suite on one model. Groups are judged apart.
type group struct {
	tolerance float64
	fixed     bool
	cells     []*cell
	// live holds the cells that were measured and can differ.
	live []*cell
	// measured counts the cells with enough trials, live or identical.
	measured int
	// alpha is the group's share of the chance to block wrongly.
	alpha float64
	bets  [len(bets)]mixture
	fears [len(fears)]mixture
	extra int
	// shown means that some scenario was shown to have fallen; blocked, that at the end
	// of a round the fall was also found to matter. Neither is ever taken back.
	shown, blocked bool
}

func (g *group) add(c *cell) {
	g.cells = append(g.cells, c)
	if !c.measured() {
		return
	}
	g.measured++
	if !c.Identical {
		g.live = append(g.live, c)
	}
}

// start weighs the planned trials.
func (g *group) start(alpha float64) {
	if len(g.live) == 0 {
		return
	}
	g.alpha = alpha
	for _, c := range g.live {
		c.start()
	}
	for b := range bets {
		g.bets[b] = newMixture(bets[b].reach, len(g.live))
		for _, c := range g.live {
			g.bets[b].add(c.evidence[b])
		}
	}
	for f := range fears {
		g.fears[f] = newMixture(fears[f].reach, len(g.live))
		for _, c := range g.live {
			g.fears[f].add(c.suspicion[f])
		}
	}
	if g.fixed {
		g.shown = exact(g.tables(false)) <= alpha
	} else {
		g.shown = g.evidence() >= 1/alpha
	}
}

func (g *group) observe(c *cell, base, head bool) {
	before := *c
	c.observe(base, head)
	g.extra++
	for b := range bets {
		g.bets[b].replace(before.evidence[b], c.evidence[b])
	}
	for f := range fears {
		g.fears[f].replace(before.suspicion[f], c.suspicion[f])
	}
	g.shown = g.shown || g.evidence() >= 1/g.alpha
}

// tables returns the planned counts that could have fallen otherwise, base first unless swapped.
func (g *group) tables(swap bool) []table {
	var list []table
	for _, c := range g.live {
		switch {
		case c.Base.Passed+c.Head.Passed == 0 || c.Base.failed()+c.Head.failed() == 0:
		case swap:
			list = append(list, table{c.Head, c.Base})
		default:
			list = append(list, table{c.Base, c.Head})
		}
	}
	return list
}

// blocks reports whether a fall was shown and matters: the mean fell by more than is
// tolerated, or a scenario broke. Small losses that gains outweigh do not block.
func (g *group) blocks() bool {
	if g.blocked || !g.shown {
		return g.blocked
	}
	drop, noise := g.drop()
	if g.tolerance > 0 {
		drop -= 2 * noise
	}
	return drop > g.tolerance+1e-9 || slices.ContainsFunc(g.broken(), g.inexcusable)
}

// inexcusable reports whether the cell's fall, if real, blocks by itself.
func (g *group) inexcusable(c *cell) bool {
	return g.tolerance <= 0 || c.drop() > max(g.tolerance, breakage)
}

// drop returns the fall in mean strict success over all trials, and its standard error.
func (g *group) drop() (drop, noise float64) {
	for _, c := range g.live {
		drop += c.drop()
		noise += c.variance()
	}
	return drop / float64(g.measured), math.Sqrt(noise) / float64(g.measured)
}

// variance is that of the cell's drop. It allows for failures that were not seen yet.
func (c *cell) variance() float64 {
	total := 0.0
	for _, side := range [...]Count{c.base, c.head} {
		n := float64(side.Trials)
		p := (float64(side.Passed) + 0.5) / (n + 1)
		total += p * (1 - p) / n
	}
	return total
}

// broken names the cells that fell, once the group is shown to have. It is the
// Benjamini-Hochberg rule: the more cells fell, the less each one has to prove.
func (g *group) broken() []*cell {
	type claim struct {
		cell     *cell
		strength float64
	}
	var claims []claim
	for _, c := range g.live {
		strength := c.evidence[betOne]
		if g.fixed {
			strength = 1 / fisher(c.Base, c.Head)
		}
		if strength >= 1/falseNames && c.drop() > 0 {
			claims = append(claims, claim{c, strength})
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.strength, a.strength) })
	rivals := len(g.live)
	if g.fixed {
		rivals = g.couldBreak()
	}
	n := len(claims)
	for n > 0 && claims[n-1].strength*float64(n)*falseNames < float64(rivals) {
		n--
	}
	cells := make([]*cell, n)
	for i := range cells {
		cells[i] = claims[i].cell
	}
	return cells
}

// couldBreak counts the cells whose passes, had they fallen otherwise, could have had
// them named. With fixed trials the others cannot be named by chance (Tarone, 1990).
func (g *group) couldBreak() int {
	n := 0
	for _, c := range g.live {
		if _, logChance := splits(c.Base, c.Head); math.Exp(logChance[0]) <= falseNames {
			n++
		}
	}
	return n
}
