package trial

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"toolhone/internal/chat"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// script calls one tool a turn, and then stops.
type script struct {
	calls    []chat.Call
	requests []chat.Request
}

func (s *script) Turn(_ context.Context, r chat.Request) (chat.Reply, error) {
	reply := chat.Reply{Message: chat.Message{Role: chat.Assistant}, Usage: chat.Usage{LiveTurns: 1}}
	if n := len(s.requests); n < len(s.calls) {
		reply.Message.Calls = s.calls[n : n+1]
	}
	s.requests = append(s.requests, r)
	return reply, nil
}

type sandbox struct{ ran int }

func (b *sandbox) Call(_ context.Context, name string, _ json.RawMessage) (toolset.Result, error) {
	b.ran++
	switch name {
	case "hang":
		return toolset.Result{Fault: "no answer"}, nil
	case "broken":
		return toolset.Result{}, errors.New("setup failed")
	}
	return toolset.Result{Text: "result of " + name}, nil
}

func plan(names ...string) (Plan, *script) {
	model := &script{}
	for _, name := range names {
		call := chat.Call{ID: "id-" + name, Name: name, Args: json.RawMessage("{}")}
		if name == "garbled" {
			call.Name, call.Malformed = "find", "{oops"
		}
		model.calls = append(model.calls, call)
	}
	return Plan{
		Model: model, MaxTurns: 4,
		Tools:    toolset.Set{Tools: []toolset.Tool{{Name: "find"}, {Name: "list"}, {Name: "hang"}, {Name: "broken"}}},
		Scenario: suite.Scenario{Prompt: "Find it.", MaxCalls: 1, Expect: []suite.Expect{{Tools: []string{"find"}}}},
	}, model
}

func TestTurnsPaidFor(t *testing.T) {
	for _, c := range []struct {
		name       string
		calls      []string
		strictOnly bool
		turns, ran int
		want       score.Score
	}{
		{"a right call, then a turn to see that it stops", []string{"find"}, false, 2, 1, score.Score{Hit: true, ArgsCorrect: true, Strict: true}},
		{"no call", nil, false, 1, 0, score.Score{}},
		{"all is decided after the second call", []string{"list", "find", "list"}, false, 2, 2, score.Score{Hit: true, ArgsCorrect: true, Extra: true}},
		{"strict success is lost at the first", []string{"list", "find"}, true, 1, 1, score.Score{}},
		{"the turn limit", slices.Repeat([]string{"list"}, 9), false, 4, 4, score.Score{Extra: true}},
		{"a fault ends it", []string{"hang", "find"}, false, 1, 1, score.Score{}},
		{"a malformed call is not run", []string{"garbled"}, false, 2, 0, score.Score{Hit: true}},
		{"nor is an unknown tool", []string{"nonesuch"}, false, 2, 0, score.Score{}},
	} {
		p, _ := plan(c.calls...)
		p.StrictOnly = c.strictOnly
		box := &sandbox{}
		got, err := Run(t.Context(), p, box)
		if err != nil || got.Score != c.want || got.Usage.LiveTurns != c.turns || box.ran != c.ran {
			t.Errorf("%s: %+v in %d turns, %d run, error %v", c.name, got.Score, got.Usage.LiveTurns, box.ran, err)
		}
	}
}

func TestWhatTheModelIsSent(t *testing.T) {
	p, model := plan("find")
	p.Tools.Instructions, p.Scenario.System = "Be exact.", "Be brief."
	p.Scenario.History = []suite.Turn{{Role: "user", Text: "Hello."}, {Role: "assistant", Text: "Yes?"}}
	if _, err := Run(t.Context(), p, &sandbox{}); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range model.requests[1].Messages {
		got = append(got, string(m.Role)+m.CallID+": "+m.Text)
	}
	want := []string{"system: Be brief.\n\nBe exact.", "user: Hello.", "assistant: Yes?", "user: Find it.", "assistant: ", "toolid-find: result of find"}
	if !slices.Equal(got, want) {
		t.Errorf("messages = %q, want %q", got, want)
	}
}

func TestBrokenHarnessIsNotScored(t *testing.T) {
	p, _ := plan("broken")
	if _, err := Run(t.Context(), p, &sandbox{}); err == nil {
		t.Error("want an error")
	}
}
