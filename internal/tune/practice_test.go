package tune

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"toolhone/internal/result"
	"toolhone/internal/toolset"
)

// practising has two open scenarios and one held out. The agent fails s0, and any "oblique" wording of s1,
// which the held-out scenario is one of. The rewriter mends the tools of the failures that it is shown.
func practising(answer string) (*world, Input, *script) {
	w := &world{}
	var prompt string
	w.meddle = func(j Job) (bool, error) { prompt = j.Scenario.Prompt; return false, nil }
	w.rate = sure(func(_, i int, o toolset.Overrides) bool {
		return has(o, min(i, 1), good) || i == 1 && !strings.Contains(prompt, "oblique")
	}).rate
	rewriter := &script{}
	rewriter.reply = func(number int) (string, error) {
		switch {
		case number >= practiceNumber:
			return answer, nil
		case number >= rewordNumber:
			return `{"s0": "Quite another way.", "s1": "Some oblique way of putting the matter."}`, nil
		case strings.Contains(rewriter.briefs[number], "wanted: get_birch"):
			return reply(edits(good, 0, 1).With(edits("For some oblique way of putting the matter.", 2)))
		}
		return reply(edits(good, 0))
	}
	in := w.input(3, 1, 5, 1)
	in.Rounds, in.Candidates, in.Rewriter, in.Practice = 1, 1, rewriter, 5
	return w, in, rewriter
}

const practiceReply = `{
	"s0": ["request A", "Use get_apple.", "Secret errand for Zanzibar, request c?"],
	"s1": ["Plainly, then.", "Plainly then!", "Some oblique way of putting the matter.", "One too many."]}`

func TestPracticeFindsWhatTheSuiteHides(t *testing.T) {
	w, in, rewriter := practising(practiceReply)
	kept, tuning := optimize(t, in)

	wantKept(t, kept, edits(good, 0, 1))
	want := []result.Practice{
		{Scenario: "s1~practice1", Prompt: "Plainly, then."},
		{Scenario: "s1~practice2", Prompt: "Some oblique way of putting the matter.", Searched: true},
	}
	if !reflect.DeepEqual(tuning.Practice, want) {
		t.Errorf("practice prompts are %+v, want %+v", tuning.Practice, want)
	}
	wantText(t, rewriter.briefs[practiceNumber], "\"Request a?\"\n  write: 3", "\"Request b?\"\n  write: 2")
	wantText(t, causes(tuning), "refused: quotes", "mended s0, s1~practice2")
	for number, brief := range rewriter.briefs {
		if strings.Contains(brief, "Zanzibar") {
			t.Errorf("request %d shows the held-out scenario", number)
		}
	}
	if c := tuning.Confirmation; c.HeldOut.Change != 1 || len(c.Scenarios) != 3 {
		t.Errorf("confirmed on %d scenarios, held out %+v", len(c.Scenarios), c.HeldOut)
	}
	for _, j := range w.jobs {
		if j.Scenario.ID == "s1~practice1" && j.Overrides != nil {
			t.Fatal("a candidate was paid for on a practice prompt that passes")
		}
	}

	_, in, rewriter = practising(practiceReply)
	in.Practice = 0
	kept, tuning = optimize(t, in)
	if wantKept(t, kept, edits(good, 0)); tuning.Confirmation.HeldOut.Change != 0 || len(rewriter.briefs) != 1 {
		t.Errorf("with no practice: held out %+v after %d requests", tuning.Confirmation.HeldOut, len(rewriter.briefs))
	}
}

func TestAPracticePromptIsNeverHeldOut(t *testing.T) {
	_, in, _ := practising(practiceReply)
	in.Suite.Scenarios, in.Baseline[0] = in.Suite.Scenarios[:2], in.Baseline[0][:2]
	_, tuning := optimize(t, in)
	if got := tuning.Confirmation.Scenarios; len(got) != 3 || got[2].Definition.ID != "s0~reworded" {
		t.Errorf("confirmed on %+v", got)
	}
}

func TestSearchGoesOnWithoutPractice(t *testing.T) {
	for _, answer := range []string{"Sorry.", `{"s0": "Not a list."}`, `{"other": ["A prompt."]}`} {
		_, in, _ := practising(answer)
		kept, tuning := optimize(t, in)
		wantKept(t, kept, edits(good, 0))
		wantText(t, causes(tuning), "script, practice prompts: skipped: the reply was malformed twice")
	}
}

func TestAnErrorInPracticeAsksNothingMore(t *testing.T) {
	budget := errors.New("the budget is spent")
	w, in, rewriter := practising(practiceReply)
	w.meddle = func(Job) (bool, error) { return false, budget }
	if kept, _, err := Optimize(t.Context(), in); !errors.Is(err, budget) || kept != nil || len(rewriter.briefs) != 1 {
		t.Errorf("got %v, %v after %d requests", kept, err, len(rewriter.briefs))
	}
}
