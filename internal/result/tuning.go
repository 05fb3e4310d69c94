package result

import (
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// Tuning is the outcome of the search for better descriptions, for one agent model.
// A suite's models share all of it but Confirmation and the token counts.
type Tuning struct {
	// Outcome is one sentence: what was found, or why nothing is suggested.
	Outcome string `json:"outcome"`
	// Changes is empty unless the set was confirmed.
	Changes []Change `json:"changes,omitempty"`
	// Confirmation is present whenever a set reached that step, also if it failed there.
	Confirmation *Confirmation `json:"confirmation,omitempty"`
	// TokensBefore and TokensAfter are the mean size of a first request in the confirmation.
	TokensBefore int `json:"tokens_before,omitempty"`
	TokensAfter  int `json:"tokens_after,omitempty"`
	// Growth is how much longer the confirmed or failed set makes the tool list, as a fraction.
	Growth   float64    `json:"growth,omitempty"`
	Attempts []Attempt  `json:"attempts,omitempty"`
	Stuck    []Stuck    `json:"stuck,omitempty"`
	Practice []Practice `json:"practice,omitempty"`
}

// A Practice is a model's rewording of an open scenario. It takes no part in the confirmation.
type Practice struct {
	Scenario string `json:"scenario"`
	Prompt   string `json:"prompt"`
	// Searched means that an agent failed it, so that the rewriter saw it and candidates ran on it.
	Searched bool `json:"searched"`
}

// A Change is one suggested description.
type Change struct {
	toolset.Edit
	Reason string `json:"reason"`
	// Origin says where the text came from: a seed file, a rewriter, or the diagnosis.
	Origin string   `json:"origin"`
	Mends  []string `json:"mends,omitempty"`
}

// A Confirmation compares the old and the new text on trials that the search did not use.
type Confirmation struct {
	// Gain covers the suite's own scenarios, held-out ones included. It is the figure to report.
	Gain
	// HeldOut covers only prompts that the rewriter never saw. It is nil if there were none.
	HeldOut *Gain `json:"held_out,omitempty"`
	// Generated means that the held-out prompts are a model's rewordings of the suite's.
	Generated bool     `json:"held_out_generated,omitempty"`
	Scenarios []Paired `json:"scenarios"`
}

// A Gain is a difference in strict success, with its 95% interval.
type Gain struct {
	Before   score.Summary `json:"before"`
	After    score.Summary `json:"after"`
	Change   float64       `json:"change"`
	Interval [2]float64    `json:"interval"`
}

// Paired holds one scenario's confirmation trials.
type Paired struct {
	Definition suite.Scenario `json:"definition"`
	// Generated marks a rewording.
	Generated bool   `json:"generated,omitempty"`
	Before    Sample `json:"before"`
	After     Sample `json:"after"`
}

// An Attempt is a candidate, or part of one, and what became of it.
type Attempt struct {
	Round  int            `json:"round"`
	Origin string         `json:"origin"`
	Edits  []toolset.Edit `json:"edits,omitempty"`
	// Change is its difference in strict success during the search, over Trials trials. It is optimistic.
	Change float64 `json:"change"`
	Trials int     `json:"trials"`
	Kept   bool    `json:"kept"`
	// Cause says why it was kept or discarded.
	Cause string `json:"cause"`
}

// Stuck is a failing scenario that no wording moved: likely a fault of tool design or of the scenario.
type Stuck struct {
	Scenario string `json:"scenario"`
	Evidence string `json:"evidence"`
}
