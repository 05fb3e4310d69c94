// Package patch turns new descriptions into a change to the repository, and proves it: a patched
// copy is built, and its tool list must differ from the measured one by those descriptions alone.
// An edit that fails is left out with a reason, and the rest are still offered.
package patch

import (
	"context"
	"slices"

	"toolhone/internal/result"
	"toolhone/internal/source"
	"toolhone/internal/toolset"
	"toolhone/internal/udiff"
)

// A Job is the edits for one suite's server. A job without edits still has to come out unharmed.
type Job struct {
	Suite string
	// Tools are as measured, with the suite's shipped overrides applied.
	Tools toolset.Set
	Edits []toolset.Edit
	// OverridesFile is the suite's overrides file, relative to the root. If it is set, the edits go there.
	OverridesFile string
	// Regenerate formats and regenerates the copy in dir, before it is built. Its changes join the patch. It may be nil.
	Regenerate func(ctx context.Context, dir string) error
	// List builds the copy in dir and lists its tools, with its overrides file applied.
	List func(ctx context.Context, dir string) (toolset.Set, error)
}

// Options describe the repository.
type Options struct {
	// Root is never written to.
	Root string
	// Copy makes a fresh copy of Root's tracked and untracked, non-ignored files.
	Copy func(ctx context.Context) (dir string, cleanup func(), err error)
	// Files are those files, slash-separated and relative.
	Files []string
}

// An item is one edit of one job. It ends with a reason, or in an accepted change.
type item struct {
	toolset.Edit
	job    int
	sites  []*source.Site
	change *change
	reason string
}

// A change is what is taken or left as a whole: one site, and every item that it serves.
type change struct {
	items []*item
	// site is nil for an entry in an overrides file.
	site *source.Site
	// ways are the untried ways to write the site. The first is in use.
	ways [][]source.Splice
}

// A maker holds the state of one call of [Make].
type maker struct {
	Options
	jobs  []Job
	items []*item
	// broken says for each job why not even an unpatched copy can be listed. It is nil until that was tried.
	broken []string
	// drifting has the values of schemas that differed in that copy.
	drifting map[value]bool
	builds   int
	// accepted is the changes proven so far, and files what they make of the repository.
	accepted []*change
	files    []result.FileChange
}

// Make returns one patch for all jobs. Its Diff is empty if no edit could be proven.
// An error means that the work was cancelled, or that files could not be read or copied.
func Make(ctx context.Context, o Options, jobs []Job) (*result.Patch, error) {
	m := &maker{Options: o, jobs: jobs, drifting: map[value]bool{}}
	for j, job := range jobs {
		for _, e := range job.Edits {
			if e.Old != e.New {
				m.items = append(m.items, &item{Edit: e, job: j, reason: job.refuse(e)})
			}
		}
	}
	entries := m.planOverrides()
	if err := m.search(ctx); err != nil {
		return nil, err
	}
	if err := m.settle(ctx, entries); err != nil {
		return nil, err
	}
	return m.patch(), nil
}

// refuse says why the edit cannot even be tried.
func (j Job) refuse(e toolset.Edit) string {
	switch text, ok := j.Tools.Text(e.Target); {
	case !ok:
		return "the server has no such tool or parameter"
	case text != e.Old:
		return "the description has changed since it was measured; measure again"
	case j.List == nil:
		return "this server cannot be built from the repository, so no patch can be proven"
	}
	return ""
}

// open lists the items that are neither refused nor part of a change.
func (m *maker) open() []*item {
	return slices.DeleteFunc(slices.Clone(m.items), func(it *item) bool { return it.reason != "" || it.change != nil })
}

func (m *maker) search(ctx context.Context) error {
	items := m.open()
	if len(items) == 0 {
		return nil
	}
	edits := make([]toolset.Edit, len(items))
	for i, it := range items {
		edits[i] = it.Edit
	}
	// Another suite's overrides may repeat a text, but are not its source.
	files := slices.DeleteFunc(slices.Clone(m.Files), func(name string) bool {
		return slices.ContainsFunc(m.jobs, func(j Job) bool { return j.OverridesFile == name })
	})
	sites, err := source.Find(ctx, m.Root, files, edits)
	if err != nil {
		return err
	}
	for i, it := range items {
		switch it.sites = sites[i]; {
		case len(it.sites) > 0:
		case it.Old == "":
			it.reason = "it has no description yet, and is not declared in a way that one can be added to; write one in the source"
		default:
			it.reason = notInSource
		}
	}
	return nil
}

func (m *maker) patch() *result.Patch {
	p := &result.Patch{Diff: udiff.Format(m.files), Files: m.files}
	for _, it := range m.items {
		if it.reason != "" {
			p.Unpatched = append(p.Unpatched, result.Unpatched{Edit: it.Edit, Suite: m.jobs[it.job].Suite, Reason: it.reason})
		} else if !slices.Contains(p.Applied, it.Edit) {
			p.Applied = append(p.Applied, it.Edit)
		}
	}
	return p
}

func (c *change) reject(reason string) {
	for _, it := range c.items {
		if it.reason == "" {
			it.reason = reason
		}
	}
}

// alive reports whether some item still needs the change.
func (c *change) alive() bool {
	return slices.ContainsFunc(c.items, func(it *item) bool { return it.reason == "" })
}
