package patch

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"toolhone/internal/result"
	"toolhone/internal/source"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
)

// A purpose says what a build is for.
type purpose bool

const (
	probing purpose = false
	proving purpose = true
)

// built is the outcome of one build, by job. Jobs that were not listed are absent.
type built struct {
	sets     map[int]toolset.Set
	problems map[int]string
	files    []result.FileChange
}

// build lists every job's tools from a fresh copy with the changes made.
func (m *maker) build(ctx context.Context, changes []*change, why purpose) (built, error) {
	b := built{sets: map[int]toolset.Set{}, problems: map[int]string{}}
	files, err := m.render(changes)
	if err != nil {
		// The changes do not go together, which is their fault and not the copy's.
		b.problems[0] = err.Error()
		return b, nil //nolint:nilerr // reported as a problem
	}
	m.builds++
	dir, cleanup, err := m.Copy(ctx)
	if err != nil {
		return b, fmt.Errorf("copying the repository to try the patch: %w", err)
	}
	if cleanup != nil {
		defer cleanup()
	}
	for _, f := range files {
		if err := textfile.Write(filepath.Join(dir, filepath.FromSlash(f.Path)), f.After); err != nil {
			return b, err
		}
	}
	// The patch is fixed before anything is built, so that no build output can join it.
	if b.files, err = m.regenerate(ctx, dir, files, why, b.problems); err != nil {
		return b, err
	}
	for j, job := range m.jobs {
		if !m.listable(j) {
			continue
		}
		if b.sets[j] = (toolset.Set{}); b.problems[j] == "" {
			if b.sets[j], err = job.List(ctx, dir); err != nil {
				b.problems[j] = "the server does not build or start: " + brief(err, dir)
			}
		}
	}
	return b, ctx.Err()
}

func (m *maker) listable(job int) bool {
	return m.jobs[job].List != nil && (m.broken == nil || m.broken[job] == "")
}

// render makes the changes in memory.
func (m *maker) render(changes []*change) ([]result.FileChange, error) {
	splices, contents, entries := map[string][]source.Splice{}, map[string]string{}, map[string]toolset.Overrides{}
	for _, c := range changes {
		if c.site == nil {
			it, name := c.items[0], m.where(c)
			entries[name] = entries[name].With(toolset.Overrides{it.Target: it.New})
			continue
		}
		name := c.site.ID.Path
		splices[name], contents[name] = append(splices[name], c.ways[0]...), c.site.Content()
	}
	files := map[string]result.FileChange{}
	for name := range splices {
		after, err := source.Apply(contents[name], splices[name])
		if err != nil {
			return nil, err
		}
		files[name] = result.FileChange{Path: name, Before: []byte(contents[name]), After: []byte(after)}
	}
	for name, o := range entries {
		f, err := editOverrides(m.Root, name, o)
		if err != nil {
			return nil, err
		}
		files[name] = f
	}
	return inOrder(files), nil
}

// inOrder lists by path the files that do change.
func inOrder(files map[string]result.FileChange) []result.FileChange {
	var list []result.FileChange
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if f := files[name]; !same(f.Before, f.After) {
			list = append(list, f)
		}
	}
	return list
}

// same tells an empty file from a missing one.
func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// brief fits an error on one line, keeping its start and its end, where tools put the cause.
func brief(err error, dir string) string {
	const half = 200
	text := strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > 2*half {
		return string(runes[:half]) + " … " + string(runes[len(runes)-half:])
	}
	return string(runes)
}
