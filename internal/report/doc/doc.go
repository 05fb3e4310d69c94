// Package doc is a small document model, with a renderer for Markdown, terminals and HTML.
// No text in a document is trusted: each renderer makes all of it inert, so callers never escape anything.
package doc

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style says what a stretch of text is, and leaves its look to the renderer.
type Style int

// The styles.
const (
	Plain Style = iota
	Code
	Strong
	Good
	Bad
	Warn
	Faint
	Deleted
	Inserted
)

// A Span is text in one style.
type Span struct {
	Style Style
	Text  string
}

// Of returns text in this style.
func (s Style) Of(text string) Text { return Text{{s, text}} }

// Text is one line of spans.
type Text []Span

// T joins strings and Texts. Anything else is printed as by [fmt.Sprint].
func T(parts ...any) Text {
	var t Text
	for _, part := range parts {
		if inner, ok := part.(Text); ok {
			t = append(t, inner...)
		} else if s := fmt.Sprint(part); s != "" {
			t = append(t, Span{Plain, s})
		}
	}
	return t
}

// Join puts sep between the texts that are not empty.
func Join(texts []Text, sep string) Text {
	var out Text
	for _, t := range texts {
		if len(out) > 0 && len(t) > 0 {
			out = append(out, Span{Plain, sep})
		}
		out = append(out, t...)
	}
	return out
}

// String is the text on one line, without styles or control characters.
func (t Text) String() string {
	var b strings.Builder
	for _, s := range t.tidy(func(Style) Style { return Plain }) {
		b.WriteString(s.Text)
	}
	return b.String()
}

// tidy puts the text on one line and merges the neighbours that restyle makes alike,
// so that a renderer sees whatever two spans spell together.
func (t Text) tidy(restyle func(Style) Style) Text {
	var out Text
	for _, s := range t {
		s = Span{restyle(s.Style), Line(s.Text)}
		switch last := len(out) - 1; {
		case s.Text == "":
		case last >= 0 && out[last].Style == s.Style:
			out[last].Text += s.Text
		default:
			out = append(out, s)
		}
	}
	return out
}

// A Block is a [Text] paragraph, a [Heading], a [Quote], a [List], a [Table] or a [Pre].
type Block interface{ block() }

// A Heading divides a section.
type Heading Text

// A Quote is set off from the text around it.
type Quote Text

// A List is bulleted.
type List []Item

// An Item is a list's entry, with lines of detail under it.
type Item struct {
	Text   Text
	Detail []Text
}

// A Table has a label in the first column of each row. Numeric aligns the others right.
type Table struct {
	Head    []Text
	Rows    [][]Text
	Numeric bool
}

// Pre is text whose lines are kept, such as a log.
type Pre string

func (Text) block()    {}
func (Heading) block() {}
func (Quote) block()   {}
func (List) block()    {}
func (Table) block()   {}
func (Pre) block()     {}

// A Section is the unit that is folded away or left out. With no blocks it renders as nothing.
type Section struct {
	Title  string
	Folded bool
	Blocks []Block
}

// Add appends the blocks that are not empty.
func (s *Section) Add(blocks ...Block) {
	for _, b := range blocks {
		if !empty(b) {
			s.Blocks = append(s.Blocks, b)
		}
	}
}

// AddUnder is [Section.Add] with a heading, if there is a heading and anything to put under it.
func (s *Section) AddUnder(heading Text, blocks ...Block) {
	var inner Section
	if inner.Add(blocks...); len(inner.Blocks) > 0 {
		s.Add(Heading(heading))
		s.Add(inner.Blocks...)
	}
}

func empty(b Block) bool {
	switch b := b.(type) {
	case Text:
		return len(b) == 0
	case Heading:
		return len(b) == 0
	case Quote:
		return len(b) == 0
	case List:
		return len(b) == 0
	case Table:
		return len(b.Rows) == 0
	case Pre:
		return strings.TrimSpace(string(b)) == ""
	}
	return true
}

// Line is [Lines] with each run of line ends and tabs turned into a space.
func Line(text string) string {
	text = Lines(text)
	if !strings.ContainsAny(text, "\n\t") {
		return text
	}
	var b strings.Builder
	gap := false
	for _, r := range text {
		isBreak := r == '\n' || r == '\t'
		if !isBreak && (!gap || r != ' ') {
			b.WriteRune(r)
			gap = false
		} else if !gap {
			b.WriteByte(' ')
			gap = true
		}
	}
	return b.String()
}

// Lines spells out control and invisible characters, as \x1b or \u202e, and keeps line ends and tabs.
// Dropping them would hide from a reviewer what the model is still sent.
func Lines(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case !hidden(r):
			b.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xFFFF:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return b.String()
}

func hidden(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	case r == '\u200c' || r == '\u200d': // joiners belong to ordinary Persian, Hindi and emoji
		return false
	}
	return r == 0xFFFE || r == 0xFFFF || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Clip shortens text to at most n characters, the last of them an ellipsis.
func Clip(text string, n int) string {
	count, cut := 0, 0
	for i := range text {
		if count++; count == n {
			cut = i
		} else if count > n {
			return text[:cut] + "…"
		}
	}
	return text
}
