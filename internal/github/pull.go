package github

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// A Pull is a pull request at one moment.
type Pull struct {
	Number           int
	Author           string
	Closed           bool
	HeadSHA, HeadRef string
	BaseSHA, BaseRef string
	// Fork means that head is in another repository, or in one that was deleted.
	Fork bool
}

func (c *Client) toPull(p *gh.PullRequest) Pull {
	return Pull{
		Number: p.GetNumber(), Author: p.GetUser().GetLogin(), Closed: p.GetState() == "closed",
		HeadSHA: p.GetHead().GetSHA(), HeadRef: p.GetHead().GetRef(),
		BaseSHA: p.GetBase().GetSHA(), BaseRef: p.GetBase().GetRef(),
		Fork: !strings.EqualFold(p.GetHead().GetRepo().GetFullName(), c.owner+"/"+c.repo),
	}
}

// Pull returns a pull request as it is now.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	p, _, err := c.api.PullRequests.Get(ctx, c.owner, c.repo, number)
	return c.toPull(p), explain("reading the pull request", err)
}

// PullAt returns the open pull request whose head is that commit of that repository, or nil.
func (c *Client) PullAt(ctx context.Context, repository, sha string) (*Pull, error) {
	pulls, err := all(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return c.api.PullRequests.List(ctx, c.owner, c.repo, &gh.PullRequestListOptions{State: "open", ListOptions: page})
	})
	for _, p := range pulls {
		if p.GetHead().GetSHA() == sha && strings.EqualFold(p.GetHead().GetRepo().GetFullName(), repository) {
			return new(c.toPull(p)), nil
		}
	}
	return nil, explain("listing the pull requests", err)
}

// MergeBase returns the commit at which head left base.
func (c *Client) MergeBase(ctx context.Context, base, head string) (string, error) {
	comparison, _, err := c.api.Repositories.CompareCommits(ctx, c.owner, c.repo, base, head, &gh.ListOptions{PerPage: 1})
	return comparison.GetMergeBaseCommit().GetSHA(), explain("finding the merge base", err)
}
