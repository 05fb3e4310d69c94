package action

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"toolhone/internal/github"
	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/saved"
)

// A runFile is a file that the check writes, and the output that gives its path.
type runFile struct{ name, output string }

var runFiles = []runFile{
	{"run.json", "json"}, {"report.html", "html"}, {"junit.xml", "junit"}, {"badge.json", "badge"}, {saved.PatchFile, "patch"},
}

// publish tells the runner first, since that needs no permission and no network.
func (s *step) publish(ctx context.Context, run *result.Run, pull *github.Pull, out string, code int) {
	var onHead []result.FileChange
	if pull != nil {
		onHead = s.anchor(ctx, run, pull, out)
	}
	s.outputs(run, out)
	s.annotations(run, code)
	s.runner.summary(report.Markdown(run, report.MarkdownOptions{Limit: maxSummary - 1, RunURL: s.runURL()}))
	if pull != nil && ctx.Err() == nil { // a cancelled run has nothing to say that should replace the comment
		s.post(ctx, run, pull, onHead)
	}
}

func (s *step) outputs(run *result.Run, out string) {
	var head, base []float64
	for _, suite := range run.Suites {
		if run.Verdict == result.Inconclusive { // a partial score must not pass for the score
			break
		}
		if suite.Summary.Trials > 0 {
			head = append(head, suite.Summary.StrictSuccess)
		}
		if suite.Base != nil && suite.Base.Trials > 0 {
			base = append(base, suite.Base.StrictSuccess)
		}
	}
	s.runner.output("verdict", string(run.Verdict))
	s.runner.output("strict-success", mean(head))
	s.runner.output("base-strict-success", mean(base))
	s.runner.output("cost", decimal(run.Usage.CostUSD))
	s.runner.output("live-turns", strconv.Itoa(run.Usage.LiveTurns))
	s.runner.output("suggestions", strconv.Itoa(len(applied(run))))
	s.runner.output("out", out)
	for _, f := range runFiles {
		path := filepath.Join(out, f.name)
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			s.runner.output(f.output, path)
		}
	}
}

// mean is empty where nothing was measured.
func mean(rates []float64) string {
	if len(rates) == 0 {
		return ""
	}
	sum := 0.0
	for _, rate := range rates {
		sum += rate
	}
	return decimal(sum / float64(len(rates)))
}

func decimal(x float64) string {
	return strconv.FormatFloat(math.Round(x*1e6)/1e6, 'f', -1, 64)
}
