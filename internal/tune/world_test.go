package tune

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"

	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// A world is a scripted agent: each trial passes with a stated chance. As with the
// cache, one tool list, scenario and trial number always give the same trial.
type world struct {
	seed uint64
	// rate is the chance that a scenario passes, by its place in the suite. A rewording has its original's place.
	rate func(model, scenario int, o toolset.Overrides) float64
	// stray is the tool that a failed trial calls. If it is nil or says nothing, the trial calls none.
	stray func(scenario int, o toolset.Overrides) string
	// meddle may lose a trial or stop the search.
	meddle func(Job) (lost bool, err error)
	jobs   []Job
}

var toolNames = strings.Fields("get_apple get_birch get_cedar get_daisy get_elm get_fern get_gorse get_hazel get_iris " +
	"get_juniper get_kale get_larch get_maple get_nettle get_oak get_pine")

// tool is the place of the description of the tool that scenario i expects.
func tool(i int) toolset.Target { return toolset.Target{Tool: toolNames[i]} }

func has(o toolset.Overrides, i int, text string) bool { return strings.Contains(o[tool(i)], text) }

// edits gives the same text to several tools.
func edits(text string, tools ...int) toolset.Overrides {
	o := toolset.Overrides{}
	for _, i := range tools {
		o[tool(i)] = text
	}
	return o
}

func seeds(all ...toolset.Overrides) []Seed {
	var out []Seed
	for i, o := range all {
		out = append(out, Seed{Name: fmt.Sprintf("seed%d.json", i+1), File: toolset.File{Overrides: o}})
	}
	return out
}

// input builds a suite of n scenarios, one to a tool, whose last heldOut are held out, and measures its baseline.
func (w *world) input(n, heldOut, runs, models int) Input {
	in := Input{Suite: &suite.Suite{Name: "plants"}, Runs: runs, Candidates: 3, Lab: w}
	for i := range n {
		in.Tools.Tools = append(in.Tools.Tools, toolset.Tool{
			Name: toolNames[i], Description: "Fetch one plant from the shed and describe it.", Schema: json.RawMessage(`{"type":"object"}`),
		})
		sc := suite.Scenario{
			ID: fmt.Sprintf("s%d", i), Prompt: fmt.Sprintf("Request %c?", 'a'+i), Line: i, MaxCalls: 1,
			Expect: []suite.Expect{{Tools: toolNames[i : i+1]}},
		}
		if i >= n-heldOut {
			sc.ID, sc.Prompt, sc.Holdout = "secret-"+sc.ID, "Secret errand for Zanzibar, "+sc.Prompt, true
		}
		in.Suite.Scenarios = append(in.Suite.Scenarios, sc)
	}
	for m := range models {
		in.Models = append(in.Models, fmt.Sprintf("model%d", m))
		scenarios := make([][]score.Trial, n)
		for i, sc := range in.Suite.Scenarios {
			for number := range runs {
				scenarios[i] = append(scenarios[i], w.trial(Job{Model: m, Scenario: sc, Number: number}, digest(nil)))
			}
		}
		in.Baseline = append(in.Baseline, scenarios)
	}
	return in
}

func digest(o toolset.Overrides) uint64 {
	h := fnv.New64a()
	for _, at := range o.Targets() {
		fmt.Fprint(h, at.Tool, at.Param, o[at])
	}
	return h.Sum64()
}

// draw is a number from 0 to 1 that depends on the world's seed and the keys alone.
func (w *world) draw(list uint64, keys ...int) float64 {
	for _, key := range keys {
		list = rand.NewPCG(list, uint64(key)).Uint64()
	}
	return float64(rand.NewPCG(w.seed, list).Uint64()>>11) / (1 << 53)
}

func (w *world) trial(j Job, list uint64) score.Trial {
	i := j.Scenario.Line
	t := score.Trial{Number: j.Number, PromptTokens: 100 + 5*len(j.Overrides)}
	called := toolNames[i]
	if w.draw(list, j.Model, i, len(j.Scenario.ID), j.Number) < w.rate(j.Model, i, j.Overrides) {
		t.Score = score.Score{Hit: true, ArgsCorrect: true, Strict: true}
	} else if called = ""; w.stray != nil {
		called = w.stray(i, j.Overrides)
	}
	if called != "" {
		t.Calls = []score.Call{{Name: called, Args: json.RawMessage(`{}`)}}
	}
	return t
}

func (w *world) Run(_ context.Context, jobs []Job) ([]*score.Trial, error) {
	out, list := make([]*score.Trial, len(jobs)), digest(jobs[0].Overrides)
	for i, j := range jobs {
		w.jobs = append(w.jobs, j)
		if w.meddle != nil {
			if lost, err := w.meddle(j); err != nil {
				return nil, err
			} else if lost {
				continue
			}
		}
		out[i] = new(w.trial(j, list))
	}
	return out, nil
}

// cost counts the search's trials and tool lists, and the confirmation's trials.
func (w *world) cost() (searched, lists, confirmed int) {
	seen := map[uint64]bool{}
	for i, j := range w.jobs {
		if !j.StrictOnly {
			confirmed++
			continue
		}
		if searched++; i == 0 || j.Number == firstSearchTrial {
			seen[digest(j.Overrides)] = true
		}
	}
	return searched, len(seen), confirmed
}

// A script is a rewriter that answers by request number, and keeps what it was asked.
type script struct {
	reply  func(number int) (string, error)
	mu     sync.Mutex
	briefs map[int]string
}

func (*script) Name() string { return "script" }

func (s *script) Ask(_ context.Context, brief string, number int) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.briefs == nil {
		s.briefs = map[int]string{}
	}
	s.briefs[number] = brief
	return s.reply(number)
}

func reply(o toolset.Overrides) (string, error) {
	return string(toolset.File{Overrides: o}.Bytes()), nil
}

func tally(passed, n int) sample { return sample{trials: make([]score.Trial, n), passed: passed} }
