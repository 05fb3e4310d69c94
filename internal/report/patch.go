package report

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"toolhone/internal/report/doc"
)

const patchMark = "<!-- toolhone-patch "

// patchMarker stands on the line before the patch. Its digest lets [PatchOf] tell that the patch came back
// as it went, but for line ends, which GitHub's editor rewrites.
func patchMarker(diff string) string {
	return fmt.Sprintf("%s%x -->", patchMark, sha256.Sum256([]byte(strings.ReplaceAll(diff, "\r", ""))))
}

// patchMarkdown is the apply box and the patch under it.
func patchMarkdown(diff, box string) string {
	if diff == "" {
		return ""
	}
	if !utf8.ValidString(diff) || strings.Contains(diff, "\x00") {
		return "The patch holds bytes that a comment cannot carry. It is `suggested.patch`, among the run's files."
	}
	patch := doc.Details("The patch, for git apply", patchMarker(diff)+"\n"+Fence("diff", diff))
	if box = strings.TrimSpace(box); box != "" {
		return box + "\n\n" + patch
	}
	return patch
}

// PatchOf returns the patch that a comment made by [Markdown] shows.
// It reports false if there is none, more than one, or one that has been altered.
// From a comment whose own line ends have become CRLF, it returns the patch with LF throughout.
func PatchOf(markdown string) (diff string, ok bool) {
	if first, _, _ := strings.Cut(markdown, "\n"); strings.HasSuffix(first, "\r") {
		markdown = strings.ReplaceAll(markdown, "\r\n", "\n")
	}
	marker, body, found := markedFence(markdown)
	for _, diff := range []string{body, strings.TrimSuffix(body, "\n")} {
		if found && marker == patchMarker(diff) {
			return diff, true
		}
	}
	return "", false
}

// markedFence finds the one code block that follows a marker. Untrusted text can start a line
// only inside a code block, so a marker counts only outside them.
func markedFence(markdown string) (marker, body string, ok bool) {
	var fence, previous string
	var block strings.Builder
	found := 0
	for raw := range strings.Lines(markdown) {
		line := strings.TrimRight(raw, "\r\n")
		info := strings.TrimLeft(line, "`")
		ticks := line[:len(line)-len(info)]
		switch {
		case fence == "" && len(ticks) >= 3 && !strings.Contains(info, "`"):
			fence = ticks
			block.Reset()
		case fence == "":
			previous = line
		case len(ticks) >= len(fence) && strings.TrimSpace(info) == "":
			if strings.HasPrefix(previous, patchMark) {
				marker, body = previous, block.String()
				found++
			}
			fence, previous = "", ""
		default:
			block.WriteString(raw)
		}
	}
	return marker, body, found == 1
}
