package tune

import (
	"cmp"
	"context"
	"slices"
)

// maxRepairs limits how often one list is repaired, since a repair can break another scenario.
const maxRepairs = 3

// challenge measures a list on every search cell, repairs it if it breaks one, and makes it the best if it is.
func (s *search) challenge(ctx context.Context, l *list) {
	for repairs := 0; l != s.best && s.err == nil; repairs++ {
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
		if repairs == maxRepairs || compare(s.best, l, intact).gain < leastGain {
			return
		}
		l = s.repair(ctx, l, broken)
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
// It starts with the edit most likely to blame, and searches the others by halves if that is not it.
func (s *search) repair(ctx context.Context, l *list, broken []cell) *list {
	s.in.progress("repairing a set that breaks %s", names(broken))
	suspects := s.suspects(l, broken)
	if len(suspects) == 0 {
		return s.best
	}
	for _, v := range s.variants(l, suspects[0], broken) {
		switch still := s.stillBroken(ctx, v, l, broken); {
		case len(still) == 0:
			return v
		case len(still) < len(broken):
			return s.repair(ctx, v, still)
		}
	}
	slices.Reverse(suspects)
	passes := func(edits []*edit) bool {
		v := s.with(s.best, edits...)
		return s.guard.fits(v.overrides()) && len(s.stillBroken(ctx, v, l, broken)) == 0
	}
	// The first safe edits pass together, and the first unsafe do not.
	safe, unsafe := 0, len(suspects)-1
	for unsafe-safe > 1 {
		if mid := (safe + unsafe) / 2; passes(suspects[:mid]) {
			safe = mid
		} else {
			unsafe = mid
		}
	}
	if others := slices.Concat(suspects[:safe], suspects[safe+1:]); passes(others) {
		return s.with(s.best, others...)
	}
	return s.with(s.best, suspects[:safe]...)
}

// stillBroken measures v, a variant of l, on the cells that l breaks, and lists those that it breaks too.
func (s *search) stillBroken(ctx context.Context, v, l *list, broken []cell) []cell {
	if v == s.best {
		return nil
	}
	s.probe(ctx, v, l, broken)
	still := filter(broken, func(c cell) bool { return shift(s.base, v, c) <= -clearMove })
	if len(still) > 0 {
		s.note(v, s.best, still)
	}
	return still
}

// variants lists the repairs of l if e is to blame: another text with credit in its place,
// a new text for a tool that lost its scenario, or the best list's text back.
func (s *search) variants(l *list, e *edit, broken []cell) []*list {
	var out []*list
	spare := byCredit(filter(s.pool, func(o *edit) bool { return !slices.Contains(l.edits, o) }), s.cells)
	add := func(wanted func(*edit) bool) {
		if i := slices.IndexFunc(spare, wanted); i >= 0 {
			out = append(out, s.with(l, spare[i]))
		}
	}
	add(func(o *edit) bool { return o.Target == e.Target && credit(o, s.cells, nil) >= leastGain })
	add(func(o *edit) bool {
		_, taken := l.overrides()[o.Target]
		return !taken && slices.ContainsFunc(broken, func(c cell) bool { return expects(c, o.Tool) })
	})
	out = append(out, s.with(s.best, filter(novel(l, s.best), func(o *edit) bool { return o != e })...))
	return filter(out, func(v *list) bool { return s.guard.fits(v.overrides()) })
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
