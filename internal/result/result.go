// Package result is the document that a run produces: what --json prints,
// what is saved, and what every report is drawn from.
package result

import (
	"time"

	"toolhone/internal/chat"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// Format is the version of the document.
const Format = 1

// A Verdict is a run's outcome.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Regression   Verdict = "regression"
	Inconclusive Verdict = "inconclusive"
)

// A Run is the outcome of one command.
type Run struct {
	Format  int     `json:"format"`
	Verdict Verdict `json:"verdict"`
	// Reason is the cause of a regression or of no verdict. Lines after the first are detail, such as a server's log.
	Reason string `json:"reason,omitempty"`
	// Command is "measure", "optimize", "check" or "report".
	Command string    `json:"command"`
	Created time.Time `json:"created"`
	// BaseRef names what head was compared with.
	BaseRef string `json:"base_ref,omitempty"`
	// Replayed says which recording the model's turns came from, if they did.
	Replayed string `json:"replayed,omitempty"`
	// NoKey means that there was no model to ask, so only stored turns were used.
	NoKey bool `json:"no_key,omitempty"`
	// ReportOnly means that the verdict does not fail the check.
	ReportOnly bool `json:"report_only,omitempty"`
	// Suites has one entry for each suite and agent model, a suite's entries side by side.
	Suites []Suite `json:"suites"`
	// Patch puts every suite's suggestion into the repository.
	Patch *Patch `json:"patch,omitempty"`
	// Problems are lint findings; in a check, those that head newly brings.
	Problems []suite.Problem `json:"problems,omitempty"`
	// Notes are things to know that do not change the verdict.
	Notes []string `json:"notes,omitempty"`
	// Estimate is set by a dry run, which measures nothing.
	Estimate *Estimate `json:"estimate,omitempty"`
	// Usage covers the whole run, rewriter included.
	Usage chat.Usage `json:"usage"`
}

// New starts a run, which has no verdict yet.
func New(command string) *Run {
	return &Run{
		Format: Format, Verdict: Inconclusive, Command: command,
		Created: time.Now().UTC().Truncate(time.Second), Suites: []Suite{},
	}
}

// Failed is a run that err kept from starting.
func Failed(command string, err error) *Run {
	run := New(command)
	run.Reason = err.Error()
	return run
}

// An Estimate is what a run's planned trials would take.
type Estimate struct {
	Trials int        `json:"trials"`
	Usage  chat.Usage `json:"usage"`
	// SearchTrials is about how many more the search for better wording would take if scenarios fail.
	SearchTrials int `json:"search_trials,omitempty"`
}

// A Suite is one suite on one agent model.
type Suite struct {
	Suite string `json:"suite"`
	File  string `json:"file,omitempty"`
	Model string `json:"model"`
	// Summary is head's score, over all of its scenarios. It has no trials if head was not measured.
	Summary score.Summary `json:"summary"`
	// Base is base's score over the scenarios that both sides share unchanged. It is nil with nothing to compare.
	Base       *score.Summary `json:"base,omitempty"`
	Comparison *Comparison    `json:"comparison,omitempty"`
	// New marks a suite that base does not have, Removed one that head does not have.
	New     bool `json:"new,omitempty"`
	Removed bool `json:"removed,omitempty"`
	// Suggested holds the overrides that were kept; it is empty if none were.
	Suggested toolset.Overrides `json:"suggested"`
	Tuning    *Tuning           `json:"tuning,omitempty"`
	Scenarios []Scenario        `json:"scenarios"`
	// Diagnosis explains head's failures, the most frequent first.
	Diagnosis []score.Finding `json:"diagnosis,omitempty"`
	// ToolChanges is how head's tool list differs from base's.
	ToolChanges []toolset.Change `json:"tool_changes,omitempty"`
	// Canned lists tools whose results were canned; Unstable those that answered one call in different ways.
	Canned   []string `json:"canned_tools,omitempty"`
	Unstable []string `json:"unstable_tools,omitempty"`
	// Tools and BaseTools are what the model saw. Scoring needs them for schema defaults.
	Tools     toolset.Set `json:"tools,omitzero"`
	BaseTools toolset.Set `json:"base_tools,omitzero"`
}

// A Comparison sets head against base, on the scenarios that both share unchanged.
type Comparison struct {
	// Head is head's score on those scenarios: the figure to show beside base's.
	Head score.Summary `json:"head"`
	// Change is the difference in strict success, with its 95% interval.
	Change   float64    `json:"change"`
	Interval [2]float64 `json:"interval"`
	Status   Status     `json:"status"`
}

// A Status says in plain words how a scenario or a suite moved.
type Status string

// The statuses.
const (
	Same        Status = "same"
	WithinNoise Status = "within noise"
	Improved    Status = "improved"
	Unconfirmed Status = "drop not confirmed"
	Broke       Status = "broke"
	Unmeasured  Status = "not measured"
)

// An Edit says what the pull request did to a scenario.
type Edit string

// Scenarios with an Edit are listed apart and never count as a gain.
const (
	Added   Edit = "added"
	Edited  Edit = "edited"
	Deleted Edit = "removed"
)

// A Scenario holds one scenario's trials. Summaries of a suite use only the planned trials,
// since extra ones go where a drop is suspected; a scenario's own counts use both.
type Scenario struct {
	ID         string         `json:"id"`
	Definition suite.Scenario `json:"definition"`
	Head       Sample         `json:"head"`
	Base       *Sample        `json:"base,omitempty"`
	Status     Status         `json:"status,omitempty"`
	Edit       Edit           `json:"edit,omitempty"`
	// Former is base's version of an edited or removed scenario, run on both sides, so that
	// loosening it hides nothing. It is nil where head no longer has the tools that it expects.
	Former *Scenario `json:"former,omitempty"`
}

// A Sample is the trials of one scenario on one side.
type Sample struct {
	// Summary covers Trials and Extra.
	Summary score.Summary `json:"summary"`
	Trials  []score.Trial `json:"trials,omitempty"`
	// Extra trials were spent on a suspected drop.
	Extra []score.Trial `json:"extra_trials,omitempty"`
	// Lost counts trials that the provider or the harness broke for good. They are never scored.
	Lost int `json:"lost,omitempty"`
}

// A Patch is a change to the repository that was built and shown to give exactly the suggested descriptions.
type Patch struct {
	// Diff is in the form that git apply takes, with paths from the repository's root.
	Diff  string       `json:"diff"`
	Files []FileChange `json:"-"`
	// Applied lists the edits that Diff makes.
	Applied []toolset.Edit `json:"applied,omitempty"`
	// Unpatched lists those that it does not make. They are in the run's overrides file.
	Unpatched []Unpatched `json:"unpatched,omitempty"`
}

// A FileChange is one file of a [Patch]. Before is nil for a new file, After for a deleted one.
type FileChange struct {
	Path          string
	Before, After []byte
}

// Unpatched is an edit that could not be put into the source.
type Unpatched struct {
	toolset.Edit
	Suite  string `json:"suite"`
	Reason string `json:"reason"`
}
