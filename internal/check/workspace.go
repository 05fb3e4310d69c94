package check

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"toolhone/internal/checkout"
	"toolhone/internal/lint"
	"toolhone/internal/model"
	"toolhone/internal/server"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// A Workspace builds and starts suites' servers, in the repository or in copies of it, until it is closed.
type Workspace struct {
	Repo checkout.Repo

	o       Options
	cleanup []func()
}

// OpenWorkspace finds the repository around the current folder. Of o it uses the setup, overrides and keys.
func OpenWorkspace(ctx context.Context, o Options) (*Workspace, error) {
	repo, err := checkout.Find(ctx, ".")
	return &Workspace{Repo: repo, o: o}, err
}

// Close stops the servers and removes the copies.
func (w *Workspace) Close() {
	for _, f := range slices.Backward(w.cleanup) {
		f()
	}
	w.cleanup = nil
}

// A Side is a suite's server as one checkout builds it.
type Side struct {
	Suite *suite.Suite
	// Tools has the shipped overrides and those of --overrides in place.
	Tools    toolset.Set
	Problems []suite.Problem

	host *server.Host
}

// Open builds the suite's server in the work tree and lists its tools.
func (w *Workspace) Open(ctx context.Context, s *suite.Suite) (*Side, error) {
	return w.open(ctx, s, w.Repo.Root, w.o.Overrides)
}

// openCopy does the same in a copy of the work tree.
func (w *Workspace) openCopy(ctx context.Context, s *suite.Suite, dir string) (*Side, error) {
	moved := *s
	for _, path := range []*string{&moved.Overrides, &moved.Fixtures, &moved.SetupScript, &moved.Server.Tools} {
		*path = w.within(dir, *path)
	}
	side, err := w.open(ctx, &moved, dir, w.within(dir, w.o.Overrides))
	if err == nil {
		side.Suite = s
	}
	return side, err
}

// within returns the copy's version of a file. One that was not copied, being ignored or outside, stays where it is.
func (w *Workspace) within(dir, path string) string {
	rel, inside := w.Repo.Rel(path)
	if path == "" || !inside || exists(path) && !exists(filepath.Join(dir, rel)) {
		return path
	}
	return filepath.Join(dir, rel)
}

func (w *Workspace) open(ctx context.Context, s *suite.Suite, root, overrides string) (*Side, error) {
	host, err := server.Open(ctx, s, server.Options{
		Root: root, Setup: w.o.Setup, Secrets: append(model.Secrets(w.o.Getenv), w.o.APIKey),
	})
	if err != nil {
		return nil, err
	}
	w.cleanup = append(w.cleanup, host.Close)
	side := &Side{Suite: s, Tools: host.Tools(), host: host}
	for _, path := range []string{s.Overrides, overrides} {
		if path == "" {
			continue
		}
		file, err := toolset.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading the overrides: %w", err)
		}
		for _, at := range side.Tools.Missing(file.Overrides) {
			side.Problems = append(side.Problems, suite.Problem{
				File: s.File, Line: cmp.Or(s.Lines["overrides"], 1), Warning: true,
				Message: fmt.Sprintf("%s overrides %q, which the server does not have; remove or rename it", filepath.Base(path), at),
			})
		}
		side.Tools = side.Tools.Apply(file.Overrides)
	}
	side.Problems = append(side.Problems, lint.Check(s, side.Tools)...)
	return side, nil
}

// scratch makes a folder, has it filled, and removes it when the workspace closes.
func (w *Workspace) scratch(fill func(dir string) error) (string, error) {
	dir, err := os.MkdirTemp("", "toolhone-checkout-")
	if err != nil {
		return "", err
	}
	w.cleanup = append(w.cleanup, func() { _ = os.RemoveAll(dir) })
	return dir, fill(dir)
}

func (w *Workspace) copyTree(ctx context.Context) (string, error) {
	return w.scratch(func(dir string) error { return w.Repo.Copy(ctx, dir) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// LoadSuites reads the suites at path, keeping only the scenarios that the patterns name, if there are any.
func LoadSuites(path string, only []string) ([]*suite.Suite, error) {
	suites, err := suite.Load(path)
	if err != nil || len(only) == 0 {
		return suites, err
	}
	for _, pattern := range only {
		if len(narrow(suites, []string{pattern})) == 0 {
			return nil, fmt.Errorf("--only %s matches no scenario's id or tag in %s", strings.TrimSpace(pattern), path)
		}
	}
	return narrow(suites, only), nil
}

func narrow(suites []*suite.Suite, only []string) []*suite.Suite {
	if len(only) == 0 {
		return suites
	}
	var kept []*suite.Suite
	for _, s := range suites {
		if s = s.Only(only); len(s.Scenarios) > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}
