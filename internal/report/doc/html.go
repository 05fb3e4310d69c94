package doc

import (
	"html"
	"strings"
)

var tags = [...][2]string{
	Code:     {"<code>", "</code>"},
	Strong:   {"<b>", "</b>"},
	Good:     {`<span class="good">`, "</span>"},
	Bad:      {`<b class="bad">`, "</b>"},
	Warn:     {`<b class="warn">`, "</b>"},
	Faint:    {`<span class="faint">`, "</span>"},
	Deleted:  {"<del>", "</del>"},
	Inserted: {"<ins>", "</ins>"},
}

// HTML renders the text as the content of an element.
func (t Text) HTML() string {
	var b strings.Builder
	for _, s := range t.tidy(func(s Style) Style { return s }) {
		b.WriteString(tags[s.Style][0] + html.EscapeString(s.Text) + tags[s.Style][1])
	}
	return b.String()
}

// LinesHTML renders text as the content of an element that keeps line ends.
func LinesHTML(text string) string { return html.EscapeString(Lines(text)) }

// HTML renders the section as one element, never folded.
func (s Section) HTML() string {
	if len(s.Blocks) == 0 {
		return ""
	}
	var body strings.Builder
	for _, b := range s.Blocks {
		body.WriteString(BlockHTML(b))
	}
	return "<section><h2>" + T(s.Title).HTML() + "</h2>\n" + body.String() + "</section>\n"
}

// BlockHTML renders one block. An empty block is nothing.
func BlockHTML(b Block) string {
	if empty(b) {
		return ""
	}
	var out strings.Builder
	switch b := b.(type) {
	case Text:
		return "<p>" + b.HTML() + "</p>\n"
	case Heading:
		return "<h3>" + Text(b).HTML() + "</h3>\n"
	case Quote:
		return "<blockquote>" + Text(b).HTML() + "</blockquote>\n"
	case Pre:
		return "<pre>" + LinesHTML(string(b)) + "</pre>\n"
	case List:
		out.WriteString("<ul>\n")
		for _, item := range b {
			out.WriteString("<li>" + item.Text.HTML())
			for _, detail := range item.Detail {
				out.WriteString(`<div class="detail">` + detail.HTML() + "</div>")
			}
			out.WriteString("</li>\n")
		}
		out.WriteString("</ul>\n")
	case Table:
		class := "text"
		if b.Numeric {
			class = "numeric"
		}
		out.WriteString(`<div class="scroll"><table class="` + class + `">` + rowHTML("th", b.Head))
		for _, row := range b.Rows {
			out.WriteString(rowHTML("td", row))
		}
		out.WriteString("</table></div>\n")
	}
	return out.String()
}

func rowHTML(tag string, cells []Text) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("<" + tag + ">" + cell.HTML() + "</" + tag + ">")
	}
	return "<tr>" + b.String() + "</tr>\n"
}
