package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"toolhone/internal/result"
	"toolhone/internal/saved"
)

func (a *app) reportCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "report A.json [B.json]",
		Short: "Score saved runs again from their calls; two are compared, A as the base",
		Example: `  toolhone report before/run.json
  toolhone report before/run.json after/run.json --out comparison`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			run, err := readRuns(args, s.Tolerance)
			if err == nil && s.out != "" {
				err = saved.Write(s.out, run)
			}
			if err != nil {
				run = result.Failed("report", err)
			}
			return a.show(run, s.json)
		},
	}
	toleranceFlag(cmd.Flags(), &s.Tolerance)
	cmd.Flags().StringVar(&s.out, "out", "", "`folder` to write the reports to")
	cmd.Flags().BoolVar(&s.json, "json", false, "print one JSON document")
	return cmd
}

func readRuns(paths []string, tolerance float64) (*result.Run, error) {
	base, err := saved.Read(paths[0])
	if err != nil || len(paths) == 1 {
		return base, err
	}
	head, err := saved.Read(paths[1])
	if err != nil {
		return nil, err
	}
	return saved.Compare(base, head, filepath.ToSlash(paths[0]), tolerance)
}
