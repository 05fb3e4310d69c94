package source

import (
	"slices"
	"strings"
)

// A slot is a range of an expr's value that may be a description of its own.
type slot struct {
	span
	// indent is the margin that further lines would have.
	indent string
}

// slots lists the whole value and, of a docstring, the summary and each parameter's entry,
// in the Google, Sphinx and NumPy styles.
func (e *expr) slots() []slot {
	slots := []slot{{span{0, len(e.value)}, e.indent}}
	if !e.docstring {
		return slots
	}
	add := func(s span, indent string) {
		s = trimmed(e.value, s)
		if s.from < s.to && !slices.ContainsFunc(slots, func(old slot) bool { return trimmed(e.value, old.span) == s }) {
			slots = append(slots, slot{s, indent})
		}
	}
	lines := splitLines(e.value)
	inSections, inSummary := false, true
	for i, line := range lines {
		text := strings.TrimSpace(e.value[line.from:line.to])
		underlined := i+1 < len(lines) && strings.HasPrefix(strings.TrimSpace(e.value[lines[i+1].from:lines[i+1].to]), "---")
		if underlined || isHeading(text) || strings.HasPrefix(text, ":") {
			if !inSections || isHeading(text) && strings.HasPrefix(text, "Ar") {
				add(span{0, line.from}, e.indent)
			}
			inSections = true
		}
		if inSummary && text == "" && strings.TrimSpace(e.value[:line.from]) != "" {
			add(span{0, line.from}, e.indent)
			inSummary = false
		}
		if inSections && !underlined && !isHeading(text) {
			entries(e.value, lines[i:], add)
		}
	}
	return slots
}

// closing extends a range to the closing quotes if text leaves the docstring one line long.
// With no second line to take the margin from, Python would keep the white space before them.
func (e *expr) closing(at span, text string) span {
	if e.docstring && !strings.Contains(e.value[:at.from]+text, "\n") && strings.Trim(e.value[at.to:], blanks) == "" {
		at.to = len(e.value)
	}
	return at
}

func isHeading(line string) bool {
	switch strings.ToLower(line) {
	case "args:", "arguments:", "parameters:", "params:", "keyword args:", "attributes:", "returns:", "return:",
		"yields:", "raises:", "example:", "examples:", "note:", "notes:", "warning:":
		return true
	}
	return false
}

// entries offers the text of the entry that starts at lines[0]: what follows "name (type):" or
// ":param name:" with the deeper lines below, and those lines alone.
func entries(value string, lines []span, add func(span, string)) {
	first := value[lines[0].from:lines[0].to]
	margin := indentOf(first)
	end := lines[0].to
	for _, line := range lines[1:] {
		if text := value[line.from:line.to]; strings.TrimSpace(text) != "" {
			if len(indentOf(text)) <= len(margin) {
				break
			}
			end = line.to
		}
	}
	rest := strings.TrimPrefix(first[len(margin):], ":")
	colon := strings.Index(rest+" ", ": ")
	if colon >= 0 {
		add(span{lines[0].to - len(rest) + colon + 1, end}, margin+"    ")
	}
	if colon < 0 || strings.HasSuffix(rest[:colon], " ") {
		add(span{lines[0].to, end}, margin+"    ")
	}
}

func splitLines(s string) []span {
	var lines []span
	at := 0
	for line := range strings.SplitSeq(s, "\n") {
		lines, at = append(lines, span{at, at + len(line)}), at+len(line)+1
	}
	return lines
}

const blanks = " \t\r\n"

// trimmed narrows a range of s to leave out the white space at its ends.
func trimmed(s string, at span) span {
	at.from = at.to - len(strings.TrimLeft(s[at.from:at.to], blanks))
	at.to = at.from + len(strings.TrimRight(s[at.from:at.to], blanks))
	return at
}

// indent puts the margin before each line but the first, unless the line is empty.
func indent(text, margin string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = margin + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// dedent undoes [indent].
func dedent(text, margin string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(len(margin), len(indentOf(lines[i]))):]
	}
	return strings.Join(lines, "\n")
}

// commonMargin is the least indentation of the lines after the first.
func commonMargin(text string) string {
	margin, found := "", false
	for _, line := range strings.Split(text, "\n")[1:] {
		if m := indentOf(line); m != line && (!found || len(m) < len(margin)) {
			margin, found = m, true
		}
	}
	return margin
}
