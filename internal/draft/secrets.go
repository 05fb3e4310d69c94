package draft

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"toolhone/internal/model"
	"toolhone/internal/suite"
)

var patterns = sync.OnceValue(func() (p struct{ secretName, token, plain, reference *regexp.Regexp }) {
	p.secretName = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|cred|cookie|session|private|bearer|webhook|dsn|(?:^|[^a-z])(?:pat|pin|pw)(?:$|[^a-z])`)
	// A well-known prefix, or a long run of letters and digits.
	p.token = regexp.MustCompile(`\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{8,}|[A-Za-z0-9]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-`)
	p.plain = regexp.MustCompile(`^(?:[a-z]{0,12}|[A-Z]{1,7}|[0-9]{1,5}|(?:application|text)/[a-z+-]+)$`)
	p.reference = regexp.MustCompile(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)
	return p
})

func secretName(name string) bool { return patterns().secretName.MatchString(name) }

// variableName makes text fit to name an environment variable.
func variableName(text string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.TrimLeft(text, "-"))
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

// A vault stands variables in for a server's secrets.
type vault struct {
	place
	server string
	// values holds what each variable stands for, so that two secrets never share a name.
	values map[string]string
}

// withoutSecrets returns the server with ${NAME} for all that may be secret, and the variables that it then needs.
// A value in env or headers is kept only if it is plainly harmless; an argument unless it looks secret.
func (p place) withoutSecrets(name string, s suite.Server) (suite.Server, []string) {
	v := vault{p, name, map[string]string{}}
	s.Env = mapValues(s.Env, func(key, value string) string { return v.setting(key, key, value) })
	s.Headers = mapValues(s.Headers, func(key, value string) string { return v.setting(key, v.own(key), value) })
	if s.URL != "" && !plainURL(s.URL) {
		s.URL = v.hide(v.own("url"), s.URL)
	}
	args := slices.Clone(s.Args)
	for i, arg := range s.Args {
		flag := ""
		if i > 0 && strings.HasPrefix(s.Args[i-1], "-") && !strings.Contains(s.Args[i-1], "=") {
			flag = s.Args[i-1]
		}
		args[i] = v.argument(flag, arg)
	}
	s.Args = args
	var variables []string
	for _, text := range slices.Concat([]string{s.URL}, s.Args, slices.Collect(maps.Values(s.Env)), slices.Collect(maps.Values(s.Headers))) {
		for _, m := range patterns().reference.FindAllStringSubmatch(text, -1) {
			if m[2] == "" && m[1] != "HOME" && m[1] != "PATH" {
				variables = append(variables, m[1])
			}
		}
	}
	return s, slices.Compact(slices.Sorted(slices.Values(variables)))
}

func (v vault) own(what string) string {
	return strings.ToUpper(variableName(v.server + "_" + strings.TrimLeft(what, "-")))
}

// hide returns a reference to a variable that stands for the value. A value that is one already stays.
func (v vault) hide(name, value string) string {
	for _, scheme := range []string{"Bearer ", "Basic ", "Token "} {
		if rest, ok := strings.CutPrefix(value, scheme); ok {
			return scheme + v.hide(name, rest)
		}
	}
	if m := patterns().reference.FindStringSubmatch(value); m != nil && m[0] == value {
		if m[2] != "" && !secretName(name+" "+m[1]) && patterns().plain.MatchString(m[2][len(":-"):]) {
			return value
		}
		name, value = m[1], "${"+m[1]+"}" // any other default goes, since that may be the secret
	}
	name = variableName(name)
	if slices.Contains(model.KeyVars(), name) || name == "GITHUB_TOKEN" || name == "GH_TOKEN" {
		name = "SERVER_" + name // toolhone's own keys never reach a server
	}
	for stem, n := name, 2; v.values[name] != "" && v.values[name] != value && !strings.HasPrefix(value, "${"); n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	v.values[name] = value
	return "${" + name + "}"
}

func (v vault) setting(key, variable, value string) string {
	local := strings.ContainsAny(value, "./") && exists(v.root, value) && !strings.HasPrefix(value, "/")
	if value == "" || local || !secretName(key) && (patterns().plain.MatchString(value) || plainURL(value)) {
		return value
	}
	return v.hide(variable, value)
}

// argument also looks inside --flag=value, NAME=value and "Header: value".
func (v vault) argument(flag, arg string) string {
	if i := strings.IndexAny(arg, "=:"); i > 0 && !strings.ContainsAny(arg[:i], `/{"`) && !strings.HasPrefix(arg[i:], "://") && !secretName(flag) {
		value := strings.TrimLeft(arg[i+1:], " ")
		return strings.TrimSuffix(arg, value) + v.argument(arg[:i], value)
	}
	switch {
	case arg == "", strings.HasPrefix(arg, "-") && !patterns().token.MatchString(arg), exists(v.root, arg):
		return arg
	case secretName(flag):
		return v.hide(v.own(flag), arg)
	case strings.Contains(arg, "://") && !plainURL(arg):
		return v.hide(v.own("url"), arg)
	case looksLikeToken(arg), strings.ContainsAny(arg, `{=`) && secretName(arg):
		return v.hide(v.own("secret"), arg)
	}
	return arg
}

func looksLikeToken(text string) bool {
	return slices.ContainsFunc(patterns().token.FindAllString(text, -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789_-") || run != strings.ToLower(run)
	})
}

// plainURL reports whether text is a URL with no login, query or token in it.
func plainURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Scheme != "" && strings.Contains(text, "://") && u.User == nil &&
		!strings.ContainsAny(text, "?#;") && !looksLikeToken(text)
}
