package tune

import (
	"cmp"
	"context"
	"slices"
)

// maxRepairs limits the variants tried for one list that breaks a scenario.
const maxRepairs = 4

// challenge measures a list on every search cell, repairs it if it breaks one, and makes it the best if it is.
func (s *search) challenge(ctx context.Context, l *list) {
	tries := maxRepairs
	for l != nil && l != s.best && s.err == nil {
		s.probe(ctx, l, s.best, s.cells)
		broken := s.broken(ctx, l, s.cells)
		if len(broken) == 0 {
			s.settle(ctx, s.best, l, s.cells)
		}
		s.note(l, s.best, broken)
		if len(broken) == 0 {
			if s.err == nil && compare(s.best, l, s.cells).gain >= leastGain {
				s.best = l
			}
			return
		}
		intact := filter(s.cells, func(c cell) bool { return !slices.Contains(broken, c) })
		if compare(s.best, l, intact).gain < leastGain {
			return
		}
		l = s.repair(ctx, l, broken, &tries)
	}
}

// broken lists the cells that l does much worse than the current text, buying more trials of any that look so.
// The trials of l come first: they need no change of tool list, and often settle it.
func (s *search) broken(ctx context.Context, l *list, cells []cell) []cell {
	suspect := func(c cell) bool { return shift(s.base, l, c) <= -clearMove }
	sure := func(c cell) bool { return fell(s.base, l, c, clearMove, 0.03) }
	open := func(c cell) bool { return suspect(c) && !sure(c) }
	s.fill(ctx, l, filter(cells, open), max(2*s.runs, 6))
	again := filter(cells, open)
	s.fill(ctx, l, again, max(3*s.runs, 10))
	s.fill(ctx, s.base, filter(again, open), max(3*s.runs, 10))
	return filter(cells, sure)
}

// repair looks for a variant of l that passes the broken cells again, trying each on those cells alone.
// It falls back on one that mends some of them.
func (s *search) repair(ctx context.Context, l *list, broken []cell, tries *int) *list {
	s.in.progress("repairing a set that breaks %s", names(broken))
	for _, v := range s.variants(l, broken) {
		if *tries == 0 || s.err != nil {
			break
		}
		*tries--
		s.probe(ctx, v, l, broken)
		still := filter(broken, func(c cell) bool { return shift(s.base, v, c) <= -clearMove })
		if len(still) == 0 {
			return v
		}
		s.note(v, s.best, still)
		if len(still) < len(broken) {
			return s.repair(ctx, v, still, tries)
		}
	}
	return nil
}

// variants lists the untried repairs of l, likeliest first. For each edit under suspicion they swap it for
// another text with credit, or drop it; after the first, they add a text for a tool that lost its scenario.
func (s *search) variants(l *list, broken []cell) []*list {
	var out []*list
	add := func(v *list) {
		untried := slices.ContainsFunc(broken, func(c cell) bool { return v.sample(c).n() == 0 })
		if untried && !slices.Contains(out, v) && s.guard.fits(v.overrides()) {
			out = append(out, v)
		}
	}
	spare := byCredit(filter(s.pool, func(e *edit) bool { return !slices.Contains(l.edits, e) }), s.cells)
	for i, e := range s.suspects(l, broken) {
		if j := slices.IndexFunc(spare, func(o *edit) bool { return o.Target == e.Target && credit(o, s.cells, nil) >= leastGain }); j >= 0 {
			add(s.with(l, spare[j]))
		}
		// Dropping the edit restores the best list's text at that place.
		add(s.listOf(slices.Concat(s.best.edits, filter(novel(l, s.best), func(o *edit) bool { return o != e }))))
		if j := slices.IndexFunc(spare, func(o *edit) bool {
			_, taken := l.overrides()[o.Target]
			return !taken && slices.ContainsFunc(broken, func(c cell) bool { return expects(c, o.Tool) })
		}); i == 0 && j >= 0 {
			add(s.with(l, spare[j]))
		}
	}
	return out
}

// suspects sorts the new edits of l by blame: first those to a tool that drew the broken cells' calls,
// then those to a tool that they expect, and among equals those with the least credit.
func (s *search) suspects(l *list, broken []cell) []*edit {
	blame := func(e *edit) (n int) {
		for _, c := range broken {
			if expects(c, e.Tool) {
				n += 2
			} else if strays(l.sample(c), e.Tool) {
				n += 3
			}
		}
		return n
	}
	return slices.SortedStableFunc(slices.Values(novel(l, s.best)), func(a, b *edit) int {
		return cmp.Or(cmp.Compare(blame(b), blame(a)), cmp.Compare(credit(a, s.cells, nil), credit(b, s.cells, nil)))
	})
}
