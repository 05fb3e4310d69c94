package doc

import (
	"html"
	"strings"
	"unicode"
)

// gap is a zero-width space. GitHub looks for mentions, references and emoji after rendering,
// where a backslash is long gone, so only a real character can break them up.
const gap = "&#8203;"

// Markdown renders the section as GitHub Flavored Markdown, without a final line end.
func (s Section) Markdown() string {
	var parts []string
	for _, b := range s.Blocks {
		parts = append(parts, blockMarkdown(b))
	}
	body := strings.Join(parts, "\n\n")
	switch {
	case body == "" || s.Title == "":
		return body
	case s.Folded:
		return Details(s.Title, body)
	}
	return "#### " + Inline(s.Title) + "\n\n" + body
}

// Details folds trusted Markdown away under a title.
func Details(title, markdown string) string {
	title = strings.NewReplacer("@", "@"+gap, "#", "#"+gap, ":", ":"+gap).Replace(
		strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(Line(title)))
	return "<details><summary>" + title + "</summary>\n\n" + markdown + "\n\n</details>"
}

func blockMarkdown(b Block) string {
	var lines []string
	switch b := b.(type) {
	case Text:
		return b.Markdown()
	case Heading:
		return "##### " + Text(b).Markdown()
	case Quote:
		return "> " + Text(b).Markdown()
	case Pre:
		return Fence("text", Lines(string(b)))
	case List:
		for _, item := range b {
			lines = append(lines, "- "+item.Text.Markdown())
			for _, detail := range item.Detail {
				lines = append(lines, "  - "+detail.Markdown())
			}
		}
	case Table:
		align := " :-- |"
		if b.Numeric {
			align = " --: |"
		}
		lines = append(lines, rowMarkdown(b.Head), "| :-- |"+strings.Repeat(align, len(b.Head)-1))
		for _, row := range b.Rows {
			lines = append(lines, rowMarkdown(row))
		}
	}
	return strings.Join(lines, "\n")
}

func rowMarkdown(cells []Text) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("| " + cell.Markdown() + " ")
	}
	return b.String() + "|"
}

// Markdown renders the text as one line that is safe anywhere outside code and raw HTML.
func (t Text) Markdown() string {
	spans := t.tidy(func(s Style) Style {
		switch s {
		case Bad, Warn:
			return Strong
		case Good, Faint:
			return Plain
		}
		return s
	})
	var b strings.Builder
	for i, s := range spans {
		switch s.Style {
		case Code:
			b.WriteString(codeMarkdown(s.Text))
		case Strong:
			before := i == 0 || spans[i-1].Style == Plain && strings.HasSuffix(spans[i-1].Text, " ")
			after := i == len(spans)-1 || spans[i+1].Style == Plain && strings.HasPrefix(spans[i+1].Text, " ")
			if before && after && strings.TrimSpace(s.Text) == s.Text {
				b.WriteString("**" + escape(s.Text) + "**")
			} else {
				b.WriteString("<b>" + escape(s.Text) + "</b>") // asterisks would not count as emphasis here
			}
		case Deleted:
			b.WriteString("<del>" + escape(s.Text) + "</del>")
		case Inserted:
			b.WriteString("<b>" + escape(s.Text) + "</b>") // <ins> looks like a link, and its line hides underscores
		default:
			b.WriteString(escape(s.Text))
		}
	}
	line := strings.TrimSpace(b.String())
	// At the start of a line these would open a list, a rule, a heading or a table's rule.
	rest := strings.TrimLeft(line, "0123456789")
	switch digits := line[:len(line)-len(rest)]; {
	case digits == "" && strings.IndexAny(line, "-+=:") == 0:
		return `\` + line
	case digits != "" && strings.IndexAny(rest, ".)") == 0 && (len(rest) == 1 || rest[1] == ' '):
		return digits + `\` + rest
	}
	return line
}

// Inline makes text inert on one line of Markdown, in a paragraph, a list or a table.
func Inline(text string) string { return Plain.Of(text).Markdown() }

// codeMarkdown keeps backticks for tame text, since the comment's source is also read by people and by programs.
func codeMarkdown(text string) string {
	if strings.ContainsAny(text, "`|<") || strings.TrimSpace(text) != text {
		return "<code>" + escape(text) + "</code>"
	}
	return "`" + text + "`"
}

func escape(text string) string {
	runes := []rune(text)
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return 0
		}
		return unicode.ToLower(runes[i])
	}
	word := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var b strings.Builder
	for i, r := range runes {
		next := at(i + 1)
		switch {
		case r == '<' || r == '>' || r == '&':
			b.WriteString(html.EscapeString(string(r)))
		case r == '|':
			b.WriteString("&#124;")
		case r == '\\': // doubled, it would still escape a table's next bar for some parsers
			b.WriteString("&#92;")
		case r == '#':
			b.WriteString(`\#` + gap)
		case strings.ContainsRune("`*[]~$", r), r == '_' && (!word(at(i-1)) || !word(next)):
			b.WriteString(`\` + string(r))
		case r == '@',
			r == ':' && next != ' ' && next != 0 && !word(at(i-1)),                // :emoji:
			r == ':' && next == '/',                                               // https://
			r == '-' && at(i-1) == 'h' && at(i-2) == 'g' && unicode.IsDigit(next): // GH-1
			b.WriteString(string(r) + gap)
		case r == '.' && at(i-1) == 'w' && at(i-2) == 'w' && at(i-3) == 'w':
			b.WriteString(gap + ".")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Fence puts text, unchanged, in a code block that it cannot close. It has no final line end, and must start a line.
func Fence(lang, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	lang = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, lang)
	fence := strings.Repeat("`", longest+1)
	return fence + lang + "\n" + text + fence
}
