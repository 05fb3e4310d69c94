package score

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/toolset"
)

func TestDiagnose(t *testing.T) {
	const plain, withArgs = "expected_tool: a", "expected_tool: a, expected_args: {rows: [{deep: 1}]}"
	for _, c := range []struct{ keys, calls, want string }{
		{plain, "a", ""},
		{plain, "", "no call: never called a"},
		{plain, "b", "wrong tool: called b in place of a"},
		{plain, "old", "deprecated alias: called the deprecated old in place of a"},
		{plain, "old a", "deprecated alias: called the deprecated old in place of a"},
		{plain, "b b a", "extra call before: made an extra call to b before a"},
		{plain, "a b", "extra call after: made an extra call to b after a"},
		{plain, "c b", "wrong tool: called b in place of a|extra call before: made an extra call to c before a"},
		{plain, "a a", "repeated call: called a more often than needed"},
		{plain, "!a", "refused argument: called a, and the server refused its n"},
		{plain, "!a a", "refused argument: called a, and the server refused its n"},
		{plain, "?a", "wrong argument: gave a arguments that were no JSON object"},
		{plain, "#a", "tool fault: a hung, crashed the server or answered too much"},
		{withArgs, `a{"rows":[{}]}`, "wrong argument: gave a a wrong or missing rows.deep"},
		{plain + ", helper_tools: [h]", "h", "no call: never called a"},
		{plain + ", forbidden_tools: [f], max_calls: 2", "f a", "unwanted call: called the forbidden f"},
		{"no_tool: true", "a", "unwanted call: called a where no tool was needed"},
		{"expected_calls: [a, b], ordered: true", "b a", "wrong order: called b before a, not after it"},
	} {
		var got []string
		for _, f := range Diagnose([]Observed{{scenario(t, c.keys), []Trial{{Calls: calls(c.calls)}}}}, testTools) {
			got = append(got, string(f.Kind)+": "+f.Text)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("{%s} with %q: got %q, want %q", c.keys, c.calls, got, c.want)
		}
	}
}

func TestFindingsAreCountedAndRanked(t *testing.T) {
	first, second := scenario(t, "expected_tool: a"), scenario(t, "expected_tool: a")
	second.ID = "other"
	got := Diagnose([]Observed{
		{first, []Trial{{Calls: calls("b")}, {Calls: calls("z")}, {Calls: calls("z")}, {Calls: calls("a")}}},
		{second, []Trial{{Calls: calls("z")}}},
	}, testTools)
	want := []Finding{
		{Kind: WrongTool, Expected: "a", Called: "z", Text: "called z in place of a", Trials: 3, Scenarios: []string{"s", "other"}},
		{Kind: WrongTool, Expected: "a", Called: "b", Text: "called b in place of a", Trials: 1, Scenarios: []string{"s"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestIsDeprecated(t *testing.T) {
	for text, want := range map[string]bool{
		"Deprecated: use b.":                             true,
		"Reads a file. DEPRECATED: Use b instead.":       true,
		"\nDeprecated compatibility entry point. Use b.": true,
		"Get a note (deprecated).":                       true,
		"Get a note. **Deprecated** since 2.0.":          true,
		"Get a note. This tool has been deprecated.":     true,
		"Get a note; `get_note` is deprecated.":          true,
		"Get a note. Legacy alias, kept for old apps.":   true,
		"[Legacy] Get a note.":                           true,
		"Alias for read_note.":                           true,
		"Get a note. This is an alias of read_note.":     true,
		"Get a note. Superseded by read_note.":           true,
		"Get a note. Kept for backward compatibility.":   true,
		"Replaces the deprecated read_file.":             false,
		"Get a note. The old_get tool is deprecated.":    false,
		"Create an alias for an index.":                  false,
		"List packages. Deprecated packages are hidden.": false,
		"Get a note. Deprecated parameter: id.":          false,
		"Import data from a legacy system.":              false,
		"":                                               false,
	} {
		if got := IsDeprecated(toolset.Tool{Name: "get_note", Description: text}); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestUnstable(t *testing.T) {
	trial := func(text string, digests ...string) Trial {
		made := calls(text)
		for i := range made {
			made[i].Digest = digests[i]
		}
		return Trial{Calls: made}
	}
	for name, c := range map[string]struct {
		observed []Observed
		want     []string
	}{
		"key order":       {[]Observed{{Trials: []Trial{trial(`a{"x":1,"y":2}`, "1"), trial(`a{"y":2,"x":1}`, "2")}}}, []string{"a"}},
		"first to differ": {[]Observed{{Trials: []Trial{trial("a b c", "1", "2", "3"), trial("a b c", "1", "4", "5")}}}, []string{"b"}},
		"other arguments": {[]Observed{{Trials: []Trial{trial(`a{"x":1}`, "1"), trial(`a{"x":2}`, "2")}}}, nil},
		"other history":   {[]Observed{{Trials: []Trial{trial("b a", "0", "1"), trial("a", "2")}}}, nil},
		"other scenario":  {[]Observed{{Trials: []Trial{trial("a", "1")}}, {Trials: []Trial{trial("a", "2")}}}, nil},
		"no digest":       {[]Observed{{Trials: []Trial{trial("a", ""), trial("a", "1"), trial("a", "")}}}, nil},
	} {
		if got := Unstable(c.observed); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
