package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Same reports whether two scenarios are the same test. Lines, tags and the draft and holdout marks do not count.
func (s Scenario) Same(t Scenario) bool {
	a, errA := s.essence()
	b, errB := t.essence()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

func (s Scenario) essence() ([]byte, error) {
	s.Tags, s.Draft, s.Holdout = nil, false, false
	s.Ordered = s.Ordered && len(s.Expect) > 1
	s.Forbidden, s.Helpers = sorted(s.Forbidden), sorted(s.Helpers)
	expect := make([]Expect, len(s.Expect))
	for i, e := range s.Expect {
		expect[i] = Expect{Tools: sorted(e.Tools), Args: e.Args}
	}
	s.Expect = expect
	return json.Marshal(s)
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Tools lists every tool that the scenario expects, each once.
func (s Scenario) Tools() []string {
	var names []string
	for _, e := range s.Expect {
		for _, name := range e.Tools {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// LineOf returns the line of a key path, or of the nearest key around it.
// Paths follow the file: "expected_args.query", "expected_calls.0.tool", "helper_tools.1".
func (s Scenario) LineOf(path string) int { return lineOf(s.Lines, path, s.Line) }

// LineOf returns the line of a key path outside the scenarios, or of the nearest key around it.
func (s *Suite) LineOf(path string) int { return lineOf(s.Lines, path, 1) }

func lineOf(lines map[string]int, path string, fallback int) int {
	for path != "" {
		if line, ok := lines[path]; ok {
			return line
		}
		path = path[:max(strings.LastIndex(path, "."), 0)]
	}
	return fallback
}

// UnmarshalJSON reads a scenario of a saved run, toolhone's or Toolmetry's.
func (s *Scenario) UnmarshalJSON(data []byte) error {
	type fields Scenario
	var saved struct {
		fields
		Tool     any            `json:"expected_tool"`
		Args     map[string]any `json:"expected_args"`
		MaxCalls *int           `json:"max_calls"`
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(&saved); err != nil {
		return err
	}
	*s = Scenario(saved.fields)
	if saved.Tool != nil {
		e := Expect{Args: saved.Args}
		list, ok := saved.Tool.([]any)
		if !ok {
			list = []any{saved.Tool}
		}
		for _, item := range list {
			name, ok := item.(string)
			if !ok {
				return fmt.Errorf("scenario %q: expected_tool must be a tool's name or a list of names", s.ID)
			}
			e.Tools = append(e.Tools, name)
		}
		s.Expect = []Expect{e}
	}
	for _, e := range s.Expect {
		settleNumbers(e.Args)
	}
	s.MaxCalls = len(s.Expect)
	if saved.MaxCalls != nil {
		s.MaxCalls = *saved.MaxCalls
	}
	return nil
}

// settleNumbers gives the numbers in v the types that the loader gives them.
func settleNumbers(v any) any {
	switch v := v.(type) {
	case json.Number:
		return number(v)
	case []any:
		for i := range v {
			v[i] = settleNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = settleNumbers(v[key])
		}
	}
	return v
}

// number is a float64, unless that would lose digits of a whole number.
func number(n json.Number) any {
	f, err := n.Float64()
	if err != nil || math.Abs(f) >= 1<<53 && !strings.ContainsAny(string(n), ".eE") {
		return n
	}
	return f
}

// Only returns a copy with the scenarios whose id or tag matches one of the glob patterns.
// With no patterns it keeps them all.
func (s *Suite) Only(patterns []string) *Suite {
	wanted := func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			// To path.Match a slash is a boundary; in an id it is a letter like any other.
			ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
			return ok || pattern == name
		})
	}
	out := *s
	out.Scenarios = slices.DeleteFunc(slices.Clone(s.Scenarios), func(sc Scenario) bool {
		return len(patterns) > 0 && !wanted(sc.ID) && !slices.ContainsFunc(sc.Tags, wanted)
	})
	return &out
}

// Nearest returns the name that a mistyped one most likely means, if any is close.
func Nearest(name string, names []string) (string, bool) {
	const longest = 200 // the distance takes quadratic time
	typed := squash(name)
	best, least := "", math.MaxInt
	for _, candidate := range names {
		known := squash(candidate)
		if typed == "" || max(len(typed), len(known)) > longest {
			continue
		}
		distance := levenshtein.ComputeDistance(typed, known)
		shorter := min(len(typed), len(known))
		near := distance <= (shorter+1)/3 || distance == 2 && slices.Equal(letters(typed), letters(known))
		within := shorter >= 4 && (strings.Contains(known, typed) || strings.Contains(typed, known))
		if (near || within) && distance < least {
			best, least = candidate, distance
		}
	}
	return best, least != math.MaxInt
}

func letters(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }

// squash drops what tells maxCalls from max_calls.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
