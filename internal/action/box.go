package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"toolhone/internal/report"
	"toolhone/internal/result"
	"toolhone/internal/udiff"
)

// roomForOutcome is kept free in a comment for what the apply job writes beside the box.
const roomForOutcome = 4096

// A box is what a comment remembers of its "Apply" box. The patch itself is the one shown.
type box struct {
	// ID marks the box's line. It is random, so that no text from a server can imitate that line.
	ID      string `json:"id"`
	Changes int    `json:"changes"`
	// Digest is that of the exact patch.
	Digest string `json:"digest"`
	// CRLF counts the patch's lines that end in LF and in CRLF, by turns.
	// GitHub's editor changes a comment's line ends, so they cannot be read from it.
	CRLF []int `json:"crlf,omitempty"`
}

// newBox returns nil for a patch that the apply job would refuse.
func newBox(p *result.Patch) *box {
	if _, err := parsePatch(p.Diff); err != nil {
		return nil
	}
	b := &box{ID: rand.Text(), Changes: max(len(p.Applied), 1), Digest: digest(p.Diff)}
	if !strings.Contains(p.Diff, "\r\n") {
		return b
	}
	b.CRLF = []int{0}
	for line := range strings.Lines(p.Diff) {
		if inCRLF := len(b.CRLF)%2 == 0; strings.HasSuffix(line, "\r\n") != inCRLF {
			b.CRLF = append(b.CRLF, 0)
		}
		b.CRLF[len(b.CRLF)-1]++
	}
	return b
}

func (b *box) tag() string { return "<!-- box " + b.ID + " -->" }

func (b *box) changes() string {
	if b.Changes == 1 {
		return "this change"
	}
	return fmt.Sprintf("these %d changes", b.Changes)
}

// line is the box, not ticked, with a note in trusted Markdown.
func (b *box) line(note string) string {
	if note == "" {
		note = "(commits the patch to this branch; needs write access)"
	}
	return fmt.Sprintf("- [ ] **Apply %s** %s %s", b.changes(), note, b.tag())
}

// find returns the box's line, or "".
func (b *box) find(body string) string {
	for line := range strings.Lines(body) {
		if line = strings.TrimSpace(line); strings.HasSuffix(line, b.tag()) {
			return line
		}
	}
	return ""
}

func (b *box) ticked(body string) bool {
	return strings.HasPrefix(strings.ToLower(b.find(body)), "- [x] ")
}

var errEdited = errors.New("the patch in this comment is not the one that was measured; run the check again")

// patchIn returns the patch that the comment shows under the box, with the line ends that it had.
func (b *box) patchIn(body string) (string, error) {
	body = strings.ReplaceAll(body, "\r\n", "\n")
	_, below, _ := strings.Cut(body, b.tag())
	_, below, _ = strings.Cut(below, "```diff\n")
	lines := slices.Collect(strings.Lines(below))
	at := 0
	for turn, n := range b.CRLF {
		if n < 0 || n > len(lines)-at {
			return "", errEdited
		}
		for i := at; i < at+n && turn%2 == 1; i++ {
			lines[i] = strings.TrimSuffix(lines[i], "\n") + "\r\n"
		}
		at += n
	}
	diff, ok := report.PatchOf(strings.TrimSuffix(body, below) + strings.Join(lines, ""))
	if !ok || digest(diff) != b.Digest {
		return "", errEdited
	}
	return diff, nil
}

// parsePatch refuses workflows and actions: no description lives there, and a change to one gains its secrets.
func parsePatch(diff string) ([]udiff.File, error) {
	files, err := udiff.Parse(diff)
	if err == nil && len(files) == 0 {
		err = errors.New("the patch is empty")
	}
	for _, f := range files {
		if path := strings.ToLower(f.Path); strings.HasPrefix(path, ".github/workflows/") || strings.HasPrefix(path, ".github/actions/") {
			return nil, fmt.Errorf("the patch changes %s, which the box never does; apply it by hand", f.Path)
		}
	}
	return files, err
}
