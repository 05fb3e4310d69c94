package suite

import (
	"slices"
	"strings"
)

func scenarios(f field, system string) []Scenario {
	if !f.given() || f.value.kind == listKind && len(f.value.members) == 0 {
		f.fail("is missing or empty; add one with an id, a prompt and an expected_tool")
	}
	if !f.is(listKind, "- id: first") {
		return nil
	}
	var all []Scenario
	seen := map[string]int{}
	for _, item := range f.items() {
		if len(f.problems) > maxProblems {
			break
		}
		if item.value.kind != mapKind {
			item.fail("is %s; a scenario is a map with an id, a prompt and an expected_tool", item.value.kind)
			continue
		}
		sc := scenario(item, system)
		if first, twice := seen[sc.ID]; twice && sc.ID != "" {
			f.errorf(max(sc.LineOf("id"), sc.Line), "the id %s is already used on line %d; give each scenario its own", quote(sc.ID), first)
		} else {
			seen[sc.ID] = sc.LineOf("id")
		}
		all = append(all, sc)
	}
	return all
}

func scenario(f field, system string) Scenario {
	o := f.object(scenarioKeys, nil)
	sc := Scenario{
		ID:         strings.TrimSpace(o.get("id").text()),
		Prompt:     o.get("prompt").prose(),
		System:     system,
		History:    history(o.get("history")),
		Expect:     expectations(o),
		Ordered:    o.get("ordered").flag(),
		Forbidden:  o.get("forbidden_tools").names(),
		Helpers:    o.get("helper_tools").names(),
		AllowError: o.get("allow_error").flag(),
		Results:    results(o.get("results")),
		Tags:       o.get("tags").names(),
		Holdout:    o.get("holdout").flag(),
		Draft:      o.get("draft").flag(),
		Line:       f.line,
		Lines:      map[string]int{},
	}
	f.value.lines(sc.Lines, "")
	if own := o.get("system"); own.given() {
		sc.System = own.prose()
	}
	o.get("id").require(sc.ID, "give the scenario a short name")
	o.get("prompt").require(sc.Prompt, "add what the user asks")
	sc.MaxCalls = maxCalls(o.get("max_calls"), sc)
	for _, name := range sc.Forbidden {
		if slices.Contains(sc.Tools(), name) || slices.Contains(sc.Helpers, name) {
			o.get("forbidden_tools").fail("has %s, which the scenario also allows; remove it from one place", quote(name))
		}
	}
	return sc
}

func (f field) require(text, fix string) {
	if text == "" && (!f.given() || f.value.kind < listKind) {
		f.fail("is missing; %s", fix)
	}
}

func maxCalls(f field, sc Scenario) int {
	n, ok := f.whole(0)
	if !ok {
		return len(sc.Expect)
	}
	needed := 0
	for _, e := range sc.Expect {
		if !slices.ContainsFunc(e.Tools, func(name string) bool { return slices.Contains(sc.Helpers, name) }) {
			needed++
		}
	}
	if n < needed {
		f.fail("is %d, so the scenario can never pass; use %d or more, or no_tool: true in place of the expected tool", n, needed)
	}
	return n
}

func expectations(o object) []Expect {
	tool, args, calls := o.get("expected_tool"), o.get("expected_args"), o.get("expected_calls")
	none := o.get("no_tool").flag()
	switch {
	case tool.given() && calls.given(), none && (tool.given() || calls.given()):
		o.errorf(o.line, "the scenario has more than one of expected_tool, expected_calls and no_tool; keep one")
	case tool.given():
		return []Expect{expect(tool, args)}
	case calls.given():
		if args.given() {
			args.fail("goes with expected_tool; in expected_calls, give each call its own args")
		}
		return expectedCalls(calls)
	case none:
		limit := o.get("max_calls")
		for _, f := range []field{args, o.get("helper_tools"), limit} {
			if f.given() && (f != limit || f.value.text != "0") {
				f.fail("has no meaning with no_tool, which allows no call; remove it")
			}
		}
	default:
		o.errorf(o.line, "the scenario expects nothing; add expected_tool, expected_calls or no_tool: true")
	}
	return nil
}

func expectedCalls(f field) []Expect {
	if !f.is(listKind, "[{tool: a}, {tool: b}]") {
		return nil
	}
	if len(f.value.members) == 0 {
		f.fail("is empty; list the calls, or use no_tool: true")
	}
	var calls []Expect
	for _, item := range f.items() {
		if item.value.kind != mapKind {
			calls = append(calls, expect(item, field{decoder: f.decoder}))
			continue
		}
		o := item.object(callKeys, nil)
		tool := o.get("tool")
		if several := o.get("tools"); several.given() {
			if tool.given() {
				item.fail("has both tool and tools; keep one")
			}
			tool = several
		}
		calls = append(calls, expect(tool, o.get("args")))
	}
	return calls
}

func expect(tool, args field) Expect {
	before := len(tool.problems)
	e := Expect{Tools: tool.names()}
	if len(e.Tools) == 0 && len(tool.problems) == before {
		tool.fail("is missing or empty; name the tool")
	}
	if !args.is(mapKind, "{query: dentist}") || len(args.value.members) == 0 {
		return e
	}
	if isMatcher(args.value) {
		args.fail("is a matcher; put it under an argument's name")
	}
	checkValue(args)
	e.Args, _ = args.value.value().(map[string]any)
	return e
}

func history(f field) []Turn {
	const example = "[{user: Hello}, {assistant: Hi}]"
	if !f.is(listKind, example) {
		return nil
	}
	var turns []Turn
	for _, item := range f.items() {
		before := len(f.problems)
		o := item.object(turnKeys, nil)
		role, text := "", o.get("text")
		switch {
		case len(o.fields) == 1 && o.get("user").given():
			role, text = "user", o.get("user")
		case len(o.fields) == 1 && o.get("assistant").given():
			role, text = "assistant", o.get("assistant")
		case len(o.fields) == 2:
			role = o.get("role").text()
			if !text.given() {
				text = o.get("content")
			}
		}
		turn := Turn{Role: role, Text: text.prose()}
		if (role != "user" && role != "assistant" || turn.Text == "") && len(f.problems) == before {
			item.fail("must be one message from user or assistant, as in %s", example)
		}
		turns = append(turns, turn)
	}
	return turns
}
