package tune

import (
	"cmp"
	"context"
	"slices"
)

// maxRemovals limits the lists that trimming tries for single edits.
const maxRemovals = 4

// trim removes the edits of the best list that do not earn their place. An edit that alone bears on
// a mended cell has earned it. Those that bear on no gain go together; the rest are removed one at a time.
func (s *search) trim(ctx context.Context) {
	if len(s.best.edits) < 2 {
		return
	}
	s.in.progress("trimming %s", count(len(s.best.edits), "edit"))
	if idle := filter(s.best.edits, func(e *edit) bool { return len(s.lifted(e)) == 0 }); len(idle) < len(s.best.edits) {
		s.shrink(ctx, s.without(s.best, idle...))
	}
	doubtful := slices.SortedStableFunc(slices.Values(s.best.edits), func(a, b *edit) int {
		return cmp.Or(cmp.Compare(len(s.lifted(a)), len(s.lifted(b))), cmp.Compare(length([]*edit{b}), length([]*edit{a})))
	})
	lean, tries := s.best, 0
	for _, e := range doubtful {
		if tries == maxRemovals || len(lean.edits) == 1 || s.alone(e, lean) {
			continue
		}
		tries++
		cells := s.lifted(e)
		if len(cells) == 0 {
			cells = filter(s.cells, func(c cell) bool { return shift(s.base, s.best, c) > 0 })
		}
		if v := s.without(lean, e); s.holds(ctx, v, cells) {
			lean = v
		}
	}
	s.shrink(ctx, lean)
}

// lifted lists the cells that the best list improves and that the edit bears on.
func (s *search) lifted(e *edit) []cell {
	return filter(s.cells, func(c cell) bool { return shift(s.base, s.best, c) > 0 && bears(e, c, s.base) })
}

// alone reports whether e is the only edit of l that bears on some improved cell.
func (s *search) alone(e *edit, l *list) bool {
	return slices.ContainsFunc(s.lifted(e), func(c cell) bool {
		return !slices.ContainsFunc(l.edits, func(o *edit) bool { return o != e && bears(o, c, s.base) })
	})
}

// holds reports whether l does about as well as the best list on the cells.
func (s *search) holds(ctx context.Context, l *list, cells []cell) bool {
	s.probe(ctx, l, s.best, cells)
	s.settle(ctx, s.best, l, cells)
	measured := !slices.ContainsFunc(cells, func(c cell) bool { return l.sample(c).n() == 0 })
	return s.err == nil && measured && compare(s.best, l, cells).gain > -clearMove
}

// shrink makes a shorter list the best if it holds on every cell: any edit can move unrelated scenarios.
func (s *search) shrink(ctx context.Context, l *list) {
	if l == s.best || !s.holds(ctx, l, moved(s.base, s.best, s.cells)) || !s.holds(ctx, l, s.cells) {
		return
	}
	if len(s.broken(ctx, l, s.cells)) == 0 && compare(s.base, l, s.cells).gain >= leastGain {
		for _, e := range novel(s.best, l) {
			s.attempts = append(s.attempts, attempt{
				round: s.round, origin: e.origin, edits: []*edit{e}, cause: "trimmed: the set does as well without it",
			})
		}
		s.best = l
	}
}
