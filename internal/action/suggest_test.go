package action

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"toolhone/internal/github"
	"toolhone/internal/github/githubtest"
	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/toolset"
)

// remarks returns the comments of the only review.
func (w *world) remarks(want int) []githubtest.Remark {
	w.t.Helper()
	all := w.Reviews()
	if len(all) != 1 || len(all[0].Comments) != want || all[0].Event != "COMMENT" || all[0].Commit != w.Head("topic") {
		w.t.Fatalf("want one submitted review of head with %d comments, got %+v", want, all)
	}
	return all[0].Comments
}

// https://github.com/parkerbxyz/suggest-changes/issues/64
func TestOnlyLinesInHunksAreSuggested(t *testing.T) {
	w := newWorld(t)
	w.pullJob().run(0, suggests(t, "tools.yaml", "Does job 3.", "Three.", "Does job 4.", "Four.", "Does job 6.", "Six\nin two lines.", "Does job 7.", "Seven.")).calm()
	remarks := w.remarks(2)
	got := remarks[0].Accept(remarks[1].Accept(w.File("topic", "tools.yaml")))
	equal(t, "accepted", got, tools("job 5.", "job five.", "Does job 4.", "Four.", "Does job 6.", "Six\nin two lines."))
	holds(t, remarks[0].Body, "when to use it")
	lacks(t, remarks[0].Body, "@everyone")
	holds(t, w.Reviews()[0].Body, "set as a whole")
	holds(t, w.comment().Body, "**Apply these 4 changes**", `+description: "Seven."`)
}

// https://github.com/parkerbxyz/suggest-changes/pull/160
func TestSuggestionsUseHeadsLineNumbers(t *testing.T) {
	w := newWorld(t)
	w.Push("main", files{"tools.yaml": "# 1\n# 2\n" + tools("name: tool7\n", "name: seventh\n")})
	o := w.pullJob().run(0, suggests(t, "tools.yaml", "Does job five.", "Five."))
	equal(t, "line", w.remarks(1)[0].Line, 10)

	// The patch to copy fits head too, although base changed its context.
	shown, _ := report.PatchOf(w.comment().Body)
	dir := w.Checkout(w.Head("topic"), 1)
	w.Git(dir, "apply", o.outputs["patch"])
	equal(t, "artifact's patch", take(o.outputs["patch"]), shown)
	w.editJob(githubtest.Maintainer, tick).run(0, nil).calm()
	equal(t, "committed", w.File("topic", "tools.yaml"), tools("Does job 5.", "Five."))
}

func TestPatchOfLinesThatHeadLacks(t *testing.T) {
	w := newWorld(t)
	w.Push("main", files{"tools.yaml": tools("Does job 15.", "Only on main.")})
	w.pullJob().run(0, suggests(t, "tools.yaml", "Only on main.", "Better.")).calm()
	holds(t, w.comment().Body, "Merge or rebase on main", "```diff")
	lacks(t, w.comment().Body, "**Apply")
}

// https://github.com/reviewdog/reviewdog/issues/999
func TestFencesInASuggestion(t *testing.T) {
	w := newWorld(t)
	const text = "Call it so:\n```\nfind()\n````\nThe end."
	w.pullJob().run(0, suggests(t, "tools.yaml", "Does job five.", text))
	want := tools("Does job 5.", text)
	equal(t, "accepted", w.remarks(1)[0].Accept(w.File("topic", "tools.yaml")), want)
	w.editJob(githubtest.Maintainer, tick).run(0, nil).calm()
	equal(t, "committed", w.File("topic", "tools.yaml"), want)
}

// https://github.com/reviewdog/reviewdog/issues/1696
func TestLargePullRequest(t *testing.T) {
	w := newWorld(t)
	many := files{"big.txt": strings.Repeat("line\n", 21_000) + "old\n"}
	for i := range 310 {
		many[fmt.Sprintf("a/%d.txt", i)] = "x"
	}
	w.Push("topic", many)
	w.pullJob().run(0, suggests(t, "tools.yaml", "Does job five.", "Five.")).calm()
	w.remarks(1)
	w.pullJob().run(0, suggests(t, "big.txt", "old", "new")).calm() // GitHub gives it no patch
	w.remarks(1)
}

// https://github.com/reviewdog/reviewdog/issues/1150
func TestSuggestionIsNotRepeated(t *testing.T) {
	w := newWorld(t)
	check := suggests(t, "tools.yaml", "Does job five.", "Five.")
	w.pullJob().run(0, check)
	w.ForcePush("topic", "main", files{"tools.yaml": "# moved down\n" + tools("job 5.", "job five.")})
	job := w.pullJob()
	job.run(0, check).calm()
	equal(t, "reviews", len(w.Reviews()), 1)
	job.run(0, suggests(t, "tools.yaml", "Does job five.", "Five.", "Does job 6.", "Six.")).calm()
	equal(t, "new suggestions", len(w.Reviews()[1].Comments), 1)
}

func TestRefusedReviewLeavesTheBox(t *testing.T) {
	w := newWorld(t)
	w.AddReview(githubtest.Review{Pull: 1, Author: githubtest.Maintainer})
	job := w.pullJob().with("INPUT_GITHUB_TOKEN", githubtest.PersonalToken)
	job.run(0, suggests(t, "tools.yaml", "Does job five.", "Five.")).said("warning", "one pending review")
	holds(t, w.comment().Body, "- [ ] **Apply this change**")
}

func TestReviewIsCapped(t *testing.T) {
	t.Parallel()
	w := open(t, githubtest.New(t), files{"a": "1"}, files{"new.yaml": strings.Repeat("name: x\ntext: old\n", 40)})
	w.pullJob().run(0, suggests(t, "new.yaml", "old", "new")).calm()
	w.remarks(maxSuggestions)
}

func TestOffer(t *testing.T) {
	wrapped := []toolset.Edit{{Old: "One two\nthree."}}
	two := []toolset.Edit{{Old: "One."}, {Old: "Three."}}
	for _, tt := range []struct {
		name, before, after string
		edits               []toolset.Edit
		hunk                github.Span
		want                string
	}{
		{"a wrapped text is one suggestion", "\"One \" +\n\"two\\n\" +\n\"three.\"\n", "\"1 \" +\n\"two\\n\" +\n\"3.\"\n", wrapped, github.Span{First: 1, Last: 3}, "1-3"},
		{"and is not offered in half", "One\ntwo\nthree.\n", "1\ntwo\n3.\n", append(wrapped, two...), github.Span{First: 1, Last: 2}, ""},
		{"two texts stay apart", "One.\nname\nThree.\n", "1\nname\n3\n", two, github.Span{First: 1, Last: 2}, "1-1"},
		{"nothing without its import", "import a\nname\nOne.\n", "import b\nname\n1\n", two[:1], github.Span{First: 2, Last: 3}, ""},
		{"an insertion takes the line above", "a\nb\n", "a\nnew\nb\n", two, github.Span{First: 1, Last: 2}, "1-1"},
		{"CRLF is left to the box", "One.\r\n", "1\r\n", two, github.Span{First: 1, Last: 1}, ""},
	} {
		got := ""
		change := result.FileChange{Path: "f", Before: []byte(tt.before), After: []byte(tt.after)}
		for _, sg := range offer([]result.FileChange{change}, tt.edits, github.Hunks{"f": {tt.hunk}}) {
			got += fmt.Sprintf("%d-%d", sg.First, sg.Last)
		}
		equal(t, tt.name, got, tt.want)
	}
}

func TestAcceptingEverySuggestionGivesThePatch(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "```\n"}), 1, 8), func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		list := suggestionsFor(result.FileChange{Before: []byte(before), After: []byte(after)}, []toolset.Edit{{Old: "a b"}})
		got := before
		for _, sg := range slices.Backward(list) {
			body, ok := sg.body(&result.Run{})
			if !ok {
				t.Fatalf("%q is not offered", sg.lines)
			}
			got = githubtest.Remark{Body: body, StartLine: sg.First, Line: sg.Last}.Accept(got)
		}
		if got != after {
			t.Fatalf("got %q", got)
		}
	})
}

// Each line is left alone, or changed by the patch, or differs on head.
func TestMovedChangeKeepsBothSides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after, head, want string
		for i, owner := range rapid.SliceOf(rapid.IntRange(0, 2)).Draw(t, "owners") {
			line, apart := fmt.Sprintf("line %d\n", i), fmt.Sprintf("apart %d\n", i)
			changed := strings.Repeat("new "+line, rapid.IntRange(0, 2).Draw(t, "lines"))
			sides := [][3]string{{line, line, line}, {changed, line, changed}, {line, changed, changed}}[owner]
			before, after, head, want = before+line+apart, after+sides[0]+apart, head+sides[1]+apart, want+sides[2]+apart
		}
		got, ok := moveChange(result.FileChange{Before: []byte(before), After: []byte(after)}, []byte(head))
		if !ok || string(got.Before) != head || string(got.After) != want {
			t.Fatalf("got %q, %v; want %q", got.After, ok, want)
		}
	})
}

func TestMoveChange(t *testing.T) {
	bytesOf := func(s string) []byte {
		if s == "none" {
			return nil
		}
		return []byte(s)
	}
	for _, tt := range []struct{ name, before, after, head, want string }{
		{"converted on checkout", "a\r\nb\r\n", "a\r\nc\r\n", "a\nb\n", "a\nc\n"},
		{"new file", "none", "a\n", "none", "a\n"},
		{"new file that head has", "none", "a\n", "b\n", "conflict"},
		{"file that head lacks", "a\n", "b\n", "none", "conflict"},
		{"deleted file that differs", "a\n", "none", "b\n", "conflict"},
		{"insertion among lines that head lacks", "a\nb\nc\n", "a\nb\nnew\nc\n", "a\n", "conflict"},
		{"after an unfinished last line", "a\n", "a\nnew\n", "a", "conflict"},
	} {
		got, ok := moveChange(result.FileChange{Before: bytesOf(tt.before), After: bytesOf(tt.after)}, bytesOf(tt.head))
		if !ok {
			got.After = []byte("conflict")
		}
		equal(t, tt.name, string(got.After), tt.want)
	}
}
