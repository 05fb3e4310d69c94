package action

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"toolhone/internal/github/githubtest"
	"toolhone/internal/result"
	"toolhone/internal/udiff"
)

// offered is a world whose comment has a box for two changes, one of them outside the hunk.
func offered(t *testing.T) *world {
	w := newWorld(t)
	w.pullJob().run(0, suggests(t, "tools.yaml", "Does job five.", "Five.", "Does job 20.", "Twenty."))
	return w
}

func toLF(s string) string   { return strings.ReplaceAll(s, "\r\n", "\n") }
func toCRLF(s string) string { return strings.ReplaceAll(toLF(s), "\n", "\r\n") }

func TestTickCommitsThePatch(t *testing.T) {
	w := offered(t)
	old := w.Head("topic")
	job := w.editJob(githubtest.Maintainer, tick)
	o := job.run(0, nil)
	o.calm()
	head := w.Head("topic")
	equal(t, "file", w.File(head, "tools.yaml"), tools("Does job 5.", "Five.", "Does job 20.", "Twenty."))
	equal(t, "parents", w.Git("", "log", "-1", "--format=%P", head), old)
	equal(t, "output", o.outputs["commit"], head)
	holds(t, w.comment().Body, "**Applied** in "+head, "```diff")
	lacks(t, w.comment().Body, "**Apply ")

	done := w.comment().Body
	job.run(0, nil) // the job is run again
	equal(t, "head", w.Head("topic"), head)
	equal(t, "comment", w.comment().Body, done)
}

func TestTickKeepsBytesAndModes(t *testing.T) {
	t.Parallel()
	base := files{"src/my tools.py": toCRLF(tools()), "bin/serve": "#!/bin/sh\n# old", "gone": "x\n", "kept": "x\n"}
	want := files{"src/my tools.py": toCRLF(tools("job 9.", "job nine.")), "bin/serve": "#!/bin/sh\n# nëw", "gone": "", "new/o.json": "{}\r\n\n"}
	check := ends(result.Pass, func(run *result.Run) {
		run.Patch = &result.Patch{}
		for path, after := range want {
			f := result.FileChange{Path: path}
			if base[path] != "" {
				f.Before = []byte(base[path])
			}
			if after != "" {
				f.After = []byte(after)
			}
			run.Patch.Files = append(run.Patch.Files, f)
		}
		run.Patch.Diff = udiff.Format(run.Patch.Files)
	})
	w := open(t, githubtest.New(t), base, files{"other": "0"})
	for _, editor := range []func(string) string{strings.Clone, toLF, toCRLF} {
		w.ForcePush("topic", "main", files{"other": "1"})
		w.pullJob().run(0, check)
		w.editJob(githubtest.Maintainer, func(body string) string { return editor(tick(body)) }).run(0, nil).calm()
		for path, content := range want {
			equal(t, path, w.File("topic", path), content)
		}
		equal(t, "changes", w.Git("", "diff", "--summary", "topic^", "topic"), "delete mode 100644 gone\n create mode 100644 new/o.json")
	}
}

func TestAnyPatchSurvivesTheComment(t *testing.T) {
	pieces := []string{"a", "\n", "\r\n", "\r", "```", "```diff\n", " [x] **Apply", "<!-- toolhone ", "-->", "é", "\t", " "}
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(p []string) []byte { return []byte(strings.Join(p, "")) })
	s := &step{Config: Config{Getenv: func(string) string { return "" }}}
	rapid.Check(t, func(t *rapid.T) {
		run := runOf(result.Pass)
		diff := udiff.Format([]result.FileChange{{Path: "f", Before: text.Draw(t, "before"), After: append(text.Draw(t, "after"), 'z')}})
		run.Patch = &result.Patch{Diff: diff}
		body := s.commentBody(run, marker{Box: newBox(run.Patch)}, 65536)
		for _, edited := range []string{body, toLF(body), strings.ReplaceAll(toLF(body), "\n", "\r\n")} {
			m, _ := markerOf(edited)
			if m.Box == nil || m.Box.ticked(edited) {
				t.Fatalf("no empty box in %q", edited)
			}
			// A carriage return of its own may be lost, but then nothing is committed.
			if got, err := m.Box.patchIn(edited); got != diff && (err == nil || !strings.Contains(diff, "\r\r\n")) {
				t.Fatalf("got %q, %v; want %q", got, err, diff)
			}
		}
	})
}

func TestTickThatIsDeclined(t *testing.T) {
	for name, tt := range map[string]struct {
		sender string
		edit   func(string) string
		then   func(w *world)
		code   int
		want   string
	}{
		"triager":  {sender: githubtest.Triager, want: "may not write"},
		"stranger": {sender: "someone", want: "may not write"},
		"closed":   {then: func(w *world) { w.pull.Closed = true }, want: "is closed"},
		"fork":     {then: func(w *world) { w.pull.HeadRepository = "someone/notes" }, want: "in a fork"},
		"moved":    {then: func(w *world) { w.Push("topic", files{"more": "1"}) }, want: "head has moved"},
		"moved at the last moment": {want: "head has moved", then: func(w *world) {
			w.Fail(1, githubtest.Fault{Path: "/refs/heads/topic", Before: func() { w.Push("topic", files{"more": "1"}) }})
		}},
		"edited patch": {edit: strings.NewReplacer(`+description: "Five."`, `+description: "Mine."`).Replace, want: "not the one that was measured"},
		"protected branch": {code: 2, want: "Protected branch", then: func(w *world) {
			w.Fail(1, githubtest.Fault{Path: "/refs/heads/topic", Status: 422, Message: "Protected branch update failed"})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := offered(t)
			before := w.File("topic", "tools.yaml")
			if tt.sender == "" {
				tt.sender = githubtest.Maintainer
			}
			if tt.edit == nil {
				tt.edit = strings.Clone
			}
			job := w.editJob(tt.sender, func(body string) string { return tick(tt.edit(body)) })
			if tt.then != nil {
				tt.then(w)
			}
			job.run(tt.code, nil)
			equal(t, "file", w.File("topic", "tools.yaml"), before)
			holds(t, w.comment().Body, "- [ ] **Apply these 2 changes** Not applied: ", tt.want)
		})
	}
}

func TestTickAgainAfterAFailure(t *testing.T) {
	w := offered(t)
	w.editJob(githubtest.Maintainer, tick).with("INPUT_GITHUB_TOKEN", githubtest.Token).run(2, nil).said("error", "contents: write")
	w.editJob(githubtest.Maintainer, tick).run(0, nil).calm()
	holds(t, w.File("topic", "tools.yaml"), "Twenty.")
	lacks(t, w.comment().Body, "Not applied")
}

func TestEditsThatAreNoTick(t *testing.T) {
	w := offered(t)
	head, ours := w.Head("topic"), w.comment()
	w.editJob(githubtest.Maintainer, func(body string) string { return "- [x] **Apply** it\n" + body }).run(0, nil).calm()

	// A writer's later edit does not stand in for someone else's tick.
	w.Edit(ours.ID, githubtest.Triager, tick(ours.Body))
	w.editJob(githubtest.Maintainer, func(body string) string { return "Note\n" + body }).run(0, nil).calm()

	w.Edit(ours.ID, githubtest.Maintainer, ours.Body)
	job := w.editJob(githubtest.Maintainer, tick)
	w.Edit(ours.ID, githubtest.Maintainer, ours.Body)
	job.run(0, nil).said("warning", "no longer ticked")

	theirs := w.Say(w.pull, "someone", ours.Body)
	w.job("issue_comment", w.Edit(theirs.ID, githubtest.Maintainer, tick(ours.Body)), "").
		with("INPUT_GITHUB_TOKEN", githubtest.WriteToken).run(0, nil).said("warning", "the comment is by someone")
	equal(t, "their comment", w.Comments(w.pull)[1].Body, tick(ours.Body))
	equal(t, "head", w.Head("topic"), head)
}

func TestNoBox(t *testing.T) {
	w := newWorld(t)
	const workflow = ".github/workflows/ci.yml"
	w.Push("topic", files{workflow: "name: old\n"})
	w.pullJob().run(0, suggests(t, workflow, "old", "new"))
	lacks(t, w.comment().Body, "**Apply")

	w.pull.HeadRepository = "someone/notes"
	w.pullJob().run(0, suggests(t, "tools.yaml", "Does job 20.", "Twenty."))
	lacks(t, w.comment().Body, "**Apply")
	holds(t, w.comment().Body, "```diff")
}
