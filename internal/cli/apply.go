package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"toolhone/internal/check"
	"toolhone/internal/patch"
	"toolhone/internal/result"
	"toolhone/internal/toolset"
)

func (a *app) applyCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "apply OVERRIDES [PATH]",
		Short: "Write an overrides file's descriptions into the server's source",
		Long: `Finds each description in the source of the servers that the suites at PATH build, rewrites it,
and proves the change by building a copy and listing its tools. Exits with 2 if any was left out.`,
		Example: `  toolhone apply notes.overrides.json
  toolhone apply notes.overrides.json --dry-run | git apply --index`,
		Args: cobra.RangeArgs(1, 2),
		RunE: interruptible(func(ctx context.Context, _ *cobra.Command, args []string) error {
			file, err := toolset.ReadFile(args[0])
			if err != nil {
				return err
			}
			return withSides(ctx, &s, pathArg(args[1:]), func(work *check.Workspace, sides []*check.Side) error {
				rewrites, err := a.rewrites(args[0], file, sides)
				if err != nil {
					return err
				}
				p, err := work.Patch(ctx, rewrites)
				if err != nil {
					return err
				}
				return a.deliver(work.Repo.Root, p, args[0], s.DryRun)
			})
		}),
	}
	cmd.Flags().BoolVar(&s.DryRun, "dry-run", false, "print a diff that git apply takes, and change nothing")
	cmd.Flags().StringVar(&s.Setup, "setup", "", "shell `command` to run before the server starts, in place of the suite's")
	return cmd
}

// rewrites gives each server the overrides that it has a place for. One that fits no server is an error.
func (a *app) rewrites(name string, file toolset.File, sides []*check.Side) ([]check.Rewrite, error) {
	var rewrites []check.Rewrite
	missing := file.Overrides.Targets()
	for _, side := range sides {
		lacks := side.Tools.Missing(file.Overrides)
		missing = slices.DeleteFunc(missing, func(at toolset.Target) bool { return !slices.Contains(lacks, at) })
		for _, edit := range side.Tools.Edits(file.Overrides) {
			if was, ok := file.Originals[edit.Target]; ok && was != edit.Old {
				a.warn("the description of %s has changed since its new text was measured", edit.Target)
			}
		}
		rewrites = append(rewrites, check.Rewrite{Side: side, Overrides: file.Overrides})
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%s: no server has %q; correct or remove those names", name, missing)
	}
	return rewrites, nil
}

func (a *app) deliver(root string, p *result.Patch, name string, dryRun bool) error {
	var err error
	switch {
	case len(p.Applied)+len(p.Unpatched) == 0:
		a.warn("the descriptions already read that way")
	case dryRun:
		_, err = io.WriteString(a.stdout, p.Diff)
	default:
		if err = patch.Write(root, p); err == nil {
			for _, file := range p.Files {
				fmt.Fprintln(a.stdout, "Patched", file.Path)
			}
		}
	}
	for _, left := range p.Unpatched {
		a.warn("%s was left out: %s", left.Target, left.Reason)
	}
	if len(p.Unpatched) > 0 {
		a.warn("to ship those without a change to the source, use toolhone proxy --overrides %s", name)
		a.status = exitNoVerdict
	}
	return err
}
