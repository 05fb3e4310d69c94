package lint

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

const head = "server: {command: x}\nscenarios:\n  - id: a\n    prompt: p\n"

var find = toolset.Tool{Name: "find_notes", Description: "Finds notes.", Schema: json.RawMessage(`{
	"type": "object", "required": ["query"], "additionalProperties": false,
	"properties": {
		"query": {"type": "string", "minLength": 2},
		"limit": {"type": "integer", "maximum": 50},
		"sort": {"enum": ["name", "date"], "type": "string"},
		"code": {"type": "string", "pattern": "^[A-Z]+$"},
		"odd": {"type": "string", "pattern": "(?=a)", "exclusiveMinimum": true},
		"tags": {"type": "array", "items": {"type": "string"}, "maxItems": 2},
		"since": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null},
		"filter": {"$ref": "#/$defs/filter"},
		"loop": {"$ref": "#/properties/loop"},
		"free": {"type": "object"}
	},
	"$defs": {"filter": {"type": "object", "required": ["owner"], "properties": {"owner": {"type": "string"}, "not": {"$ref": "#/$defs/filter"}}}}}`)}

func check(t *testing.T, text string, tools ...toolset.Tool) suite.Problems {
	t.Helper()
	s, err := suite.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Check(s, toolset.Set{Tools: tools})
}

func TestArguments(t *testing.T) {
	for args, want := range map[string]string{
		`{limit: 10.0, sort: date, since: 2024-01-02, tags: [a], odd: b, loop: 1, free: {any: 1}}`: "",
		`{filter: {not: {not: {}}}, since: null}`:                                                  "",
		`{query: {$regex: a}, limit: {$min: 1, $max: 99}, tags: {$contains: a}}`:                   "",
		`{sort: {$ignore_case: NAME}, code: {$ignore_case: abc}, limit: {$one_of: ["5", 5]}}`:      "",
		`{querry: ab}`:                      `6: find_notes has no parameter "querry"; did you mean "query"?`,
		`{query: 12}`:                       `6: query of find_notes takes text, not a whole number; put the value in quotes`,
		`{limit: 1.5}`:                      `6: limit of find_notes takes a whole number, not a number;`,
		`{limit: 51}`:                       `6: limit of find_notes has maximum 50,`,
		`{limit: {$min: 51}}`:               `6: limit of find_notes has maximum 50,`,
		`{limit: {$regex: a}}`:              `6: limit of find_notes takes a whole number, which $regex cannot match;`,
		`{query: a}`:                        `6: query of find_notes has minLength 2,`,
		`{query: {$absent: true}}`:          `6: query of find_notes is required,`,
		`{sort: dat}`:                       `6: sort of find_notes cannot be dat; did you mean "date"?`,
		`{sort: {$one_of: [x, z]}}`:         `6: sort of find_notes cannot be x; it has name, date`,
		`{code: abc}`:                       `6: code of find_notes has pattern ^[A-Z]+$,`,
		`{tags: a}`:                         `6: tags of find_notes takes a list, not text; put the value in brackets`,
		`{tags: {$any_order: [1]}}`:         `6: tags of find_notes takes text,`,
		`{tags: [a, b, c]}`:                 `6: tags of find_notes has maxItems 2,`,
		`{since: 5}`:                        `6: since of find_notes takes text,`,
		`{filter: {not: {ownr: a}}}`:        `6: find_notes has no parameter "filter.not.ownr"; did you mean "owner"?`,
		`{filter: {colour: a}}`:             `6: warning: find_notes has no parameter "filter.colour"; it has not, owner`,
		"\n      filter:\n        owner: 1": `8: filter.owner of find_notes takes text`,
		"{limit: x}\n    allow_error: true": `6: warning: limit of find_notes takes a whole number`,
	} {
		got := check(t, head+"    expected_tool: find_notes\n    expected_args: "+args, find)
		if len(got) != min(len(want), 1) || want != "" && !strings.HasPrefix(got.Error(), "s.yaml:"+want) {
			t.Errorf("%s\ngot  %v\nwant %s", args, got, want)
		}
	}
}

func TestEverythingAtOnce(t *testing.T) {
	got := check(t, head+`    expected_calls:
      - find_notes
      - tool: [find_notes, serch_notes]
    forbidden_tools: [wipe]
    draft: true
  - {id: b, prompt: p, expected_tool: send_mail, forbidden_tools: [wipe], helper_tools: [list_note], draft: true}
results:
  send_mial: Sent.
  gone: x
optimize: {freeze: [findNotes]}
`, find,
		toolset.Tool{Name: "search_notes", Description: "Finds notes!"},
		toolset.Tool{Name: "send_mail", Description: "Sends mail. Call check_mail first, and use next_cursor or max_notes=5 to page."},
		toolset.Tool{Name: "get_note", Description: "Gets the text of a note. Deprecated: use find_notes."},
		toolset.Tool{Name: "list_notes", Description: strings.Repeat("é", 2049)},
		toolset.Tool{Name: "odd\x1b[2J\nname"},
	)
	const all = `it has find_notes, search_notes, send_mail, get_note, list_notes, "odd\x1b[2J\nname"`
	const want = `s.yaml:7: the server has no tool "serch_notes"; did you mean "search_notes"?
s.yaml:12: results names "send_mial", which the server does not have; did you mean "send_mail"?
s.yaml:1: warning: deprecation notices that are buried: get_note; open the description with "Deprecated: use X."
s.yaml:1: warning: descriptions over the 2048 characters that Claude Code keeps: list_notes; shorten them
s.yaml:1: warning: near-identical descriptions: find_notes and search_notes; open each with what sets it apart
s.yaml:1: warning: references to tools that the server does not have: check_mail (in send_mail); name a current tool, or drop the reference
s.yaml:1: warning: tools with no description: "odd\x1b[2J\nname"; say what each does and when to use it
s.yaml:2: warning: tools with no scenario: search_notes, list_notes, "odd\x1b[2J\nname"; add some, or have toolhone init --add draft them
s.yaml:8: warning: forbidden_tools names "wipe", which the server does not have; ` + all + `
s.yaml:9: warning: drafts not yet reviewed: a, b; read each one, then remove its "draft: true"
s.yaml:10: warning: helper_tools names "list_note", which the server does not have; did you mean "list_notes"?
s.yaml:13: warning: results names "gone", which the server does not have; ` + all + `
s.yaml:14: warning: freeze names "findNotes", which the server does not have; did you mean "find_notes"?`
	if got.Error() != want {
		t.Errorf("got\n%v", got)
	}
	if errs := Errors(got); errs == nil || errs.Error() != got[:2].Error() || Errors(got[2:]) != nil {
		t.Errorf("the errors are %v", errs)
	}
}

func TestHeldOutOnly(t *testing.T) {
	const text = head + "    expected_tool: find_notes\n    holdout: true\n"
	if got := check(t, text, find).Error(); !strings.Contains(got, "warning: tools with held-out scenarios only: find_notes; add an open one") {
		t.Errorf("got %q", got)
	}
	if got := check(t, text+"  - {id: b, prompt: q, expected_tool: find_notes}", find); len(got) > 0 {
		t.Errorf("with an open scenario too: %v", got)
	}
}

func TestNew(t *testing.T) {
	var tools []toolset.Tool
	for i := range 20 {
		tools = append(tools, toolset.Tool{Name: fmt.Sprint("t", i), Description: fmt.Sprint(i)})
	}
	const text = head + "    expected_tool: missing\n"
	base := check(t, text, tools[:19]...)
	for i := range base {
		base[i].File = filepath.Join("elsewhere", base[i].File)
	}
	if got := New(base, check(t, "\n\n"+text, tools[1:19]...)); len(got) > 0 {
		t.Errorf("moving lines and dropping a tool brings %v", got)
	}
	got := suite.Problems(New(base, check(t, text+"  - {id: b, prompt: p, expected_tool: missing}", tools...)))
	if len(got) != 2 || got[0].Line != 6 || !strings.HasPrefix(got[1].Message, "tools with no scenario: t19; add some") {
		t.Errorf("got\n%v", got)
	}
}

func TestQuietOnPublishedServers(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/data/tool-lists/*.json")
	if len(files) == 0 {
		t.Skip("the published tool lists are not beside the repository")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		tools, err := toolset.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		got := check(t, head+"    no_tool: true", tools.Tools...)
		t.Logf("%s\n%v", filepath.Base(file), got)
		if len(got) > 3 || Errors(got) != nil || slices.ContainsFunc(got, func(p suite.Problem) bool {
			return len(p.Message) > 320 || strings.HasPrefix(p.Message, "references")
		}) {
			t.Errorf("%s is not quiet", file)
		}
	}
}
