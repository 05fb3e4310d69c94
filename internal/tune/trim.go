package tune

import (
	"cmp"
	"context"
	"slices"
)

// trim removes the edits of the best list that do not earn their place. An edit that alone bears on
// a mended cell has earned it. Those that bear on no gain go together; each of the rest is tried without.
func (s *search) trim(ctx context.Context) {
	if len(s.best.edits) < 2 {
		return
	}
	s.in.progress("trimming %s", count(len(s.best.edits), "edit"))
	s.shed(ctx, filter(s.best.edits, func(e *edit) bool { return len(s.lifted(e)) == 0 }))
	doubtful := slices.SortedStableFunc(slices.Values(s.best.edits), func(a, b *edit) int {
		return cmp.Or(cmp.Compare(len(s.lifted(a)), len(s.lifted(b))), cmp.Compare(length([]*edit{b}), length([]*edit{a})))
	})
	lean := s.best
	for _, e := range doubtful {
		if cells := s.lifted(e); len(cells) > 0 && !s.alone(e, lean) && s.holds(ctx, s.without(lean, e), cells) {
			lean = s.without(lean, e)
		}
	}
	s.shed(ctx, novel(s.best, lean))
}

// shed removes the edits together, or by halves where some of them work from afar.
func (s *search) shed(ctx context.Context, edits []*edit) {
	if len(edits) == 0 || s.shrink(ctx, s.without(s.best, edits...)) || len(edits) == 1 {
		return
	}
	s.shed(ctx, edits[:len(edits)/2])
	s.shed(ctx, edits[len(edits)/2:])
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
func (s *search) shrink(ctx context.Context, l *list) bool {
	if l == s.base || !s.holds(ctx, l, moved(s.base, s.best, s.cells)) || !s.holds(ctx, l, s.cells) ||
		len(s.broken(ctx, l, s.cells)) > 0 || compare(s.base, l, s.cells).gain < leastGain {
		return false
	}
	for _, e := range novel(s.best, l) {
		s.noteTrimmed(e)
	}
	s.best = l
	return true
}

// noteTrimmed keeps the trimmed edits of one candidate in one attempt.
func (s *search) noteTrimmed(e *edit) {
	const cause = "trimmed: the set does as well without this"
	i := slices.IndexFunc(s.attempts, func(a attempt) bool { return a.cause == cause && a.origin == e.origin })
	if i < 0 {
		i, s.attempts = len(s.attempts), append(s.attempts, attempt{round: e.round, origin: e.origin, cause: cause})
	}
	s.attempts[i].edits = append(s.attempts[i].edits, e)
}
