package verdict

import (
	"slices"

	"toolhone/internal/result"
)

// falseGains is the chance of calling an unchanged scenario or group improved.
const falseGains = 0.01

// A Decision is the verdict, and how each cell and each group moved.
type Decision struct {
	Verdict result.Verdict
	// Cells is in the order given to [New].
	Cells []result.Status
	// Groups is indexed by [Cell.Group], up to the highest one given. A group is Broke if it
	// blocks, and otherwise Unmeasured if it has no cells or one of them has too few trials.
	Groups []result.Status
}

// Decide judges the trials so far. It may be called before [Gate.Next] is empty:
// an open suspicion is then inconclusive, and a regression already shown stays one.
func (g *Gate) Decide() Decision {
	d := Decision{
		Verdict: result.Pass,
		Cells:   make([]result.Status, len(g.cells)),
		Groups:  make([]result.Status, len(g.groups)),
	}
	for i := range g.groups {
		var v result.Verdict
		v, d.Groups[i] = g.groups[i].decide(d.Cells)
		if v != result.Pass && d.Verdict != result.Regression {
			d.Verdict = v
		}
	}
	return d
}

// decide returns the group's verdict and status, and fills in its cells' statuses.
func (g *group) decide(statuses []result.Status) (result.Verdict, result.Status) {
	has := map[result.Status]bool{}
	for _, c := range g.cells {
		statuses[c.index] = c.status()
		has[statuses[c.index]] = true
	}
	switch {
	case g.blocks():
		for _, c := range g.broken() {
			statuses[c.index] = result.Broke
		}
		return result.Regression, result.Broke
	case len(g.cells) == 0:
		return result.Pass, result.Unmeasured
	case has[result.Unmeasured]:
		return result.Inconclusive, result.Unmeasured
	case g.cutShort():
		return result.Inconclusive, result.Unconfirmed
	case !has[result.WithinNoise] && !has[result.Improved] && !has[result.Unconfirmed]:
		return result.Pass, result.Same
	case g.improved():
		return result.Pass, result.Improved
	case has[result.Unconfirmed] || g.doubtful():
		return result.Pass, result.Unconfirmed
	}
	return result.Pass, result.WithinNoise
}

// cutShort reports whether a suspicion is open for want of trials that the gate asked for.
func (g *group) cutShort() bool {
	if g.fixed || !g.suspect() {
		return false
	}
	return g.extra < g.limit() || slices.ContainsFunc(g.live, (*cell).abandoned)
}

// doubtful reports whether the group's mean fell by more than everyday noise.
func (g *group) doubtful() bool {
	drop, _ := g.drop()
	return drop > 0 && (g.shown || g.suspicion() >= alarming)
}

// improved judges by the planned trials, which were not chosen for how they looked.
func (g *group) improved() bool {
	gain := 0.0
	for _, c := range g.live {
		gain += c.Head.rate() - c.Base.rate()
	}
	return gain > 1e-9 && exact(g.tables(true)) <= falseGains
}

// status is how the cell moved, short of being named as broken.
func (c *cell) status() result.Status {
	switch {
	case !c.measured():
		return result.Unmeasured
	case c.Identical || c.base.Passed*c.head.Trials == c.head.Passed*c.base.Trials:
		return result.Same
	case c.doubtful():
		return result.Unconfirmed
	case c.drop() < 0 && fisher(c.head, c.base) <= falseGains:
		return result.Improved
	}
	return result.WithinNoise
}
