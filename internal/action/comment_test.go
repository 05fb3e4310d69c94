package action

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"toolhone/internal/github/githubtest"
	"toolhone/internal/result"
)

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	w := newWorld(t)
	for i := range 230 {
		w.Say(w.pull, "someone", fmt.Sprint("remark ", i))
	}
	w.pullJob().run(1, ends(result.Regression))
	holds(t, w.Comments(w.pull)[230].Body, "broke")
	w.Push("topic", files{"more": "1"})
	o := w.pullJob().run(0, ends(result.Pass))
	all := w.Comments(w.pull)
	equal(t, "comments", len(all), 231)
	lacks(t, all[230].Body, "broke")
	holds(t, o.outputs["comment-url"], "#issuecomment-231")
	visible, _, _ := strings.Cut(all[230].Body, "\n\n"+markerStart)
	lacks(t, visible, "\n") // with nothing to say, it is one line
}

// https://github.com/marocchino/sticky-pull-request-comment/pull/332
func TestOthersCommentsAreNotAdopted(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob()
	copied := "Mine." + marker{Key: digest("k")}.String()
	quoted := "Another workflow quotes:" + marker{Key: digest("k")}.String() + "\nThe end."
	w.Say(w.pull, "someone", copied)
	w.Say(w.pull, "other-app[bot]", copied)
	w.Say(w.pull, githubtest.Bot, quoted)
	for range 2 {
		job.with("INPUT_COMMENT_KEY", "k").run(0, ends(result.Pass)).calm()
	}
	all := w.Comments(w.pull)
	equal(t, "comments", len(all), 4)
	equal(t, "their text", all[0].Body+all[1].Body+all[2].Body, copied+copied+quoted)
}

// https://github.com/preactjs/compressed-size-action/issues/79
func TestPersonalTokenKeepsOneComment(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob().with("INPUT_GITHUB_TOKEN", githubtest.PersonalToken)
	job.run(0, ends(result.Pass))
	job.run(1, ends(result.Regression))
	equal(t, "author", w.comment().Author, githubtest.Maintainer)
	holds(t, w.comment().Body, "broke")
}

func TestEachJobHasItsOwnComment(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob()
	jobs := []*runnerJob{
		job, job.with("GITHUB_WORKFLOW", "other"), job.with("GITHUB_JOB", "other"), job.with("TOOLHONE_JOB_INDEX", "1"),
		job.with("INPUT_SCENARIOS", "other"), job.with("INPUT_MODEL", "other"), job.with("INPUT_COMMENT_KEY", "--> @all"),
	}
	for _, j := range append(jobs, jobs...) {
		j.run(0, ends(result.Pass))
	}
	job.with("INPUT_COMMENT_KEY", "--> @all", "GITHUB_JOB", "renamed").run(0, ends(result.Pass))
	equal(t, "comments", len(w.Comments(w.pull)), len(jobs))
}

func TestStaleRunPostsNothing(t *testing.T) {
	w := newWorld(t)
	slow := w.pullJob()
	w.Push("topic", files{"more": "1"})
	w.pullJob().run(1, ends(result.Regression))
	newer := w.comment().Body
	slow.run(0, suggests(t, "tools.yaml", "Does job five.", "Better.")).said("notice", "has moved on")
	equal(t, "comment", w.comment().Body, newer)
	equal(t, "reviews", len(w.Reviews()), 0)
}

// https://github.com/infracost/infracost/pull/2119
func TestLimitsCountBytes(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob()
	// 100,000 characters, but 300,000 bytes.
	o := job.run(0, suggests(t, "tools.yaml", "Does job 20.", strings.Repeat("語", 100_000)))
	o.calm()
	body := w.comment().Body
	equal(t, "valid", utf8.ValidString(body), true)
	holds(t, body, "suggested.patch")
	lacks(t, body, "**Apply") // the patch is not shown, so it cannot be ticked
	holds(t, o.summary, "```diff")

	o = job.run(0, suggests(t, "tools.yaml", "Does job 20.", strings.Repeat("語", 400_000)))
	if len(o.summary) > maxSummary {
		t.Errorf("the summary has %d bytes", len(o.summary))
	}
}

func TestHostWithTheDocumentedLimit(t *testing.T) {
	w := newWorld(t)
	w.Fail(1, githubtest.Fault{Method: "POST", Path: "/comments", Status: 422, Message: "Body is too long"})
	w.pullJob().run(0, suggests(t, "tools.yaml", "Does job 20.", strings.Repeat("long ", 20_000))).calm()
	if n := len(w.comment().Body); n > 65536 {
		t.Errorf("the comment has %d bytes", n)
	}
}

// https://github.com/peter-evans/create-or-update-comment/issues/238
func TestFailureToPostKeepsTheStatus(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob()
	for verdict, code := range map[result.Verdict]int{result.Pass: 0, result.Regression: 1, result.Inconclusive: 2} {
		o := job.with("INPUT_GITHUB_TOKEN", githubtest.ReadToken).run(code, ends(verdict))
		o.said("notice", "pull-requests: write")
		holds(t, o.summary, "toolhone")
		equal(t, "verdict", o.outputs["verdict"], string(verdict))
		job.with("INPUT_GITHUB_TOKEN", "expired-token").run(code, ends(verdict)).said("warning", "Bad credentials")
	}
	equal(t, "comments", len(w.Comments(w.pull)), 0)
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	w := newWorld(t)
	w.Fail(2, githubtest.Fault{Method: "POST", Path: "/comments", Status: 429, Header: vars{"Retry-After": "0"}})
	w.pullJob().run(0, ends(result.Pass)).calm()
	w.comment()
}
