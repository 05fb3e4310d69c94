package source

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	word tokenKind = iota + 1
	mark
	quoted
	docLine // a Rust /// comment
)

// A token is src[start:end]. Brackets know their mate, and every token the bracket around it; -1 is none.
type token struct {
	kind         tokenKind
	start, end   int
	mate, parent int
}

// A file is a source file. Its tokens last only while it is searched.
type file struct {
	path, src string
	lang      language
	eol       string
	tokens    []token
}

func newFile(path, src string, buffer []token) *file {
	f := &file{path: path, src: src, lang: languageOf(path), eol: "\n", tokens: buffer[:0]}
	if i := strings.IndexByte(src, '\n'); i > 0 && src[i-1] == '\r' {
		f.eol = "\r\n"
	}
	f.lex()
	return f
}

// lex finds words, marks and string literals. It takes any input, in linear time.
func (f *file) lex() {
	parent := -1
	for i := len(f.src) - len(strings.TrimPrefix(f.src, bom)); i < len(f.src); {
		c := f.src[i]
		if c <= ' ' || c == '\\' {
			i++
			continue
		}
		kind, end := f.next(i)
		if kind != 0 {
			t := token{kind, i, end, -1, parent}
			switch {
			case kind != mark:
			case c == '(' || c == '[' || c == '{':
				parent = len(f.tokens)
			case (c == ')' || c == ']' || c == '}') && parent >= 0:
				f.tokens[parent].mate = len(f.tokens)
				t.mate, parent = parent, f.tokens[parent].parent
				t.parent = parent
			}
			f.tokens = append(f.tokens, t)
		}
		i = end
	}
}

// next reads the token at i. Its kind is zero for what is skipped.
func (f *file) next(i int) (tokenKind, int) {
	s := f.src
	if f.lang != yamlData {
		if form, ok := f.lang.opening(s[i:]); ok {
			end, closed := form.skip(s, i+len(form.open), 0)
			if !closed {
				return 0, end
			}
			return quoted, end
		}
	}
	switch c := s[i]; {
	case isWordByte(c):
		end := i + 1
		for end < len(s) && isWordByte(s[end]) {
			end++
		}
		return word, end
	case c == '#' && (f.lang == python || f.lang == yamlData):
		return 0, lineEnd(s, i)
	case f.lang == python || f.lang == yamlData:
	case c == '\'':
		return 0, skipCharacter(s, i)
	case c == '/':
		return f.slash(i)
	}
	return mark, i + 1
}

// slash reads a comment, a regular expression or a division.
func (f *file) slash(i int) (tokenKind, int) {
	rest := f.src[i:]
	switch {
	case f.lang == rust && strings.HasPrefix(rest, "///") && !strings.HasPrefix(rest, "////"):
		return docLine, lineEnd(f.src, i)
	case strings.HasPrefix(rest, "//"):
		return 0, lineEnd(f.src, i)
	case strings.HasPrefix(rest, "/*"):
		return 0, skipComment(f.src, i, f.lang == rust)
	case f.lang == javascript && f.wantsOperand():
		return word, skipRegexp(f.src, i)
	}
	return mark, i + 1
}

func (f *file) wantsOperand() bool {
	last := len(f.tokens) - 1
	return last < 0 || f.is(last, "return", "case", "typeof") || f.kind(last) == mark && !f.is(last, ")", "]", "}", "<")
}

func skipComment(s string, i int, nests bool) int {
	depth := 1
	for i += 2; i+1 < len(s); i++ {
		if s[i:i+2] == "*/" {
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		} else if nests && s[i:i+2] == "/*" {
			depth++
			i++
		}
	}
	return len(s)
}

func skipRegexp(s string, i int) int {
	inClass := false
	for i++; i < len(s) && s[i] != '\n'; i++ {
		switch s[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = s[i] == '['
		case '/':
			if !inClass {
				return i + 1
			}
		}
	}
	return min(i, len(s))
}

// skipCharacter passes a character literal, or just the quote of a Rust lifetime.
func skipCharacter(s string, i int) int {
	rest := s[i+1 : min(len(s), i+13)]
	if len(rest) > 2 && rest[0] == '\\' {
		if n := strings.IndexByte(rest[2:], '\''); n >= 0 {
			return i + n + 4
		}
	} else if n := strings.IndexByte(rest, '\''); n == 1 || n > 1 && n <= 4 && rest[0] >= 0x80 {
		return i + n + 2
	}
	return i + 1
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

// lineEnd is the offset of the line end at or after i.
func lineEnd(s string, i int) int {
	n := strings.IndexByte(s[i:], '\n')
	if n < 0 {
		return len(s)
	}
	return i + len(strings.TrimSuffix(s[i:i+n], "\r"))
}

func lineStart(s string, i int) int { return strings.LastIndexByte(s[:i], '\n') + 1 }

// indentAt is the indentation of the line that holds offset i.
func indentAt(s string, i int) string { return indentOf(s[lineStart(s, i):]) }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// The accessors below take any index, so that patterns need no bounds checks.

func (f *file) at(i int) token {
	if i < 0 || i >= len(f.tokens) {
		return token{mate: -1, parent: -1}
	}
	return f.tokens[i]
}

func (f *file) kind(i int) tokenKind { return f.at(i).kind }

func (f *file) text(i int) string {
	t := f.at(i)
	return f.src[t.start:t.end]
}

// is reports whether token i is one of the texts.
func (f *file) is(i int, texts ...string) bool {
	return slices.Contains(texts, f.text(i))
}

// reads reports whether the tokens from i on are the texts.
func (f *file) reads(i int, texts ...string) bool {
	for n, want := range texts {
		if f.text(i+n) != want {
			return false
		}
	}
	return true
}

// name is token i without its quotes.
func (f *file) name(i int) string {
	if f.kind(i) == quoted {
		return strings.Trim(f.text(i), "\"'`")
	}
	return f.text(i)
}

// gap is the space and comments before token i.
func (f *file) gap(i int) string {
	if f.kind(i) == 0 {
		return ""
	}
	return f.src[f.at(i-1).end:f.at(i).start]
}

func (f *file) startsLine(i int) bool { return i == 0 || strings.Contains(f.gap(i), "\n") }

// after is the token that follows i, or follows the brackets that i opens.
func (f *file) after(i int) int { return max(i, f.at(i).mate) + 1 }

// A span is a half-open range of tokens or bytes.
type span struct{ from, to int }

// items splits what the bracket at open holds at its commas.
func (f *file) items(open int) []span {
	var items []span
	from, end := open+1, f.at(open).mate
	for i := from; i <= end; i = f.after(i) {
		if i == end || f.is(i, ",") {
			if i > from {
				items = append(items, span{from, i})
			}
			from = i + 1
		}
	}
	return items
}
