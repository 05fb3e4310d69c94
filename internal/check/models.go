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

// rewriterTokens leaves a hosted reasoning model room to think and then rewrite a long list.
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
	m.rewriter, err = j.openRewriter(cache, names)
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
		c := j.config(name, "", names)
		c.Temperature, c.MaxTokens, c.Extra = j.o.Temperature, j.o.MaxTokens, j.o.Extra
		c.PriceIn, c.PriceOut = j.o.PriceIn, j.o.PriceOut
		agent, err := model.Open(c, j.budget, m.cache)
		// A service at --base-url may need no key, but on a fork it far more often has been denied one.
		keyless := err == nil && !agent.Local() && j.o.APIKey == "" && len(model.Secrets(j.o.Getenv)) == 0
		if (keyless || errors.Is(err, model.ErrNoKey)) && (j.o.KeyOptional || j.o.DryRun) {
			c.Offline, j.run.NoKey = true, !j.o.DryRun
			agent, err = model.Open(c, j.budget, m.cache)
		}
		if err != nil {
			return err
		}
		m.agents = append(m.agents, agent)
		// These answer one request at a time, and are slow to switch between prompts.
		if j.o.Jobs == 0 && slices.Contains([]string{"ollama", "llamacpp"}, agent.Provider()) {
			m.jobs = 1
		}
	}
	return nil
}

func (j *Job) openRewriter(cache *model.Cache, agents []string) (tune.Rewriter, error) {
	if j.o.RewriterCommand != "" {
		return commandRewriter{script: j.o.RewriterCommand, cache: cache}, nil
	}
	c := j.config(cmp.Or(j.o.Rewriter, agents[0]), j.o.RewriterBaseURL, agents)
	c.Offline = j.o.DryRun
	// An agent's prices would let a dearer rewriter go over the budget.
	if slices.Contains(agents, c.Model) && j.o.RewriterBaseURL == "" {
		c.Extra, c.PriceIn, c.PriceOut = j.o.Extra, j.o.PriceIn, j.o.PriceOut
	}
	if _, local := locate(c); !local {
		c.MaxTokens = rewriterTokens
	}
	client, err := model.Open(c, j.budget, cache)
	if err != nil {
		return nil, fmt.Errorf("the rewriter: %w", err)
	}
	return modelRewriter{client}, nil
}

// config gives the api-key input only to models that are served where the first agent is.
func (j *Job) config(name, ownURL string, agents []string) model.Config {
	c := model.Config{
		Model: name, BaseURL: cmp.Or(ownURL, j.baseURL(name, agents)), Jobs: j.o.Jobs, Getenv: j.o.Getenv,
		Warn: func(text string) { j.progress.Logf("%s", text) },
	}
	first := c
	first.Model, first.BaseURL = agents[0], j.baseURL(agents[0], agents)
	provider, _ := locate(c)
	if firsts, _ := locate(first); provider == firsts && c.BaseURL == first.BaseURL {
		c.APIKey = j.o.APIKey
	}
	return c
}

// baseURL returns --base-url for a bare id. Where no agent has a bare id, it is the first agent's provider's.
func (j *Job) baseURL(name string, agents []string) string {
	bare := func(name string) bool { return model.Prefix(name) == "" }
	if bare(name) || model.Prefix(name) == model.Prefix(agents[0]) && !slices.ContainsFunc(agents, bare) {
		return j.o.BaseURL
	}
	return ""
}

// locate says where a model is served. Opening it reports whatever is wrong with c.
func locate(c model.Config) (provider string, local bool) {
	c.Offline = true
	client, err := model.Open(c, nil, nil)
	if err != nil {
		return c.Model, false
	}
	return client.Provider(), client.Local()
}
