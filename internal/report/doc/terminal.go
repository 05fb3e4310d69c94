package doc

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A Terminal renders documents as plain or coloured text. A Width of zero wraps nothing.
type Terminal struct {
	Color bool
	Width int
}

var ansi = [...]string{Code: "36", Strong: "1", Good: "32", Bad: "1;31", Warn: "33", Faint: "2", Deleted: "31;9", Inserted: "1;32"}

// Section renders s, each line with its line end. Nothing folds in a terminal.
func (t Terminal) Section(s Section) string {
	if len(s.Blocks) == 0 {
		return ""
	}
	var out strings.Builder
	indent := ""
	if s.Title != "" {
		out.WriteString(t.wrap(Strong.Of(s.Title), "", ""))
		indent = "  "
	}
	for i, b := range s.Blocks {
		if i > 0 && spaced(s.Blocks[i-1], b) {
			out.WriteByte('\n')
		}
		out.WriteString(t.block(b, indent))
	}
	return out.String()
}

// spaced reports whether a blank line goes between two blocks.
func spaced(a, b Block) bool {
	_, heading := a.(Heading)
	_, text := a.(Text)
	switch b.(type) {
	case Heading:
		return true
	case Quote, Pre:
		return false
	}
	return !heading && !text
}

func (t Terminal) block(b Block, indent string) string {
	var out strings.Builder
	switch b := b.(type) {
	case Text:
		return t.wrap(b, indent, indent)
	case Heading:
		return t.wrap(Text(b), indent, indent)
	case Quote:
		return t.wrap(Text(b), indent+"  │ ", indent+"  │ ")
	case Table:
		return t.table(b, indent)
	case Pre:
		for line := range strings.SplitSeq(strings.TrimRight(Lines(string(b)), "\n"), "\n") {
			out.WriteString(indent + "  │ " + Defuse(line) + "\n")
		}
	case List:
		for _, item := range b {
			out.WriteString(t.wrap(item.Text, indent+"- ", indent+"  "))
			for _, detail := range item.Detail {
				out.WriteString(t.wrap(detail, indent+"    ", indent+"      "))
			}
		}
	}
	return out.String()
}

// Line renders text on one line, however long, without a line end.
func (t Terminal) Line(text Text) string { return t.paint(t.spans(text)) }

// spans tidies text and, where there is no colour to show a difference, marks it as git does.
func (t Terminal) spans(text Text) Text {
	if t.Color {
		return text.tidy(func(s Style) Style { return s })
	}
	var marked Text
	for _, s := range text {
		switch s.Style {
		case Deleted:
			s.Text = "[-" + s.Text + "-]"
		case Inserted:
			s.Text = "{+" + s.Text + "+}"
		}
		marked = append(marked, s)
	}
	return Plain.Of(marked.String())
}

func (t Terminal) paint(line Text) string {
	var plain, painted strings.Builder
	for _, s := range line {
		plain.WriteString(s.Text)
		painted.WriteString(t.Paint(s.Style, s.Text))
	}
	// Colours could hide a command from Defuse until something strips them.
	if safe := Defuse(plain.String()); safe != plain.String() {
		return safe
	}
	return painted.String()
}

// Paint colours text that is already free of control characters.
func (t Terminal) Paint(s Style, text string) string {
	if !t.Color || s == Plain || text == "" {
		return text
	}
	return "\x1b[" + ansi[s] + "m" + text + "\x1b[0m"
}

// Defuse keeps a CI runner from reading a line of output as a command.
func Defuse(line string) string {
	line = strings.ReplaceAll(line, "##[", "## [")
	if strings.HasPrefix(strings.TrimLeftFunc(line, unicode.IsSpace), "::") {
		return strings.Replace(line, "::", ": :", 1)
	}
	return line
}

// wrap breaks text at spaces. The first line starts with first, the others with rest.
func (t Terminal) wrap(text Text, first, rest string) string {
	var out strings.Builder
	var line Text
	prefix, used, breakable := first, 0, false
	flush := func() {
		if last := len(line) - 1; last >= 0 {
			line[last].Text = strings.TrimRight(line[last].Text, " ")
		}
		out.WriteString(prefix + t.paint(line) + "\n")
		line, prefix, used = nil, rest, 0
	}
	for _, s := range t.spans(text) {
		for word := range strings.SplitAfterSeq(s.Text, " ") {
			if word == "" {
				continue
			}
			if t.Width > 0 && breakable && word != " " && Columns(prefix)+used+Columns(strings.TrimSuffix(word, " ")) > t.Width {
				flush()
			}
			if last := len(line) - 1; last >= 0 && line[last].Style == s.Style {
				line[last].Text += word
			} else {
				line = append(line, Span{s.Style, word})
			}
			used, breakable = used+Columns(word), strings.HasSuffix(word, " ")
		}
	}
	flush()
	return out.String()
}

func (t Terminal) table(table Table, indent string) string {
	rows := append([][]Text{table.Head}, table.Rows...)
	widths := make([]int, len(table.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Columns(Defuse(cell.String())))
		}
	}
	var out strings.Builder
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if n == 0 {
				cell = Faint.Of(cell.String())
			}
			pad := strings.Repeat(" ", widths[i]-Columns(Defuse(cell.String())))
			if cells[i] = t.Line(cell) + pad; table.Numeric && i > 0 {
				cells[i] = pad + t.Line(cell)
			}
		}
		out.WriteString(strings.TrimRight(indent+strings.Join(cells, "  "), " ") + "\n")
	}
	return out.String()
}

// Columns is the width that text takes in a terminal.
func Columns(text string) int {
	n := 0
	for _, r := range text {
		switch {
		case r < 0x300:
			n++
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
