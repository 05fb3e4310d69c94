package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// unversioned names the folders that are left out where git cannot say what is ignored.
var unversioned = []string{".git", ".toolhone", ".venv", "venv", "node_modules", "__pycache__", "target"}

// Files lists the work tree's tracked and untracked files that are not ignored, slash-separated.
func (r Repo) Files(ctx context.Context) ([]string, error) {
	if !r.Git {
		return r.looseFiles()
	}
	out, err := git(ctx, r.Root, nil, "ls-files", "--cached", "--others", "--exclude-standard", "-z")
	if err != nil {
		return nil, err
	}
	var files []string
	for _, name := range fields(out) {
		switch info, err := os.Lstat(filepath.Join(r.Root, name)); {
		case err != nil: // deleted, but not yet staged
		case !info.IsDir():
			files = append(files, name)
		case r.hasRepo(name):
			inner, err := Repo{Root: filepath.Join(r.Root, name), Git: true}.Files(ctx)
			if err != nil {
				return nil, err
			}
			for _, file := range inner {
				files = append(files, path.Join(name, file))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// maxLooseFiles keeps a run that was started in a home folder from copying all of it.
const maxLooseFiles = 20_000

func (r Repo) looseFiles() ([]string, error) {
	temp, _ := r.Rel(os.TempDir())
	files, err := walk(r.Root, func(dir string) bool {
		return dir != "." && (dir == filepath.ToSlash(temp) || strings.HasPrefix(dir, "toolhone-") && temp == "." || slices.Contains(unversioned, path.Base(dir)))
	})
	if len(files) > maxLooseFiles {
		return nil, fmt.Errorf("%s is no git repository and holds over %d files; run toolhone in the server's own folder", r.Root, maxLooseFiles)
	}
	return files, err
}

// Copy writes the work tree's [Repo.Files] into dir.
func (r Repo) Copy(ctx context.Context, dir string) error {
	files, err := r.Files(ctx)
	if err != nil {
		return err
	}
	if err := copyFiles(ctx, r.Root, dir, files); err != nil {
		return err
	}
	return r.copyDependencies(ctx, dir)
}

// copyDependencies brings along installed node_modules, so that a workflow's "npm ci" serves every copy.
// No other ignored file travels: head's build output must never pose as base's.
// They are copied, not linked, because an install would delete the user's own through a link.
func (r Repo) copyDependencies(ctx context.Context, dir string) error {
	folders := []string{"node_modules/"}
	if r.Git {
		out, err := git(ctx, r.Root, nil, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
		if err != nil {
			return err
		}
		folders = fields(out)
	}
	for _, folder := range folders {
		from := filepath.Join(r.Root, folder)
		if info, err := os.Lstat(from); err != nil || !info.IsDir() || path.Base(folder) != "node_modules" {
			continue
		}
		files, err := walk(from, nil)
		if err != nil {
			return err
		}
		if err := copyFiles(ctx, from, filepath.Join(dir, folder), files); err != nil {
			return err
		}
	}
	return nil
}

func walk(root string, skip func(dir string) bool) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && skip != nil && skip(name):
			return fs.SkipDir
		case !d.IsDir() && !strings.HasPrefix(name, ".env"):
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

func copyFiles(ctx context.Context, from, to string, files []string) error {
	for _, name := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := copyFile(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return fmt.Errorf("copying the work tree: %w", err)
		}
	}
	return nil
}

func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}
