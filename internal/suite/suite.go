// Package suite reads scenario files. Mistakes are reported together, each with its line and fix.
package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Placeholder stands for a trial's own folder in a suite file.
const Placeholder = "{{sandbox}}"

// SandboxPath is the one path that the model sees for every trial's sandbox.
// Scenarios and canned results are loaded with it in place of [Placeholder].
const SandboxPath = "/sandbox"

// A Suite is a server and the scenarios to run against it.
// Paths of files are resolved against the suite's folder, ready to open.
type Suite struct {
	Name, Description string
	File              string
	Server            Server
	// Setup is a shell command run before each trial. It may hold [Placeholder].
	Setup string
	// SetupScript is the setup-sandbox.sh beside the suite, if there is one.
	SetupScript string
	Fixtures    string
	// Overrides is an overrides file that ships with the server.
	Overrides string
	// Recording holds model turns to replay when no model is set up.
	Recording string
	// Regenerate is a shell command that formats and regenerates files after a patch.
	Regenerate string
	// MaxIterations limits the model's turns in a trial. Zero means the default.
	MaxIterations int
	// Execute says which tools without a canned result really run.
	Execute Execute
	// Results are canned results by tool.
	Results   map[string]Canned
	Optimize  Optimize
	Scenarios []Scenario
	// Lines maps a key path outside the scenarios, such as "results.send_mail", to its line.
	Lines map[string]int
	// Warnings are likely mistakes in how the file is written. They do not stop it from loading.
	Warnings []Problem
}

// Execute says which tools really run.
type Execute string

// The values of the execute key. The zero value means ExecuteAll.
const (
	ExecuteAll      Execute = "all"
	ExecuteReadOnly Execute = "read-only"
	ExecuteNone     Execute = "none"
)

// Server says how to reach the server. Its strings may hold [Placeholder] and ${VAR}, unexpanded.
type Server struct {
	Build   string
	Command string
	Args    []string
	Env     map[string]string
	// Reuse keeps one process for each worker, not one for each trial.
	Reuse bool
	// URL is an HTTP server. With Command, the suite starts it and waits for it; {{port}} is a free port.
	URL     string
	Headers map[string]string
	// Transport is "http" or "sse". Empty tries them in that order.
	Transport string
	// Tools is a saved tools/list result, used in place of a server.
	Tools string
	// Timeout limits one tool call. Zero means the default.
	Timeout time.Duration
}

// Canned is a tool result given in place of running the tool.
type Canned struct {
	Text    string `json:"text"`
	IsError bool   `json:"error,omitempty"`
}

// Optimize steers the rewriting of descriptions.
type Optimize struct {
	// Freeze lists tools whose text must not change.
	Freeze []string
	// Style is the house style, given to the rewriter.
	Style string
	// Seeds are overrides files, or folders of them, to try as candidates.
	Seeds []string
	// MaxLength limits a description in characters, MaxGrowth the list's growth as a fraction. Zero means the default.
	MaxLength int
	MaxGrowth float64
}

// A Scenario is a request and the calls that answer it.
// Saved runs hold it under the suite file's own keys.
type Scenario struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt"`
	// System is the scenario's system prompt, or else the suite's.
	System  string `json:"system,omitempty"`
	History []Turn `json:"history,omitempty"`
	// Expect is what expected_tool and expected_args, or expected_calls, ask for. Empty means no tool at all.
	Expect  []Expect `json:"expected_calls"`
	Ordered bool     `json:"ordered,omitempty"`
	// Forbidden tools fail the trial. Helpers do not count towards MaxCalls.
	Forbidden []string `json:"forbidden_tools,omitempty"`
	Helpers   []string `json:"helper_tools,omitempty"`
	// MaxCalls is always set: it defaults to the number of expected calls.
	MaxCalls   int               `json:"max_calls"`
	AllowError bool              `json:"allow_error,omitempty"`
	Results    map[string]Canned `json:"results,omitempty"`
	Tags       []string          `json:"tags,omitempty"`
	// Holdout keeps the scenario from the rewriter and the search. Draft marks it as not yet reviewed.
	Holdout bool `json:"holdout,omitempty"`
	Draft   bool `json:"draft,omitempty"`
	// Line is where the scenario starts; Lines maps its key paths, such as "expected_args.query", to theirs.
	Line  int            `json:"-"`
	Lines map[string]int `json:"-"`
}

// An Expect is one call that a scenario asks for.
type Expect struct {
	// Tools holds the acceptable tools, the preferred one first.
	Tools []string `json:"tools"`
	// Args holds JSON values and matchers such as {"$regex": "^a"}.
	Args map[string]any `json:"args,omitempty"`
}

// A Turn is an earlier message of the conversation, from "user" or "assistant".
type Turn struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// A Problem is a mistake, or a likely one, at a place in a file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Warning bool   `json:"warning,omitempty"`
	// Message gives the cause and the fix.
	Message string `json:"message"`
	// Subjects holds, one to a line, all that a grouped warning is about. Message may name only the first few.
	Subjects string `json:"-"`
}

func (p Problem) Error() string {
	if p.Warning {
		return fmt.Sprintf("%s:%d: warning: %s", p.File, p.Line, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Problems is an error that lists every mistake found, one to a line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Sorted returns the problems in file and line order, each once.
func (ps Problems) Sorted() Problems {
	return slices.Compact(slices.SortedFunc(slices.Values(ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	}))
}
