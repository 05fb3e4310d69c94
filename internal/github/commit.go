package github

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// ErrMoved means that the branch gained a commit that the new one does not descend from.
var ErrMoved = errors.New("the branch has moved")

// An Edit changes one file. Apply gets nil for a file that is not there, and returns nil to delete it.
type Edit struct {
	Path  string
	Apply func(before []byte) ([]byte, error)
}

// Commit makes the edits on top of parent and moves the branch there, never by force.
// It needs no checkout, and keeps each file's mode.
func (c *Client) Commit(ctx context.Context, branch, parent, message string, edits []Edit) (string, error) {
	old, _, err := c.api.Git.GetCommit(ctx, c.owner, c.repo, parent)
	if err != nil {
		return "", explain("reading the head commit", err)
	}
	root := old.GetTree().GetSHA()
	entries := make([]*gh.TreeEntry, len(edits))
	for i, edit := range edits {
		if entries[i], err = c.edited(ctx, root, edit); err != nil {
			return "", fmt.Errorf("%s: %w", edit.Path, err)
		}
	}
	tree, _, err := c.api.Git.CreateTree(ctx, c.owner, c.repo, root, entries)
	if err != nil {
		return "", explain("storing the tree", err)
	}
	commit, _, err := c.api.Git.CreateCommit(ctx, c.owner, c.repo,
		&gh.Commit{Message: &message, Tree: tree, Parents: []*gh.Commit{{SHA: &parent}}}, nil)
	if err != nil {
		return "", explain("storing the commit", err)
	}
	ref := &gh.Reference{Ref: new("refs/heads/" + branch), Object: &gh.GitObject{SHA: commit.SHA}}
	_, _, err = c.api.Git.UpdateRef(ctx, c.owner, c.repo, ref, false)
	err = explain("updating the branch", err)
	if Status(err) == http.StatusUnprocessableEntity && strings.Contains(err.Error(), "fast forward") {
		return "", ErrMoved
	} else if err != nil {
		return "", err
	}
	return commit.GetSHA(), nil
}

// edited stores the file's new content and returns its entry. An entry with no SHA deletes.
func (c *Client) edited(ctx context.Context, root string, edit Edit) (*gh.TreeEntry, error) {
	before, mode, err := c.file(ctx, root, edit.Path)
	if err != nil {
		return nil, err
	}
	entry := &gh.TreeEntry{Path: &edit.Path, Mode: &mode, Type: new("blob")}
	after, err := edit.Apply(before)
	if err != nil || after == nil {
		return entry, err
	}
	blob, _, err := c.api.Git.CreateBlob(ctx, c.owner, c.repo,
		&gh.Blob{Content: new(base64.StdEncoding.EncodeToString(after)), Encoding: new("base64")})
	entry.SHA = new(blob.GetSHA())
	return entry, explain("storing the file", err)
}

// file returns a file's content and mode. It goes folder by folder, since GitHub cuts a large recursive listing short.
func (c *Client) file(ctx context.Context, sha, path string) (content []byte, mode string, err error) {
	mode = "040000"
	for name := range strings.SplitSeq(path, "/") {
		if mode != "040000" {
			return nil, "", errors.New("it lies behind a link, a submodule or a file")
		}
		tree, _, err := c.api.Git.GetTree(ctx, c.owner, c.repo, sha, false)
		if err != nil {
			return nil, "", explain("reading its folder", err)
		}
		i := slices.IndexFunc(tree.Entries, func(e *gh.TreeEntry) bool { return e.GetPath() == name })
		if i < 0 {
			return nil, "100644", nil
		}
		sha, mode = tree.Entries[i].GetSHA(), tree.Entries[i].GetMode()
	}
	if mode != "100644" && mode != "100755" {
		return nil, "", errors.New("it is not a regular file")
	}
	blob, _, err := c.api.Git.GetBlob(ctx, c.owner, c.repo, sha)
	if err != nil {
		return nil, "", explain("reading it", err)
	}
	content, err = base64.StdEncoding.DecodeString(blob.GetContent())
	return content, mode, err
}
