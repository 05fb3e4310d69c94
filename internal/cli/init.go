package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"toolhone/internal/check"
	"toolhone/internal/draft"
	"toolhone/internal/model"
	"toolhone/internal/report"
	"toolhone/internal/suite"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
)

func (a *app) initCommand() *cobra.Command {
	var s settings
	var o draft.Options
	var reply string
	cmd := &cobra.Command{
		Use:   "init {-- CMD... | --config FILE | --add}",
		Short: "Draft a suite and a workflow for a server",
		Long: `Lists the server's tools, has a model draft scenarios, and writes a suite and a workflow.
With no model or key it writes a commented skeleton. It overwrites nothing.`,
		Example: `  toolhone init -- node dist/index.js
  toolhone init --config .mcp.json --entry notes
  toolhone init --brief -- ./server > brief.md   # give this to any assistant,
  toolhone init --seed reply.json -- ./server    # then use its reply
  toolhone init --add                            # cover the tools that have no scenario`,
		RunE: interruptible(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			if err := errors.Join(loadDotenv(), s.resolve(cmd.Flags())); err != nil {
				return err
			}
			work, err := check.OpenWorkspace(ctx, s.Options)
			if err != nil {
				return err
			}
			defer work.Close()
			o.Root, o.Command, o.KeyVariable = work.Repo.Root, args, keyVariable()
			o.List = func(ctx context.Context, s *suite.Suite) (toolset.Set, error) {
				side, err := work.Open(ctx, s)
				if err != nil {
					return toolset.Set{}, err
				}
				return side.Tools, nil
			}
			if err := a.chooseDrafter(&o, &s, reply); err != nil {
				return err
			}
			outcome, err := draft.Run(ctx, o)
			return errors.Join(err, a.showOutcome(outcome))
		}),
	}
	f := cmd.Flags()
	f.SetInterspersed(false)
	f.SortFlags = false
	f.StringVar(&o.Config, "config", "", "take the server from an MCP client's config `file`")
	f.StringVar(&o.Entry, "entry", "", "the server's `name` in that file")
	f.StringVar(&o.Path, "scenarios", "", "the suite's folder or file, as a `path` (default: scenarios)")
	f.BoolVar(&o.Add, "add", false, "add scenarios for uncovered tools to a suite that exists")
	f.BoolVar(&o.BriefOnly, "brief", false, "print what the drafter would be asked, and stop")
	f.StringVar(&reply, "seed", "", "take the drafts from this `file`, a reply to the brief")
	s.rewriterFlags(f)
	s.modelFlags(f)
	return cmd
}

// keyVariable names the key that is set here, as the one that the workflow should use.
func keyVariable() string {
	names := model.KeyVars()
	if i := slices.IndexFunc(names, func(name string) bool { return os.Getenv(name) != "" }); i >= 0 {
		return names[i]
	}
	return "OPENAI_API_KEY"
}

func (a *app) chooseDrafter(o *draft.Options, s *settings, reply string) error {
	if reply != "" {
		text, err := textfile.Read(reply, toolset.MaxFileSize)
		o.Origin = filepath.Base(reply)
		o.Ask = func(context.Context, string) (string, error) { return string(text), nil }
		return err
	}
	if o.BriefOnly {
		return nil
	}
	job := check.New(s.Options)
	progress := report.NewProgress(a.stderr, report.ProgressOptions{})
	drafter, err := job.Rewriter(progress)
	if errors.Is(err, model.ErrNoKey) && s.Rewriter == "" && len(s.Models) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	asked := 0
	o.Origin = drafter.Name()
	o.Ask = func(ctx context.Context, brief string) (string, error) {
		progress.Logf("Asking %s for scenarios", o.Origin)
		asked++
		return drafter.Ask(ctx, brief, asked)
	}
	return nil
}

func (a *app) showOutcome(o draft.Outcome) error {
	out := report.NewProgress(a.stdout, report.ProgressOptions{})
	here, _ := os.Getwd()
	for _, path := range o.Written {
		rel, _ := filepath.Rel(here, path)
		counts := ""
		if path == o.Suite && o.Drafted > 0 {
			counts = fmt.Sprintf(": %d draft scenarios, %d of them held out", o.Drafted, o.HeldOut)
		}
		out.Logf("Wrote %s%s", cmp.Or(rel, path), counts)
	}
	for _, why := range o.Dropped {
		a.warn("left out a draft: %s", why)
	}
	for _, note := range o.Notes {
		out.Logf("%s", note)
	}
	_, err := io.WriteString(a.stdout, o.Brief)
	return err
}
