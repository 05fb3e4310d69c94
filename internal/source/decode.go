package source

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// In a decoded value these bytes, which UTF-8 never holds, stand for a part that the program computes,
// and for the place of one that a rewrite removes.
const (
	holeByte    = "\xff"
	droppedByte = "\xfe"
)

// A hole is a computed part of a text.
type hole struct {
	// code is the hole as written.
	code string
	// form is that of the literal around it, or nil for an operand between literals.
	form *form
	// constant holes may be dropped: their text is the same however the server is set up.
	constant bool
}

func isConstantName(code string) bool {
	name := strings.TrimSuffix(strings.TrimLeft(code, "${"), "}")
	name = name[strings.LastIndexByte(name, '.')+1:]
	return len(name) > 1 && leading(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == len(name) &&
		!strings.ContainsAny(code, " ?(|[") && !strings.Contains(code, "env.")
}

// A literal is a string literal, at span in the file, with its value.
type literal struct {
	form
	span
	value string
	holes []hole
}

func (f *file) literal(i int, verbs byte) *literal {
	t := f.at(i)
	m, _ := f.lang.opening(f.src[t.start:])
	m.verbs = verbs
	l := &literal{form: m, span: span{t.start, t.end}}
	l.decode(f.src, nil)
	return l
}

// body is the range between the delimiters. For a block it also sets the margin.
func (l *literal) body(src string) span {
	b := span{l.from + len(l.open), l.to - len(l.close)}
	first := strings.IndexByte(src[b.from:b.to], '\n')
	if !l.block || first < 0 {
		return b
	}
	b.from += first + 1
	last := lineStart(src, b.to)
	l.margin = indentOf(src[last:b.to])
	if l.lang == csharp {
		return span{b.from, max(b.from, len(strings.TrimSuffix(src[:last-1], "\r")))}
	}
	for line := range strings.Lines(src[b.from:b.to]) {
		if indent := indentOf(line); strings.TrimSpace(line) != "" && len(indent) < len(l.margin) {
			l.margin = indent
		}
	}
	return b
}

// decode sets the value and holes. If places is not nil, it gets the source range of each byte of the value.
func (l *literal) decode(src string, places *[]span) {
	b := l.body(src)
	l.holes = nil
	if body := src[b.from:b.to]; places == nil && !l.block && !strings.ContainsAny(body, "\\\r\"{}%") {
		l.value = body
		return
	}
	var value strings.Builder
	src = src[:b.to]
	for i := b.from; i < b.to; {
		if l.block && src[i-1] == '\n' {
			if i += min(len(l.margin), len(indentOf(src[i:]))); i == b.to {
				break
			}
		}
		text, n := l.atom(src[i:])
		value.WriteString(text)
		for k := 0; places != nil && k < len(text); k++ {
			*places = append(*places, span{i, i + n})
		}
		i += n
	}
	l.value = value.String()
}

// atom decodes the first character, escape or hole of s, and says how many bytes it took.
func (l *literal) atom(s string) (string, int) {
	c := s[0]
	doubled := len(s) > 1 && s[1] == c
	switch {
	case c == '\r' && strings.HasPrefix(s, "\r\n") && l.lang != csharp:
		return "\n", 2
	case c == '\\' && l.commas && strings.HasPrefix(s, `\\,`):
		return ",", 3
	case c == '\\' && !l.raw && len(s) > 1:
		return l.escape(s)
	case doubled && (c == '"' && l.verbatim() || c == '%' && l.verbs == '%' || (c == '{' || c == '}') && l.doublesBraces()):
		return s[:1], 2
	case l.opensCode(s):
		n := l.lang.skipCode(s, 0, 0)
		l.holes = append(l.holes, hole{s[:n], &l.form, isConstantName(s[:n])})
		return holeByte, n
	case c == l.verbs && c != 0:
		return l.verb(s)
	case (c == ' ' || c == '\t') && l.block && l.lang == java:
		n := len(indentOf(s))
		if n == len(s) || s[n] == '\n' || s[n] == '\r' {
			return "", n
		}
		return s[:n], n
	}
	return s[:1], 1
}

// verb reads a placeholder such as %-3d, %(name)s or {0}.
func (l *literal) verb(s string) (string, int) {
	if l.lang == java && strings.HasPrefix(s, "%n") {
		return "\n", 2
	}
	n := 1 + strings.IndexByte(s[:min(len(s), 80)], '}')
	if l.verbs == '%' {
		n = 1
		if strings.HasPrefix(s, "%(") {
			n += max(0, strings.IndexByte(s[:min(len(s), 80)], ')'))
		}
		n += leading(s[n:], "+-#0123456789.*[]$,") + 1
	}
	if n == 0 || n > len(s) || s[n-1] >= utf8.RuneSelf {
		return s[:1], 1
	}
	l.holes = append(l.holes, hole{code: s[:n], form: &l.form})
	return holeByte, n
}

// escape decodes the backslash escape that s starts with.
func (l *literal) escape(s string) (string, int) {
	switch c := s[1]; {
	case c == '\n' || c == '\r':
		if l.lang == rust {
			return "", len(s) - len(strings.TrimLeft(s[1:], " \t\r\n"))
		}
		if strings.HasPrefix(s[1:], "\r\n") {
			return "", 3
		}
		return "", 2
	case c == 's' && l.lang == java:
		return " ", 2
	case c == 'x':
		return l.number(s, 2, 2, 16)
	case c == 'U' && l.lang != javascript:
		return l.number(s, 2, 8, 16)
	case c == 'u' && strings.HasPrefix(s[2:], "{"):
		text, n := l.number(s, 3, 6, 16)
		return text, min(n+1, len(s))
	case c == 'u':
		return l.number(s, 2, 4, 16)
	case c >= '0' && c <= '7':
		return l.number(s, 1, 3, 8)
	case strings.IndexByte("abfnrtv", c) >= 0 && (c != 'a' || l.lang != javascript):
		i := strings.IndexByte("abfnrtv", c)
		return "\a\b\f\n\r\t\v"[i : i+1], 2
	case l.lang == python && c != '\\' && c != '"' && c != '\'':
		return `\`, 1
	}
	return s[1:2], 2
}

// number decodes an escape of up to width digits from s[at:], joining a surrogate pair.
func (l *literal) number(s string, at, width, base int) (string, int) {
	read := func(s string) (rune, int) {
		digits := "0123456789abcdefABCDEF"
		if base == 8 {
			digits = digits[:8]
		}
		n := min(width, leading(s[at:], digits))
		v, _ := strconv.ParseInt(s[at:at+n], base, 32)
		return rune(v), at + n
	}
	r, n := read(s)
	if utf16.IsSurrogate(r) && width == 4 && strings.HasPrefix(s[n:], `\u`) {
		low, more := read(s[n:])
		r, n = utf16.DecodeRune(r, low), n+more
	}
	if l.lang == golang && width < 4 && r >= utf8.RuneSelf && r < rune(droppedByte[0]) {
		return string([]byte{byte(r)}), n
	}
	return string(r), n
}
