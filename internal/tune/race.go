package tune

import (
	"cmp"
	"context"
	"slices"
)

// Thresholds of the search, in scenarios.
const (
	// clearMove is the least shift of one cell that counts as mending or harming it.
	clearMove = 0.4
	// leastGain is what a list must add to replace the best one.
	leastGain = 0.3
)

// A mended cell whose chance is above beyondLuck gets recheckRuns trials of the text that it failed under.
const (
	beyondLuck  = 0.01
	recheckRuns = 8
)

// maxSecondChances limits the runners that get one in a round.
const maxSecondChances = 3

// A candidate is a set of edits from one source.
type candidate struct {
	round  int
	origin string
	edits  []*edit
	// list is the edits over the best list of the time, and gain its lead on the failing cells.
	list *list
	gain float64
}

// contest races the candidates, combines their good edits, and takes the result if it beats the best list.
func (s *search) contest(ctx context.Context, candidates []*candidate) {
	start, failing := s.best, s.failing()
	var runners []*candidate
	for i, c := range candidates {
		s.in.progress("trying candidate %d of %d (%s)", i+1, len(candidates), c.origin)
		if s.race(ctx, c, failing) {
			runners = append(runners, c)
		}
	}
	s.recheck(ctx, runners, failing)
	runners = s.rank(ctx, filter(runners, func(c *candidate) bool { return s.promising(c, failing) }), failing)
	if len(runners) == 0 || s.err != nil {
		return
	}
	s.in.progress("combining the edits that helped")
	leader := runners[0]
	if combined := s.combine(runners, failing); combined != start {
		s.challenge(ctx, combined)
	}
	// Credit can miss an edit that works from afar, so the leader also runs whole if it still looks better.
	lead := leader.gain - compare(start, s.best, s.cells).gain
	if lead >= leastGain {
		s.challenge(ctx, leader.list)
	}
	for _, c := range runners[:min(len(runners), maxSecondChances)] {
		s.secondChance(ctx, c, moved(start, c.list, failing))
	}
}

// secondChance adds a runner's edits for the cells that it mended and the best list does not.
// Credit is shared where several edits bear on a cell, so the combination may have taken the wrong one.
func (s *search) secondChance(ctx context.Context, c *candidate, mended []cell) {
	lacking := filter(moved(s.best, c.list, mended), func(at cell) bool { return chance(s.best, c.list, []cell{at}) <= 0.1 })
	l := s.with(s.best, filter(c.edits, func(e *edit) bool { return credit(e, lacking, nil) > 0 })...)
	if l == s.best || !s.guard.fits(l.overrides()) {
		return
	}
	if s.probe(ctx, l, s.best, lacking); len(moved(s.best, l, lacking)) > 0 {
		s.challenge(ctx, l)
	}
}

// race tries a candidate on the failing cells only, and reports whether it mended anything.
func (s *search) race(ctx context.Context, c *candidate, failing []cell) bool {
	if s.err != nil {
		return false
	}
	c.list = s.with(s.best, c.edits...)
	if s.fill(ctx, c.list, failing, s.glance()); s.promising(c, failing) {
		s.probe(ctx, c.list, s.best, failing)
	}
	s.attempts = append(s.attempts, attempt{round: c.round, origin: c.origin, edits: c.edits, list: c.list, over: s.best, raced: true})
	return s.promising(c, failing)
}

// promising reports whether a candidate leads, mends a cell, or trails by less than a large noise could explain.
func (s *search) promising(c *candidate, failing []cell) bool {
	d := compare(s.best, c.list, failing)
	return d.gain > 0 || s.noisy(d) && d.gain > -d.noise || len(moved(s.best, c.list, failing)) > 0
}

// recheck measures the best list again on the cells that a runner mends on thin evidence.
// Cells are raced because they failed, so one that was only unlucky looks mended by any text.
func (s *search) recheck(ctx context.Context, runners []*candidate, failing []cell) {
	s.fill(ctx, s.best, filter(failing, func(at cell) bool {
		return slices.ContainsFunc(runners, func(c *candidate) bool {
			return shift(s.best, c.list, at) >= clearMove && chance(s.best, c.list, []cell{at}) > beyondLuck
		})
	}), recheckRuns)
}

// moved lists the cells that b clearly lifts above a.
func moved(a, b *list, cells []cell) []cell {
	return filter(cells, func(c cell) bool { return shift(a, b, c) >= clearMove })
}

// rank sorts the runners, best first, after a run-off among the top three, and credits their edits.
func (s *search) rank(ctx context.Context, runners []*candidate, failing []cell) []*candidate {
	order := func() {
		for _, c := range runners {
			c.gain = compare(s.best, c.list, failing).gain
		}
		slices.SortStableFunc(runners, func(a, b *candidate) int {
			return cmp.Or(cmp.Compare(b.gain, a.gain), cmp.Compare(length(a.edits), length(b.edits)))
		})
	}
	order()
	for i := min(len(runners), 3) - 1; i > 0; i-- {
		s.settle(ctx, runners[0].list, runners[i].list, failing)
		order()
	}
	if len(runners) > 0 {
		s.settle(ctx, s.best, runners[0].list, failing)
		order()
	}
	for _, c := range runners {
		for _, e := range c.edits {
			e.moved = map[cell]float64{}
			for _, at := range failing {
				if bears(e, at, s.best, c.list) {
					e.moved[at] = shift(s.best, c.list, at)
				}
			}
		}
	}
	return runners
}

// length is how many bytes the edits add.
func length(edits []*edit) int {
	n := 0
	for _, e := range edits {
		n += len(e.New) - len(e.Old)
	}
	return n
}

// credit sums what an edit's candidate moved on the cells that the edit bears on, beyond what is covered already.
func credit(e *edit, cells []cell, covered map[cell]float64) float64 {
	var sum float64
	for _, c := range cells {
		if d := e.moved[c]; d > 0 {
			sum += max(0, d-covered[c])
		} else {
			sum += d
		}
	}
	return steady(sum)
}

// combine starts from the leader's edits that have credit, and adds those of the other runners
// that clearly mend something more. A later edit displaces one to the same target only if it has more credit.
func (s *search) combine(runners []*candidate, failing []cell) *list {
	var chosen []*edit
	for i, c := range runners {
		others := slices.Clone(chosen)
		for _, e := range byCredit(c.edits, failing) {
			rivals := filter(others, func(o *edit) bool { return o.Target == e.Target })
			covered := coverage(filter(others, func(o *edit) bool { return o.Target != e.Target }))
			worth := credit(e, failing, covered)
			for _, rival := range rivals {
				worth -= credit(rival, failing, covered)
			}
			// Among many runners some edit always looks good by luck, so the bar rises with the noise.
			bar := 0.0
			if i > 0 {
				borne := filter(failing, func(at cell) bool { return bears(e, at, s.best, c.list) })
				bar = max(leastGain, 1.5*compare(s.best, c.list, borne).noise)
			}
			next := append(filter(chosen, func(o *edit) bool { return o.Target != e.Target }), e)
			if steady(worth-bar) > 0 && s.guard.fits(overridesOf(slices.Concat(s.best.edits, next))) {
				chosen = next
			}
		}
	}
	return s.with(s.best, chosen...)
}

// coverage is, for each cell, the most that any of the edits is credited with.
func coverage(edits []*edit) map[cell]float64 {
	covered := map[cell]float64{}
	for _, e := range edits {
		for c, d := range e.moved {
			covered[c] = max(covered[c], d)
		}
	}
	return covered
}

// byCredit sorts a copy of the edits, the most credit first.
func byCredit(edits []*edit, cells []cell) []*edit {
	return slices.SortedStableFunc(slices.Values(edits), func(a, b *edit) int {
		return cmp.Compare(credit(b, cells, nil), credit(a, cells, nil))
	})
}
