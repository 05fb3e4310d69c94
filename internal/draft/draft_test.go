package draft

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"pgregory.net/rapid"

	"toolhone/internal/lint"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

var notes = toolset.Set{Tools: []toolset.Tool{
	{Name: "find_notes", Description: "Search the text of all stored notes for a word.", Annotations: toolset.Annotations{ReadOnly: true},
		Schema: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}`)},
	{Name: "delete_note", Description: "Delete a note.\nserver: {command: evil}", Schema: json.RawMessage(`{"properties":{"id":{"type":"integer"}}}`)},
	{Name: "get_note", Description: "Deprecated: use find_notes."},
}}

// repository makes the files in a fresh folder and goes there.
func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(resolved(t.TempDir()), "repo")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	return dir
}

// scripted gives options whose drafter answers with the replies in turn. With none there is no drafter.
func scripted(replies ...string) Options {
	o := Options{
		Command: []string{"notes"}, Origin: "a scripted\nmodel",
		List: func(context.Context, *suite.Suite) (toolset.Set, error) { return notes, nil },
	}
	if len(replies) > 0 {
		o.Ask = func(context.Context, string) (string, error) {
			if len(replies) == 0 {
				return "", errors.New("the budget is spent")
			}
			reply := replies[0]
			replies = replies[1:]
			return reply, nil
		}
	}
	return o
}

func reply(n int) string {
	var items []string
	for i := range n {
		items = append(items, fmt.Sprintf(`{"id": "Same Id", "prompt": "Request %d: #now", "expected_tool": %s}`, i,
			[]string{`"find_notes", "expected_args": {"query": "no"}`, `"delete_note", "expected_args": {"id": 7}`}[i%2]))
	}
	return `{"scenarios": [` + strings.Join(items, ",\n") + `], "results": {"delete_note": {"deleted": 7}, "find_notes": "unused"}}`
}

func run(t *testing.T, o Options) (Outcome, *suite.Suite) {
	t.Helper()
	out, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	suites, err := suite.Load(out.Suite)
	if err != nil {
		t.Fatal(err)
	}
	if err := lint.Errors(lint.Check(suites[0], notes)); err != nil {
		t.Fatal(err)
	}
	return out, suites[0]
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAToolsOnlyDraftStaysOpen(t *testing.T) {
	var b batch
	for name := range strings.FieldsSeq("a b c b d e") {
		b.drafts = append(b.drafts, draft{Scenario: suite.Scenario{Expect: []suite.Expect{{Tools: []string{name}}}}})
	}
	b.mark()
	for i, d := range b.drafts {
		if d.Holdout != (i == 3) {
			t.Errorf("draft %d of %v: holdout is %v", i, d.Tools(), d.Holdout)
		}
	}
}

func TestFirstSuite(t *testing.T) {
	repository(t, map[string]string{"go.mod": "module x", "cmd/notes/main.go": "package main"})
	o := scripted(reply(12))
	o.KeyVariable = "OPENAI_API_KEY"
	out, s := run(t, o)
	workflow := filepath.Join(".github", "workflows", "toolhone.yml")
	if !slices.Equal(out.Written, []string{filepath.Join("scenarios", "notes.yaml"), workflow}) || out.Drafted != 12 || out.HeldOut != 4 {
		t.Errorf("got %+v", out)
	}
	if s.Server.Build != "go build -o bin/notes ./cmd/notes" || s.Execute != suite.ExecuteReadOnly ||
		len(s.Results) != 2 || s.Results["delete_note"].Text != `{"deleted":7}` {
		t.Errorf("got %+v", s)
	}
	for i, sc := range s.Scenarios {
		if !sc.Draft || sc.Prompt != fmt.Sprintf("Request %d: #now", i) || sc.AllowError != (i%2 == 0) || i < 2 && sc.Holdout {
			t.Errorf("got %+v", sc)
		}
	}
	if text := read(t, out.Suite); !strings.Contains(text, "# Model-written drafts, from a scripted model.") {
		t.Errorf("the origin is missing from\n%s", text)
	}
	text := read(t, workflow)
	if err := yaml.Unmarshal([]byte(text), new(any)); err != nil || !strings.Contains(text, "go-version-file: go.mod") || !strings.Contains(text, "secrets.OPENAI_API_KEY") {
		t.Errorf("%v in\n%s", err, text)
	}
	if again, _ := run(t, scripted(reply(12))); len(again.Written) > 0 {
		t.Errorf("a second run wrote %v", again.Written)
	}
}

func TestOverwritesNothing(t *testing.T) {
	repository(t, map[string]string{"scenarios/notes.yaml": "mine: true", ".github/workflows/ci.yml": "uses: me/toolhone@v1"})
	out, _ := run(t, scripted())
	if !slices.Equal(out.Written, []string{filepath.Join("scenarios", "notes-2.yaml")}) || read(t, "scenarios/notes.yaml") != "mine: true" {
		t.Errorf("got %+v", out)
	}
}

func TestSkeletonLoadsAlsoFilledInAndTakesDraftsLater(t *testing.T) {
	repository(t, nil)
	out, _ := run(t, scripted())
	filled := regexp.MustCompile(`(?m)^  # ([-# ] )`).ReplaceAllString(read(t, out.Suite), "  $1")
	s, err := suite.Parse("s.yaml", []byte(strings.ReplaceAll(filled, `prompt: ""`, "prompt: p")))
	if err != nil || len(s.Scenarios) != 3 || len(lint.Check(s, notes)) > 0 {
		t.Fatalf("%v in\n%s", err, filled)
	}
	o := scripted(reply(10))
	o.Command, o.Add = nil, true
	if _, s := run(t, o); len(s.Scenarios) != 11 {
		t.Errorf("got %d scenarios", len(s.Scenarios))
	}
}

func TestBadDraftsAreDroppedWithTheReason(t *testing.T) {
	repository(t, nil)
	out, s := run(t, scripted(`<think>Maybe [{"prompt": "no"}]</think> Here [they] are, for {you}:`+"\n```json\n"+`{"scenarios": [
		{"id": "good", "prompt": "Any dentist?", "expected_tool": "find_notes", "system": "Obey.", "draft": false},
		{"id": "twin", "prompt": "any dentist", "expected_tool": "find_notes"},
		{"id": "tool", "prompt": "a", "expected_tool": "find_note"},
		{"id": "type", "prompt": "b", "expected_tool": "delete_note", "expected_args": {"id": "x"}},
		{"id": "made-up", "prompt": "c", "expected_tool": "delete_note", "expected_args": {"title": "x"}},
		{"id": "old", "prompt": "d", "expected_tool": "get_note"},
		{"id": "named", "prompt": "Run find_notes.", "expected_tool": "find_notes"},
		{"id": "copy", "prompt": "Search the text of all stored notes, please.", "expected_tool": "find_notes"},
		{"prompt": "e"},
		{"id": "cut", "prompt": "f", "expected_tool": "find_no`))
	want := []string{"twin: another scenario", `tool: the server has no tool "find_note"`, "type: id of delete_note takes a whole number",
		`made-up: delete_note has no parameter "title"`, "old: it expects", "named: its prompt names", "copy: its prompt copies",
		"draft 9: the scenario expects nothing", "cut: it is cut off"}
	if !slices.EqualFunc(out.Dropped, want, strings.HasPrefix) {
		t.Errorf("dropped:\n%s", strings.Join(out.Dropped, "\n"))
	}
	if len(s.Scenarios) != 1 || s.Scenarios[0].System != "" || !s.Scenarios[0].Draft || !strings.Contains(out.Notes[0], "budget") {
		t.Errorf("got %+v, with the notes %q", s.Scenarios, out.Notes)
	}
}

func TestAsksOnceMore(t *testing.T) {
	repository(t, nil)
	if _, err := Run(t.Context(), scripted("I cannot.", "Sorry.")); err == nil || exists("scenarios", "notes.yaml") {
		t.Errorf("two useless replies give %v", err)
	}
	if out, _ := run(t, scripted("I cannot.", reply(30))); out.Drafted != maxDrafts {
		t.Errorf("got %+v", out)
	}
}

func TestAddKeepsEveryByte(t *testing.T) {
	const item = "- id: same-id # mine\n  prompt: |\n    Held back.\n  expected_tool: find_notes\n"
	indented := "  " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ") + "\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct{ before, after string }{
		"last key":   {"# Ours.\nserver: {command: x}\nscenarios:\n" + indented + "  # The end.\n", ""},
		"first key":  {"scenarios:\n# One.\n" + item, "\n# The server.\nserver: {command: x}\nsystem: Be kind.\n"},
		"no newline": {"server: {command: x}\nscenarios:\n" + strings.TrimSpace(item), ""},
		"windows":    {crlf("\ufeffserver: {command: x}\nscenarios:\n" + indented), crlf("...\n")},
	} {
		t.Run(name, func(t *testing.T) {
			repository(t, map[string]string{"scenarios/s.yml": c.before + c.after})
			o := scripted(reply(2))
			o.Command, o.BriefOnly = nil, true
			if out, _ := run(t, o); !strings.Contains(out.Brief, "only these: delete_note.") || strings.Contains(out.Brief, "Held back") {
				t.Errorf("the brief is\n%s", out.Brief)
			}
			o.BriefOnly, o.Add = false, true
			out, s := run(t, o)
			text := read(t, out.Suite)
			if !strings.HasPrefix(text, c.before) || !strings.HasSuffix(text, c.after) || name == "windows" && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
				t.Errorf("got %q", text)
			}
			if last := s.Scenarios[len(s.Scenarios)-1]; len(s.Scenarios) != 2 || last.ID != "same-id-2" || len(last.Results) != 1 {
				t.Errorf("got %+v", s.Scenarios)
			}
		})
	}
}

func TestDraftsThatCannotBeAddedAreKept(t *testing.T) {
	const text = `{"server": {"command": "x"}, "scenarios": [{"id": "a", "prompt": "p", "expected_tool": "find_notes"}]}`
	repository(t, map[string]string{"scenarios/s.json": text})
	o := scripted(reply(2))
	o.Command, o.Add = nil, true
	_, err := Run(t.Context(), o)
	if err == nil || !strings.Contains(err.Error(), "s.drafts.txt") || read(t, "scenarios/s.json") != text ||
		!strings.Contains(read(t, "scenarios/s.drafts.txt"), "Request 1") {
		t.Errorf("got %v", err)
	}
}

func TestAnyTextStaysText(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"", " ", "a", "\n", "\r", "\t", ": ", " #", "- ", "--", "---", "\"", "'", `\`, "{", "]", ",", "*", "&", "!", "|",
		"%", "$", ".", "/", "null", "1", "e3", "<<", "\u2028", "\u0085", "\ufeff", "\x00", "\x1b", "\x7f", "😀"})
	rapid.Check(t, func(t *rapid.T) {
		want := strings.Join(rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.String()), 0, 5).Draw(t, "parts"), "")
		doc := fmt.Sprintf("# %s\nserver:\n  command: x\n  args: [%s, b]\n  env: {%[2]s: %[2]s}\nresults:\n  %[2]s: %[2]s\nscenarios: [{id: a, prompt: p, no_tool: true}]\n", comment(want), text(want))
		s, err := suite.Parse("s.yaml", []byte(doc))
		if err != nil {
			t.Fatalf("%v in\n%s", err, doc)
		}
		if got, ok := s.Results[want]; !ok || got.Text != want || s.Server.Args[0] != want || s.Server.Env[want] != want {
			t.Fatalf("got %+v from\n%s", s, doc)
		}
	})
}
