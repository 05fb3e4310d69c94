package github

import (
	"context"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// A Span is the lines First to Last of a file at head, counted from 1.
type Span struct{ First, Last int }

// Hunks are the lines that a review may comment on, by path.
type Hunks map[string][]Span

// Hold reports whether the lines lie within one hunk.
func (h Hunks) Hold(path string, s Span) bool {
	return slices.ContainsFunc(h[path], func(hunk Span) bool { return hunk.First <= s.First && s.Last <= hunk.Last })
}

// Hunks returns GitHub's own hunks, which differ from those of git diff. It reads them file by file,
// since GitHub refuses the whole diff of a large pull request. Renamed, binary and huge files have none.
func (c *Client) Hunks(ctx context.Context, pull int) (Hunks, error) {
	files, err := all(func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.repo, pull, &page)
	})
	hunks := Hunks{}
	for _, file := range files {
		hunks[file.GetFilename()] = spans(file.GetPatch())
	}
	return hunks, explain("listing the changed files", err)
}

// spans reads the new side of each "@@ -1,2 +3,4 @@" line.
func spans(patch string) []Span {
	var found []Span
	for line := range strings.Lines(patch) {
		if !strings.HasPrefix(line, "@@ -") {
			continue
		}
		_, side, _ := strings.Cut(line, " +")
		side, _, _ = strings.Cut(side, " ")
		start, length, counted := strings.Cut(side, ",")
		if !counted {
			length = "1"
		}
		first, _ := strconv.Atoi(start)
		if n, _ := strconv.Atoi(length); first > 0 && n > 0 {
			found = append(found, Span{first, first + n - 1})
		}
	}
	return found
}

// A Remark is a review's comment on some lines.
type Remark struct {
	Path string
	Span
	Body string
}

// OwnRemarks returns the text of every review comment that the token's account has made on the pull request.
func (c *Client) OwnRemarks(ctx context.Context, pull int) ([]string, error) {
	login, err := c.Login(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := all(func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.owner, c.repo, pull, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	var bodies []string
	for _, comment := range comments {
		if strings.EqualFold(comment.GetUser().GetLogin(), login) {
			bodies = append(bodies, comment.GetBody())
		}
	}
	return bodies, explain("listing the review comments", err)
}

// Review submits one review of the commit. GitHub refuses all of it if one remark is outside the [Hunks].
func (c *Client) Review(ctx context.Context, pull int, commit, body string, remarks []Remark) error {
	review := &gh.PullRequestReviewRequest{CommitID: &commit, Body: &body, Event: new("COMMENT")}
	for _, r := range remarks {
		comment := &gh.DraftReviewComment{Path: &r.Path, Body: &r.Body, Line: &r.Last, Side: new("RIGHT")}
		if r.First != r.Last {
			comment.StartLine, comment.StartSide = &r.First, comment.Side
		}
		review.Comments = append(review.Comments, comment)
	}
	_, _, err := c.api.PullRequests.CreateReview(ctx, c.owner, c.repo, pull, review)
	return explain("posting the suggestions", err)
}
