package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"toolhone/internal/lint"
	"toolhone/internal/measure"
	"toolhone/internal/result"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
	"toolhone/internal/tune"
)

// A pair is one suite on both sides.
type pair struct {
	head *Side
	// base is nil with nothing to compare.
	base   *Side
	seeds  []tune.Seed
	groups []*group
}

// prepare finds every fault that can be known before money is spent, the cheapest first.
func (j *Job) prepare(ctx context.Context) error {
	suites, err := LoadSuites(j.o.Path, j.o.Only)
	if err != nil {
		return err
	}
	for _, s := range suites {
		seeds, err := j.readSeeds(s)
		if err != nil {
			return err
		}
		j.pairs = append(j.pairs, &pair{seeds: seeds})
	}
	if j.models, err = j.openModels(suites); err != nil {
		return err
	}
	j.runner = &measure.Runner{Jobs: j.models.jobs, Progress: j.progress}
	if j.work, err = OpenWorkspace(ctx, j.o); err != nil {
		return err
	}
	if j.o.Base == "" {
		err = j.openHeads(suites, func(s *suite.Suite) (*Side, error) { return j.work.Open(ctx, s) })
	} else {
		err = j.openBothSides(ctx, suites)
	}
	if err != nil {
		return err
	}
	j.plan()
	return j.lint()
}

func (j *Job) openHeads(suites []*suite.Suite, open func(*suite.Suite) (*Side, error)) (err error) {
	for i, s := range suites {
		j.progress.Stage("starting " + s.Name)
		if j.pairs[i].head, err = open(s); err != nil {
			return err
		}
		if why := j.pairs[i].head.host.Serial(); why != "" && j.runner.Jobs > 1 {
			j.progress.Logf("%s: %s", s.Name, why)
		}
	}
	return nil
}

func (j *Job) openBothSides(ctx context.Context, suites []*suite.Suite) error {
	commit, err := j.work.Repo.Commit(ctx, j.o.Base)
	if err != nil {
		return err
	}
	headDir, err := j.work.copyTree(ctx)
	if err != nil {
		return err
	}
	if err := j.openHeads(suites, func(s *suite.Suite) (*Side, error) { return j.work.openCopy(ctx, s, headDir) }); err != nil {
		return err
	}
	baseDir, err := j.work.scratch(func(dir string) error { return j.work.Repo.Export(ctx, commit, dir) })
	if err != nil {
		return err
	}
	if err := j.openBases(ctx, suites, baseDir); err != nil {
		return fmt.Errorf("there is nothing to compare with on the base, %s: %s", j.o.Base, strings.ReplaceAll(j.explain(err), baseDir+string(filepath.Separator), ""))
	}
	return nil
}

func (j *Job) openBases(ctx context.Context, heads []*suite.Suite, dir string) error {
	bases, err := j.loadBases(heads, dir)
	if err != nil {
		return err
	}
	// Base gets its own version of --overrides, and none if it has none.
	overrides := j.work.within(dir, j.o.Overrides)
	if overrides == j.o.Overrides {
		overrides = ""
	}
	for _, base := range bases {
		i := slices.IndexFunc(heads, func(head *suite.Suite) bool { return head.Name == base.Name })
		if i < 0 {
			i = slices.IndexFunc(heads, func(head *suite.Suite) bool { return j.work.within(dir, head.File) == base.File })
		}
		if i < 0 || j.pairs[i].base != nil {
			j.run.Suites = append(j.run.Suites, removedSuite(base))
			continue
		}
		j.progress.Stage("starting " + base.Name + " on the base")
		if j.pairs[i].base, err = j.work.open(ctx, base, dir, overrides); err != nil {
			return err
		}
	}
	return nil
}

// loadBases reads base's own suites. Suites kept outside the repository serve both sides.
func (j *Job) loadBases(heads []*suite.Suite, dir string) ([]*suite.Suite, error) {
	rel, inside := j.work.Repo.Rel(j.o.Path)
	if !inside {
		return heads, nil
	}
	bases, err := suite.Load(filepath.Join(dir, rel))
	if errors.Is(err, suite.ErrNone) {
		return nil, nil
	}
	return narrow(bases, j.o.Only), err
}

func removedSuite(s *suite.Suite) result.Suite {
	out := result.Suite{Suite: s.Name, Removed: true}
	for _, sc := range s.Scenarios {
		out.Scenarios = append(out.Scenarios, result.Scenario{ID: sc.ID, Definition: sc, Edit: result.Deleted})
	}
	return out
}

// lint records the findings. An error among them ends the run before it spends.
func (j *Job) lint() error {
	var found []suite.Problem
	for _, p := range j.pairs {
		shown := p.head.Problems
		if p.base != nil {
			shown = lint.New(p.base.Problems, shown)
		}
		// With --only, warnings of what no scenario covers would be false.
		if len(j.o.Only) == 0 {
			j.run.Problems = append(j.run.Problems, shown...)
		}
		found = append(found, p.head.Problems...)
	}
	errs := lint.Errors(found)
	if errs == nil {
		return nil
	}
	for _, p := range j.pairs {
		if tool, id := p.lostTool(); tool != "" {
			j.collect()
			j.run.Verdict = result.Regression
			j.run.Reason = fmt.Sprintf("the tool %s is gone, but the scenario %s expects it; bring it back or update the scenario", tool, id)
			return nil
		}
	}
	j.run.Problems = slices.DeleteFunc(j.run.Problems, func(p suite.Problem) bool { return !p.Warning })
	return errs
}

// lostTool finds an unchanged scenario that base can pass and head cannot. It takes no model to show that.
func (p *pair) lostTool() (tool, scenario string) {
	for _, c := range p.groups[0].cells {
		if c.base != nil && missingTool(c.scenario, p.base.Tools) == "" {
			if tool := missingTool(c.scenario, p.head.Tools); tool != "" {
				return tool, c.scenario.ID
			}
		}
	}
	return "", ""
}

// missingTool names a tool that the scenario needs and the set lacks.
func missingTool(sc suite.Scenario, tools toolset.Set) string {
	names := tools.Names()
	for _, call := range sc.Expect {
		if !slices.ContainsFunc(call.Tools, func(name string) bool { return slices.Contains(names, name) }) {
			return call.Tools[0]
		}
	}
	return ""
}
