package score

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

var testTools = toolset.Set{Tools: []toolset.Tool{
	{Name: "a", Schema: json.RawMessage(`{"properties":{"n":{},"sort":{"default":"name"},"rows":{"items":{"properties":{"deep":{"default":2}}}}}}`)},
	{Name: "old", Description: "Reads a file. DEPRECATED: use a."},
}}

// scenario reads the keys of a scenario, written as in a suite.
func scenario(t testing.TB, keys string) suite.Scenario {
	t.Helper()
	s, err := suite.Parse("s.yaml", []byte("server: {command: x}\nscenarios: [{id: s, prompt: p, "+keys+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	return s.Scenarios[0]
}

// calls reads a short form: a, b{"n":1}, and with a mark in front: !refused, ?malformed, #faulted.
func calls(text string) []Call {
	var all []Call
	for word := range strings.FieldsSeq(text) {
		name, args, given := strings.Cut(strings.TrimLeft(word, "!?#"), "{")
		if !given {
			args = "}"
		}
		c := Call{Name: name, Args: json.RawMessage("{" + args)}
		switch word[0] {
		case '!':
			c.IsError, c.Result = true, "Invalid value for 'n'."
		case '?':
			c.Malformed = "{"
		case '#':
			c.Fault = "hung"
		}
		all = append(all, c)
	}
	return all
}

func TestJudge(t *testing.T) {
	var (
		pass    = Score{Hit: true, ArgsCorrect: true, Strict: true}
		extra   = Score{Hit: true, ArgsCorrect: true, Extra: true}
		badArgs = Score{Hit: true}
		miss    = Score{}
	)
	for _, c := range []struct {
		keys, calls string
		want        Score
	}{
		{"expected_tool: a", "a", pass},
		{"expected_tool: a", "", miss},
		{"expected_tool: a", "b", miss},
		{"expected_tool: a", "b a", extra},
		{"expected_tool: a", "b b", Score{Extra: true}},
		{"expected_tool: a", "!a", badArgs},
		{"expected_tool: a, allow_error: true", "!a", pass},
		{"expected_tool: a, allow_error: true", "?a", badArgs},
		{"expected_tool: a, allow_error: true", "#a", badArgs},
		{"expected_tool: a, max_calls: 2", "!a a", pass},
		{"expected_tool: a, max_calls: 2", "a #b", Score{Hit: true, ArgsCorrect: true}},
		{"expected_tool: [a, b]", "b", pass},
		{"expected_tool: a, helper_tools: [h]", "h h a h", pass},
		{"expected_tool: a, forbidden_tools: [f], max_calls: 5", "a f", extra},
		{"no_tool: true", "", pass},
		{"no_tool: true", "a", Score{Extra: true}},
		{"expected_calls: [a, b]", "b a", pass},
		{"expected_calls: [a, a]", "a", miss},
		{"expected_calls: [a, b], ordered: true", "b a", miss},
		{"expected_calls: [a, b], ordered: true, max_calls: 3", "b a b", pass},
		{"expected_calls: [a, {tool: a, args: {n: 1}}]", `a{"n":1} a{"n":2}`, pass},
		{"expected_calls: [a, {tool: a, args: {n: 1}}], ordered: true", `a{"n":1} a{"n":2}`, badArgs},
	} {
		if got := Judge(scenario(t, c.keys), calls(c.calls), testTools); got != c.want {
			t.Errorf("{%s} with %q: got %+v, want %+v", c.keys, c.calls, got, c.want)
		}
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		want       string
		pass, fail []string
	}{
		{`n: 10`, []string{`"n":10.0`, `"n":1e1,"more":1`}, []string{`"n":"10"`, `"n":11`, ``, `"n":1e999999999`}},
		{`n: 0`, []string{`"n":-0`}, []string{`"n":false`, `"n":null`}},
		{`n: 9007199254740993`, []string{`"n":9007199254740993`}, []string{`"n":9007199254740992`}},
		{`n: 2024-01-02`, []string{`"n":"2024-01-02"`}, []string{`"n":"2024-01-02T00:00:00Z"`}},
		{`n: null`, []string{`"n":null`}, []string{`"n":0`, ``}},
		{`n: false`, []string{`"n":false`}, []string{`"n":[]`, `"n":{}`, ``}},
		{`n: {a: {b: 1}}`, []string{`"n":{"a":{"b":1,"c":2},"d":3}`}, []string{`"n":{"a":{}}`, `"n":[]`}},
		{`n: [x, {y: 1}]`, []string{`"n":["x",{"y":1,"z":2}]`}, []string{`"n":[{"y":1},"x"]`, `"n":["x",{"y":1},2]`}},
		{`sort: name`, []string{``, `"sort":null`, `"sort":"name"`}, []string{`"sort":"size"`}},
		{`sort: size`, []string{`"sort":"size"`}, []string{``}},
		{`rows: [{deep: 2.0}]`, []string{`"rows":[{}]`}, []string{`"rows":[{"deep":3}]`, ``}},
		{`sort: {$regex: ^na}`, []string{``, `"sort":"nap"`}, []string{`"sort":"Nap"`, `"sort":1`}},
		{`n: {$regex: ^na, $ignore_case: true}`, []string{`"n":"NAP"`}, []string{`"n":"a nap"`}},
		{`n: {$contains: ent}`, []string{`"n":"dentist"`, `"n":["x","ent"]`}, []string{`"n":"DENTIST"`, `"n":["dentist"]`, ``}},
		{`n: {$contains: [a, 7]}`, []string{`"n":"7 a"`, `"n":[7,"b","a"]`}, []string{`"n":"a"`}},
		{`n: {$one_of: [1, {$absent: true}]}`, []string{`"n":1`, ``, `"n":null`}, []string{`"n":2`}},
		{`n: {$any_order: [{$regex: a}, ab]}`, []string{`"n":["ab","a"]`}, []string{`"n":["ab","b"]`, `"n":["ab","a","a"]`}},
		{`n: {$min: 1, $max: 2.5}`, []string{`"n":1`, `"n":2.5`}, []string{`"n":0.9`, `"n":3`, `"n":"2"`, ``}},
		{`sort: {$present: true}`, []string{`"sort":""`}, []string{``, `"sort":null`}},
		{`sort: {$absent: true}`, []string{``, `"sort":null`, `"sort":"name"`}, []string{`"sort":"size"`}},
		{`n: {$ignore_case: [École]}`, []string{`"n":["éCOLE"]`}, []string{`"n":["ecole"]`}},
		{`n: {$equals: {$regex: a}}`, []string{`"n":{"$regex":"a"}`}, []string{`"n":"a"`, `"n":{"$regex":"a","b":1}`}},
		{`n: {$gt: 5}`, []string{`"n":{"$gt":5}`}, []string{`"n":6`}},
	} {
		sc := scenario(t, "expected_tool: a, expected_args: {"+c.want+"}")
		for _, args := range slices.Concat(c.pass, c.fail) {
			got := Judge(sc, []Call{{Name: "a", Args: json.RawMessage("{" + args + "}")}}, testTools)
			if got.Strict != slices.Contains(c.pass, args) {
				t.Errorf("{%s} against {%s}: got %+v", c.want, args, got)
			}
		}
	}
}

func TestNoDefaultsWithoutTools(t *testing.T) {
	if Judge(scenario(t, "expected_tool: a, expected_args: {sort: name}"), calls("a"), toolset.Set{}).Strict {
		t.Error("an omitted argument matched with no schema to give a default")
	}
}

func randomScenario(r *rand.Rand) suite.Scenario {
	some := func(chance int) []string {
		return slices.DeleteFunc([]string{"a", "b", "c"}, func(string) bool { return r.IntN(chance) > 0 })
	}
	sc := suite.Scenario{Ordered: r.IntN(2) == 0, AllowError: r.IntN(4) == 0, Helpers: some(5), Forbidden: some(9)}
	for range r.IntN(4) {
		e := suite.Expect{Tools: append(some(4), string(rune('a'+r.IntN(3))))}
		if r.IntN(2) == 0 {
			e.Args = map[string]any{"n": 1}
		}
		sc.Expect = append(sc.Expect, e)
	}
	sc.Forbidden = slices.DeleteFunc(sc.Forbidden, func(name string) bool { return slices.Contains(sc.Tools(), name) })
	sc.MaxCalls = len(sc.Expect) + r.IntN(2)
	return sc
}

func TestStoppingEarlyChangesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pool := calls(`a b c a{"n":1} b{"n":1} c{"n":1} a{"n":1} b{"n":1} !a ?b #c`)
	var decided, failed, passed int
	for range 20_000 {
		sc, all := randomScenario(r), make([]Call, r.IntN(7))
		for i := range all {
			all[i] = pool[r.IntN(len(pool))]
		}
		final := Judge(sc, all, toolset.Set{})
		passed += one(final.Strict)
		for n := range len(all) + 1 {
			isDecided, isFailed := Decided(sc, all[:n], toolset.Set{}), Failed(sc, all[:n], toolset.Set{})
			decided, failed = decided+one(isDecided), failed+one(isFailed)
			if isDecided && (!isFailed || Judge(sc, all[:n], toolset.Set{}) != final) || isFailed && final.Strict {
				t.Fatalf("%+v\nafter %d of %+v: decided %v, failed %v, but ends %+v", sc, n, all, isDecided, isFailed, final)
			}
		}
		if findings := Diagnose([]Observed{{sc, []Trial{{Calls: all}}}}, toolset.Set{}); final.Strict != (len(findings) == 0) {
			t.Fatalf("%+v\n%+v scores %+v, with the findings %+v", sc, all, final, findings)
		}
	}
	if min(decided, failed, passed) < 1000 {
		t.Errorf("too few cases: %d decided, %d failed, %d passed", decided, failed, passed)
	}
}

func TestStopsAsSoonAsItCan(t *testing.T) {
	for _, c := range []struct {
		keys, calls     string
		failed, decided bool
	}{
		{"expected_tool: a", "b", true, false},
		{"expected_tool: a", "!a", true, false},
		{"expected_tool: a", "a", false, false},
		{"expected_tool: a", "b a", true, true},
		{"expected_tool: a, max_calls: 2", "b", false, false},
		{"expected_calls: [a, b], ordered: true", "b", true, false},
		{"expected_calls: [a, b]", "b", false, false},
		{"no_tool: true", "a", true, true},
	} {
		sc := scenario(t, c.keys)
		if f, d := Failed(sc, calls(c.calls), testTools), Decided(sc, calls(c.calls), testTools); f != c.failed || d != c.decided {
			t.Errorf("{%s} with %q: failed %v, decided %v", c.keys, c.calls, f, d)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	sc, made := scenario(b, "expected_tool: a, expected_args: {n: 1, sort: name}"), calls(`b a{"n":1}`)
	for b.Loop() {
		Judge(sc, made, testTools)
	}
}
