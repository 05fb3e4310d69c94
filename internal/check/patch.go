package check

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"toolhone/internal/patch"
	"toolhone/internal/proc"
	"toolhone/internal/result"
	"toolhone/internal/toolset"
)

// A Rewrite is new wording for one suite's server.
type Rewrite struct {
	Side      *Side
	Overrides toolset.Overrides
}

// Patch puts the rewrites into copies of the work tree and proves them by building those.
func (w *Workspace) Patch(ctx context.Context, rewrites []Rewrite) (*result.Patch, error) {
	files, err := w.Repo.Files(ctx)
	if err != nil {
		return nil, err
	}
	jobs := make([]patch.Job, len(rewrites))
	for i, r := range rewrites {
		jobs[i] = w.patchJob(r)
	}
	return patch.Make(ctx, patch.Options{
		Root: w.Repo.Root, Files: files,
		Copy: func(ctx context.Context) (string, func(), error) {
			dir, err := w.copyTree(ctx)
			return dir, func() { _ = os.RemoveAll(dir) }, err
		},
	}, jobs)
}

func (w *Workspace) patchJob(r Rewrite) patch.Job {
	s := r.Side.Suite
	job := patch.Job{
		Suite: s.Name, Tools: r.Side.Tools, Edits: r.Side.Tools.Edits(r.Overrides),
		List: func(ctx context.Context, dir string) (toolset.Set, error) {
			brief := &Workspace{Repo: w.Repo, o: w.o}
			defer brief.Close()
			side, err := brief.openCopy(ctx, s, dir)
			if err != nil {
				return toolset.Set{}, err
			}
			return side.Tools, nil
		},
	}
	// The overrides that are applied last would hide an edit made anywhere else.
	if path := cmp.Or(w.o.Overrides, s.Overrides); path != "" {
		if rel, inside := w.Repo.Rel(path); inside {
			job.OverridesFile = filepath.ToSlash(rel)
		}
	}
	if s.Regenerate != "" {
		job.Regenerate = func(ctx context.Context, dir string) error { return proc.Shell(ctx, dir, s.Regenerate, nil) }
	}
	return job
}
