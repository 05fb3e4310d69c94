package action

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/github/githubtest"
	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/toolset"
	"toolhone/internal/udiff"
)

type (
	files = githubtest.Files
	vars  = map[string]string
)

// A world is a repository on the fake GitHub with one open pull request.
type world struct {
	*githubtest.Server
	t    *testing.T
	pull *githubtest.Pull
}

// tools is a source file with 20 descriptions, that of tool N on line 2N.
func tools(changes ...string) string {
	var b strings.Builder
	for i := 1; i <= 20; i++ {
		fmt.Fprintf(&b, "name: tool%d\ndescription: \"Does job %d.\"\n", i, i)
	}
	return strings.NewReplacer(changes...).Replace(b.String())
}

// newWorld's pull request changes line 10 of tools.yaml, so its hunk is lines 7 to 13.
func newWorld(t *testing.T) *world {
	t.Parallel()
	return open(t, githubtest.New(t), files{"tools.yaml": tools()}, files{"tools.yaml": tools("job 5.", "job five.")})
}

func open(t *testing.T, s *githubtest.Server, base, head files) *world {
	s.Push("main", base)
	s.Push("topic", head)
	return &world{s, t, s.Open("topic")}
}

// A runnerJob is one job's environment.
type runnerJob struct {
	t   *testing.T
	env vars
}

func (w *world) job(event string, payload any, workspace string) *runnerJob {
	dir := w.t.TempDir()
	data, err := json.Marshal(payload)
	must(w.t, err)
	must(w.t, os.WriteFile(filepath.Join(dir, "event.json"), data, 0o644))
	return &runnerJob{w.t, vars{
		"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"),
		"GITHUB_SERVER_URL": w.URL, "GITHUB_API_URL": w.APIURL, "GITHUB_GRAPHQL_URL": w.GraphQLURL,
		"GITHUB_REPOSITORY": githubtest.Repository, "GITHUB_WORKSPACE": workspace, "RUNNER_TEMP": dir,
		"GITHUB_WORKFLOW": "toolhone", "GITHUB_JOB": "toolhone", "GITHUB_RUN_ID": "77", "GITHUB_ACTOR": githubtest.Maintainer,
		"GITHUB_OUTPUT": filepath.Join(dir, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(dir, "summary"),
		"INPUT_GITHUB_TOKEN": githubtest.Token,
	}}
}

// pullJob is the job as the ready workflow sets it up.
func (w *world) pullJob() *runnerJob {
	return w.job("pull_request", w.PullEvent(w.pull), w.Checkout(w.Merge(w.pull), 2))
}

// editJob is the apply job after sender has changed the comment. It has no workspace.
func (w *world) editJob(sender string, edit func(string) string) *runnerJob {
	c := w.comment()
	return w.job("issue_comment", w.Edit(c.ID, sender, edit(c.Body)), "").with("INPUT_GITHUB_TOKEN", githubtest.WriteToken)
}

func tick(body string) string { return strings.Replace(body, "- [ ] **Apply", "- [x] **Apply", 1) }

// comment returns the pull request's only comment.
func (w *world) comment() githubtest.Comment {
	w.t.Helper()
	all := w.Comments(w.pull)
	if len(all) != 1 {
		w.t.Fatalf("got %d comments, want 1: %v", len(all), all)
	}
	return all[0]
}

func (j *runnerJob) with(pairs ...string) *runnerJob {
	env := maps.Clone(j.env)
	for pair := range slices.Chunk(pairs, 2) {
		env[pair[0]] = pair[1]
	}
	return &runnerJob{j.t, env}
}

// An outcome is what the runner makes of a step.
type outcome struct {
	t        *testing.T
	job      *Job // nil if the check was not called
	commands []string
	log      string
	outputs  vars
	summary  string
}

// A checker stands in for the measuring code.
type checker func(workspace string, job Job, log io.Writer) *result.Run

// run runs the action, and requires the exit status.
func (j *runnerJob) run(want int, check checker) outcome {
	j.t.Helper()
	var stdout, stderr bytes.Buffer
	var asked *Job
	code := Run(j.t.Context(), Config{
		Getenv: func(name string) string { return j.env[name] }, Stdout: &stdout, Stderr: &stderr,
		Check: func(_ context.Context, job Job, log io.Writer) *result.Run {
			if asked = &job; check == nil {
				j.t.Fatal("the check ran")
			}
			return check(j.env["GITHUB_WORKSPACE"], job, log)
		},
	})
	if code != want || stderr.Len() > 0 {
		j.t.Fatalf("exit status %d, want %d\n%s%s", code, want, &stdout, &stderr)
	}
	o := j.collect(stdout.String())
	o.job = asked
	return o
}

// collect reads a step's output by the runner's rules, and empties its files.
func (j *runnerJob) collect(stdout string) outcome {
	o := outcome{t: j.t, outputs: vars{}, summary: take(j.env["GITHUB_STEP_SUMMARY"])}
	resume := ""
	for _, line := range strings.FieldsFunc(stdout, func(r rune) bool { return r == '\n' || r == '\r' }) {
		text := strings.TrimSpace(line)
		switch token, stop := strings.CutPrefix(text, "::stop-commands::"); {
		case resume != "" && text == resume:
			resume = ""
		case resume == "" && stop:
			resume = "::" + token + "::"
		case resume == "" && (strings.HasPrefix(text, "::") || strings.Contains(text, "##[")):
			o.commands = append(o.commands, text)
		default:
			o.log += line + "\n"
		}
	}
	if resume != "" {
		j.t.Error("commands were left stopped")
	}
	for rest := take(j.env["GITHUB_OUTPUT"]); rest != ""; {
		first, body, _ := strings.Cut(rest, "\n")
		name, value, _ := strings.Cut(first, "=")
		if key, delimiter, ok := strings.Cut(first, "<<"); ok {
			name = key
			value, body, _ = strings.Cut(body, "\n"+delimiter+"\n")
		}
		o.outputs[name], rest = value, body
	}
	return o
}

func take(path string) string {
	data, _ := os.ReadFile(path)
	_ = os.Remove(path)
	return string(data)
}

// said requires an annotation of that level that holds the text.
func (o outcome) said(level, text string) {
	o.t.Helper()
	if !slices.ContainsFunc(o.commands, func(c string) bool { return strings.HasPrefix(c, "::"+level+" ") && strings.Contains(c, text) }) {
		o.t.Errorf("no %s holds %q:\n%s", level, text, strings.Join(o.commands, "\n"))
	}
}

// calm requires that nothing went wrong.
func (o outcome) calm() {
	o.t.Helper()
	for _, c := range o.commands {
		if strings.HasPrefix(c, "::warning") || strings.HasPrefix(c, "::error") {
			o.t.Errorf("unwanted %s", c)
		}
	}
}

func sample(passed int) result.Sample {
	return result.Sample{Summary: score.Summary{StrictSuccess: float64(passed) / 5, Passed: passed, Trials: 5}}
}

func runOf(verdict result.Verdict) *result.Run {
	base, head, status := sample(5), sample(5), result.Same
	run := &result.Run{Format: result.Format, Command: "check", Verdict: verdict}
	switch verdict {
	case result.Regression:
		head, status, run.Reason = sample(1), result.Broke, "find broke"
	case result.Inconclusive:
		head, status, run.Reason = sample(2), result.Unmeasured, "the provider is down"
	}
	sc := result.Scenario{ID: "find", Head: head, Base: &base, Status: status}
	sc.Definition.Line = 7
	run.Suites = []result.Suite{{
		Suite: "notes", File: "scenarios/notes.yaml", Model: "m", Summary: head.Summary, Base: &base.Summary,
		Comparison: &result.Comparison{Head: head.Summary, Status: status}, Scenarios: []result.Scenario{sc},
	}}
	run.Usage.CostUSD = 0.0125
	return run
}

func ends(verdict result.Verdict, changes ...func(*result.Run)) checker {
	return func(string, Job, io.Writer) *result.Run {
		run := runOf(verdict)
		for _, change := range changes {
			change(run)
		}
		return run
	}
}

// suggests passes, with a patch that replaces each old text with its new one in the workspace's file.
func suggests(t *testing.T, path string, pairs ...string) checker {
	return func(workspace string, _ Job, _ io.Writer) *result.Run {
		before, err := os.ReadFile(filepath.Join(workspace, path))
		must(t, err)
		run := runOf(result.Pass)
		run.Suites[0].Tuning = &result.Tuning{}
		run.Patch = &result.Patch{Files: []result.FileChange{{Path: path, Before: before, After: []byte(strings.NewReplacer(pairs...).Replace(string(before)))}}}
		run.Patch.Diff = udiff.Format(run.Patch.Files)
		for pair := range slices.Chunk(pairs, 2) {
			edit := toolset.Edit{Target: toolset.Target{Tool: pair[0]}, Old: pair[0], New: pair[1]}
			run.Patch.Applied = append(run.Patch.Applied, edit)
			run.Suites[0].Tuning.Changes = append(run.Suites[0].Tuning.Changes, result.Change{Edit: edit, Reason: "Tells @everyone when to use it."})
		}
		return run
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func holds(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%.4000s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, u := range unwanted {
		if strings.Contains(text, u) {
			t.Errorf("%q should not be in:\n%.4000s", u, text)
		}
	}
}
