package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"toolhone/internal/github"
)

// An event is what started the workflow: the parts of its payload that matter here.
type event struct {
	name, repository, actor string

	Action      string
	Sender      account
	PullRequest *struct {
		Number     int
		User       account
		Head, Base struct {
			SHA, Ref string
			Repo     repository
		}
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	WorkflowRun struct {
		Event          string
		HeadSHA        string     `json:"head_sha"`
		HeadRepository repository `json:"head_repository"`
	} `json:"workflow_run"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment struct {
		ID   int64
		Body string
	}
	Changes struct{ Body struct{ From string } }
}

type account struct{ Login string }

type repository struct {
	FullName string `json:"full_name"`
}

func readEvent(getenv func(string) string) (*event, error) {
	e := &event{name: getenv("GITHUB_EVENT_NAME"), repository: getenv("GITHUB_REPOSITORY"), actor: getenv("GITHUB_ACTOR")}
	path := getenv("GITHUB_EVENT_PATH")
	if e.name == "" || path == "" {
		return nil, errors.New("GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set, so this is not a GitHub Actions job; elsewhere, use toolhone check --base REF")
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, e)
	}
	if err == nil && e.PullRequest == nil && strings.HasPrefix(e.name, "pull_request") {
		err = errors.New("it names no pull request")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the %s event in GITHUB_EVENT_PATH: %w", e.name, err)
	}
	return e, nil
}

// fork reports whether the code to check comes from another repository. A deleted fork has no name.
func (e *event) fork() bool {
	switch {
	case e.PullRequest != nil:
		return !strings.EqualFold(e.PullRequest.Head.Repo.FullName, e.repository)
	case e.name == "workflow_run":
		return !strings.EqualFold(e.WorkflowRun.HeadRepository.FullName, e.repository)
	}
	return false
}

// keyless reports whether GitHub withholds the repository's secrets from this run.
func (e *event) keyless() bool {
	const dependabot = "dependabot[bot]"
	return e.PullRequest != nil && (e.fork() || e.actor == dependabot || e.PullRequest.User.Login == dependabot)
}

// refusal says why the event's code must not be built, if it must not.
func (e *event) refusal() error {
	if e.fork() && e.name != "pull_request" {
		return fmt.Errorf("refusing to build a fork's code under %s, where it could read the repository's secrets; run this job on pull_request", e.name)
	}
	return nil
}

// pullOf returns the pull request that the event is about, as it was then, or nil.
func (s *step) pullOf(ctx context.Context, e *event) (*github.Pull, error) {
	if p := e.PullRequest; p != nil {
		return &github.Pull{
			Number: p.Number, Fork: e.fork(),
			HeadSHA: p.Head.SHA, HeadRef: p.Head.Ref, BaseSHA: p.Base.SHA, BaseRef: p.Base.Ref,
		}, nil
	}
	run := e.WorkflowRun
	if !strings.HasPrefix(run.Event, "pull_request") {
		return nil, nil
	}
	// The payload's own list of pull requests is empty for forks.
	pull, err := s.api.PullAt(ctx, run.HeadRepository.FullName, run.HeadSHA)
	if err == nil && pull == nil {
		err = fmt.Errorf("no open pull request has the head %.12s any more; see the run for its newest commit", run.HeadSHA)
	}
	return pull, err
}
