package model

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
	"toolhone/internal/model/modeltest"
)

// everyKey is an environment in which each provider's key is "key:" and its variable's name.
func everyKey(name string) string {
	switch {
	case slices.Contains(KeyVars(), name):
		return "key:" + name
	case name == "AZURE_OPENAI_ENDPOINT":
		return "https://r.openai.azure.com/"
	}
	return ""
}

func TestRoutesAndKeys(t *testing.T) {
	// The SDK would send these to any host.
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_BASE_URL"} {
		t.Setenv(name, "leaked")
	}
	for _, tc := range []struct {
		model, base, url, id, key string
		local                     bool
	}{
		{"gpt-4.1-mini", "", "https://api.openai.com/v1", "gpt-4.1-mini", "OPENAI_API_KEY", false},
		{"ft:gpt-4o:acme", "", "https://api.openai.com/v1", "ft:gpt-4o:acme", "OPENAI_API_KEY", false},
		{"claude-haiku-4-5", "", "https://api.anthropic.com/v1", "claude-haiku-4-5", "ANTHROPIC_API_KEY", false},
		{"accounts/a/models/b", "", "https://api.fireworks.ai/inference/v1", "accounts/a/models/b", "FIREWORKS_API_KEY", false},
		{"gemini:g", "", "https://generativelanguage.googleapis.com/v1beta/openai", "g", "GEMINI_API_KEY", false},
		{"groq:openai/gpt-oss-120b", "", "https://api.groq.com/openai/v1", "openai/gpt-oss-120b", "GROQ_API_KEY", false},
		{"openrouter:a/b:free", "", "https://openrouter.ai/api/v1", "a/b:free", "OPENROUTER_API_KEY", false},
		{"azure:mine", "", "https://r.openai.azure.com/openai/v1", "mine", "AZURE_OPENAI_API_KEY", false},
		{"ollama:qwen3:8b", "", "http://localhost:11434/v1", "qwen3:8b", "", true},
		{"llama.cpp:m", "", "http://localhost:8080/v1", "m", "LLAMA_API_KEY", true},
		{"vllm:m", "http://gpu.test:8000", "http://gpu.test:8000/v1", "m", "VLLM_API_KEY", true},
		{"qwen3:8b", "http://[::1]:9/v1/", "http://[::1]:9/v1", "qwen3:8b", genericKey, true},
		{"claude-x", "https://gw.test/v1/chat/completions", "https://gw.test/v1", "claude-x", genericKey, false},
		{"m", "https://api.groq.com/openai/v1", "https://api.groq.com/openai/v1", "m", "GROQ_API_KEY", false},
		{"openai:m", "https://gw.test/v1", "https://gw.test/v1", "m", genericKey, false},
		{"openai:m", "http://api.openai.com/v1", "http://api.openai.com/v1", "m", genericKey, false},
		{"openai:m", "https://api.openai.com.gw.test/v1", "https://api.openai.com.gw.test/v1", "m", genericKey, false},
		{"azure:m", "https://openai.azure.com.gw.test/v1", "https://openai.azure.com.gw.test/v1", "m", genericKey, false},
	} {
		t.Run(tc.model+" "+tc.base, func(t *testing.T) {
			var seen *http.Request
			c := open(t, Config{Model: tc.model, BaseURL: tc.base, Getenv: everyKey, Transport: divert(serve(t, agent), func(r *http.Request) { seen = r })}, nil, nil)
			mustTurn(t, c, ask("hi", 0))
			equal(t, "URL", seen.URL.String(), tc.url+"/chat/completions")
			equal(t, "local", c.Local(), tc.local)

			key := strings.TrimPrefix(seen.Header.Get("Authorization"), "Bearer ") + seen.Header.Get("Api-Key")
			equal(t, "key", strings.TrimPrefix(key, "key:"), tc.key)
			equal(t, "headers from the environment", strings.Contains(fmt.Sprint(seen.Header), "leaked"), false)

			reader, _ := seen.GetBody()
			data, _ := io.ReadAll(reader)
			body, limit := gjson.ParseBytes(data), "max_tokens"
			if c.Provider() == "openai" || c.Provider() == "azure" {
				limit = "max_completion_tokens"
			}
			equal(t, "model", body.Get("model").Str, tc.id)
			equal(t, "fields", body.Get("@keys").Raw, `["model","messages","tools","`+limit+`"]`)
		})
	}
}

func TestAPIKeyComesFirstAndQueryIsKept(t *testing.T) {
	s := modeltest.New(t, agent, modeltest.Options{Key: "given"})
	var query string
	see := divert(s, func(r *http.Request) { query = r.URL.RawQuery })
	mustTurn(t, open(t, Config{BaseURL: s.URL + "?api-version=1", APIKey: " given\n", Getenv: everyKey, Transport: see}, nil, nil), ask("hi", 0))
	equal(t, "query", query, "api-version=1")
}

func TestBadConfigs(t *testing.T) {
	const m = "ollama:m"
	for want, c := range map[string]Config{
		"no model is named":        {Model: "openai:"},
		"AZURE_OPENAI_ENDPOINT":    {Model: "azure:m"},
		"not an http or https":     {Model: "m", BaseURL: "localhost:11434"},
		"user name or password":    {Model: "m", BaseURL: "https://me:hush@gw.test"},
		"line break":               {Model: m, APIKey: "hush\nhush"},
		"--max-tokens is -1":       {Model: m, MaxTokens: -1},
		"--temperature is NaN":     {Model: m, Temperature: new(math.NaN())},
		"not a JSON object":        {Model: m, Extra: json.RawMessage(`[1]`)},
		"use --max-tokens":         {Model: m, Extra: json.RawMessage(`{"max_tokens":9}`)},
		`"stream"`:                 {Model: m, Extra: json.RawMessage(`{"stream":true}`)},
		"give both --price-in":     {Model: m, PriceIn: new(1.0)},
		"price is not an amount":   {Model: m, PriceIn: new(1.0), PriceOut: new(-1.0)},
		"as in ollama:qwen3:8b":    {Model: "qwen3:8b"},
		"set ANTHROPIC_API_KEY":    {Model: "claude-x", Getenv: env("OPENAI_API_KEY", "hush", genericKey, "hush")},
		"set AZURE_OPENAI_API_KEY": {Model: "azure:m", BaseURL: "https://r.openai.azure.com"},
	} {
		if c.Getenv == nil {
			c.Getenv = env()
		}
		_, err := Open(c, nil, nil)
		wantError(t, err, nil, want)
		equal(t, "shows a secret", strings.Contains(err.Error(), "hush"), false)
	}
	_, err := Open(Config{Model: "groq:m", Getenv: env()}, nil, nil)
	wantError(t, err, ErrNoKey, "GROQ_API_KEY")
}

func TestOfflineNeedsNoKey(t *testing.T) {
	s, cache := serve(t, agent), newCache()
	config := Config{Model: "groq:m", Getenv: everyKey, Transport: divert(s, func(*http.Request) {})}
	mustTurn(t, open(t, config, nil, cache), ask("hi", 0))
	config.Getenv, config.Offline = env(), true
	c := open(t, config, nil, cache)
	equal(t, "cached", mustTurn(t, c, ask("hi", 0)).Usage.CachedTurns, 1)
	_, err := c.Turn(t.Context(), ask("hi", 1))
	wantError(t, err, chat.ErrOffline)
	equal(t, "requests", s.Counts().Requests, 1)
}

func TestDefaultsHaveAKnownCost(t *testing.T) {
	_, ok := Default(env(genericKey, "k", "OPENAI_API_KEY", " "))
	equal(t, "a default without a provider's key", ok, false)
	for _, p := range providers {
		if p.cheap == "" {
			continue
		}
		getenv := env(p.keyVar, "k")
		name, _ := Default(getenv)
		c := open(t, Config{Model: name, Getenv: getenv}, nil, nil)
		equal(t, "provider", c.Provider(), p.name)
		equal(t, name+" is priced", c.meter.price != nil || c.meter.reports, true)
	}
}

func TestSecrets(t *testing.T) {
	got := Secrets(env("GROQ_API_KEY", "a\n", "OPENAI_API_KEY", "a", genericKey, "b", "HOME", "c"))
	equal(t, "secrets", strings.Join(got, ","), "b,a")
}
