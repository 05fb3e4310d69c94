package tune

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"toolhone/internal/suite"
)

const (
	// maxRewordings limits the generated prompts, each of which costs as much to confirm as a scenario.
	maxRewordings = 12
	// rewordNumber keeps the request apart from the rounds' in the cache.
	rewordNumber = 10000
)

var errNoRewording = errors.New("no request was reworded with its values kept")

// reword asks for held-out prompts where the suite has none. The request shows no description,
// and no request for descriptions follows it.
func (s *search) reword(ctx context.Context) []suite.Scenario {
	if s.err != nil || !s.in.rewrites() || slices.ContainsFunc(s.in.Suite.Scenarios, func(sc suite.Scenario) bool { return sc.Holdout }) {
		return nil
	}
	s.in.progress("asking %s to reword the prompts", s.in.Rewriter.Name())
	// Those that the best list mends come first.
	originals := s.scenarios(slices.Concat(moved(s.base, s.best, s.cells), s.cells), maxRewordings)
	var b strings.Builder
	b.WriteString("Reword each request below as a different person would type it. Ask for exactly the same thing, in other words.\n" +
		"Keep every name, number, path and quoted text exactly. Add no detail and name no tool.\n" +
		`Reply with one JSON object and nothing else: {"<id>": "<reworded request>"}` + "\n\n")
	for _, sc := range originals {
		b.WriteString(rewordEntry(sc))
	}
	var out []suite.Scenario
	_, s.err = s.ask(ctx, b.String(), rewordNumber, func(text string) error {
		var prompts map[string]string
		if err := json.Unmarshal([]byte(braced(text)), &prompts); err != nil {
			return errors.New("it is not a JSON object of strings")
		}
		for _, sc := range originals {
			if prompt := strings.TrimSpace(prompts[sc.ID]); s.faithful(sc, prompt) && !repeats(prompt, s.practice) {
				sc.ID, sc.Prompt, sc.Holdout = sc.ID+"~reworded", prompt, true
				out = append(out, sc)
			}
		}
		if len(out) == 0 {
			return errNoRewording
		}
		return nil
	})
	return out
}

// scenarios lists the first few of the suite's own scenarios among the cells, each once.
func (s *search) scenarios(cells []cell, most int) []suite.Scenario {
	var out []suite.Scenario
	for _, c := range filter(cells, s.own) {
		if len(out) < most && !slices.ContainsFunc(out, func(sc suite.Scenario) bool { return sc.ID == c.scenario.ID }) {
			out = append(out, *c.scenario)
		}
	}
	return out
}

func rewordEntry(sc suite.Scenario) string {
	entry := fmt.Sprintf("%s: %s\n", quote(sc.ID, 200), quote(sc.Prompt, 1000))
	if keep := literals(sc); len(keep) > 0 {
		entry += fmt.Sprintf("  keep: %q\n", keep)
	}
	return entry
}

// repeats reports whether one of the scenarios has this prompt, case and punctuation aside.
func repeats(prompt string, scenarios ...[]suite.Scenario) bool {
	now := keys(words(prompt))
	return slices.ContainsFunc(slices.Concat(scenarios...), func(sc suite.Scenario) bool { return slices.Equal(now, keys(words(sc.Prompt))) })
}

// literals lists the expected arguments' values that the prompt spells out.
func literals(sc suite.Scenario) []string {
	return filter(argValues(sc), func(v string) bool { return containsFold(sc.Prompt, v) })
}

// faithful reports whether a rewording is new, can still be answered with the expected arguments, and gives no tool away.
func (s *search) faithful(sc suite.Scenario, prompt string) bool {
	now, was := keys(words(prompt)), keys(words(sc.Prompt))
	return len(now) > 0 && !slices.Equal(now, was) && len(prompt) <= 3*len(sc.Prompt)+200 &&
		!strings.ContainsFunc(prompt, invisible) &&
		!slices.ContainsFunc(literals(sc), func(v string) bool { return !containsFold(prompt, v) }) &&
		!slices.ContainsFunc(s.in.Tools.Names(), func(name string) bool {
			name = strings.ToLower(name)
			return slices.Contains(now, name) && !slices.Contains(was, name)
		})
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
