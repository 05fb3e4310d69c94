package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"toolhone/internal/model"
	"toolhone/internal/suite"
	"toolhone/internal/tune"
)

// DefaultJobs is how many trials run at once. A trial spends nearly all of its time waiting for the model.
const DefaultJobs = 32

// rewriterTokens leaves a reasoning model room to think and then rewrite a long list.
const rewriterTokens = 8192

type models struct {
	agents []*model.Client
	// rewriter is nil where none is to be asked.
	rewriter tune.Rewriter
	cache    *model.Cache
	jobs     int
}

func (j *Job) openModels(suites []*suite.Suite) (*models, error) {
	cache, err := model.OpenCache(j.o.CacheDir, model.CacheOptions{})
	if err != nil {
		return nil, err
	}
	m := &models{cache: cache, jobs: cmp.Or(j.o.Jobs, DefaultJobs)}
	names := j.o.Models
	if len(names) == 0 {
		if names, err = j.defaultModel(); err != nil {
			return m, j.withoutModel(m, suites, err)
		}
	}
	if err := j.openAgents(m, names); err != nil {
		return m, err
	}
	if !j.o.Optimize || j.o.Rounds == 0 || j.run.NoKey {
		return m, nil
	}
	m.rewriter, err = j.openRewriter(cache, names[0])
	return m, err
}

var errNoModel = fmt.Errorf("%w: set one of %s, or name a local model with --base-url and --model",
	model.ErrNoKey, strings.Join(model.KeyVars(), ", "))

func (j *Job) defaultModel() ([]string, error) {
	switch name, ok := model.Default(j.o.Getenv); {
	case j.o.BaseURL != "":
		return nil, errors.New("--base-url needs --model, the id that the server at that URL knows")
	case j.o.APIKey != "":
		// Guessing the provider could send the key to the wrong one.
		return nil, errors.New("the api-key input needs the model input, which says whose key it is")
	case ok:
		return []string{name}, nil
	}
	return nil, errNoModel
}

// withoutModel falls back on the suites' recording, or on the cache where a key may be missing.
func (j *Job) withoutModel(m *models, suites []*suite.Suite, cause error) (err error) {
	recording := suites[0].Recording
	switch {
	case !errors.Is(cause, model.ErrNoKey) || j.o.Record != "":
		return cause
	case recording != "" && !slices.ContainsFunc(suites, func(s *suite.Suite) bool { return s.Recording != recording }):
		if m.agents, j.run.Replayed, err = model.Replay(recording, j.budget); err == nil {
			j.progress.Logf("No model is set, so its turns are replayed (%s). The tools run for real.", j.run.Replayed)
		}
		return err
	case j.o.KeyOptional || j.o.DryRun:
		// With no key to tell by, the cache is asked about the model that the first provider's key would choose.
		name, _ := model.Default(func(string) string { return "set" })
		return j.openAgents(m, []string{name})
	}
	return cause
}

func (j *Job) openAgents(m *models, names []string) error {
	for _, name := range names {
		c := j.config(name, j.o.BaseURL, names[0])
		c.Temperature, c.MaxTokens, c.Extra = j.o.Temperature, j.o.MaxTokens, j.o.Extra
		agent, err := model.Open(c, j.budget, m.cache)
		if errors.Is(err, model.ErrNoKey) && (j.o.KeyOptional || j.o.DryRun) {
			c.Offline, j.run.NoKey = true, !j.o.DryRun
			agent, err = model.Open(c, j.budget, m.cache)
		}
		if err != nil {
			return err
		}
		m.agents = append(m.agents, agent)
	}
	return nil
}

func (j *Job) openRewriter(cache *model.Cache, agent string) (tune.Rewriter, error) {
	if j.o.RewriterCommand != "" {
		return commandRewriter{script: j.o.RewriterCommand, cache: cache}, nil
	}
	c := j.config(cmp.Or(j.o.Rewriter, agent), cmp.Or(j.o.RewriterBaseURL, j.o.BaseURL), agent)
	c.MaxTokens, c.Offline = rewriterTokens, j.o.DryRun
	if c.Model == agent && c.BaseURL == j.o.BaseURL {
		c.Extra = j.o.Extra
	}
	client, err := model.Open(c, j.budget, cache)
	if err != nil {
		return nil, fmt.Errorf("the rewriter: %w", err)
	}
	return modelRewriter{client}, nil
}

// config gives the api-key input and the price flags only to models at the same place as the first agent.
func (j *Job) config(name, baseURL, first string) model.Config {
	c := model.Config{
		Model: name, BaseURL: baseURL, Jobs: j.o.Jobs, Getenv: j.o.Getenv,
		Warn: func(text string) { j.progress.Logf("%s", text) },
	}
	if baseURL == j.o.BaseURL && j.provider(name) == j.provider(first) {
		c.APIKey, c.PriceIn, c.PriceOut = j.o.APIKey, j.o.PriceIn, j.o.PriceOut
	}
	return c
}

func (j *Job) provider(name string) string {
	c, err := model.Open(model.Config{Model: name, BaseURL: j.o.BaseURL, Getenv: j.o.Getenv, Offline: true}, nil, nil)
	if err != nil {
		return name
	}
	return c.Provider()
}
