// Package github is the part of GitHub's API that the action needs: pull requests,
// comments, reviews and commits. It pages, waits out rate limits and words errors;
// what to post is the caller's business. No go-github type leaves it.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// Options say where a [Client] connects, and as whom.
type Options struct {
	// APIURL and GraphQLURL are used as given, which is what Enterprise hosts need.
	// An empty GraphQLURL is derived from APIURL.
	APIURL, GraphQLURL string
	Token              string
	// Repository is "owner/name".
	Repository string
	// Sleep waits between attempts. Nil waits in real time.
	Sleep func(context.Context, time.Duration) error
}

// A Client acts on one repository. It is not safe for concurrent use.
type Client struct {
	api         *gh.Client
	graphQL     string
	owner, repo string
	login       string // the token's account, once known
}

// New returns a client. It makes no request.
func New(o Options) (*Client, error) {
	owner, repo, _ := strings.Cut(o.Repository, "/")
	if owner == "" || repo == "" {
		return nil, fmt.Errorf("the repository is %q; set GITHUB_REPOSITORY to owner/name", o.Repository)
	}
	root := strings.TrimRight(o.APIURL, "/")
	base, err := url.Parse(root + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("the API's address is %q; set GITHUB_API_URL to a full URL", o.APIURL)
	}
	if o.GraphQLURL == "" {
		o.GraphQLURL = strings.TrimSuffix(root, "/v3") + "/graphql"
	}
	if o.Sleep == nil {
		o.Sleep = sleep
	}
	api := gh.NewClient(&http.Client{Transport: &transport{host: base.Host, token: o.Token, sleep: o.Sleep}})
	api.BaseURL, api.UserAgent = base, "toolhone"
	return &Client{api: api, graphQL: o.GraphQLURL, owner: owner, repo: repo}, nil
}

// An Error is GitHub's refusal of a request.
type Error struct {
	// Doing says what was asked, such as "posting the comment".
	Doing   string
	Status  int
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: GitHub answered %d: %s", e.Doing, e.Status, e.Message)
}

// Status returns the HTTP status behind err, or 0 if GitHub gave none.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// Denied reports whether err means that the token lacks a permission.
func Denied(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusForbidden && !mentionsRateLimit(e.Message)
}

func explain(doing string, err error) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return &Error{doing, limit.Response.StatusCode, limit.Message}
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return fmt.Errorf("%s: %w", doing, err)
	}
	message := refusal.Message
	if message == "" {
		message = http.StatusText(refusal.Response.StatusCode)
	}
	for _, detail := range refusal.Errors {
		if detail.Message != "" {
			message += ": " + detail.Message
		}
	}
	return &Error{doing, refusal.Response.StatusCode, message}
}

// all gathers every page of a listing.
func all[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var items []T
	for page := 1; page != 0; {
		some, resp, err := list(gh.ListOptions{Page: page, PerPage: 100})
		if err != nil {
			return nil, err
		}
		items, page = append(items, some...), resp.NextPage
	}
	return items, nil
}
