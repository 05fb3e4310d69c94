package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"toolhone/internal/check"
	"toolhone/internal/lint"
	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/saved"
	"toolhone/internal/suite"
)

func (a *app) lintCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "lint [PATH]",
		Short: "Check suites against their servers, with no model",
		Long: `Builds each suite's server, lists its tools, and reports mistakes in the scenarios and
likely faults in the descriptions. Errors exit with 2; warnings do not.`,
		Example: "  toolhone lint\n  toolhone lint scenarios/notes.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: interruptible(func(ctx context.Context, _ *cobra.Command, args []string) error {
			run := result.New("lint")
			err := withSides(ctx, &s, pathArg(args), func(_ *check.Workspace, sides []*check.Side) error {
				for _, side := range sides {
					run.Problems = append(run.Problems, side.Problems...)
				}
				return nil
			})
			if problems, ok := errors.AsType[suite.Problems](err); ok {
				run.Problems, err = problems, nil
			}
			return a.showLint(run, err, s.json)
		}),
	}
	s.serverFlags(cmd.Flags())
	cmd.Flags().BoolVar(&s.json, "json", false, "print one JSON document")
	return cmd
}

func (a *app) showLint(run *result.Run, err error, asJSON bool) error {
	switch {
	case err != nil:
		run.Reason = err.Error()
	case lint.Errors(run.Problems) != nil:
		run.Reason = "the suites have errors"
	default:
		run.Verdict = result.Pass
	}
	a.status = exitStatus(run)
	switch {
	case asJSON:
		return errors.Join(err, saved.WriteSummary(a.stdout, run))
	case err == nil && len(run.Problems) == 0:
		_, err = fmt.Fprintln(a.stdout, "No problems.")
	default:
		report.Problems(a.stdout, run.Problems, screenOf(a.stdout).color)
	}
	return err
}

// withSides starts the server of each suite at path, for as long as use runs.
func withSides(ctx context.Context, s *settings, path string, use func(*check.Workspace, []*check.Side) error) error {
	suites, err := suite.Load(path)
	if err != nil {
		return err
	}
	if err := loadDotenv(); err != nil {
		return err
	}
	s.Getenv = os.Getenv
	work, err := check.OpenWorkspace(ctx, s.Options)
	if err != nil {
		return err
	}
	defer work.Close()
	sides := make([]*check.Side, len(suites))
	for i, each := range suites {
		if sides[i], err = work.Open(ctx, each); err != nil {
			return err
		}
	}
	return use(work, sides)
}
