package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"toolhone/internal/proc"
	"toolhone/internal/suite"
)

const (
	portPlaceholder = "{{port}}"
	sandboxVariable = "TOOLHONE_SANDBOX"
	// minSecret is the shortest value that is redacted. Shorter ones would match ordinary words.
	minSecret = 8
)

// reference matches ${VAR}, ${VAR:-default}, and $${VAR}, which stands for the text ${VAR}.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}]*)?\}`)
})

// settings are a suite's server settings with ${VAR} filled in. {{sandbox}} and {{port}} remain.
type settings struct {
	root         string
	command, url string
	args         []string
	headers      map[string]string
	// inherited is the minimal environment, env is server.env, and named is what the build and setup refer to.
	inherited, env, named []string
	startTimeout          time.Duration
	keys                  []string
	// secrets maps a value to what is shown in its place.
	secrets  map[string]string
	redactor *strings.Replacer
}

func (s *settings) load(config suite.Server, o Options, setup string) (err error) {
	if s.root, err = filepath.Abs(o.Root); err != nil {
		return err
	}
	s.startTimeout = cmp.Or(o.StartTimeout, DefaultStartTimeout)
	s.keys = slices.DeleteFunc(slices.Clone(o.Secrets), func(key string) bool { return key == "" })
	s.secrets, s.headers = map[string]string{}, map[string]string{}
	s.inherited = proc.Env()
	for _, entry := range s.inherited {
		_, value, _ := strings.Cut(entry, "=")
		s.notePassword(value)
	}
	var errs []error
	expand := func(key, text string) string {
		return reference().ReplaceAllStringFunc(text, func(ref string) string {
			value, err := s.resolve(ref, strings.HasPrefix(key, "headers.") || proc.SecretName(key))
			if err != nil {
				errs = append(errs, fmt.Errorf("server.%s: %w", key, err))
			}
			return value
		})
	}
	s.command, s.url = expand("command", config.Command), expand("url", config.URL)
	for _, arg := range config.Args {
		s.args = append(s.args, expand("args", arg))
	}
	for _, name := range slices.Sorted(maps.Keys(config.Env)) {
		s.env = append(s.env, name+"="+expand("env."+name, config.Env[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(config.Headers)) {
		s.headers[name] = expand("headers."+name, config.Headers[name])
	}
	errs = append(errs, s.passNamed("server.build", config.Build), s.passNamed("setup", setup), s.checkURL())
	s.redactor = newRedactor(s.secrets, s.keys)
	return errors.Join(errs...)
}

// resolve gives the value of one reference. secret says that its place suggests a credential.
func (s *settings) resolve(ref string, secret bool) (string, error) {
	if strings.HasPrefix(ref, "$$") {
		return ref[1:], nil
	}
	name, fallback, optional := strings.Cut(ref[2:len(ref)-1], ":-")
	value, set := os.LookupEnv(name)
	switch {
	case reserved(name):
		return "", fmt.Errorf("${%s} is a key or file of toolhone's own, and never reaches the server; give the server its own under another name, such as ${SERVER_%[1]s}", name)
	case slices.ContainsFunc(s.keys, func(key string) bool { return value == key || len(key) >= minSecret && strings.Contains(value, key) }):
		return "", fmt.Errorf("${%s} holds the model's key, which never reaches the server; give the server a key of its own", name)
	case value == "" && optional:
		return fallback, nil
	case !set:
		return "", fmt.Errorf("${%s} is not set; set it, or give a default as ${%[1]s:-value}", name)
	}
	if secret || proc.SecretName(name) {
		s.secrets[value] = "${" + name + "}"
	}
	s.notePassword(value)
	return value, nil
}

// reserved reports whether a variable holds a model's key, the job's token, or a way to command the runner.
func reserved(name string) bool {
	const names = ` OPENAI_API_KEY AZURE_OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY FIREWORKS_API_KEY GROQ_API_KEY
		OPENROUTER_API_KEY LLAMA_API_KEY VLLM_API_KEY TOOLHONE_API_KEY
		GITHUB_TOKEN GH_TOKEN GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH GITHUB_STATE GITHUB_STEP_SUMMARY`
	name = strings.ToUpper(name)
	return slices.Contains(strings.Fields(names), name) || strings.HasPrefix(name, "INPUT_") || strings.HasPrefix(name, "ACTIONS_") ||
		strings.HasPrefix(name, "TOOLHONE_") && proc.SecretName(name)
}

// passNamed hands a script the variables that it writes as ${VAR}. The shell expands them,
// so a value is never read as code, and one that is not set may be the script's own.
func (s *settings) passNamed(key, script string) error {
	for _, match := range reference().FindAllStringSubmatch(script, -1) {
		if name := match[1]; name != sandboxVariable && os.Getenv(name) != "" {
			value, err := s.resolve("${"+name+"}", false)
			if err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			s.named = append(s.named, name+"="+value)
		}
	}
	return nil
}

func (s *settings) checkURL() error {
	if s.url == "" {
		return nil
	}
	if s.command == "" && strings.Contains(s.url, portPlaceholder) {
		return errors.New("server.url has {{port}}, but nothing starts a server there; add server.command")
	}
	u, err := url.Parse(strings.ReplaceAll(s.url, portPlaceholder, "1"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("server.url: %q is not an HTTP address; write it like http://127.0.0.1:8080/mcp", s.url)
	}
	return nil
}

// notePassword treats the password in a URL, such as a proxy's or a database's, as a secret.
func (s *settings) notePassword(value string) {
	if u, err := url.Parse(value); err == nil {
		if password, ok := u.User.Password(); ok {
			s.secrets[password] = "***"
		}
	}
}

func newRedactor(secrets map[string]string, keys []string) *strings.Replacer {
	all := map[string]string{}
	for _, key := range keys {
		all[key] = "***"
	}
	for value, shown := range secrets {
		all[value], all[url.QueryEscape(value)], all[jsonText(value)] = shown, shown, shown
		// Logs are cut into lines, so a key file has to be known line by line.
		for line := range strings.Lines(value) {
			all[strings.TrimSpace(line)] = shown
		}
	}
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(all), func(a, b string) int { return len(b) - len(a) }) {
		if len(value) >= minSecret {
			pairs = append(pairs, value, all[value])
		}
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...)
}

func (s *settings) redact(text string) string {
	if s.redactor == nil {
		return text
	}
	return s.redactor.Replace(text)
}

func (s *settings) fixedPort() bool {
	return s.command != "" && s.url != "" && !strings.Contains(s.url, portPlaceholder)
}

// mentions reports whether any setting satisfies has.
func (s *settings) mentions(has func(string) bool) bool {
	return slices.ContainsFunc(slices.Concat([]string{s.command, s.url}, s.args, s.env, slices.Collect(maps.Values(s.headers))), has)
}

// scriptEnv is what a build or a setup gets beyond the minimal environment.
// Entries with a placeholder that fill does not know are left out.
func (s *settings) scriptEnv(fill *strings.Replacer) []string {
	env := slices.Clone(s.named)
	for _, entry := range s.env {
		if fill != nil {
			entry = fill.Replace(entry)
		}
		if !strings.Contains(entry, suite.Placeholder) && !strings.Contains(entry, portPlaceholder) {
			env = append(env, entry)
		}
	}
	return env
}

// serverCommand is the command for one start.
func (s *settings) serverCommand(fill *strings.Replacer) *exec.Cmd {
	path := fill.Replace(s.command)
	if !filepath.IsAbs(path) && filepath.Base(path) != path {
		path = filepath.Join(s.root, path)
	}
	cmd := exec.Command(path)
	for _, arg := range s.args {
		cmd.Args = append(cmd.Args, fill.Replace(arg))
	}
	cmd.Dir, cmd.Env = s.root, slices.Clone(s.inherited)
	for _, entry := range s.env {
		cmd.Env = append(cmd.Env, fill.Replace(entry))
	}
	return cmd
}
