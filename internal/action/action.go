// Package action runs the check inside a GitHub Actions job. It reads the event, picks the
// commit to compare with, and turns the result into outputs, annotations, a step summary, one
// comment and suggestions. It also commits a comment's patch when its box is ticked.
//
// It measures nothing itself, and a failure to post never changes the exit status.
package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"toolhone/internal/github"
	"toolhone/internal/report"
	"toolhone/internal/result"
)

// A Job is what the event asks of the check.
type Job struct {
	// Base is a commit, present in the workspace, to compare with. If it is empty, only head is measured.
	Base string
	// Optimize is false where nobody would see a suggestion: on a push and in the merge queue.
	Optimize bool
	// KeyOptional marks a pull request from a fork or Dependabot. With no key, the check uses only the cache.
	KeyOptional bool
	// Out is the folder for the run's files.
	Out string
}

// Config connects [Run] to its process.
type Config struct {
	Getenv func(string) string
	// Stdout gets the runner's commands and the check's log, which must share a stream to stay in order.
	// Stderr gets only failures to write the runner's files.
	Stdout, Stderr io.Writer
	// Check measures GITHUB_WORKSPACE and writes its files into job.Out.
	// It never returns nil: a failure is an inconclusive verdict with a reason.
	Check func(ctx context.Context, job Job, log io.Writer) *result.Run
}

// The exit statuses.
const (
	exitPass = iota
	exitRegression
	exitNoVerdict
)

// A step is one run of the action.
type step struct {
	Config
	runner  *runner
	secrets secrets
	api     *github.Client
	git     workspace
}

// Run does what the runner's event asks. It returns 0 for a pass, 1 for a regression and 2 for no verdict.
func Run(ctx context.Context, c Config) (exitCode int) {
	s := &step{Config: c, secrets: findSecrets(c.Getenv)}
	s.runner = newRunner(c, s.secrets)
	code, err := s.run(ctx)
	if err != nil {
		s.runner.annotate(annotation{level: levelError, title: "toolhone: no verdict", text: err.Error()})
		s.runner.output("verdict", string(result.Inconclusive))
		return exitNoVerdict
	}
	return code
}

func (s *step) run(ctx context.Context) (int, error) {
	policy, err := readPolicy(s.Getenv)
	if err != nil {
		return 0, err
	}
	event, err := readEvent(s.Getenv)
	if err != nil {
		return 0, err
	}
	token := cmp.Or(Input(s.Getenv, "github-token"), s.Getenv("GITHUB_TOKEN"))
	s.git = workspace{dir: s.Getenv("GITHUB_WORKSPACE"), server: s.Getenv("GITHUB_SERVER_URL"), token: token}
	s.api, err = github.New(github.Options{
		APIURL: s.Getenv("GITHUB_API_URL"), GraphQLURL: s.Getenv("GITHUB_GRAPHQL_URL"),
		Repository: s.Getenv("GITHUB_REPOSITORY"), Token: token,
	})
	if err != nil {
		return 0, err
	}
	if event.name == "issue_comment" {
		return s.apply(ctx, event), nil
	}
	return s.check(ctx, event, policy)
}

func (s *step) check(ctx context.Context, e *event, p policy) (int, error) {
	job := Job{Optimize: e.name != "push" && e.name != "merge_group"}
	var err error
	if job.Out, err = s.outFolder(); err != nil {
		return 0, err
	}
	pull, err := s.pullOf(ctx, e)
	if refusal := e.refusal(); refusal != nil {
		err, p = refusal, policy{} // a workflow that is unsafe stays red whatever the inputs say
	}
	if err == nil {
		job.KeyOptional = e.keyless()
		job.Base, err = s.base(ctx, e, pull)
	}
	var run *result.Run
	if err != nil {
		run = result.Failed("check", err)
		run.ReportOnly = p.reportOnly
	} else {
		run = s.measure(ctx, job)
	}
	code := p.exitCode(run)
	s.publish(ctx, run, pull, job.Out, code)
	return code, nil
}

// measure runs the check, and takes keys out of what it leaves.
func (s *step) measure(ctx context.Context, job Job) *result.Run {
	log := s.runner.untrusted()
	defer log.Close()
	run := s.secrets.redactRun(s.Check(ctx, job, log))
	if err := s.secrets.redactFiles(job.Out); err != nil {
		fmt.Fprintln(log, "taking keys out of the run's files:", err)
	}
	fmt.Fprintln(log, report.Headline(run))
	return run
}

func (s *step) outFolder() (string, error) {
	out := Input(s.Getenv, "out")
	var err error
	if out == "" {
		out, err = os.MkdirTemp(s.Getenv("RUNNER_TEMP"), "toolhone-out-")
	} else {
		if !filepath.IsAbs(out) {
			out = filepath.Join(s.git.dir, out)
		}
		err = os.MkdirAll(out, 0o755)
	}
	if err != nil {
		return "", fmt.Errorf("making the folder for the run's files: %w; set the input out to a folder that can be written", err)
	}
	return out, nil
}

// runURL is the page that holds the log and the artifact.
func (s *step) runURL() string {
	server, id := s.Getenv("GITHUB_SERVER_URL"), s.Getenv("GITHUB_RUN_ID")
	if server == "" || id == "" {
		return ""
	}
	return strings.TrimRight(server, "/") + "/" + s.Getenv("GITHUB_REPOSITORY") + "/actions/runs/" + id
}
