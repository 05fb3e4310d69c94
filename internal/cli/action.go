package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"toolhone/internal/action"
	"toolhone/internal/result"
)

func (a *app) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run check from a GitHub runner's environment, and post the result",
		Long: `Runs check in GITHUB_WORKSPACE for the runner's event, and posts the result to GitHub.
Each of check's flags is read from an input: --base-url from INPUT_BASE_URL, and so on.`,
		Args: cobra.NoArgs,
		RunE: interruptible(func(ctx context.Context, _ *cobra.Command, _ []string) error {
			a.status = action.Run(ctx, action.Config{Getenv: os.Getenv, Stdout: a.stdout, Stderr: a.stderr, Check: checkForAction})
			return nil
		}),
	}
}

// checkForAction reads no .env: a pull request could use one to send the key elsewhere.
func checkForAction(ctx context.Context, job action.Job, log io.Writer) *result.Run {
	s := &settings{}
	flags := pflag.NewFlagSet("action", pflag.ContinueOnError)
	s.checkFlags(flags)
	if err := errors.Join(setFromInputs(flags), s.resolve(flags), os.Chdir(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), "."))); err != nil {
		return result.Failed("check", err)
	}
	s.Command, s.Path = "check", cmp.Or(action.Input(os.Getenv, "scenarios"), "scenarios")
	s.APIKey = action.Input(os.Getenv, "api-key")
	s.Base, s.Optimize, s.KeyOptional, s.out = job.Base, job.Optimize, job.KeyOptional, job.Out
	return execute(ctx, s, log)
}

// setFromInputs sets each flag that has an input of its name. A flag that repeats takes a value from each line.
func setFromInputs(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		values := []string{action.Input(os.Getenv, f.Name)}
		if _, repeats := f.Value.(pflag.SliceValue); repeats {
			values = strings.Split(values[0], "\n")
		}
		for _, value := range tidy(values) {
			if err := flags.Set(f.Name, value); err != nil {
				errs = append(errs, fmt.Errorf("the input %s: %w", f.Name, err))
			}
		}
	})
	return errors.Join(errs...)
}
