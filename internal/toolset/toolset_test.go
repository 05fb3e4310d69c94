package toolset

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const list = `{"tools": [
 {"name": "edit", "description": "Edits.", "inputSchema": {"type": "object", "required": ["path"], "properties": {
   "path": {"type": "string", "description": "Where.", "maximum": 9007199254740993},
   "edits": {"type": "array", "items": {"properties": {"oldText": {}}}},
   "a.b*": {"type": "string"},
   "tree": {"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}]}},
  "$defs": {"Node": {"properties": {"next": {"$ref": "#/$defs/Node"}}}}}},
 {"name": "list"}]}`

func parsed(t *testing.T, text string) Set {
	t.Helper()
	set, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestParams(t *testing.T) {
	var got []string
	for _, p := range parsed(t, list).Tools[0].Params() {
		got = append(got, fmt.Sprint(p.Path, " ", p.Required))
	}
	want := []string{"path true", "edits false", "edits.oldText false", "a.b* false", "tree false", "tree.next false"}
	if !slices.Equal(got, want) {
		t.Errorf("params = %q, want %q", got, want)
	}
}

func TestApplyChangesNoOtherByte(t *testing.T) {
	set := parsed(t, list)
	got := set.Apply(Overrides{{"edit", "path"}: "<Here>", {"edit", "none"}: "x"}).Tools[0].Schema
	if want := strings.Replace(string(set.Tools[0].Schema), "Where.", "<Here>", 1); string(got) != want {
		t.Errorf("schema = %s, want %s", got, want)
	}
}

func TestAnyTextSurvivesFileAndSchema(t *testing.T) {
	set, rng := parsed(t, list), rand.New(rand.NewPCG(1, 1))
	pieces := []string{`"`, `\`, "\n", "\r", "\x00", "é", "😀", "\u2028", "```", "}", "a", " "}
	targets := []Target{{"edit", ""}, {"list", ""}}
	for _, p := range set.Tools[0].Params() {
		targets = append(targets, Target{"edit", p.Path})
	}
	for range 300 {
		o := Overrides{}
		for range 1 + rng.IntN(20) {
			o[targets[rng.IntN(len(targets))]] += pieces[rng.IntN(len(pieces))]
		}
		file, err := ParseFile("f", File{Overrides: o}.Bytes())
		if err != nil || !maps.Equal(file.Overrides, o) {
			t.Fatalf("%q came back as %q, %v", o, file.Overrides, err)
		}
		after := set.Apply(o)
		got := Overrides{}
		for _, c := range Diff(set, after) {
			got[c.Target] = c.New
		}
		if !json.Valid(after.Tools[0].Schema) || !maps.Equal(got, o) {
			t.Fatalf("%q gave the changes %q", o, got)
		}
	}
}

func TestParseFile(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "x"}`: "map[a:x]",
		`{"round": 1, "rationales": [1], "overrides": {"a": "x"}}`: "map[a:x]",
		`{"a": {"description": "x", "parameters": {"p.q": "y"}}}`:  "map[a:x a.p.q:y]",
		"Sure:\n```json\n{\"a\": \"x\"}\n```\nDone.":               "map[a:x]",
		"{\n\"a\": \"x\",\n}": "f:3: invalid character",
		"\n{\"overrides\": {\n\"a\": {\"parameters\": {\n\"p\": 1}}}}": "f:4: the description of \"a.p\"",
		`{"a": 1}`:                     `"a" is not text`,
		`{"a": "x", "a": "y"}`:         "given twice",
		`{"a": {"summary": "x"}}`:      `has the key "summary"`,
		`["a"]`:                        "must be an object",
		strings.Repeat("[", 1_000_000): "exceeded max depth",
	} {
		file, err := ParseFile("f", []byte(text))
		got := fmt.Sprint(file.Overrides)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.40s: got %s, want %s", text, got, want)
		}
	}
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"Edits.", "Edits.", ""},
		{"Edits.", "Changes.", "reworded edit;"},
		{`"name": "list"`, `"name": "ls"`, "removed list;added ls;"},
		{`"name": "list"`, `"name": "list", "annotations": {"readOnlyHint": true}`, ""},
		{"oldText", "old", "removed edit.edits.oldText;added edit.edits.old;"},
		{`["path"]`, `[]`, "schema changed edit;"},
		{`"string", "description": "Where."`, `"number", "description": "Here."`, "reworded edit.path;schema changed edit;"},
		{`{"tools"`, `{"instructions": "Hi.", "tools"`, "instructions changed ;"},
	} {
		var got strings.Builder
		for _, change := range Diff(parsed(t, list), parsed(t, strings.Replace(list, c.old, c.now, 1))) {
			fmt.Fprintf(&got, "%s %s;", change.Kind, change.Target)
		}
		if got.String() != c.want {
			t.Errorf("%s to %s: %q, want %q", c.old, c.now, &got, c.want)
		}
	}
	if got := Diff(parsed(t, `[{"name":"a"},{"name":"b"}]`), parsed(t, `[{"name":"b"},{"name":"a"}]`)); len(got) != 1 || got[0].Kind != Reordered {
		t.Errorf("a new order: %v", got)
	}
}
