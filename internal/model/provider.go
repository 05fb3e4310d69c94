package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// ErrNoKey means that the model's provider needs a key and none is set.
var ErrNoKey = errors.New("no API key")

// genericKey goes to a base URL that the user named, and nowhere else.
const genericKey = "TOOLHONE_API_KEY"

type provider struct {
	name, url, keyVar string
	cheap             string // the default agent model
	local             bool
	openAI            bool // takes max_completion_tokens, and has the Responses API
	schemas           dialect
}

var compatible = provider{name: "compatible"}

// providers are in the order in which [Default] tries them.
var providers = []provider{
	{name: "openai", url: "https://api.openai.com/v1", keyVar: "OPENAI_API_KEY", cheap: "gpt-4.1-mini", openAI: true, schemas: openAISchemas},
	{name: "anthropic", url: "https://api.anthropic.com/v1", keyVar: "ANTHROPIC_API_KEY", cheap: "claude-haiku-4-5"},
	{name: "gemini", url: "https://generativelanguage.googleapis.com/v1beta/openai", keyVar: "GEMINI_API_KEY", cheap: "gemini-3.5-flash-lite", schemas: geminiSchemas},
	{name: "fireworks", url: "https://api.fireworks.ai/inference/v1", keyVar: "FIREWORKS_API_KEY", cheap: "accounts/fireworks/models/gpt-oss-120b"},
	{name: "groq", url: "https://api.groq.com/openai/v1", keyVar: "GROQ_API_KEY", cheap: "openai/gpt-oss-120b"},
	{name: "openrouter", url: "https://openrouter.ai/api/v1", keyVar: "OPENROUTER_API_KEY", cheap: "openai/gpt-oss-120b", schemas: openAISchemas},
	{name: "azure", keyVar: "AZURE_OPENAI_API_KEY", openAI: true, schemas: openAISchemas},
	{name: "ollama", url: "http://localhost:11434/v1", local: true},
	{name: "llamacpp", url: "http://localhost:8080/v1", keyVar: "LLAMA_API_KEY", local: true, schemas: grammarSchemas},
	{name: "vllm", url: "http://localhost:8000/v1", keyVar: "VLLM_API_KEY", local: true},
}

// Default names a cheap agent model of the first provider that has a key set.
func Default(getenv func(string) string) (model string, ok bool) {
	for _, p := range providers {
		if p.cheap != "" && strings.TrimSpace(getenv(p.keyVar)) != "" {
			return p.name + ":" + p.cheap, true
		}
	}
	return "", false
}

// KeyVars names the environment variables that hold providers' keys.
func KeyVars() []string {
	names := []string{genericKey}
	for _, p := range providers {
		if p.keyVar != "" {
			names = append(names, p.keyVar)
		}
	}
	return names
}

// Secrets returns the values of all provider keys that are set.
func Secrets(getenv func(string) string) []string {
	var keys []string
	for _, name := range KeyVars() {
		if key := strings.TrimSpace(getenv(name)); key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func providerNamed(name string) (provider, bool) {
	if name == "llama.cpp" {
		name = "llamacpp"
	}
	i := slices.IndexFunc(providers, func(p provider) bool { return p.name == name })
	if i < 0 {
		return compatible, false
	}
	return providers[i], true
}

// owns reports whether u is a hosted provider's own service.
func (p provider) owns(u *url.URL) bool {
	if u.Scheme != "https" || p.local {
		return false
	}
	if p.name == "azure" {
		return slices.ContainsFunc([]string{".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"},
			func(domain string) bool { return strings.HasSuffix(u.Host, domain) })
	}
	return strings.HasPrefix(p.url, "https://"+u.Host+"/")
}

// A route says where a model's requests go, and with which key.
type route struct {
	provider     provider
	id           string
	url          *url.URL
	key, keyFrom string
	local        bool
}

func resolve(c Config) (route, error) {
	p, id := splitModel(strings.TrimSpace(c.Model), c.BaseURL != "")
	if id == "" {
		return route{}, errors.New("no model is named; pass --model provider:id, such as openai:gpt-4.1-mini or ollama:qwen3:8b")
	}
	base := cmp.Or(c.BaseURL, p.url)
	if base == "" {
		if base = c.Getenv("AZURE_OPENAI_ENDPOINT"); base == "" {
			return route{}, fmt.Errorf("%s needs an address; set AZURE_OPENAI_ENDPOINT or --base-url to https://RESOURCE.openai.azure.com", c.Model)
		}
	}
	u, err := parseBaseURL(base)
	if err != nil {
		return route{}, err
	}
	if i := slices.IndexFunc(providers, func(p provider) bool { return p.owns(u) }); i >= 0 && p == compatible {
		p = providers[i]
	}
	if u.Path == "" && p.name == "azure" {
		u.Path = "/openai/v1"
	} else if u.Path == "" && p.local {
		u.Path = "/v1"
	}
	r := route{provider: p, id: id, url: u, local: p.local || isLoopback(u)}
	if !c.Offline {
		err = r.findKey(c)
	}
	return r, err
}

// Prefix returns the provider that a model's name starts with, or "" for a bare id.
func Prefix(model string) string {
	if p, _ := splitModel(model, true); p != compatible {
		return p.name
	}
	return ""
}

// splitModel takes a prefix for a provider only if it is one, since ids such as qwen3:8b have colons too.
func splitModel(model string, hasURL bool) (provider, string) {
	prefix, id, cut := strings.Cut(model, ":")
	if p, ok := providerNamed(strings.ToLower(prefix)); ok && cut {
		return p, id
	}
	name := "openai"
	switch {
	case hasURL:
		return compatible, model
	case strings.HasPrefix(model, "claude-"):
		name = "anthropic"
	case strings.HasPrefix(model, "accounts/"):
		name = "fireworks"
	}
	p, _ := providerNamed(name)
	return p, model
}

// parseBaseURL never quotes the URL, which may hold a secret.
func parseBaseURL(base string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(base))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("the base URL is not an http or https address; write it like http://localhost:11434/v1")
	}
	if u.User != nil {
		return nil, fmt.Errorf("the base URL holds a user name or password; put the key in %s", genericKey)
	}
	u.Host = strings.ToLower(u.Host)
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	return u, nil
}

func isLoopback(u *url.URL) bool {
	host := u.Hostname()
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (addr.IsLoopback() || addr.IsUnspecified())
}

func (r *route) findKey(c Config) error {
	p := r.provider
	var vars []string
	if r.keyVar() != "" {
		vars = append(vars, p.keyVar)
	}
	if c.BaseURL != "" || p.name == "azure" && vars == nil {
		vars = append(vars, genericKey)
	}
	r.key, r.keyFrom = strings.TrimSpace(c.APIKey), "the api-key input"
	for _, name := range vars {
		if r.key == "" {
			r.key, r.keyFrom = strings.TrimSpace(c.Getenv(name)), name
		}
	}
	if strings.ContainsFunc(r.key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("%s holds a line break or another character that no key has; set it again", r.keyFrom)
	}
	if r.key != "" || !p.owns(r.url) {
		return nil
	}
	hint := ""
	if p.name == "openai" && r.id == c.Model && !strings.HasPrefix(r.id, "gpt-") {
		hint = ", or name another provider as in ollama:" + r.id
	}
	return fmt.Errorf("%w for %s: set %s%s", ErrNoKey, c.Model, p.keyVar, hint)
}

// address is the base URL without its query, which may hold a secret.
func (r route) address() string { return r.url.Scheme + "://" + r.url.Host + r.url.Path }

// keyVar names the provider's own variable, if its key may go to this address.
func (r route) keyVar() string {
	if r.provider.local || r.provider.owns(r.url) {
		return r.provider.keyVar
	}
	return ""
}
