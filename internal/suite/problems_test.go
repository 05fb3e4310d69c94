package suite

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"toolhone/internal/textfile"
)

func TestOneMistakeGivesOneMessage(t *testing.T) {
	swap := func(old, now string) string { return strings.Replace(small, old, now, 1) }
	args := func(text string) string { return small + "    expected_args: " + text + "\n" }
	for _, c := range []struct{ text, want string }{
		{swap("expected_tool", "expectedTool"), `5: unknown key "expectedTool"; did you mean "expected_tool"?`},
		{swap("prompt", "promt"), `4: unknown key "promt"; did you mean "prompt"?`},
		{small + "    colour: red\n", `6: unknown key "colour"; use one of id, prompt,`},
		{small + "max_calls: 2\n", `6: unknown key "max_calls"; it belongs in a scenario`},
		{small + "    max_calls: -1\n", `6: max_calls is -1; use a whole number, 0 or more`},
		{small + "    max_calls: 1.5\n", `6: max_calls is 1.5; use a whole number`},
		{small + "    max_calls: 0\n", `6: max_calls is 0, so the scenario can never pass`},
		{small + "    holdout: maybe\n", `6: holdout must be true or false`},
		{small + "    no_tool: true\n", `3: the scenario has more than one of`},
		{small + "    forbidden_tools: [t]\n", `6: forbidden_tools has "t", which the scenario also allows`},
		{small + "    history: [{system: x}]\n", `6: unknown key "system"`},
		{small + "    history: [{role: tool, text: x}]\n", `6: item 1 of history must be one message`},
		{small + "    id: b\n", `6: "id" is given twice, first on line 3`},
		{small + "  - {id: a, prompt: p, no_tool: true}\n", `6: the id "a" is already used on line 3`},
		{small + "  - hello\n", `6: item 2 of scenarios is text`},
		{small + "execute: readonly\n", `6: execute is "readonly"; did you mean "read-only"?`},
		{small + "fixtures: nowhere\n", `6: fixtures names "nowhere", which does not exist`},
		{small + "optimize: {max_growth: 25}\n", `6: max_growth is "25"; use a fraction such as 0.25, or 25%`},
		{small + "results:\n  t:\n", `7: t has no result`},
		{small + "---\n" + small, `7: a second document starts here`},
		{swap("    expected_tool: t\n", ""), `3: the scenario expects nothing`},
		{swap("expected_tool: t", "expected_tool: []"), `5: expected_tool is missing or empty`},
		{swap("expected_tool: t", "expected_calls: [{args: {a: 1}}]"), `5: tool is missing or empty`},
		{swap("expected_tool: t", "no_tool: true\n    helper_tools: [a]"), `6: helper_tools has no meaning with no_tool`},
		{swap("Où?", `" "`), `4: prompt is missing`},
		{swap("Où?", "[a]"), `4: prompt is a list; it must be text`},
		{swap("Où?", "Note: buy milk"), `put text that holds ": " in quotes`},
		{swap("Où?", "*bold*"), `4: no anchor "&bold*"`},
		{swap("Où?", "!important now"), `4: the tag "!important" has no meaning`},
		{swap("scenarios:", "suite:\u00a0s\nscenarios:"), `no-break space`},
		{"```yaml\n" + small + "```\n", `remove the Markdown code fence`},
		{swap("    prompt", "\tprompt"), `indent with plain spaces`},
		{swap("{command: x}", "{}"), `1: server has no command, url or tools`},
		{swap("{command: x}", "npx x"), `1: server is text; it must be a map`},
		{swap("x}", "x, args: -y z}"), `1: args is text; it must be a list`},
		{swap("x}", "x, args: [{{sandbox}}]}"), `put text that holds {{ in quotes`},
		{swap("x}", "x, timeout: soon}"), `1: timeout is "soon"`},
		{swap("x}", "x, headers: {A: b}}"), `1: server has headers or a transport`},
		{swap("x}", "x, tools: .}"), `1: tools stands in for a server`},
		{args("\n      path: {{sandbox}}/a"), `put text that holds {{ in quotes`},
		{args("[a]"), `6: expected_args is a list; it must be a map`},
		{args("{$present: true}"), `6: expected_args is a matcher`},
		{args(`{a: {$regex: "(?=a)"}}`), `6: $regex does not compile`},
		{args(`{a: [{$regexp: a}]}`), `6: "$regexp" is not a matcher; did you mean "$regex"?`},
		{args(`{a: {$min: 1, max: 2}}`), `6: "max" is not a matcher; did you mean "$max"?`},
		{args(`{a: {$min: 3, $max: 2}}`), `6: $max is below $min`},
		{args(`{a: {$one_of: []}}`), `6: $one_of is empty`},
		{args(`{a: {$absent: true, $min: 1}}`), `6: $absent asks for no value`},
		{args(`{a: {$ignore_case: true}}`), `6: $ignore_case has nothing to compare`},
		{args(`&a {a: *a}`), `6: no anchor "&a"`},
	} {
		_, err := Parse("s.yaml", []byte(c.text))
		if problems, _ := errors.AsType[Problems](err); len(problems) != 1 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngot  %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestMistakesComeTogetherInLineOrder(t *testing.T) {
	_, err := Parse("s.yaml", []byte("scenarios:\n  - id: a\n    no_tool: 7\nserver: {comand: x}\n"))
	const want = `s.yaml:2: prompt is missing; add what the user asks
s.yaml:2: the scenario expects nothing; add expected_tool, expected_calls or no_tool: true
s.yaml:3: no_tool must be true or false
s.yaml:4: unknown key "comand"; did you mean "command"?`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v", err)
	}
}

func TestQueryOperatorsAreData(t *testing.T) {
	s := mustParse(t, small+"    expected_args: {filter: {age: {$gt: 5, $in: [1]}, name: {$equals: {$regex: '(?=a)', $options: i}}}}\n")
	age := s.Scenarios[0].Expect[0].Args["filter"].(map[string]any)["age"]
	if _, ok := AsMatcher(age); ok {
		t.Errorf("%v is taken for a matcher", age)
	}
}

func TestLimits(t *testing.T) {
	repeat := func(n int, line func(i int) string) string {
		var b strings.Builder
		for i := range n {
			b.WriteString(line(i + 1))
		}
		return b.String()
	}
	const deep, wide, large = "nested more than 64 deep", "more than 1000 keys", "over 32 MiB"
	for name, c := range map[string]struct{ text, want string }{
		"brackets.yaml":  {"a: " + strings.Repeat("[", 50_000), deep},
		"dashes.yaml":    {strings.Repeat("- ", 20_000) + "a", deep},
		"indents.yaml":   {repeat(200, func(i int) string { return strings.Repeat(" ", i) + "a:\n" }), deep},
		"chain.yaml":     {"a0: &a0 x\n" + repeat(100, func(i int) string { return fmt.Sprintf("a%d: &a%d [*a%d]\n", i, i, i-1) }), deep},
		"deep.json":      {strings.Repeat("[", 100) + strings.Repeat("]", 100), deep},
		"deeper.json":    {strings.Repeat("[", 50_000), deep},
		"keys.yaml":      {repeat(5000, func(i int) string { return fmt.Sprintf("k%d:\n", i) }), wide},
		"keys.json":      {"{" + repeat(5000, func(i int) string { return fmt.Sprintf(`"k%d":0,`, i) }) + `"a":0}`, wide},
		"flow-keys.yaml": {"{" + strings.Repeat("a, ", 5000) + "}", wide},
		"anchors.yaml":   {strings.Repeat("&a ", 5000), deep},
		"empty.yaml":     {strings.Repeat("- a:\n-\n- {a, b: }\n", 501), "more than 2000 empty values"},
		"tokens.yaml":    {"[" + strings.Repeat("a,", 130_000) + "]", "more than 250000 keys, values and signs"},
		"mistakes.yaml":  {"scenarios:\n" + strings.Repeat("- {}\n", 5000), "over 1000 mistakes"},
		"documents.yaml": {strings.Repeat("a\n---\n", 5000), "many documents"},
		"bare-tags.yaml": {strings.Repeat("- !a\n- &b\n", 1001), "empty values"},
		"laughs.yaml": {"a0: &a0 x\n" + repeat(40, func(i int) string {
			return fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d, *a%[3]d]\n", i, i, i-1)
		}), large},
		"text.yaml": {"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 400) + "]", large},
	} {
		if _, err := Parse(name, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %q", name, err, c.want)
		}
	}
}

func TestFullValuesAreNotCountedAsEmpty(t *testing.T) {
	const item = "- id: s%d\n  prompt: >\n    Text.\n  system: |\n    More.\n  tags:\n  - &t a\n  expected_tool:\n    t\n  expected_args: {a: {}, b: [], c: 1,}\n"
	text := []byte("server: {command: x}\nscenarios:\n")
	for i := range MaxEmpty + 1 {
		text = fmt.Appendf(text, item, i)
	}
	mustParse(t, string(text))
}

func FuzzParse(f *testing.F) {
	full, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(full)
	f.Add([]byte(small + "x-a: &a {b: !!str 1}\nx-b: {<<: *a, ? c : d}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		data, err := textfile.Decode("s.yaml", data)
		if err != nil {
			return
		}
		s, err := Parse("testdata/s.yaml", data)
		if err == nil {
			checkRoundTrip(t, s)
			return
		}
		problems, _ := errors.AsType[Problems](err)
		for _, p := range problems {
			if p.Line < 1 || strings.ContainsAny(p.Message, "\n\x1b") {
				t.Errorf("%q has no line, or is not one plain line", p)
			}
		}
	})
}
