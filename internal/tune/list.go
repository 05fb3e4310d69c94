package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// Trial numbers start here. Lower ones belong to the gate, which must not replay
// the lucky trials of a suggestion once that is the current text.
const (
	firstSearchTrial  = 10000
	firstConfirmTrial = 20000
)

// A cell is one scenario on one model.
type cell struct {
	model    int
	scenario *suite.Scenario
}

// cellsOf puts each of the scenarios on each model.
func (s *search) cellsOf(scenarios []suite.Scenario) []cell {
	var cells []cell
	for m := range s.in.Baseline {
		for i := range scenarios {
			cells = append(cells, cell{m, &scenarios[i]})
		}
	}
	return cells
}

// An edit is one proposed description.
type edit struct {
	toolset.Edit
	round          int
	origin, reason string
	// moved holds, for each cell that the edit bears on, how far its candidate moved that cell.
	moved map[cell]float64
}

// A sample is the trials of one cell under one list.
type sample struct {
	trials []score.Trial
	passed int
	// asked counts the trial numbers used, lost ones included.
	asked int
}

func (s *sample) add(trials ...score.Trial) {
	for _, t := range trials {
		s.trials = append(s.trials, t)
		if t.Score.Strict {
			s.passed++
		}
	}
}

func (s *sample) n() int        { return len(s.trials) }
func (s *sample) rate() float64 { return float64(s.passed) / float64(max(s.n(), 1)) }
func (s *sample) mixed() bool   { return s.passed > 0 && s.passed < s.n() }

// A list is a tool list, given as edits to the current text, with its trials.
type list struct {
	// edits are sorted by target, one to a target.
	edits   []*edit
	samples map[cell]*sample
	// confirming marks a list whose trials belong to the confirmation.
	confirming bool
}

func (l *list) sample(c cell) *sample {
	if l.samples == nil {
		l.samples = map[cell]*sample{}
	}
	if l.samples[c] == nil {
		l.samples[c] = &sample{}
	}
	return l.samples[c]
}

func (l *list) overrides() toolset.Overrides { return overridesOf(l.edits) }

func overridesOf(edits []*edit) toolset.Overrides {
	if len(edits) == 0 {
		return nil
	}
	o := toolset.Overrides{}
	for _, e := range edits {
		o[e.Target] = e.New
	}
	return o
}

// spent counts the list's trials.
func (l *list) spent() int {
	n := 0
	for _, s := range l.samples {
		n += s.n()
	}
	return n
}

// listOf returns the one list with these edits, so that no wording is paid for twice.
// Of two edits to one target, the later counts.
func (s *search) listOf(edits []*edit) *list {
	var own []*edit
	for _, e := range edits {
		own = append(slices.DeleteFunc(own, func(old *edit) bool { return old.Target == e.Target }), e)
	}
	slices.SortFunc(own, func(a, b *edit) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Param, b.Param))
	})
	for _, l := range s.lists {
		if slices.Equal(l.edits, own) {
			return l
		}
	}
	s.lists = append(s.lists, &list{edits: own})
	return s.lists[len(s.lists)-1]
}

func (s *search) with(l *list, edits ...*edit) *list {
	return s.listOf(slices.Concat(l.edits, edits))
}

func (s *search) without(l *list, edits ...*edit) *list {
	return s.listOf(filter(l.edits, func(e *edit) bool { return !slices.Contains(edits, e) }))
}

// novel lists the edits of l that other lacks.
func novel(l, other *list) []*edit {
	return filter(l.edits, func(e *edit) bool { return !slices.Contains(other.edits, e) })
}

// A bench runs trials. Its first error sticks: nothing runs after it.
type bench struct {
	in  Input
	err error
}

// fill brings each cell of l up to n trials, asking once more for any that are lost.
func (b *bench) fill(ctx context.Context, l *list, cells []cell, n int) {
	for range 2 {
		b.run(ctx, l, cells, n)
	}
}

func (b *bench) run(ctx context.Context, l *list, cells []cell, n int) {
	first, overrides := firstSearchTrial, l.overrides()
	if l.confirming {
		first = firstConfirmTrial
	}
	var jobs []Job
	var into []*sample
	for _, c := range cells {
		s := l.sample(c)
		for range n - s.n() {
			jobs = append(jobs, Job{c.model, overrides, *c.scenario, first + s.asked, !l.confirming})
			into = append(into, s)
			s.asked++
		}
	}
	if b.err = cmp.Or(b.err, ctx.Err()); b.err != nil || len(jobs) == 0 {
		return
	}
	trials, err := b.in.Lab.Run(ctx, jobs)
	if err == nil && len(trials) != len(jobs) {
		err = fmt.Errorf("asked for %d trials and got %d", len(jobs), len(trials))
	}
	if b.err = err; err != nil {
		return
	}
	for i, t := range trials {
		if t != nil {
			into[i].add(*t)
		}
	}
}

// glance is the number of trials in a first look at a cell.
func (s *search) glance() int { return max(2, (s.runs+1)/2) }

// probe measures l on cells, stopping after a glance where every trial only repeats what ref always does.
func (s *search) probe(ctx context.Context, l, ref *list, cells []cell) {
	s.fill(ctx, l, cells, s.glance())
	s.fill(ctx, l, filter(cells, func(c cell) bool {
		return l.sample(c).mixed() || l.sample(c).rate() != ref.sample(c).rate()
	}), s.runs)
}

// settle buys more trials of two lists while noise is large and could decide which is better.
// An agent that mostly does the same thing every time never pays for it.
func (s *search) settle(ctx context.Context, a, b *list, cells []cell) {
	for n := 2 * s.runs; n <= 3*s.runs; n += s.runs {
		d := compare(a, b, cells)
		if !s.noisy(d) || max(d.gain, -d.gain) > 2*d.noise {
			return
		}
		noisy := filter(cells, func(c cell) bool { return a.sample(c).mixed() || b.sample(c).mixed() })
		s.fill(ctx, b, noisy, n)
		s.fill(ctx, a, noisy, n)
	}
}

func (s *search) noisy(d difference) bool { return d.noise >= max(0.6, 0.05*float64(len(s.cells))) }

// bears reports whether an edit is to a tool that the cell expects, or that its failed trials called under these lists.
func bears(e *edit, c cell, lists ...*list) bool {
	return expects(c, e.Tool) || slices.ContainsFunc(lists, func(l *list) bool { return strays(l.sample(c), e.Tool) })
}

func expects(c cell, tool string) bool {
	return slices.ContainsFunc(c.scenario.Expect, func(x suite.Expect) bool { return slices.Contains(x.Tools, tool) })
}

// strays reports whether a failed trial called the tool.
func strays(s *sample, tool string) bool {
	return slices.ContainsFunc(s.trials, func(t score.Trial) bool {
		return !t.Score.Strict && slices.ContainsFunc(t.Calls, func(c score.Call) bool { return c.Name == tool })
	})
}

// diagnose explains the failures of l on the cells.
func (s *search) diagnose(l *list, cells []cell) []score.Finding {
	var observed []score.Observed
	for _, c := range cells {
		observed = append(observed, score.Observed{Scenario: *c.scenario, Trials: l.sample(c).trials})
	}
	return score.Diagnose(observed, s.in.Tools)
}
