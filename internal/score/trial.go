// Package score judges trials against their scenario and sums them up. It does no I/O.
package score

import (
	"encoding/json"

	"toolhone/internal/chat"
)

// A Trial is one attempt at a scenario that the provider and the harness did not break.
type Trial struct {
	Number int    `json:"number"`
	Calls  []Call `json:"calls"`
	// Answer is the start of the model's last text.
	Answer string     `json:"answer,omitempty"`
	Score  Score      `json:"score"`
	Usage  chat.Usage `json:"usage,omitzero"`
	// PromptTokens is the size of the first request, as the provider counted it.
	PromptTokens int `json:"prompt_tokens,omitempty"`
}

// A Call is a tool call that the model made, and what came of it.
type Call struct {
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
	// Malformed holds arguments that were no JSON object.
	Malformed string `json:"malformed,omitempty"`
	// Result is the start of the tool's answer, and Digest a short hash of all of it.
	Result  string `json:"result,omitempty"`
	Digest  string `json:"digest,omitempty"`
	IsError bool   `json:"error,omitempty"`
	Canned  bool   `json:"canned,omitempty"`
	// Fault says how the tool hung, crashed the server or answered too much. It fails the trial.
	Fault string `json:"fault,omitempty"`
}

// A Score holds a trial's four measures.
type Score struct {
	Hit         bool `json:"hit"`
	ArgsCorrect bool `json:"args_correct"`
	Extra       bool `json:"extra_calls"`
	Strict      bool `json:"strict"`
}

// A Summary holds rates from 0 to 1. For several scenarios, each is the mean of theirs.
type Summary struct {
	StrictSuccess  float64 `json:"strict_success"`
	HitRate        float64 `json:"hit_rate"`
	ArgCorrectness float64 `json:"arg_correctness"`
	ExtraCallRate  float64 `json:"extra_call_rate"`
	// Interval is the 95% interval of StrictSuccess on these scenarios.
	Interval [2]float64 `json:"interval"`
	// PassK estimates the chance that all of K trials of a scenario pass.
	PassK  float64 `json:"pass_k"`
	K      int     `json:"k"`
	Passed int     `json:"passed"`
	Trials int     `json:"trials"`
}
