package draft

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"toolhone/internal/lint"
	"toolhone/internal/suite"
	"toolhone/internal/textfile"
)

// newSuite writes a whole suite: the drafts, or a skeleton if there are none.
func newSuite(l *launch, b *batch, origin string) string {
	var s sheet
	s.set("", "suite", l.name)
	s.line("server:")
	s.set("  ", "build", l.saved.Build)
	s.set("  ", "command", l.saved.Command)
	if len(l.saved.Args) > 0 {
		args := make([]string, len(l.saved.Args))
		for i, arg := range l.saved.Args {
			args[i] = text(arg)
		}
		s.line("  args: [", strings.Join(args, ", "), "]")
	}
	s.table("  ", "env", l.saved.Env)
	s.set("  ", "url", l.saved.URL)
	s.set("  ", "transport", l.saved.Transport)
	s.table("  ", "headers", l.saved.Headers)
	s.line()
	s.line("# Only tools that the server marks read-only really run; the others get a canned result.")
	s.line(`# If the server can work in "{{sandbox}}", a fresh folder for each trial, you can run them all.`)
	s.line("execute: read-only")
	s.table("", "results", b.canned(b.tools.Names()))
	s.line()
	s.line("scenarios:")
	if len(b.drafts) == 0 {
		return s.String() + b.skeleton()
	}
	return s.String() + b.scenarios("  ", origin)
}

// canned gives a result for each of the tools that is not marked read-only.
func (b *batch) canned(names []string) map[string]string {
	results := map[string]string{}
	for _, name := range names {
		if tool, _ := b.tools.Tool(name); !tool.Annotations.ReadOnly {
			results[name] = cmp.Or(b.results[name], "Done.")
		}
	}
	return results
}

// skeleton has one real scenario, so that the suite loads, and one to fill in for each tool.
func (b *batch) skeleton() string {
	var s sheet
	s.line("  - id: no-tool-needed")
	s.line(`    prompt: "Thanks, that is all for now."`)
	s.line("    no_tool: true")
	s.line()
	s.line("  # Take the # off a scenario, then write a request in a user's words and the arguments that it settles.")
	s.line("  # Start with the tools that are easy to confuse. Mark every third one holdout: true.")
	for _, name := range lint.Uncovered(nil, b.tools) {
		tool, _ := b.tools.Tool(name)
		var args []string
		for _, p := range tool.Params() {
			if p.Required && !strings.Contains(p.Path, ".") {
				args = append(args, text(p.Path)+": {$present: true}")
			}
		}
		s.line()
		s.line("  # # ", cmp.Or(comment(tool.Description), "This tool has no description."))
		s.line("  # - id: ", text(name))
		s.line(`  #   prompt: ""`)
		s.line("  #   expected_tool: ", text(name))
		if len(args) > 0 {
			s.line("  #   expected_args: {", strings.Join(args, ", "), "}")
		}
	}
	return s.String()
}

// scenarios writes the drafts as items of a list.
func (b *batch) scenarios(margin, origin string) string {
	var s sheet
	s.line(margin, "# Model-written drafts, from ", cmp.Or(comment(origin), "an unnamed model"), `. Read each one, then remove its "draft: true".`)
	if slices.ContainsFunc(b.drafts, func(d draft) bool { return d.AllowError }) {
		s.line(margin, "# allow_error is set where made-up values meet the real server. Remove it once the values exist there.")
	}
	inner := margin + "  "
	for i, d := range b.drafts {
		if i > 0 {
			s.line()
		}
		s.line(margin, "- id: ", text(d.ID))
		for _, key := range draftKeys {
			if value := d.source.Get(key); value.Type != gjson.Null && flow(value) != "{}" {
				s.line(inner, key, ": ", flow(value))
			}
		}
		s.table(inner, "results", b.ownResults(d))
		if d.AllowError {
			s.line(inner, "allow_error: true")
		}
		if d.Holdout {
			s.line(inner, "holdout: true")
		}
		s.line(inner, "draft: true")
	}
	return s.String()
}

// ownResults cans a draft's tools where it joins a suite that does not.
func (b *batch) ownResults(d draft) map[string]string {
	if b.into == nil {
		return nil
	}
	return b.canned(slices.DeleteFunc(d.Tools(), func(name string) bool {
		_, canned := b.into.Results[name]
		return canned
	}))
}

// readsBack checks that the text loads as the existing scenarios followed by the drafts.
func (b *batch) readsBack(file, text string) error {
	s, err := suite.Parse(file, []byte(text))
	if err != nil {
		return fmt.Errorf("the suite would not load (%w)", err)
	}
	want := b.all()
	for i := len(b.existing); i < min(len(want), len(s.Scenarios)); i++ {
		want[i].System, want[i].Results = s.Scenarios[i].System, s.Scenarios[i].Results
	}
	if len(want) > 0 && !slices.EqualFunc(want, s.Scenarios, suite.Scenario.Same) {
		return errors.New("the suite would not read back as it was meant")
	}
	return nil
}

// appended returns the suite's file with the drafts after its last scenario, and no other byte changed.
func appended(file string, b *batch, origin string) ([]byte, error) {
	raw, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(strings.Lines(string(raw)))
	margin, ok := listMargin(lines, b.into.LineOf("scenarios"))
	if !utf8.Valid(raw) || !ok {
		return nil, errors.New("its scenarios are not a YAML block list in UTF-8")
	}
	end := endOfList(lines, b.into.LineOf("scenarios"), margin)
	added := "\n" + b.scenarios(margin, origin)
	if !strings.HasSuffix(lines[end-1], "\n") {
		added = "\n" + added
	}
	if bytes.Contains(raw, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	data := []byte(strings.Join(slices.Insert(lines, end, added), ""))
	decoded, err := textfile.Decode(file, data)
	if err != nil {
		return nil, err
	}
	return data, b.readsBack(file, string(decoded))
}

// split cuts a line into its indentation and the rest.
func split(line string) (margin, rest string) {
	return line[:len(line)-len(strings.TrimLeft(line, " "))], strings.TrimSpace(line)
}

// listMargin finds the indentation of the block list whose key is on the given line.
func listMargin(lines []string, key int) (string, bool) {
	for _, line := range lines[min(key, len(lines)):] {
		if margin, rest := split(line); rest != "" && rest[0] != '#' {
			return margin, rest[0] == '-'
		}
	}
	return "", false
}

// endOfList returns how many lines come up to the list's end. Comments at the left edge belong to what follows.
func endOfList(lines []string, key int, margin string) int {
	end := key
	for i := key; i < len(lines); i++ {
		own, rest := split(lines[i])
		switch {
		case rest == "", rest[0] == '#' && own == "":
		case len(own) > len(margin), rest[0] == '#', own == margin && (rest == "-" || strings.HasPrefix(rest, "- ")):
			end = i + 1
		default:
			return end
		}
	}
	return end
}
