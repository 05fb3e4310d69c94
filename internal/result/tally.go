package result

import (
	"slices"

	"toolhone/internal/score"
)

// Tally works out the suite's summaries, comparison, diagnosis and canned tools from its trials.
// status is how the suite as a whole moved.
func (s *Suite) Tally(status Status) {
	var all, base, head [][]score.Trial
	var observed []score.Observed
	s.Canned = nil
	for i := range s.Scenarios {
		sc := &s.Scenarios[i]
		sc.tally()
		if len(sc.Head.Trials) == 0 {
			continue
		}
		all = append(all, sc.Head.Trials)
		observed = append(observed, score.Observed{Scenario: sc.Definition, Trials: sc.Head.Trials})
		s.Canned = append(s.Canned, canned(sc.Head.Trials)...)
		if sc.Base != nil && len(sc.Base.Trials) > 0 {
			base, head = append(base, sc.Base.Trials), append(head, sc.Head.Trials)
		}
	}
	slices.Sort(s.Canned)
	s.Canned = slices.Compact(s.Canned)
	s.Summary = score.Total(all, 0)
	s.Diagnosis = score.Diagnose(observed, s.Tools)
	s.Base, s.Comparison = nil, nil
	if len(base) == 0 {
		return
	}
	s.Base = new(score.Total(base, 0))
	s.Comparison = &Comparison{Head: score.Total(head, 0), Status: status}
	s.Comparison.Change, s.Comparison.Interval = score.Difference(base, head)
}

func (sc *Scenario) tally() {
	sc.Head.Tally()
	if sc.Base != nil {
		sc.Base.Tally()
	}
	if sc.Former != nil {
		sc.Former.tally()
	}
}

// Tally works out the sample's summary.
func (s *Sample) Tally() {
	s.Summary = score.Summarize(slices.Concat(s.Trials, s.Extra))
}

func canned(trials []score.Trial) []string {
	var names []string
	for _, t := range trials {
		for _, call := range t.Calls {
			if call.Canned {
				names = append(names, call.Name)
			}
		}
	}
	return names
}

// Tally works out the gains from the scenarios' trials.
func (c *Confirmation) Tally() {
	for i := range c.Scenarios {
		c.Scenarios[i].Before.Tally()
		c.Scenarios[i].After.Tally()
	}
	if own := c.gain(func(p Paired) bool { return !p.Generated }); own != nil {
		c.Gain = *own
	}
	c.HeldOut = c.gain(func(p Paired) bool { return p.Generated || p.Definition.Holdout })
}

func (c *Confirmation) gain(counts func(Paired) bool) *Gain {
	var before, after [][]score.Trial
	for _, p := range c.Scenarios {
		if counts(p) {
			before, after = append(before, p.Before.Trials), append(after, p.After.Trials)
		}
	}
	if len(before) == 0 {
		return nil
	}
	g := &Gain{Before: score.Total(before, 0), After: score.Total(after, 0)}
	g.Change, g.Interval = score.Difference(before, after)
	return g
}
