package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"toolhone/internal/check"
	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/saved"
	"toolhone/internal/textfile"
)

func (a *app) measureCommand() *cobra.Command {
	s := &settings{}
	cmd := a.jobCommand(s, a.runJob, &cobra.Command{
		Use:   "measure [PATH]",
		Short: "Score the suite file or folder PATH (default: scenarios)",
		Example: `  toolhone measure -m anthropic:claude-haiku-4-5
  toolhone measure -m ollama:qwen3:8b --only 'find-*'`,
	})
	s.measureFlags(cmd.Flags())
	return cmd
}

func (a *app) optimizeCommand() *cobra.Command {
	s := &settings{}
	var brief bool
	run := func(ctx context.Context, s *settings) error {
		if brief {
			return a.printBriefs(ctx, s)
		}
		return a.runJob(ctx, s)
	}
	cmd := a.jobCommand(s, run, &cobra.Command{
		Use:   "optimize [PATH]",
		Short: "Measure, rewrite the descriptions, and keep what is proven",
		Example: `  toolhone optimize --rewriter anthropic:claude-sonnet-4-5
  toolhone optimize --brief > brief.md          # give this to any assistant,
  toolhone optimize --rounds 0 --seed reply.json  # then measure its reply`,
	})
	s.optimizeFlags(cmd.Flags())
	cmd.Flags().BoolVar(&brief, "brief", false, "measure, print what the rewriter would be asked, and stop")
	cmd.MarkFlagsMutuallyExclusive("brief", "json")
	cmd.MarkFlagsMutuallyExclusive("brief", "dry-run")
	return cmd
}

func (a *app) checkCommand() *cobra.Command {
	s := &settings{}
	run := func(ctx context.Context, s *settings) error {
		if s.Base == "" {
			return errors.New("check needs --base, the branch or commit to compare with, such as --base main")
		}
		return a.runJob(ctx, s)
	}
	cmd := a.jobCommand(s, run, &cobra.Command{
		Use:   "check --base REF [PATH]",
		Short: "Compare the work tree with REF, as on a pull request, and then optimize",
		Example: `  toolhone check --base main
  toolhone check --base origin/main --rounds 0 --tolerance 3%`,
	})
	cmd.Flags().StringVar(&s.Base, "base", "", "the `ref` to compare with")
	s.checkFlags(cmd.Flags())
	return cmd
}

// jobCommand completes a command that measures.
func (a *app) jobCommand(s *settings, run func(context.Context, *settings) error, cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = interruptible(func(ctx context.Context, cmd *cobra.Command, args []string) error {
		s.Command, s.Path = cmd.Name(), pathArg(args)
		err := loadDotenv()
		if err == nil {
			err = s.resolve(cmd.Flags())
		}
		if err == nil {
			err = run(ctx, s)
		}
		if err != nil && s.json {
			return a.show(result.Failed(s.Command, err), true)
		}
		return err
	})
	return cmd
}

func (a *app) runJob(ctx context.Context, s *settings) error {
	run := execute(ctx, s, a.stderr)
	return a.show(run, s.json)
}

// execute does the job and saves whatever it measured. Progress goes to log.
func execute(ctx context.Context, s *settings, log io.Writer) *result.Run {
	if s.out != "" {
		if err := os.MkdirAll(s.out, 0o755); err != nil {
			return result.Failed(s.Command, fmt.Errorf("--out must be a folder that can be written: %w", err))
		}
	}
	job := check.New(s.Options)
	progress := progressOf(job, log)
	run := job.Run(ctx, progress)
	progress.Close()
	if s.out == "" && !measured(run) {
		return run
	}
	dir, err := outFolder(s.out, run)
	if err == nil {
		err = saved.Write(dir, run)
	}
	if err != nil {
		run.Notes = append(run.Notes, "The run could not be saved: "+err.Error())
	} else {
		progress.Logf("Saved in %s", dir)
	}
	return run
}

func progressOf(job *check.Job, log io.Writer) *report.Progress {
	screen := screenOf(log)
	return report.NewProgress(log, report.ProgressOptions{Terminal: screen.terminal, Color: screen.color, Width: screen.width, Usage: job.Usage})
}

func measured(run *result.Run) bool {
	return slices.ContainsFunc(run.Suites, func(s result.Suite) bool { return s.Summary.Trials > 0 })
}

// outFolder returns --out, or a new folder in .toolhone, which tells git to ignore it.
func outFolder(out string, run *result.Run) (string, error) {
	if out != "" {
		return out, nil
	}
	if err := textfile.Write(filepath.Join(".toolhone", ".gitignore"), []byte("*\n")); err != nil {
		return "", err
	}
	runs := filepath.Join(".toolhone", "runs")
	if err := os.MkdirAll(runs, 0o755); err != nil {
		return "", err
	}
	name := filepath.Join(runs, run.Created.Format("2006-01-02T15-04-05-")+run.Command)
	for dir, n := name, 2; ; dir, n = fmt.Sprint(name, "-", n), n+1 {
		if err := os.Mkdir(dir, 0o755); !errors.Is(err, os.ErrExist) {
			return dir, err
		}
	}
}

// show prints a run and sets the exit status. Why there is no verdict goes to standard error.
func (a *app) show(run *result.Run, asJSON bool) error {
	a.status = exitStatus(run)
	if a.status == exitNoVerdict {
		defer a.warn("%s", run.Reason)
	}
	switch {
	case asJSON:
		return saved.WriteSummary(a.stdout, run)
	case run.Estimate != nil:
		_, err := fmt.Fprintln(a.stdout, run.Reason)
		return err
	case a.status == exitNoVerdict && !measured(run):
		return nil
	}
	screen := screenOf(a.stdout)
	return report.Terminal(a.stdout, run, report.TerminalOptions{Color: screen.color, Width: screen.width})
}

func (a *app) printBriefs(ctx context.Context, s *settings) error {
	s.Rounds = 0 // so that the rewriter needs no key
	job := check.New(s.Options)
	progress := progressOf(job, a.stderr)
	briefs, err := job.Briefs(ctx, progress)
	progress.Close()
	if err != nil {
		return err
	}
	if len(briefs) > 1 {
		a.warn("there are %d briefs, one for each suite; name one suite's file to get only its own", len(briefs))
	}
	_, err = io.WriteString(a.stdout, strings.Join(briefs, "\n\n"))
	return err
}
