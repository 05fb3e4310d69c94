package udiff

import (
	"bytes"
	"fmt"
	"strings"

	"toolhone/internal/result"
)

const contextLines = 3

// Format writes the changes as one diff. Files that do not change are left out.
func Format(files []result.FileChange) string {
	var w strings.Builder
	for _, f := range files {
		if bytes.Equal(f.Before, f.After) && (f.Before == nil) == (f.After == nil) {
			continue
		}
		from, to := quotePath("a/"+f.Path), quotePath("b/"+f.Path)
		fmt.Fprintf(&w, "diff --git %s %s\n", from, to)
		if f.Before == nil {
			w.WriteString("new file mode 100644\n")
			from = devNull
		} else if f.After == nil {
			w.WriteString("deleted file mode 100644\n")
			to = devNull
		}
		a, b := lines(f.Before), lines(f.After)
		changes := compare(a, b)
		if len(changes) > 0 {
			fmt.Fprintf(&w, "--- %s\n+++ %s\n", from, to)
		}
		for len(changes) > 0 {
			n := 1
			for n < len(changes) && changes[n].a0-changes[n-1].a1 <= 2*contextLines {
				n++
			}
			writeHunk(&w, a, b, changes[:n])
			changes = changes[n:]
		}
	}
	return w.String()
}

func writeHunk(w *strings.Builder, a, b []string, changes []change) {
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(contextLines, first.a0), min(contextLines, len(a)-last.a1)
	fmt.Fprintf(w, "@@ -%s +%s @@\n", lineRange(first.a0-lead, last.a1+trail), lineRange(first.b0-lead, last.b1+trail))
	at := first.a0 - lead
	for _, c := range changes {
		writeLines(w, ' ', a[at:c.a0])
		writeLines(w, '-', a[c.a0:c.a1])
		writeLines(w, '+', b[c.b0:c.b1])
		at = c.a1
	}
	writeLines(w, ' ', a[at:at+trail])
}

func lineRange(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func writeLines(w *strings.Builder, sign byte, lines []string) {
	for _, line := range lines {
		w.WriteByte(sign)
		w.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			w.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// quotePath quotes as git does. It quotes spaces too: git's other way, a trailing tab, is lost in copying.
func quotePath(path string) string {
	var b strings.Builder
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			b.Write([]byte{'\\', c})
		case c < ' ' || c >= 0x7f:
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if b.Len() == len(path) && !strings.Contains(path, " ") {
		return path
	}
	return `"` + b.String() + `"`
}
