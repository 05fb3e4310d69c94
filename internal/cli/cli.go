// Package cli is the command line: flags in, reports and an exit status out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/suite"
)

// The exit statuses.
const (
	exitPassed     = 0
	exitRegression = 1
	exitNoVerdict  = 2
)

// version is set by the release build.
var version string

// An app is one invocation.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	status         int
}

// Main runs the command line and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.root()
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		if problems, ok := errors.AsType[suite.Problems](err); ok {
			report.Problems(stderr, problems, screenOf(stderr).color)
		} else {
			a.warn("%v", err)
		}
		return exitNoVerdict
	}
	return a.status
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "toolhone",
		Short: "Measure how well an agent picks your MCP server's tools, and improve their descriptions",
		Long: `toolhone runs scenarios against your MCP server through a real agent loop, blocks a change
that makes the agent worse, and suggests tool descriptions that it has shown to work.

Exit status: 0 passed, 1 regression, 2 no verdict (bad input, build failure, outage, budget).`,
		Example: `  toolhone init -- node dist/index.js   # draft scenarios and a workflow
  toolhone check --base main            # what a pull request would be told`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.initCommand(), a.lintCommand(), a.measureCommand(), a.optimizeCommand(), a.checkCommand(),
		a.actionCommand(), a.reportCommand(), a.applyCommand(), a.proxyCommand(),
	)
	return root
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}

// interruptible makes a command that a signal cancels, so that it can stop its servers and save its work.
func interruptible(run func(ctx context.Context, cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		return run(ctx, cmd, args)
	}
}

func (a *app) warn(format string, args ...any) {
	report.NewProgress(a.stderr, report.ProgressOptions{}).Logf("toolhone: "+format, args...)
}

func exitStatus(run *result.Run) int {
	switch {
	case run.Estimate != nil || run.Verdict == result.Pass || run.Verdict == result.Regression && run.ReportOnly:
		return exitPassed
	case run.Verdict == result.Regression:
		return exitRegression
	}
	return exitNoVerdict
}

func pathArg(args []string) string {
	if len(args) == 0 {
		return "scenarios"
	}
	return args[0]
}
