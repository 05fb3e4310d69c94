// Package saved writes a run's files, and reads saved runs back to score them again.
package saved

import (
	"bufio"

	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
)

// Write saves the run and its reports in dir. It goes on after a failure, so as to lose the least.
func Write(dir string, run *result.Run) error {
	stream := func(name string, fill func(io.Writer, *result.Run) error) error {
		return textfile.WriteFunc(filepath.Join(dir, name), func(w io.Writer) error {
			buffered := bufio.NewWriter(w)
			return errors.Join(fill(buffered, run), buffered.Flush())
		})
	}
	files := map[string][]byte{
		"comment.md": []byte(report.Markdown(run, report.MarkdownOptions{})),
		"badge.json": report.Badge(run),
		"badge.svg":  report.BadgeSVG(run),
	}
	if run.Patch != nil && run.Patch.Diff != "" {
		files[PatchFile] = []byte(run.Patch.Diff)
	}
	for _, s := range run.Suites {
		if len(s.Suggested) > 0 {
			files[OverridesName(s.Suite)] = overrides(s, run.Patch).Bytes()
		}
	}
	errs := []error{stream("run.json", encode), stream("report.html", report.HTML), stream("junit.xml", report.JUnit)}
	removeStale(dir, files)
	for name, data := range files {
		errs = append(errs, textfile.Write(filepath.Join(dir, name), data))
	}
	return errors.Join(errs...)
}

// PatchFile is the name of the suggestion in a run's folder.
const PatchFile = "suggested.patch"

// removeStale keeps an earlier run's patch in the same folder from passing as this one's.
func removeStale(dir string, files map[string][]byte) {
	if files[PatchFile] == nil {
		_ = os.Remove(filepath.Join(dir, PatchFile))
	}
}

// OverridesName is the name of the file that holds a suite's suggestion.
func OverridesName(suite string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, suite) + ".overrides.json"
}

func overrides(s result.Suite, patch *result.Patch) toolset.File {
	f := toolset.File{Overrides: s.Suggested, Reasons: toolset.Overrides{}, Originals: toolset.Overrides{}, Unpatched: toolset.Overrides{}}
	if patch != nil {
		for _, left := range patch.Unpatched {
			if left.Suite == s.Suite {
				f.Unpatched[left.Target] = left.Reason
			}
		}
	}
	if s.Tuning == nil {
		return f
	}
	var origins []string
	for _, c := range s.Tuning.Changes {
		f.Reasons[c.Target], f.Originals[c.Target] = c.Reason, c.Old
		if !slices.Contains(origins, c.Origin) {
			origins = append(origins, c.Origin)
		}
	}
	f.Origin = strings.Join(origins, "; ")
	return f
}

func encode(w io.Writer, run *result.Run) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(run)
}

// WriteSummary writes the document that --json prints: the run without its trials and tool lists.
func WriteSummary(w io.Writer, run *result.Run) error {
	short := *run
	short.Suites = slices.Clone(run.Suites)
	for i := range short.Suites {
		s := &short.Suites[i]
		s.Tools, s.BaseTools = toolset.Set{}, toolset.Set{}
		s.Scenarios = slices.Clone(s.Scenarios)
		for k := range s.Scenarios {
			s.Scenarios[k] = withoutTrials(s.Scenarios[k])
		}
		if s.Tuning != nil && s.Tuning.Confirmation != nil {
			s.Tuning = new(*s.Tuning)
			c := *s.Tuning.Confirmation
			c.Scenarios = slices.Clone(c.Scenarios)
			for k, p := range c.Scenarios {
				c.Scenarios[k].Before, c.Scenarios[k].After = bare(p.Before), bare(p.After)
			}
			s.Tuning.Confirmation = &c
		}
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(short)
}

func withoutTrials(sc result.Scenario) result.Scenario {
	sc.Head = bare(sc.Head)
	if sc.Base != nil {
		sc.Base = new(bare(*sc.Base))
	}
	if sc.Former != nil {
		sc.Former = new(withoutTrials(*sc.Former))
	}
	return sc
}

func bare(s result.Sample) result.Sample { return result.Sample{Summary: s.Summary, Lost: s.Lost} }
