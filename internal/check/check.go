// Package check is the pull request job with no GitHub in it: it builds each side,
// measures them, reaches a verdict and then looks for better wording.
// Measuring alone, and optimizing alone, are the same job with steps left out.
package check

import (
	"context"
	"encoding/json"
	"errors"

	"toolhone/internal/chat"
	"toolhone/internal/measure"
	"toolhone/internal/model"
	"toolhone/internal/result"
)

// Options are the settings of one run. Their names follow the flags'.
type Options struct {
	// Command is recorded in the result. Under "optimize" a failed search means no verdict.
	Command string
	Path    string
	// Base is the ref to compare with. Empty measures the work tree alone.
	Base     string
	Optimize bool
	DryRun   bool

	Only      []string
	Overrides string
	Setup     string

	Runs, MaxIterations, Jobs int
	Tolerance, Floor          float64
	ReportOnly                bool

	Models            []string
	BaseURL, APIKey   string
	Temperature       *float64
	MaxTokens         int
	Extra             json.RawMessage
	PriceIn, PriceOut *float64
	Budget            float64
	TokenBudget       int
	// CacheDir is empty for a cache that lasts for this run only.
	CacheDir string
	Record   string
	// KeyOptional makes a missing key mean "use only stored turns".
	KeyOptional bool

	Rewriter, RewriterBaseURL, RewriterCommand string
	Rounds, Candidates, Practice, ConfirmRuns  int
	Seeds                                      []string

	Getenv func(string) string
}

// Progress hears how a run is going.
type Progress interface {
	measure.Progress
	Stage(name string)
	Logf(format string, args ...any)
}

// A Job is one run. Use it once.
type Job struct {
	o      Options
	budget *model.Budget
	run    *result.Run

	progress Progress
	runner   *measure.Runner
	work     *Workspace
	models   *models
	pairs    []*pair
}

// New prepares a run.
func New(o Options) *Job {
	run := result.New(o.Command)
	run.BaseRef, run.ReportOnly = o.Base, o.ReportOnly
	return &Job{o: o, budget: model.NewBudget(o.Budget, o.TokenBudget), run: run}
}

// Usage is what the run has used so far.
func (j *Job) Usage() chat.Usage { return j.budget.Usage() }

// Run does the job. Whatever goes wrong, it returns what was measured, with no verdict and the reason.
func (j *Job) Run(ctx context.Context, progress Progress) *result.Run {
	j.progress = progress
	err := j.do(ctx)
	err = errors.Join(err, j.close(err == nil))
	if err != nil {
		j.run.Verdict, j.run.Reason = result.Inconclusive, j.explain(err)
	}
	j.run.Usage = j.Usage()
	return j.run
}

func (j *Job) do(ctx context.Context) error {
	if err := j.prepare(ctx); err != nil || j.run.Verdict == result.Regression {
		return err
	}
	if j.o.DryRun {
		j.estimate()
		return nil
	}
	if err := j.gate(ctx); err != nil || !j.o.Optimize || j.run.NoKey {
		return err
	}
	err := j.optimize(ctx)
	if err != nil && j.o.Command != "optimize" && ctx.Err() == nil {
		j.note("The search for better wording stopped, which does not affect the verdict: " + j.explain(err))
		return nil
	}
	return err
}

// Briefs measures the suites and returns what the rewriter would be asked about each.
func (j *Job) Briefs(ctx context.Context, progress Progress) (briefs []string, err error) {
	j.progress = progress
	defer func() {
		if err = errors.Join(err, j.close(false)); err != nil {
			err = errors.New(j.explain(err))
		}
	}()
	if err := j.prepare(ctx); err != nil {
		return nil, err
	}
	if err := j.gate(ctx); err != nil {
		return nil, err
	}
	return j.briefs()
}

func (j *Job) close(complete bool) error {
	if j.work != nil {
		j.work.Close()
	}
	if j.models == nil {
		return nil
	}
	var err error
	if complete && j.o.Record != "" && !j.o.DryRun {
		err = j.models.cache.Record(j.o.Record, j.models.agents...)
	}
	if closing := j.models.cache.Close(); closing != nil {
		j.note("The cache could not be tidied: " + closing.Error())
	}
	return err
}

func (j *Job) note(text string) { j.run.Notes = append(j.run.Notes, text) }

// explain words an error for someone who must act on it.
func (j *Job) explain(err error) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted; run it again to go on from the cache"
	case errors.Is(err, chat.ErrOffline) && j.run.Replayed != "":
		return "the recording has no turn for this run, since the tools, scenarios, flags or toolhone's search differ from those recorded; set a provider's key, or --base-url and --model, to run it live"
	case errors.Is(err, chat.ErrOffline):
		return "there is no model key, and the cache does not hold every turn"
	}
	return err.Error()
}
