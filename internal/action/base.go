package action

import (
	"context"
	"fmt"

	"toolhone/internal/github"
)

// base returns the commit to compare the workspace with, fetched if need be, or "" if the event has none.
// A failure is never turned into "nothing to compare", which would pass.
func (s *step) base(ctx context.Context, e *event, pull *github.Pull) (string, error) {
	var base string
	var err error
	switch {
	case pull != nil:
		base, err = s.pullBase(ctx, pull)
	case e.name == "merge_group":
		base = e.MergeGroup.BaseSHA
	default:
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return base, s.git.need(ctx, base)
}

func (s *step) pullBase(ctx context.Context, pull *github.Pull) (string, error) {
	at, parents, err := s.git.head(ctx)
	switch {
	case err != nil:
		return "", err
	case at != pull.HeadSHA && len(parents) == 2 && parents[1] == pull.HeadSHA:
		// GitHub's merge commit. The payload's base can lag behind its first parent.
		_ = s.git.need(ctx, pull.HeadSHA) // only suggestions need it, and they say so
		return parents[0], nil
	case at != pull.HeadSHA && !s.git.descends(ctx, pull.HeadSHA):
		return "", fmt.Errorf("the workspace is at %.12s, which is neither the pull request's head %.12s nor its merge commit; check out one of those", at, pull.HeadSHA)
	}
	// Head lacks what base has gained since they parted, and must not answer for that.
	if s.git.shallow(ctx) {
		if base, err := s.api.MergeBase(ctx, pull.BaseSHA, pull.HeadSHA); err == nil {
			return base, nil
		}
		if err := s.git.fetch(ctx, pull.HeadSHA, "--unshallow"); err != nil {
			return "", err
		}
	}
	if err := s.git.need(ctx, pull.BaseSHA); err != nil {
		return "", err
	}
	return s.git.mergeBase(ctx, pull.BaseSHA)
}
