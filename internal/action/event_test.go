package action

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"toolhone/internal/github/githubtest"
	"toolhone/internal/result"
)

func TestBaseOfAPullRequest(t *testing.T) {
	w := newWorld(t)
	parted := w.Head("main")
	w.Push("topic", files{"more": "1"})
	w.pull.BaseSHA = w.Push("main", files{"other": "1"})
	newest := w.Push("main", files{"other": "2"}) // the payload does not know this one
	merge, head := w.Merge(w.pull), w.Head("topic")
	for _, tt := range []struct {
		name, commit string
		depth        int
		noCompare    bool
		want         string
	}{
		{"merge commit", merge, 2, false, newest},
		{"merge commit at depth 1", merge, 1, false, newest},
		{"head with history", head, 0, false, parted},
		{"head at depth 1", head, 1, false, parted},
		{"head at depth 1 without the API", head, 1, true, parted},
	} {
		if tt.noCompare {
			w.Fail(1, githubtest.Fault{Path: "..." + head, Status: 404})
		}
		dir := w.Checkout(tt.commit, tt.depth)
		o := w.job("pull_request", w.PullEvent(w.pull), dir).run(0, ends(result.Pass))
		equal(t, tt.name, *o.job, Job{Base: tt.want, Optimize: true, Out: o.outputs["out"]})
		w.Git(dir, "cat-file", "-e", tt.want+":tools.yaml")
		equal(t, tt.name+": HEAD", w.Git(dir, "rev-parse", "HEAD"), tt.commit)
		equal(t, tt.name+": shallow", w.Git(dir, "rev-parse", "--is-shallow-repository"), fmt.Sprint(tt.depth > 0 && !tt.noCompare))
	}
}

func TestFetchBesidePersistedCredentials(t *testing.T) {
	w := newWorld(t)
	dir := w.Checkout(w.Merge(w.pull), 1)
	w.Git(dir, "config", "http."+w.URL+"/.extraheader", "AUTHORIZATION: basic "+basicAuth(githubtest.ReadToken))
	o := w.job("pull_request", w.PullEvent(w.pull), dir).run(0, ends(result.Pass))
	equal(t, "base", o.job.Base, w.Head("main"))
	lacks(t, w.Git(dir, "config", "--list"), basicAuth(githubtest.Token))
}

// Checking out the base, as pull_request_target does unless told otherwise, would compare it with itself and always pass.
func TestWorkspaceWithoutThePullRequest(t *testing.T) {
	w := newWorld(t)
	w.job("pull_request_target", w.PullEvent(w.pull), w.Checkout(w.Head("main"), 1)).run(2, nil).said("error", "neither the pull request's head")
	w.job("pull_request", w.PullEvent(w.pull), t.TempDir()).run(2, nil).said("error", "run actions/checkout")
}

// https://github.com/reviewdog/action-detect-secrets/pull/38
func TestOwnershipErrorIsNoPass(t *testing.T) {
	w := open(t, githubtest.New(t), files{"a": "1"}, files{"a": "2"})
	job := w.pullJob()
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_COUNT", "0")
	job.run(2, nil).said("error", "dubious ownership")
}

// https://github.com/golangci/golangci-lint-action/issues/996
func TestBaseThatCannotBeFetchedBlamesNobody(t *testing.T) {
	w := newWorld(t)
	dir := w.Checkout(w.Merge(w.pull), 1)
	w.Git(dir, "remote", "set-url", "origin", filepath.Join(dir, "gone"))
	o := w.job("pull_request", w.PullEvent(w.pull), dir).run(2, nil)
	o.said("error", "cannot fetch the commit")
	equal(t, "verdict", o.outputs["verdict"], "inconclusive")
	holds(t, w.comment().Body, "cannot fetch the commit")
}

func TestEventsWithoutAPullRequest(t *testing.T) {
	w := newWorld(t)
	merge, base := w.Merge(w.pull), w.Head("main")
	for event, want := range map[string]Job{
		"push": {}, "merge_group": {Base: base}, "workflow_dispatch": {Optimize: true}, "schedule": {Optimize: true},
	} {
		dir := w.Checkout(merge, 1)
		o := w.job(event, map[string]any{"merge_group": vars{"base_sha": base}}, dir).run(1, ends(result.Regression))
		want.Out = o.outputs["out"]
		equal(t, event, *o.job, want)
		holds(t, o.summary, "notes")
		if want.Base != "" {
			w.Git(dir, "cat-file", "-e", base)
		}
	}
	equal(t, "API requests", len(w.Requests()), 0)
	w.job("merge_group", vars{}, w.Checkout(merge, 1)).run(2, nil).said("error", "a commit's full name")
}

func TestForksAndDependabotMayLackAKey(t *testing.T) {
	w := newWorld(t)
	dir := w.Checkout(w.Merge(w.pull), 2)
	for _, tt := range []struct {
		repository, author string
		want               bool
	}{
		{githubtest.Repository, "someone", false}, {"ACME/Notes", "someone", false},
		{"someone/notes", "someone", true}, {"", "someone", true}, {githubtest.Repository, "dependabot[bot]", true},
	} {
		w.pull.HeadRepository, w.pull.Author = tt.repository, tt.author
		o := w.job("pull_request", w.PullEvent(w.pull), dir).run(0, ends(result.Pass))
		equal(t, tt.repository+" by "+tt.author, o.job.KeyOptional, tt.want)
	}
}

func TestForkWithoutAKey(t *testing.T) {
	w := newWorld(t)
	w.pull.HeadRepository = "someone/notes"
	job := w.pullJob().with("INPUT_GITHUB_TOKEN", githubtest.ReadToken)
	noKey := func(run *result.Run) { run.NoKey = true }

	job.run(0, ends(result.Pass, noKey)).calm()
	o := job.run(2, ends(result.Inconclusive, noKey))
	o.said("error", "push it to a branch of this repository")
	equal(t, "strict-success", o.outputs["strict-success"], "")
	o = job.with("INPUT_NO_VERDICT", "pass").run(0, ends(result.Inconclusive, noKey))
	o.said("warning", "no verdict")
	equal(t, "verdict", o.outputs["verdict"], "inconclusive")
}

func TestForkIsNotBuiltBesideSecrets(t *testing.T) {
	w := newWorld(t)
	dir := w.Checkout(w.Merge(w.pull), 2)
	w.job("pull_request_target", w.PullEvent(w.pull), dir).run(0, ends(result.Pass)).calm()
	for _, w.pull.HeadRepository = range []string{"someone/notes", ""} {
		job := w.job("pull_request_target", w.PullEvent(w.pull), dir).with("INPUT_NO_VERDICT", "pass", "INPUT_REPORT_ONLY", "true")
		job.run(2, nil).said("error", "refusing to build a fork's code under pull_request_target")
	}
}

// https://github.com/elastic/vale-rules/pull/45
func TestWorkflowRunFindsItsPullRequest(t *testing.T) {
	w := newWorld(t)
	dir := w.Checkout(w.Head("topic"), 1)
	o := w.job("workflow_run", w.WorkflowRunEvent(w.pull), dir).run(0, ends(result.Pass))
	equal(t, "base", o.job.Base, w.Head("main"))

	twin := w.Open("topic") // the same commit, in this repository
	w.pull.HeadRepository = "someone/notes"
	w.job("workflow_run", w.WorkflowRunEvent(w.pull), dir).run(2, nil).said("error", "under workflow_run")
	holds(t, w.comment().Body, "refusing to build")
	equal(t, "comments on the other pull request", len(w.Comments(twin)), 0)
}

func TestEnterprise(t *testing.T) {
	t.Parallel()
	w := open(t, githubtest.NewEnterprise(t), files{"a": "1"}, files{"a": "2"})
	o := w.job("pull_request", w.PullEvent(w.pull), w.Checkout(w.Merge(w.pull), 1)).run(0, ends(result.Pass))
	o.calm()
	holds(t, w.comment().Body, w.URL+"/acme/notes/actions/runs/77")
	holds(t, fmt.Sprint(w.Requests()), "POST /api/graphql")
}

func TestBadEnvironment(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob()
	for _, tt := range [][3]string{
		{"GITHUB_EVENT_NAME", "", "use toolhone check"},
		{"GITHUB_EVENT_PATH", os.DevNull, "reading the pull_request event"},
		{"GITHUB_REPOSITORY", "notes", "owner/name"},
		{"GITHUB_API_URL", "", "GITHUB_API_URL"},
		{"INPUT_NO_VERDICT", "ignore", "use fail or pass"},
		{"INPUT_REPORT_ONLY", "maybe", "use true or false"},
		{"INPUT_OUT", "tools.yaml", "set the input out"},
	} {
		o := job.with(tt[0], tt[1]).run(2, nil)
		o.said("error", tt[2])
		equal(t, "verdict", o.outputs["verdict"], "inconclusive")
	}
	w.job("pull_request", vars{}, "").run(2, nil).said("error", "names no pull request")
}

func TestInput(t *testing.T) {
	env := vars{"INPUT_BASE_URL": " a\n", "INPUT_API-KEY": "b", "INPUT_API_KEY": ""}
	for name, want := range (vars{"base-url": "a", "api-key": "b", "model": ""}) {
		equal(t, name, Input(func(name string) string { return env[name] }, name), want)
	}
}
