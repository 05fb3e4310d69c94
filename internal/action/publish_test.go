package action

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"toolhone/internal/result"
	"toolhone/internal/suite"
)

func TestExitStatus(t *testing.T) {
	for _, tt := range []struct {
		policy     policy
		reportOnly bool
		want       [3]int
	}{
		{policy{}, false, [3]int{0, 1, 2}},
		{policy{noVerdictPasses: true}, false, [3]int{0, 1, 0}},
		{policy{reportOnly: true}, false, [3]int{0, 0, 0}},
		{policy{}, true, [3]int{0, 0, 0}},
	} {
		for i, verdict := range []result.Verdict{result.Pass, result.Regression, result.Inconclusive} {
			got := tt.policy.exitCode(&result.Run{Verdict: verdict, ReportOnly: tt.reportOnly})
			equal(t, fmt.Sprintf("%+v on %s", tt, verdict), got, tt.want[i])
		}
	}
}

func TestOutputs(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob().with("INPUT_OUT", "results")
	o := job.run(1, func(_ string, job Job, _ io.Writer) *result.Run {
		must(t, os.WriteFile(filepath.Join(job.Out, "run.json"), []byte("{}"), 0o644))
		run := runOf(result.Regression)
		run.Suites = append(run.Suites, result.Suite{Suite: "new", New: true, Summary: sample(4).Summary}, result.Suite{Suite: "gone", Removed: true})
		return run
	})
	out := filepath.Join(job.env["GITHUB_WORKSPACE"], "results")
	for name, want := range (vars{
		"verdict": "regression", "strict-success": "0.5", "base-strict-success": "1", "cost": "0.0125",
		"suggestions": "0", "out": out, "json": filepath.Join(out, "run.json"), "patch": "",
	}) {
		equal(t, name, o.outputs[name], want)
	}
	o.said("error", "file=scenarios/notes.yaml,line=7::find broke on m: 5/5 → 1/5")
}

func TestAnnotationsKeepToTheRunnersLimits(t *testing.T) {
	w := newWorld(t)
	job := w.pullJob()
	o := job.run(2, ends(result.Inconclusive, func(run *result.Run) {
		run.Reason = "x" + strings.Repeat("é", 5000)
		for line := 1; line <= 20; line++ {
			run.Problems = append(run.Problems, suite.Problem{File: "a,b:c.yaml", Line: line, Message: "100%\r\nwrong"})
		}
		run.Problems = append(run.Problems, suite.Problem{File: filepath.Join(job.env["GITHUB_WORKSPACE"], "s", "n.yaml"), Line: 3, Warning: true, Message: "twins"})
	}))
	o.said("error", "file=a%2Cb%3Ac.yaml,line=1::100%25%0D%0Awrong")
	o.said("warning", "file=s/n.yaml,line=3::twins")
	o.said("notice", "13 more findings")
	for _, c := range o.commands {
		if _, text, _ := strings.Cut(c[2:], "::"); len(text) > maxAnnotationText || !utf8.ValidString(text) {
			t.Errorf("the runner would cut %.80s", c)
		}
	}
}

func TestLogsIssueNoCommands(t *testing.T) {
	w := newWorld(t)
	const text = "::error::injected\n  ::add-mask::injected\rtext ##[error]injected\n::stop-commands::injected"
	var late io.Writer
	o := w.pullJob().run(2, func(_ string, _ Job, log io.Writer) *result.Run {
		fmt.Fprint(log, text)
		late = log
		run := runOf(result.Inconclusive)
		run.Reason = text
		return run
	})
	holds(t, o.log, "##[error]injected")
	for _, c := range o.commands {
		if strings.Contains(c, "injected") && !strings.HasPrefix(c, "::error title=toolhone%3A no verdict::") {
			t.Errorf("the runner obeys %s", c)
		}
	}
	var after strings.Builder
	late.(*redactor).to = &after
	fmt.Fprintln(late, text)
	equal(t, "written after commands resumed", after.String(), "")
}

func TestKeysStayHidden(t *testing.T) {
	w := newWorld(t)
	const key, other = "sk-live_*key*_0123", "sk-ant-0123456789"
	job := w.pullJob().with("INPUT_API_KEY", key, "ANTHROPIC_API_KEY", other, "OPENAI_API_KEY", "notes")
	written := []string{"report.html", "comment.md", "notes.overrides.json"}
	leak := "refused " + key + " and " + other + " and " + job.env["INPUT_GITHUB_TOKEN"]
	o := job.run(2, func(_ string, job Job, log io.Writer) *result.Run {
		fmt.Fprint(log, leak)
		for _, name := range written {
			must(t, os.WriteFile(filepath.Join(job.Out, name), []byte(leak), 0o644))
		}
		run := runOf(result.Inconclusive)
		run.Reason = leak
		return run
	})
	holds(t, strings.Join(o.commands[:3], "\n"), "::add-mask::"+key, "::add-mask::"+other)
	for _, name := range written {
		equal(t, name, take(filepath.Join(o.outputs["out"], name)), "refused *** and *** and ***")
	}
	everything := o.log + o.summary + w.comment().Body + strings.Join(o.commands[3:], "\n")
	lacks(t, everything, "0123")
	holds(t, everything, "notes") // too short to be a key

	job.run(0, suggests(t, "tools.yaml", "Does job five.", "Use "+key))
	lacks(t, w.comment().Body, "0123", "**Apply")
	equal(t, "reviews", len(w.Reviews()), 0)
}

func TestRedactorFindsKeysHoweverTheyAreWritten(t *testing.T) {
	hidden := secrets{"sk-0123456789"}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{hidden[0], "\n", "sk-", strings.Repeat("x", maxLogLine-5)})).Draw(t, "pieces")
		text := strings.Join(pieces, "") + "\n"
		var got strings.Builder
		r := &redactor{to: &got, secrets: hidden}
		for rest := text; rest != ""; {
			n := min(rapid.SampledFrom([]int{1, 7, maxLogLine}).Draw(t, "size"), len(rest))
			_, _ = io.WriteString(r, rest[:n])
			rest = rest[n:]
		}
		_ = r.Close()
		if got.String() != hidden.redact(text) {
			t.Fatal("the log differs from the redacted text")
		}
	})
}
