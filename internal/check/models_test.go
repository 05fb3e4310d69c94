package check

import "testing"

func TestWhereModelsAndTheKeyGo(t *testing.T) {
	const url = "http://127.0.0.1:1/v1"
	for _, c := range []struct {
		name, ownURL, baseURL string
		agents                []string
		wantURL               string
		wantKey               bool
	}{
		{name: "small", baseURL: url, agents: []string{"small"}, wantURL: url, wantKey: true},
		{name: "large", baseURL: url, agents: []string{"small"}, wantURL: url, wantKey: true},
		{name: "anthropic:x", baseURL: url, agents: []string{"small"}},
		{name: "ollama:x", baseURL: url, agents: []string{"ollama:y"}, wantURL: url, wantKey: true},
		{name: "anthropic:x", baseURL: url, agents: []string{"ollama:y"}},
		{name: "anthropic:x", baseURL: url, agents: []string{"anthropic:x", "small"}, wantKey: true},
		{name: "small", baseURL: url, agents: []string{"anthropic:x", "small"}, wantURL: url},
		{name: "claude-x", agents: []string{"anthropic:y"}, wantKey: true},
		{name: "claude-x", agents: []string{"gpt-y"}},
		{name: "gpt-x", ownURL: url, agents: []string{"gpt-y"}, wantURL: url},
	} {
		j := New(Options{BaseURL: c.baseURL, APIKey: "key", Getenv: func(string) string { return "" }})
		if got := j.config(c.name, c.ownURL, c.agents); got.BaseURL != c.wantURL || (got.APIKey != "") != c.wantKey {
			t.Errorf("%s beside %v goes to %q with key %q", c.name, c.agents, got.BaseURL, got.APIKey)
		}
	}
}

func TestForkWithoutKeyAsksNoHostedModel(t *testing.T) {
	for url, wantNoKey := range map[string]bool{"": true, "https://gateway.invalid/v1": true, "http://127.0.0.1:1/v1": false} {
		j := New(Options{Models: []string{"gpt-x"}, BaseURL: url, KeyOptional: true, Getenv: func(string) string { return "" }})
		if _, err := j.openModels(nil); err != nil || j.run.NoKey != wantNoKey {
			t.Errorf("at %q: NoKey is %v, error %v", url, j.run.NoKey, err)
		}
	}
}
