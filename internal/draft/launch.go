package draft

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"toolhone/internal/suite"
)

// A launch is a server made ready for a suite.
type launch struct {
	name string
	// live starts it now, with the user's own values. saved goes into the suite: with a build, and with no secret.
	live, saved suite.Server
	// steps set up its toolchain in a workflow.
	steps string
	// variables are those that saved needs from the environment.
	variables []string
	notes     []string
}

// A place is the repository's root and the folder that the user's paths start from.
type place struct{ root, here string }

// fromRoot gives an absolute path from the root, with slashes, and whether it lies inside.
func (p place) fromRoot(abs string) (string, bool) {
	rel, err := filepath.Rel(p.root, abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// portable rewrites a word that names something in the repository so that it holds at the root of any copy.
func (p place) portable(word string) string {
	if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "-") {
		return flag + "=" + p.portable(value)
	}
	if !strings.ContainsAny(word, `./\`) {
		return word
	}
	abs := filepath.Clean(word)
	if !filepath.IsAbs(abs) {
		abs = filepath.Join(p.here, word)
	}
	// The last part stays as it is: a virtual environment's python is a link that must not be followed.
	rel, inside := p.fromRoot(filepath.Join(resolved(filepath.Dir(abs)), filepath.Base(abs)))
	switch {
	case !exists(abs), !inside && p.here == p.root:
		return word
	case !inside:
		return abs
	case rel != "." && (strings.HasPrefix(word, "./") || word == "." || !strings.ContainsAny(rel, "./")):
		return "./" + rel
	}
	return rel
}

func (p place) launch(name string, e entry) *launch {
	if dir := p.clientVariables(e.dir); filepath.IsAbs(dir) {
		p.here = resolved(dir)
	} else if dir != "" {
		p.here = resolved(filepath.Join(p.here, dir))
	}
	word := func(text string) string { return p.portable(p.clientVariables(text)) }
	s := suite.Server{Command: p.clientVariables(e.Command), URL: p.clientVariables(e.URL), Transport: e.Transport}
	if strings.ContainsAny(s.Command, `/\`) {
		if s.Command = word(s.Command); !strings.ContainsAny(s.Command, `/\`) {
			s.Command = "./" + s.Command
		}
	}
	for _, arg := range e.Args {
		s.Args = append(s.Args, word(arg))
	}
	s.Env = mapValues(e.Env, func(_, value string) string { return word(value) })
	s.Headers = mapValues(e.Headers, func(_, value string) string { return p.clientVariables(value) })

	l := &launch{name: cmp.Or(slug(name), p.guessName(s)), live: s}
	l.saved, l.variables = p.withoutSecrets(l.name, s)
	l.saved, l.steps = p.recipe(l.name, l.saved)
	if len(l.variables) > 0 {
		l.notef("the suite takes %s from the environment; set them before you run it", strings.Join(l.variables, ", "))
	}
	if l.saved.Build != "" {
		l.notef("the build (%s) was worked out from the repository and has not been run; toolhone lint tries it", l.saved.Build)
	}
	for _, word := range append([]string{l.saved.Command}, l.saved.Args...) {
		if filepath.IsAbs(word) {
			l.notef("%s is outside the repository, so CI will not have it; for a folder to work in, use %q", word, suite.Placeholder)
		}
	}
	return l
}

func (l *launch) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// describes reports whether the suite is for this server.
func (l *launch) describes(s *suite.Suite) bool {
	same := func(other suite.Server) bool {
		return s.Server.Command == other.Command && s.Server.URL == other.URL && slices.Equal(s.Server.Args, other.Args)
	}
	return s.Name == l.name || same(l.saved) || same(l.live)
}

// clientVariables turns the variables of editors' config files into those of a suite.
func (p place) clientVariables(text string) string {
	home, _ := os.UserHomeDir() // unknown, it leaves a path that the server will refuse
	text = strings.NewReplacer("${workspaceFolder}", p.root, "${userHome}", home).Replace(text)
	if !strings.Contains(text, "${") {
		return text
	}
	return regexp.MustCompile(`\$\{(?:env|input):[^}]+\}`).ReplaceAllStringFunc(text, func(m string) string {
		kind, name, _ := strings.Cut(m[2:len(m)-1], ":")
		if kind == "input" {
			name = strings.ToUpper(variableName(name))
		}
		return "${" + name + "}"
	})
}

func mapValues(m map[string]string, f func(key, value string) string) map[string]string {
	if len(m) == 0 {
		return nil
	}
	out := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		out[key] = f(key, m[key])
	}
	return out
}

var (
	// launchers run a server that a later word names.
	launchers = []string{"go", "node", "npx", "npm", "pnpm", "yarn", "bun", "bunx", "deno", "tsx", "python", "python3", "uv", "uvx", "pipx", "cargo", "sh", "bash"}
	// vague words say nothing of which server it is.
	vague = []string{"", "run", "start", "exec", "main", "index", "server", "mcp", "cli", "app", "src", "dist", "build", "docker"}
)

// guessName names a server after its program, or else after the repository.
func (p place) guessName(s suite.Server) string {
	if u, err := url.Parse(s.URL); err == nil && s.URL != "" {
		return cmp.Or(slug(u.Hostname()), "server")
	}
	words := []string{s.Command}
	if slices.Contains(launchers, program(s.Command)) {
		words = s.Args
	}
	for i, word := range words {
		if strings.HasPrefix(word, "-") && !secretName(word) || word == "run" || i > 0 && takesValue(words[i-1]) {
			continue
		}
		word, _, _ = strings.Cut(program(word), "@")
		word, _, _ = strings.Cut(word, "=")
		name := slug(strings.TrimSuffix(word, path.Ext(word)))
		name = strings.TrimPrefix(strings.TrimPrefix(name, "mcp-"), "server-")
		if !slices.Contains(vague, name) && !slices.Contains(launchers, name) && !strings.HasPrefix(word, "-") {
			return name
		}
		break
	}
	return cmp.Or(slug(filepath.Base(p.root)), "server")
}

// takesValue knows the launchers' flags whose value comes before the server's name.
func takesValue(flag string) bool {
	return slices.Contains([]string{"--with", "--from", "--python", "--directory", "--project", "--import", "--require", "-r", "--manifest-path"}, flag)
}

func program(command string) string {
	return strings.TrimSuffix(path.Base(filepath.ToSlash(command)), ".exe")
}

// slug makes a short name of lower-case ASCII words and hyphens.
func slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return strings.TrimRight(fmt.Sprintf("%.50s", strings.Join(words, "-")), "-")
}
