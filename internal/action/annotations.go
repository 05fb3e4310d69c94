package action

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/suite"
)

// annotations puts the verdict first, and leaves room for what posting may have to say.
func (s *step) annotations(run *result.Run, code int) {
	failure := levelError
	if code == exitPass {
		failure = levelWarning
	}
	var list []annotation
	switch run.Verdict {
	case result.Pass:
	case result.Regression:
		list = append(list, annotation{level: failure, title: "toolhone: regression", text: report.Headline(run)})
	default:
		list = append(list, annotation{level: failure, title: "toolhone: no verdict", text: noVerdictText(run)})
	}
	for _, p := range slices.Concat(s.suiteErrors(run), run.Problems) {
		level := failure
		if p.Warning {
			level = levelWarning
		}
		list = append(list, annotation{level: level, title: "toolhone: lint", text: p.Message, file: s.fromRoot(p.File), line: p.Line})
	}
	list = append(list, s.brokenScenarios(run, failure)...)

	shown, omitted := map[string]int{}, 0
	for _, a := range list {
		if shown[a.level]++; shown[a.level] > maxAnnotations-2 {
			omitted++
			continue
		}
		s.runner.annotate(a)
	}
	if omitted > 0 {
		s.runner.say(levelNotice, "%d more findings are in the job's summary.", omitted)
	}
}

func noVerdictText(run *result.Run) string {
	if !run.NoKey {
		return run.Reason
	}
	return run.Reason + "\nGitHub gives this pull request no secrets. To measure it, read the change and push it to a branch of this repository."
}

// suiteErrors reads back the mistakes that stopped a run, which its reason lists as "file:line: message".
func (s *step) suiteErrors(run *result.Run) []suite.Problem {
	var list []suite.Problem
	for text := range strings.SplitSeq(run.Reason, "\n") {
		place, message, _ := strings.Cut(text, ": ")
		file, number, _ := strings.Cut(place, ":")
		line, err := strconv.Atoi(number)
		if _, missing := os.Stat(filepath.Join(s.git.dir, file)); err != nil || missing != nil {
			break // what follows another kind of failure is a log
		}
		if p := (suite.Problem{File: file, Line: line, Message: message}); !slices.Contains(run.Problems, p) {
			list = append(list, p)
		}
	}
	return list
}

func (s *step) brokenScenarios(run *result.Run, level string) []annotation {
	var list []annotation
	for _, entry := range run.Suites {
		for _, sc := range entry.Scenarios {
			line := sc.Definition.Line
			if sc.Former != nil && sc.Status != result.Broke {
				sc = *sc.Former
			}
			if sc.Status != result.Broke || sc.Base == nil {
				continue
			}
			was, is := sc.Base.Summary, sc.Head.Summary
			text := fmt.Sprintf("%s broke on %s: %d/%d → %d/%d", sc.ID, entry.Model, was.Passed, was.Trials, is.Passed, is.Trials)
			list = append(list, annotation{level: level, title: "toolhone: scenario broke", text: text, file: s.fromRoot(entry.File), line: line})
		}
	}
	return list
}

// fromRoot gives a path as GitHub wants it: from the repository's root, with slashes.
func (s *step) fromRoot(path string) string {
	if rel, err := filepath.Rel(s.git.dir, path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(rel) {
		path = rel
	}
	return strings.TrimPrefix(filepath.ToSlash(path), "./")
}
