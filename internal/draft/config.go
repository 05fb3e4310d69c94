package draft

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/suite"
	"toolhone/internal/textfile"
)

// maxConfigSize is generous, since some clients keep their history in the same file.
const maxConfigSize = 32 << 20

// An entry is a server as the user gave it, secrets and all.
type entry struct {
	suite.Server
	// dir is the folder that it runs in, if that is not the current one.
	dir string
}

// fromCommand takes a command line. It may open with NAME=value words, or be one URL.
func fromCommand(words []string) entry {
	if len(words) == 1 && (strings.HasPrefix(words[0], "http://") || strings.HasPrefix(words[0], "https://")) {
		return entry{Server: suite.Server{URL: words[0]}}
	}
	if words[0] == "env" && len(words) > 2 && strings.Contains(words[1], "=") {
		words = words[1:]
	}
	env := map[string]string{}
	for ; len(words) > 1; words = words[1:] {
		name, value, ok := strings.Cut(words[0], "=")
		if !ok || name != variableName(name) {
			break
		}
		env[name] = value
	}
	return entry{Server: suite.Server{Command: words[0], Args: words[1:], Env: env}}
}

// readConfig finds a server in the config file of Claude, Cursor, VS Code or a client that follows them.
func readConfig(path, name string) (string, entry, error) {
	data, err := textfile.Read(path, maxConfigSize)
	if err != nil {
		return "", entry{}, err
	}
	data = plainJSON(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		return "", entry{}, fmt.Errorf("%s:%d: this is not valid JSON; mend it, or give the server's command after --", path, line)
	}
	servers := map[string]gjson.Result{}
	for _, key := range []string{"mcp.servers", "servers", "mcpServers"} {
		maps.Copy(servers, gjson.GetBytes(data, key).Map())
	}
	names := slices.Sorted(maps.Keys(servers))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	found, ok := servers[name]
	switch {
	case len(names) == 0:
		return "", entry{}, fmt.Errorf(`%s: there is no server under "mcpServers" or "servers"; give the server's command after --`, path)
	case name == "":
		return "", entry{}, fmt.Errorf("%s holds %d servers; name one of %q", path, len(names), names)
	case !ok:
		return "", entry{}, fmt.Errorf("%s has no server %q; name one of %q", path, name, names)
	}
	e := configEntry(found)
	if e.Command == "" && e.URL == "" {
		return "", entry{}, fmt.Errorf("%s: the server %q has no command and no url; add one", path, name)
	}
	return name, e, nil
}

func configEntry(found gjson.Result) entry {
	texts := func(key string) map[string]string {
		out := map[string]string{}
		for name, value := range found.Get(key).Map() {
			out[name] = value.String()
		}
		return out
	}
	e := entry{dir: found.Get("cwd").Str}
	e.Command, e.Env = found.Get("command").Str, texts("env")
	for _, arg := range found.Get("args").Array() {
		e.Args = append(e.Args, arg.String())
	}
	if e.Command == "" {
		e.URL, e.Headers = cmp.Or(found.Get("url").Str, found.Get("serverUrl").Str, found.Get("httpUrl").Str), texts("headers")
		if found.Get("type").Str == "sse" {
			e.Transport = "sse"
		}
	}
	return e
}

// plainJSON blanks the comments and trailing commas that editors allow, keeping line numbers.
func plainJSON(data []byte) []byte {
	if json.Valid(data) {
		return data
	}
	for _, extra := range []string{`//[^\n]*|/\*(?s:.*?)\*/`, `,\s*[}\]]`} {
		data = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|`+extra).ReplaceAllFunc(data, func(m []byte) []byte {
			switch m[0] {
			case '"':
				return m
			case ',':
				return m[1:]
			}
			return bytes.Repeat([]byte("\n"), bytes.Count(m, []byte("\n")))
		})
	}
	return data
}
