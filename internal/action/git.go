package action

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// A workspace is the job's checkout. The action fetches into it and changes nothing else.
type workspace struct{ dir, server, token string }

func (w workspace) run(ctx context.Context, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = w.dir
	cmd.Env = append(append(os.Environ(), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0"), env...)
	cmd.WaitDelay = time.Second
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

// head returns the commit that is checked out, and its parents, which a shallow clone hides from git log.
func (w workspace) head(ctx context.Context) (sha string, parents []string, err error) {
	sha, err = w.run(ctx, nil, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return "", nil, fmt.Errorf("git cannot read the workspace; run actions/checkout before this step\n%w", err)
	}
	object, err := w.run(ctx, nil, "cat-file", "commit", "HEAD")
	header, _, _ := strings.Cut(object, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, parent)
		}
	}
	return strings.TrimSpace(sha), parents, err
}

func (w workspace) shallow(ctx context.Context) bool {
	out, _ := w.run(ctx, nil, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(out) == "true"
}

func (w workspace) descends(ctx context.Context, ancestor string) bool {
	_, err := w.run(ctx, nil, "merge-base", "--is-ancestor", "--end-of-options", ancestor, "HEAD")
	return err == nil
}

func (w workspace) mergeBase(ctx context.Context, other string) (string, error) {
	out, err := w.run(ctx, nil, "merge-base", "--end-of-options", other, "HEAD")
	if err != nil {
		return "", fmt.Errorf("head and its base %.12s have no commit in common; check out the merge commit\n%w", other, err)
	}
	return strings.TrimSpace(out), nil
}

// need makes sure that the commit is present.
func (w workspace) need(ctx context.Context, sha string) error {
	if len(sha) < 40 || strings.Trim(sha, "0123456789abcdef") != "" {
		return fmt.Errorf("the event gives %q where a commit's full name belongs", sha)
	}
	if _, err := w.run(ctx, nil, "cat-file", "-e", sha+"^{commit}"); err == nil {
		return nil
	}
	if w.shallow(ctx) {
		return w.fetch(ctx, sha, "--depth=1")
	}
	return w.fetch(ctx, sha) // a depth would make a full clone shallow
}

func (w workspace) fetch(ctx context.Context, sha string, flags ...string) error {
	args := append(append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, flags...), "--end-of-options", "origin", sha)
	if _, err := w.run(ctx, w.credentials(), args...); err != nil {
		return fmt.Errorf("cannot fetch the commit %.12s; give the job contents: read, or set fetch-depth: 0 on actions/checkout\n%w", sha, err)
	}
	return nil
}

// credentials pass the token to one git command and to GitHub's host only, without touching the disk or a command line.
func (w workspace) credentials() []string {
	if w.token == "" || w.server == "" {
		return nil
	}
	key := "http." + strings.TrimRight(w.server, "/") + "/.extraheader"
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	// The empty value drops a header that actions/checkout left: GitHub refuses two.
	for _, value := range []string{"", "Authorization: Basic " + basicAuth(w.token)} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

func basicAuth(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

// file returns a file as the commit stores it, or nil if it has no such file.
func (w workspace) file(ctx context.Context, commit, path string) ([]byte, error) {
	entry, err := w.run(ctx, []string{"GIT_LITERAL_PATHSPECS=1"}, "ls-tree", "--full-tree", commit, "--", path)
	if err != nil || entry == "" {
		return nil, err
	}
	content, err := w.run(ctx, nil, "cat-file", "blob", commit+":"+path)
	return []byte(content), err
}
