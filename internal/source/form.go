package source

import "strings"

// A form is one way to write a string literal.
type form struct {
	lang        language
	open, close string
	// raw forms have no backslash escapes; multi forms may hold real line breaks.
	raw, multi bool
	// code opens an interpolation: "${", or as many "{" as it takes.
	code string
	// verbs is '%' or '{' if the literal is given to a formatting function.
	verbs byte
	// block forms start on a new line, and the compiler strips their margin.
	block  bool
	margin string
	// tag marks a value inside a Go struct tag, and commas the dialect in which a comma ends it.
	tag, commas bool
}

// maxNesting limits templates inside templates.
const maxNesting = 50

// opening reports the form of the literal that s starts with.
func (l language) opening(s string) (form, bool) {
	switch s[0] {
	case '"', '\'', '`', 'r', 'R', 'f', 'F', 'u', 'U', 'b', 'B', '$', '@':
	default:
		return form{}, false
	}
	switch {
	case l == python:
		return pythonOpening(s)
	case l == csharp:
		return csharpOpening(s)
	case l == rust:
		return rustOpening(s)
	case l == java && strings.HasPrefix(s, `"""`):
		return form{lang: l, open: `"""`, close: `"""`, multi: true, block: true}, true
	case s[0] == '"' || s[0] == '\'' && l == javascript:
		return form{lang: l, open: s[:1], close: s[:1]}, true
	case s[0] == '`' && l == golang:
		return form{lang: l, open: "`", close: "`", multi: true, raw: true}, true
	case s[0] == '`' && l == javascript:
		return form{lang: l, open: "`", close: "`", multi: true, code: "${"}, true
	}
	return form{}, false
}

// leading counts the bytes of set that s starts with, up to a limit that keeps lexing linear.
func leading(s, set string) int {
	n := 0
	for n < min(len(s), 255) && strings.IndexByte(set, s[n]) >= 0 {
		n++
	}
	return n
}

func pythonOpening(s string) (form, bool) {
	n := leading(s, "rRfFuUbB")
	if n > 2 || n == len(s) || s[n] != '"' && s[n] != '\'' {
		return form{}, false
	}
	m := form{lang: python, close: s[n : n+1], raw: strings.ContainsAny(s[:n], "rR")}
	if strings.HasPrefix(s[n:], `"""`) || strings.HasPrefix(s[n:], "'''") {
		m.close, m.multi = s[n:n+3], true
	}
	if strings.ContainsAny(s[:n], "fF") {
		m.code = "{"
	}
	m.open = s[:n+len(m.close)]
	return m, true
}

func csharpOpening(s string) (form, bool) {
	n := leading(s, "$@")
	quotes := leading(s[n:], `"`)
	if quotes == 0 {
		return form{}, false
	}
	m := form{lang: csharp, close: `"`, code: strings.Repeat("{", strings.Count(s[:n], "$"))}
	if strings.Contains(s[:n], "@") {
		m.raw, m.multi = true, true
	} else if quotes >= 3 {
		rest := s[n+quotes:]
		m.close, m.raw = s[n:n+quotes], true
		m.block = leading(rest[leading(rest, " \t"):], "\r\n") > 0
		m.multi = m.block
	}
	m.open = s[:n+len(m.close)]
	return m, true
}

func rustOpening(s string) (form, bool) {
	if s[0] == '"' {
		return form{lang: rust, open: `"`, close: `"`, multi: true}, true
	}
	rest, ok := strings.CutPrefix(strings.TrimPrefix(s, "b"), "r")
	n := leading(rest, "#")
	if !ok || !strings.HasPrefix(rest[n:], `"`) {
		return form{}, false
	}
	return form{lang: rust, open: s[:len(s)-len(rest)+n+1], close: `"` + rest[:n], multi: true, raw: true}, true
}

// verbatim reports a C# @"..." literal, in which a quote is doubled.
func (m *form) verbatim() bool { return m.lang == csharp && m.raw && m.close == `"` }

// doublesBraces reports whether {{ stands for one brace.
func (m *form) doublesBraces() bool {
	return m.verbs == '{' || m.code == "{" && (m.lang == python || m.close == `"`)
}

// opensCode reports whether an interpolation starts at s.
func (m *form) opensCode(s string) bool {
	return m.code != "" && strings.HasPrefix(s, m.code) && !strings.HasPrefix(s[len(m.code):], "{") ||
		m.code == "${" && strings.HasPrefix(s, m.code)
}

// skip finds the end of the literal whose body starts at i.
func (m *form) skip(s string, i, depth int) (end int, closed bool) {
	for i < len(s) {
		switch c := s[i]; {
		case c == m.close[0] && m.verbatim() && strings.HasPrefix(s[i:], `""`):
			i += 2
		case c == m.close[0] && strings.HasPrefix(s[i:], m.close):
			return i + len(m.close), true
		case c == '\n' && !m.multi:
			return i, false
		case c == '\\' && (!m.raw || m.lang == python):
			if i++; strings.HasPrefix(s[i:], "\r\n") {
				i += 2
			} else if m.code != "{" || !strings.HasPrefix(s[i:], "{") {
				i++
			}
		case c == '{' && m.doublesBraces() && strings.HasPrefix(s[i:], "{{"):
			i += 2
		case (c == '{' || c == '$') && m.opensCode(s[i:]):
			i = m.lang.skipCode(s, i, depth+1)
		default:
			i++
		}
	}
	return len(s), false
}

// skipCode passes the interpolation at i.
func (l language) skipCode(s string, i, depth int) int {
	for braces := 0; i < len(s) && depth < maxNesting; {
		if m, ok := l.opening(s[i:]); ok {
			i, _ = m.skip(s, i+len(m.open), depth)
			continue
		}
		switch i++; s[i-1] {
		case '{':
			braces++
		case '}':
			if braces--; braces <= 0 {
				return i
			}
		case '/':
			if l == javascript && i > 1 && s[i-2] == '(' {
				i = skipRegexp(s, i-1)
			}
		}
	}
	return len(s)
}
