package udiff

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Op says what became of a [Span].
type Op int

// The operations of a word diff.
const (
	Keep Op = iota
	Delete
	Insert
)

// A Span is a piece of a word diff.
type Span struct {
	Op   Op
	Text string
}

// Words compares two texts word by word. The Keep and Delete spans spell old, the Keep and Insert spans new.
// A stray word that two rewritten passages happen to share is not kept, since it would chop them up.
func Words(old, new string) []Span { //nolint:revive // the names say it best
	a, b := words(old), words(new)
	var spans []Span
	add := func(op Op, tokens []string) {
		if len(tokens) > 0 {
			spans = append(spans, Span{op, strings.Join(tokens, "")})
		}
	}
	at := 0
	for _, c := range absorb(compare(a, b), a) {
		add(Keep, a[at:c.a0])
		add(Delete, a[c.a0:c.a1])
		add(Insert, b[c.b0:c.b1])
		at = c.a1
	}
	add(Keep, a[at:])
	return spans
}

// absorb joins changes that only a scrap of common text separates.
func absorb(changes []change, a []string) []change {
	var out []change
	for _, c := range changes {
		for len(out) > 0 {
			prev := out[len(out)-1]
			gap := a[prev.a1:c.a0]
			n := len(strings.Fields(strings.Join(gap, "")))
			if n > 0 && (n > 2 || len(gap) >= min(prev.size(), c.size())) {
				break
			}
			c.a0, c.b0, out = prev.a0, prev.b0, out[:len(out)-1]
		}
		out = append(out, c)
	}
	return out
}

func (c change) size() int { return max(c.a1-c.a0, c.b1-c.b0) }

// words splits text into words, runs of white space and single marks.
func words(text string) []string {
	var out []string
	for text != "" {
		r, n := utf8.DecodeRuneInString(text)
		if kind := class(r); kind != 0 {
			if n = strings.IndexFunc(text, func(r rune) bool { return class(r) != kind }); n < 0 {
				n = len(text)
			}
		}
		out, text = append(out, text[:n]), text[n:]
	}
	return out
}

func class(r rune) byte {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return 0 // written without spaces
	case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_':
		return 'w'
	}
	return 0
}
