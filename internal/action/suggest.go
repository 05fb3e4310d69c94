package action

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode"

	"toolhone/internal/github"
	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/toolset"
	"toolhone/internal/udiff"
)

// maxSuggestions keeps a review clear of GitHub's secondary rate limits.
const maxSuggestions = 30

const reviewText = "toolhone suggests these descriptions. The gain was measured for the set as a whole; its comment has the figures and the complete patch."

// A suggestion replaces some lines of a file at head.
type suggestion struct {
	path string
	github.Span
	lines []string
	crlf  bool
}

// suggest posts, in one review, the changes that lie within GitHub's hunks and were not suggested before.
func (s *step) suggest(ctx context.Context, run *result.Run, pull *github.Pull, onHead []result.FileChange) error {
	if len(onHead) == 0 {
		return nil
	}
	hunks, err := s.api.Hunks(ctx, pull.Number)
	if err != nil {
		return err
	}
	offered := offer(onHead, applied(run), hunks)
	if len(offered) == 0 {
		return nil
	}
	earlier, err := s.api.OwnRemarks(ctx, pull.Number)
	if err != nil {
		return err
	}
	var remarks []github.Remark
	for _, sg := range offered {
		repeated := slices.ContainsFunc(earlier, func(body string) bool { return strings.Contains(body, sg.fingerprint()) })
		if body, ok := sg.body(run); ok && !repeated && len(remarks) < maxSuggestions && s.secrets.redact(body) == body {
			remarks = append(remarks, github.Remark{Path: sg.path, Span: sg.Span, Body: body})
		}
	}
	if len(remarks) == 0 {
		return nil
	}
	return s.api.Review(ctx, pull.Number, pull.HeadSHA, reviewText, remarks)
}

// offer picks the suggestions that GitHub will take and that are safe to accept.
func offer(files []result.FileChange, edits []toolset.Edit, hunks github.Hunks) []suggestion {
	var all []suggestion
	for _, f := range files {
		all = append(all, suggestionsFor(f, edits)...)
	}
	// Accepting a suggestion can change a line's end, so CRLF files are left to the box.
	fit := slices.DeleteFunc(slices.Clone(all), func(sg suggestion) bool { return sg.crlf || !hunks.Hold(sg.path, sg.Span) })
	// With more places than descriptions, some place serves another, as an import does. A part might not build.
	if len(all) > len(edits) && len(fit) < len(all) {
		return nil
	}
	return fit
}

func suggestionsFor(f result.FileChange, edits []toolset.Edit) []suggestion {
	if len(f.Before) == 0 || f.After == nil {
		return []suggestion{{path: f.Path}} // fits no hunk
	}
	old := strings.Split(strings.TrimSuffix(string(f.Before), "\n"), "\n")
	var blocks []udiff.Block
	for _, b := range udiff.Blocks(f.Before, f.After) {
		if len(b.Old) == 0 { // a suggestion must replace a line, so an insertion takes in its neighbour
			if b.Start > 1 {
				b.Start--
				b.New = append([]string{old[b.Start-1]}, b.New...)
			} else {
				b.New = append(b.New, old[0])
			}
			b.Old = old[b.Start-1 : b.Start : b.Start]
		}
		if n := len(blocks); n == 0 || !join(&blocks[n-1], b, old, edits) {
			blocks = append(blocks, b)
		}
	}
	var list []suggestion
	for _, b := range blocks {
		span := github.Span{First: b.Start, Last: b.Start + len(b.Old) - 1}
		list = append(list, suggestion{f.Path, span, b.New, bytes.Contains(f.Before, []byte("\r"))})
	}
	return list
}

// join extends a over b if only a description's own words lie between them: half a rewrite must not be offered.
func join(a *udiff.Block, b udiff.Block, old []string, edits []toolset.Edit) bool {
	end := a.Start - 1 + len(a.Old)
	if b.Start-1 < end { // both took in the file's first line
		a.New = append(a.New, b.New[1:]...)
		return true
	}
	between := old[end : b.Start-1]
	words := letters(strings.Join(between, " "))
	if !slices.ContainsFunc(edits, func(e toolset.Edit) bool { return strings.Contains(letters(e.Old), words) }) {
		return false
	}
	a.Old, a.New = slices.Concat(a.Old, between, b.Old), slices.Concat(a.New, between, b.New)
	return true
}

// letters drops what quoting and wrapping add to a text.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, strings.NewReplacer(`\n`, "", `\t`, "").Replace(text))
}

// fingerprint leaves out lines and commits, which change with every push.
func (sg suggestion) fingerprint() string {
	return "<!-- toolhone-suggestion " + digest(sg.path, strings.Join(sg.lines, "\n")) + " -->"
}

// body fails if a comment cannot carry the lines unchanged.
func (sg suggestion) body(run *result.Run) (string, bool) {
	text := strings.Join(sg.lines, "\n")
	if len(sg.lines) > 0 {
		text += "\n"
	}
	fence := strings.TrimRight(report.Fence("suggestion", text), "\n")
	body := sg.reason(run) + "\n\n" + fence + "\n\n" + sg.fingerprint()
	return body, strings.Contains(fence, "suggestion\n"+text+"```") && len(body) <= github.MaxComment/4
}

func (sg suggestion) reason(run *result.Run) string {
	words := letters(strings.Join(sg.lines, " "))
	for _, suite := range run.Suites {
		if suite.Tuning == nil {
			continue
		}
		for _, c := range suite.Tuning.Changes {
			if text := letters(c.New); c.Reason != "" && text != "" && strings.Contains(words, text) {
				return "**toolhone:** " + report.Inline(c.Reason)
			}
		}
	}
	return "**toolhone:** part of the suggested set."
}
