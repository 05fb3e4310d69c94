package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"toolhone/internal/patch"
	"toolhone/internal/result"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
)

// The two rewrites bracket what a rewriter does.
const (
	// amended adds a sentence after the first. Equal texts stay equal, so a shared site can take the change.
	amended = iota
	// replaced keeps nothing, and gives each description a text of its own.
	replaced
)

var modeNames = [...]string{"Amended", "Replaced"}

// awkward holds what each kind of literal has to escape.
const awkward = "Give \"a, b\" or 'c' as `d`: 100% of ${e} and {f} in C:\\new, é #1."

func rewrite(mode int, at toolset.Target, old string) string {
	switch {
	case mode == replaced && at.Param == "":
		return fmt.Sprintf("Runs %s. %s\n\nA second paragraph follows, long enough that a wrapped literal needs more than one line for it.", at, awkward)
	case mode == replaced:
		return fmt.Sprintf("Sets %s. %s", at, awkward)
	case old == "":
		return awkward
	}
	cut := len(strings.TrimRight(old, " \n"))
	start := len(old) - len(strings.TrimLeft(old, " \n"))
	for _, end := range []string{". ", "\n"} {
		if n := strings.Index(old[start:], end); n >= 0 {
			cut = min(cut, start+n+strings.Count(end, "."))
		}
	}
	return old[:cut] + " " + awkward + old[cut:]
}

type row struct {
	subject
	tools, params, undescribed int
	patched                    [2]count
}

type count struct{ tools, params, builds, shared, computed, other int }

func (r *row) add(o row) {
	r.tools, r.params, r.undescribed = r.tools+o.tools, r.params+o.params, r.undescribed+o.undescribed
	for mode, c := range o.patched {
		p := &r.patched[mode]
		p.tools, p.params = p.tools+c.tools, p.params+c.params
		p.shared, p.computed, p.other = p.shared+c.shared, p.computed+c.computed, p.other+c.other
	}
}

func (t *tree) survey(ctx context.Context, verbose bool) (row, error) {
	r := row{subject: t.subject}
	tools, err := t.listWith(ctx, "")
	if err != nil {
		return r, err
	}
	var targets []toolset.Edit
	for _, tool := range tools.Tools {
		r.tools++
		targets = append(targets, toolset.Edit{Target: toolset.Target{Tool: tool.Name}, Old: tool.Description})
		for _, p := range tool.Params() {
			if r.params++; p.Description == "" {
				r.undescribed++
			}
			targets = append(targets, toolset.Edit{Target: toolset.Target{Tool: tool.Name, Param: p.Path}, Old: p.Description})
		}
	}
	for mode, c := range r.patched {
		for i, e := range targets {
			targets[i].New = rewrite(mode, e.Target, e.Old)
		}
		p, err := patch.Make(ctx, patch.Options{Root: t.root, Files: t.files, Copy: t.copy}, []patch.Job{{
			Suite: t.name, Tools: tools, Edits: targets,
			List: func(ctx context.Context, dir string) (toolset.Set, error) { c.builds++; return t.list(ctx, dir) },
		}})
		if err != nil {
			return r, err
		}
		if err := t.audit(ctx, tools, p, filepath.Join(t.home, strings.ToLower(modeNames[mode])+".patch")); err != nil {
			return r, err
		}
		r.patched[mode] = c.with(p)
		fmt.Fprintf(os.Stderr, "%s, %s: %d of %d\n", t.name, strings.ToLower(modeNames[mode]), len(p.Applied), len(targets))
		for _, u := range p.Unpatched {
			if verbose {
				fmt.Fprintf(os.Stderr, "\t%s: %s\n", u.Target, u.Reason)
			}
		}
	}
	return r, nil
}

func (c count) with(p *result.Patch) count {
	for _, e := range p.Applied {
		if e.Param == "" {
			c.tools++
		} else {
			c.params++
		}
	}
	for _, u := range p.Unpatched {
		switch {
		case strings.Contains(u.Reason, "also describes"):
			c.shared++
		case strings.Contains(u.Reason, "the new text"):
			c.computed++
		default:
			c.other++
		}
	}
	return c
}

// audit checks the patch apart from the proof that made it: git applies the diff to a fresh copy,
// which must then list the applied edits and no other difference.
func (t *tree) audit(ctx context.Context, before toolset.Set, p *result.Patch, file string) error {
	if err := textfile.Write(file, []byte(p.Diff)); err != nil {
		return err
	}
	if p.Diff == "" {
		file = ""
	}
	after, err := t.listWith(ctx, file)
	if err != nil {
		return fmt.Errorf("wrong patch: %w", err)
	}
	want := map[toolset.Change]bool{}
	for _, e := range p.Applied {
		want[toolset.Change{Kind: toolset.Reworded, Edit: e}] = true
	}
	got := toolset.Diff(before, after)
	for _, d := range got {
		if !want[d] {
			return fmt.Errorf("wrong patch %s: %s %s", file, d.Target, d.Kind)
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("wrong patch %s: it makes %d of its %d edits", file, len(got), len(want))
	}
	return nil
}

// listWith lists the tools of a fresh copy, after applying the patch file if one is named.
func (t *tree) listWith(ctx context.Context, file string) (toolset.Set, error) {
	dir, cleanup, err := t.copy(ctx)
	if err != nil {
		return toolset.Set{}, err
	}
	defer cleanup()
	if file != "" {
		// Its own repository keeps git from resolving paths against one further up.
		for _, args := range [][]string{{"git", "init", "--quiet"}, {"git", "apply", file}} {
			if _, err := command(ctx, dir, args...); err != nil {
				return toolset.Set{}, err
			}
		}
	}
	return t.list(ctx, dir)
}
