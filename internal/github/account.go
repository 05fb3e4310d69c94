package github

import (
	"context"
	"net/http"
)

// actionsBot is the author of what GITHUB_TOKEN posts.
const actionsBot = "github-actions[bot]"

// Login returns the account that the token posts as.
func (c *Client) Login(ctx context.Context) (string, error) {
	if c.login == "" {
		c.login = c.viewer(ctx)
	}
	if c.login != "" {
		return c.login, nil
	}
	user, _, err := c.api.Users.Get(ctx, "")
	switch err = explain("asking whose token this is", err); {
	case err == nil:
		c.login = user.GetLogin()
	case Denied(err): // only installation tokens are refused here
		c.login = actionsBot
	default:
		return "", err
	}
	return c.login, nil
}

// viewer asks GraphQL, which unlike REST answers for every kind of token. It returns "" on any failure.
func (c *Client) viewer(ctx context.Context) string {
	req, err := c.api.NewRequest(http.MethodPost, c.graphQL, map[string]string{"query": "query { viewer { login } }"})
	if err != nil {
		return ""
	}
	var answer struct {
		Data struct{ Viewer struct{ Login string } }
	}
	if _, err := c.api.Do(ctx, req, &answer); err != nil {
		return ""
	}
	if answer.Data.Viewer.Login+"[bot]" == actionsBot { // GraphQL spells bots both ways
		return actionsBot
	}
	return answer.Data.Viewer.Login
}

// MayWrite reports whether the account may push to the repository. Triage counts as reading.
func (c *Client) MayWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.repo, login)
	if err = explain("reading the sender's permission", err); Status(err) == http.StatusNotFound {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}
