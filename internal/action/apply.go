package action

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"toolhone/internal/github"
	"toolhone/internal/report"
)

// A declined error is a tick that was rightly not acted on. It does not fail the job.
type declined struct{ error }

func decline(format string, args ...any) error { return declined{fmt.Errorf(format, args...)} }

// apply commits the patch of a comment whose box was just ticked.
// It works through the API alone: it reads no checkout and starts no process.
func (s *step) apply(ctx context.Context, e *event) int {
	m, ok := markerOf(e.Comment.Body)
	// If the box was ticked before this edit, the sender is not who ticked it.
	if !ok || m.Box == nil || e.Action != "edited" || e.Issue.PullRequest == nil ||
		!m.Box.ticked(e.Comment.Body) || m.Box.ticked(e.Changes.Body.From) {
		fmt.Fprintln(s.Stdout, "No box was ticked, so there is nothing to do.")
		return exitPass
	}
	err := s.confirmTick(ctx, e, m)
	if err == nil {
		var commit string
		commit, err = s.commit(ctx, e, m)
		s.showOutcome(ctx, e, m.Box, commit, err)
	}
	if err == nil {
		return exitPass
	}
	if errors.As(err, new(declined)) {
		s.runner.say(levelWarning, "Not applied: %v", err)
		return exitPass
	}
	s.runner.say(levelError, "Not applied: %v", err)
	return exitNoVerdict
}

// confirmTick checks that the comment is ours, and still says what the event says.
func (s *step) confirmTick(ctx context.Context, e *event, m marker) error {
	login, err := s.api.Login(ctx)
	if err != nil {
		return err
	}
	now, err := s.api.Comment(ctx, e.Comment.ID)
	switch {
	case err != nil:
		return err
	case !strings.EqualFold(now.Author, login):
		return decline("the comment is by %s, not by %s; if it is the check's, give both jobs the same github-token", now.Author, login)
	case !m.Box.ticked(now.Body):
		return decline("the box is no longer ticked, or a newer run has replaced it")
	}
	return nil
}

func (s *step) commit(ctx context.Context, e *event, m marker) (string, error) {
	// The comment's author stays the bot whoever edits it.
	if may, err := s.api.MayWrite(ctx, e.Sender.Login); err != nil {
		return "", err
	} else if !may {
		return "", decline("%s may not write to this repository", e.Sender.Login)
	}
	pull, err := s.api.Pull(ctx, e.Issue.Number)
	moved := decline("head has moved since %.7s, for which this patch was made; the next run will offer a new one", m.Head)
	switch {
	case err != nil:
		return "", err
	case pull.Closed:
		return "", decline("the pull request is closed")
	case pull.Fork:
		return "", decline("the branch is in a fork; copy the patch instead")
	case pull.HeadSHA != m.Head:
		return "", moved
	}
	edits, err := editsIn(e.Comment.Body, m.Box)
	if err != nil {
		return "", declined{err}
	}
	message := fmt.Sprintf("Improve the tool descriptions\n\nSuggested and measured by toolhone in #%d, applied by %s.\n", pull.Number, e.Sender.Login)
	commit, err := s.api.Commit(ctx, pull.HeadRef, m.Head, message, edits)
	switch {
	case errors.Is(err, github.ErrMoved):
		return "", moved
	case github.Denied(err):
		return "", fmt.Errorf("%w; give the apply job contents: write", err)
	}
	return commit, err
}

func editsIn(body string, b *box) ([]github.Edit, error) {
	diff, err := b.patchIn(body)
	if err != nil {
		return nil, err
	}
	files, err := parsePatch(diff)
	var edits []github.Edit
	for _, f := range files {
		edits = append(edits, github.Edit{Path: f.Path, Apply: f.Apply})
	}
	return edits, err
}

// showOutcome puts the commit in the box's place, or clears the box and says why.
func (s *step) showOutcome(ctx context.Context, e *event, b *box, commit string, failure error) {
	var line string
	if failure == nil {
		s.runner.output("commit", commit)
		s.runner.say(levelNotice, "Committed %s.", commit)
		// GitHub links a bare commit name.
		line = fmt.Sprintf("**Applied** in %s. If the checks on that commit wait for approval, approve them.", commit)
	} else {
		line = b.line("Not applied: " + report.Inline(fmt.Sprintf("%.300s.", s.secrets.redact(failure.Error()))))
	}
	// Read it again: the commit may already have started a run that has replaced it.
	now, err := s.api.Comment(ctx, e.Comment.ID)
	if old := b.find(now.Body); err == nil && old != "" {
		_, err = s.api.EditComment(ctx, now.ID, strings.Replace(now.Body, old, line, 1))
	}
	if err != nil {
		s.runner.say(levelWarning, "The comment does not show the outcome: %v", err)
	}
}
