package check

import (
	"fmt"

	"toolhone/internal/result"
)

// searchFactor is about how many trials a search and its confirmation take for each planned trial of head.
const searchFactor = 8

// estimate says what the planned trials would take, at a turn for each expected call and one to finish.
func (j *Job) estimate() {
	e := &result.Estimate{}
	for _, s := range j.planned() {
		if s.side == s.group.base && len(s.group.changes) == 0 {
			continue // it replays head
		}
		e.Trials++
		turn := s.group.agent.Estimate(j.trialPlan(s, 0).Request())
		for range min(len(s.scenario.Expect)+1, j.maxTurns(s.group.head)) {
			e.Usage.Add(turn)
		}
	}
	for _, p := range j.pairs {
		if j.o.Optimize && j.worthSearching(p) {
			e.SearchTrials += searchFactor * j.o.Runs * len(p.head.Suite.Scenarios) * len(p.groups)
		}
	}
	cost := fmt.Sprintf("$%.2f", e.Usage.CostUSD)
	if e.Usage.Unpriced {
		cost = "an unknown cost (set --price-in and --price-out)"
	}
	j.run.Estimate, j.run.ReportOnly = e, true
	j.run.Reason = fmt.Sprintf("dry run: %d trials would take about %d model calls, %d tokens and %s",
		e.Trials, e.Usage.LiveTurns, e.Usage.InputTokens+e.Usage.OutputTokens, cost)
	if e.SearchTrials > 0 {
		j.run.Reason += fmt.Sprintf("; if scenarios fail, the search for better wording takes about %d trials more, within the budget of $%.2f",
			e.SearchTrials, j.o.Budget)
	}
}
