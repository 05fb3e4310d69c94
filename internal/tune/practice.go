package tune

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"toolhone/internal/result"
	"toolhone/internal/suite"
)

// practiceNumber keeps the request apart from the others in the cache.
const practiceNumber = 20000

const practiceRequest = `Each request below was put to an agent that has tools. Write other ways to ask for exactly the same thing, as many as stated.
Write as different people would who have never seen the tools: in everyday words, with other verbs, some stating the need in place of a command. Each must leave a careful reader in no doubt of what is wanted.
Keep every name, number, path and quoted text exactly. Add no detail and name no tool.
Reply with one JSON object and nothing else: {"<id>": ["<request>", "<request>"]}

`

// practise has the open scenarios reworded, and adds to the search the rewordings that the agent fails.
// A good agent fails few of a suite's own prompts, which leaves the rewriter little to learn from.
func (s *search) practise(ctx context.Context) {
	if s.in.Practice == 0 {
		return
	}
	s.in.progress("asking %s for %s", s.in.Rewriter.Name(), count(s.in.Practice, "practice prompt"))
	s.practice = s.askForPractice(ctx)
	cells := s.cellsOf(s.practice)
	s.in.progress("measuring %s", count(len(s.practice), "practice prompt"))
	s.fill(ctx, s.base, cells, s.glance())
	s.fill(ctx, s.base, filter(cells, func(c cell) bool { return s.base.sample(c).rate() < 1 }), s.runs)
	for _, c := range cells {
		if sample := s.base.sample(c); sample.n() > 0 && steady(1-sample.rate()) >= clearMove {
			s.cells = append(s.cells, c)
			s.guard.seen.addScenario(*c.scenario)
			s.guard.involve(c, sample)
		}
	}
}

// askForPractice shares the prompts out among the open scenarios, those that fail first.
func (s *search) askForPractice(ctx context.Context) []suite.Scenario {
	originals := s.scenarios(slices.Concat(s.failing(), s.cells), s.in.Practice)
	share := func(i int) int { return (s.in.Practice - i + len(originals) - 1) / len(originals) }
	var entries strings.Builder
	for i, sc := range originals {
		fmt.Fprintf(&entries, "%s  write: %d\n", rewordEntry(sc), share(i))
	}
	var out []suite.Scenario
	malformed, err := s.ask(ctx, practiceRequest+entries.String(), practiceNumber, func(text string) error {
		var prompts map[string][]string
		if err := json.Unmarshal([]byte(braced(text)), &prompts); err != nil {
			return errors.New("it is not a JSON object of lists of strings")
		}
		for i, sc := range originals {
			taken := 0
			for _, prompt := range prompts[sc.ID] {
				if prompt = strings.TrimSpace(prompt); taken < share(i) && s.faithful(sc, prompt) && !repeats(prompt, out, s.in.Suite.Scenarios) {
					taken++
					reworded := sc
					reworded.ID, reworded.Prompt = fmt.Sprintf("%s~practice%d", sc.ID, taken), prompt
					out = append(out, reworded)
				}
			}
		}
		if len(out) == 0 {
			return errNoRewording
		}
		return nil
	})
	if s.err = err; malformed != nil {
		s.skip(s.in.Rewriter.Name()+", practice prompts", malformedTwice(malformed))
	}
	return out
}

// own reports whether a cell's scenario is the suite's, rather than a practice prompt.
func (s *search) own(c cell) bool {
	return !slices.ContainsFunc(s.practice, func(sc suite.Scenario) bool { return sc.ID == c.scenario.ID })
}

// practised lists the practice prompts, for the result.
func (s *search) practised() []result.Practice {
	var out []result.Practice
	searched := ids(s.cells)
	for _, sc := range s.practice {
		out = append(out, result.Practice{Scenario: sc.ID, Prompt: sc.Prompt, Searched: slices.Contains(searched, sc.ID)})
	}
	return out
}
