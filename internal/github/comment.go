package github

import (
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// MaxComment is the size of the largest comment, in bytes.
const MaxComment = 262144

// A Comment is one entry of a pull request's conversation.
type Comment struct {
	ID                int64
	Author, Body, URL string
}

func toComment(c *gh.IssueComment) Comment {
	return Comment{ID: c.GetID(), Author: c.GetUser().GetLogin(), Body: c.GetBody(), URL: c.GetHTMLURL()}
}

// Comment returns a comment as it is now.
func (c *Client) Comment(ctx context.Context, id int64) (Comment, error) {
	comment, _, err := c.api.Issues.GetComment(ctx, c.owner, c.repo, id)
	return toComment(comment), explain("reading the comment", err)
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) (Comment, error) {
	comment, _, err := c.api.Issues.EditComment(ctx, c.owner, c.repo, id, &gh.IssueComment{Body: &body})
	return toComment(comment), explain("editing the comment", err)
}

// KeepComment puts body in the token's own comment whose text matches, or else in a new comment.
// Other people's comments are left alone, whatever they hold.
func (c *Client) KeepComment(ctx context.Context, pull int, matches func(body string) bool, body string) (Comment, error) {
	comment, err := c.keepComment(ctx, pull, matches, body)
	// The comment was deleted meanwhile, or may have been made although the answer was lost. Looking again settles both.
	if status := Status(err); err != nil && (status == 0 || status == http.StatusNotFound || status >= http.StatusInternalServerError) {
		return c.keepComment(ctx, pull, matches, body)
	}
	return comment, err
}

func (c *Client) keepComment(ctx context.Context, pull int, matches func(string) bool, body string) (Comment, error) {
	login, err := c.Login(ctx)
	if err != nil {
		return Comment{}, err
	}
	comments, err := all(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.repo, pull, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	if err != nil {
		return Comment{}, explain("listing the comments", err)
	}
	for _, found := range comments {
		if old := toComment(found); strings.EqualFold(old.Author, login) && matches(old.Body) {
			return c.EditComment(ctx, old.ID, body)
		}
	}
	comment, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.repo, pull, &gh.IssueComment{Body: &body})
	return toComment(comment), explain("posting the comment", err)
}
