// Package checkout makes throwaway copies of a repository, at a commit or as it stands.
// It never writes to the user's work tree, index or refs.
package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repo is where commands run: a git repository's root, or else a plain folder.
type Repo struct {
	Root string
	Git  bool
}

// Find returns the repository that holds dir. Outside one, dir is its own root.
func Find(ctx context.Context, dir string) (Repo, error) {
	dir, err := canonical(dir)
	if err != nil {
		return Repo{}, err
	}
	out, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel")
	switch {
	case err == nil:
		root, err := canonical(strings.TrimSpace(out))
		return Repo{Root: root, Git: true}, err
	case errors.Is(err, exec.ErrNotFound) || strings.Contains(err.Error(), "not a git repository"):
		return Repo{Root: dir}, nil
	}
	// Any other failure, such as dubious ownership, must not pass for "no repository".
	return Repo{}, err
}

// Rel returns path relative to the root, and whether it lies inside.
func (r Repo) Rel(path string) (string, bool) {
	path, err := canonical(path)
	if err != nil {
		return "", false
	}
	rel, err := filepath.Rel(r.Root, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// canonical resolves the symbolic links in as much of path as exists.
func canonical(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, nil
	}
	if filepath.Dir(path) == path {
		return path, nil
	}
	parent, err := canonical(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// Commit resolves ref to a commit's full name.
func (r Repo) Commit(ctx context.Context, ref string) (string, error) {
	if !r.Git {
		return "", fmt.Errorf("%s is not in a git repository, so there is no %q to compare with; use measure or optimize", r.Root, ref)
	}
	out, err := git(ctx, r.Root, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("the base %q is not a commit of this repository; check the name, or fetch it if the clone is shallow", ref)
	}
	return strings.TrimSpace(out), nil
}

// Export writes a commit's files into dir, as a checkout would.
func (r Repo) Export(ctx context.Context, commit, dir string) error {
	if err := r.export(ctx, commit, dir); err != nil {
		return fmt.Errorf("checking out %.12s: %w", commit, err)
	}
	return r.copyDependencies(ctx, dir)
}

// export goes through an index of its own: git archive would obey export-ignore, and git worktree writes to .git.
func (r Repo) export(ctx context.Context, commit, dir string) error {
	scratch, err := os.MkdirTemp("", "toolhone-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	if _, err := git(ctx, r.Root, env, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "read-tree", commit); err != nil {
		return err
	}
	if _, err := git(ctx, r.Root, env, "checkout-index", "--all", "--force", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return err
	}
	entries, err := git(ctx, r.Root, env, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for _, entry := range fields(entries) {
		meta, path, _ := strings.Cut(entry, "\t")
		if pinned, ok := strings.CutPrefix(meta, "160000 "); ok && r.hasRepo(path) {
			sub := Repo{Root: filepath.Join(r.Root, path), Git: true}
			if err := sub.export(ctx, strings.Fields(pinned)[0], filepath.Join(dir, path)); err != nil {
				return fmt.Errorf("submodule %s: %w; fetch its history", path, err)
			}
		}
	}
	return nil
}

// hasRepo reports whether a repository of its own is checked out at path.
func (r Repo) hasRepo(path string) bool {
	_, err := os.Stat(filepath.Join(r.Root, path, ".git"))
	return err == nil
}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = append(append(os.Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0"), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

func fields(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
