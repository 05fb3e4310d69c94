package patch

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"toolhone/internal/result"
	"toolhone/internal/udiff"
)

// regenerate runs the jobs' commands in the copy, and returns the files with their changes joined in.
func (m *maker) regenerate(ctx context.Context, dir string, files []result.FileChange, why purpose, problems map[int]string) ([]result.FileChange, error) {
	var had map[string]bool
	for j, job := range m.jobs {
		if job.Regenerate == nil || len(job.Edits) == 0 || !m.listable(j) {
			continue
		}
		if had == nil {
			had = filesIn(dir)
		}
		// A probe's markers may fail a test of wording, and still show where they end up.
		if err := job.Regenerate(ctx, dir); err != nil && why == proving {
			problems[j] = "the regenerate command fails: " + brief(err, dir)
		}
	}
	if had == nil || why == probing {
		return files, nil
	}
	var created []string
	for name := range filesIn(dir) {
		if !had[name] {
			created = append(created, name)
		}
	}
	return m.collect(dir, files, slices.Concat(m.Files, notIgnored(ctx, m.Root, created)))
}

// collect compares the named files of the copy with the root's. Links and binary files are left out.
func (m *maker) collect(dir string, files []result.FileChange, names []string) ([]result.FileChange, error) {
	changed := map[string]result.FileChange{}
	for _, f := range files {
		names = append(names, f.Path)
	}
	for _, name := range names {
		before, errBefore := readFile(m.Root, name)
		after, errAfter := readFile(dir, name)
		switch err := errors.Join(errBefore, errAfter); {
		case errors.Is(err, errNotPlain), udiff.CheckPath(name) != nil:
		case err != nil:
			return nil, err
		case !same(before, after) && isText(before) && isText(after):
			changed[name] = result.FileChange{Path: name, Before: before, After: after}
		}
	}
	return inOrder(changed), nil
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// filesIn lists the plain files under dir, less installed dependencies and caches.
func filesIn(dir string) map[string]bool {
	names := map[string]bool{}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && slices.Contains([]string{".git", "node_modules", ".venv", "site-packages", "__pycache__"}, d.Name()) {
			return fs.SkipDir
		}
		if rel, relErr := filepath.Rel(dir, path); err == nil && relErr == nil && d.Type().IsRegular() {
			names[filepath.ToSlash(rel)] = true
		}
		return nil // what cannot be read cannot join a patch
	})
	return names
}

// notIgnored leaves out what the repository ignores. Without git it leaves out the usual output folders.
func notIgnored(ctx context.Context, root string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "check-ignore", "--no-index", "--stdin", "-z")
	cmd.Dir, cmd.Stdin = root, strings.NewReader(strings.Join(names, "\x00")+"\x00")
	out, err := cmd.Output()
	const noneIgnored = 1
	answered := err == nil || cmd.ProcessState.ExitCode() == noneIgnored
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(string(out), "\x00") {
		ignored[name] = true
	}
	return slices.DeleteFunc(names, func(name string) bool {
		folders := strings.Split(name, "/")
		return ignored[name] || !answered && slices.ContainsFunc(folders[:len(folders)-1], func(folder string) bool {
			return folder[0] == '.' || slices.Contains([]string{"bin", "build", "dist", "obj", "out", "target"}, folder)
		})
	})
}
