package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// invisible reports characters that are written as escapes, because they end a line for some
// compiler or let source read differently from how it runs.
func invisible(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// holds reports whether the form can express the value.
func (m *form) holds(value, eol string) bool {
	if m.block && strings.ContainsFunc(value, func(r rune) bool { return invisible(r) || r > ' ' && unicode.IsSpace(r) }) {
		return false // at the edge of a line such a space is stripped, in Java even when escaped
	}
	if !m.raw {
		return true
	}
	value = strings.ReplaceAll(value, droppedByte, "")
	breaks := strings.Contains(value, "\n")
	if strings.ContainsFunc(value, invisible) || breaks && (!m.multi || m.lang == csharp && eol != "\n") {
		return false
	}
	switch {
	case m.lang == golang || m.verbatim():
		return true
	case m.lang == python:
		q := m.close[:1]
		return !strings.Contains(value, m.close) && !strings.HasPrefix(value, q) && !strings.HasSuffix(value, q) &&
			!strings.HasSuffix(value, `\`) && !strings.Contains(value, `\`+holeByte)
	case m.lang == csharp:
		return !strings.Contains(value, m.close) && (m.code == "" || !strings.ContainsAny(value, "{}")) &&
			value != "" && (m.block || value[0] != '"' && value[len(value)-1] != '"')
	}
	return !strings.Contains(value, m.close)
}

// fitted is the form nearest to m that holds the value.
func (m form) fitted(value, eol string) form {
	for m.lang == rust && m.raw && strings.Contains(strings.ReplaceAll(value, droppedByte, ""), m.close) && len(m.close) < 200 {
		m.close += "#"
		m.open = "r" + m.close[1:] + `"`
	}
	if m.holds(value, eol) {
		return m
	}
	if m.raw = false; m.lang == python {
		m.open = strings.NewReplacer("r", "", "R", "").Replace(m.open)
		return m
	}
	m.open, m.close, m.multi, m.block, m.margin = `"`, `"`, false, false, ""
	if m.code != "" {
		m.open, m.code = `$"`, "{"
	}
	return m
}

// quote writes a whole literal. The form must hold the value.
func (m *form) quote(value string, holes []hole, eol string) string {
	body := m.encode(value, holes, eol)
	if !m.block {
		return m.open + body + m.close
	}
	if !strings.HasPrefix(value, "\n") {
		body = m.margin + body
	}
	if m.lang == csharp {
		body += eol + m.margin
	}
	return m.open + eol + body + m.close
}

// encode writes the value as the inside of a literal, with each hole's code in its place.
func (m *form) encode(value string, holes []hole, eol string) string {
	value, holes = withoutDropped(value, holes)
	var b strings.Builder
	for i := 0; i < len(value); {
		r, n := utf8.DecodeRuneInString(value[i:])
		if value[i] == holeByte[0] {
			b.WriteString(m.holeCode(holes[0]))
			holes = holes[1:]
		} else {
			b.WriteString(m.character(r, value[:i], value[i+n:], eol))
		}
		i += n
	}
	return b.String()
}

// holeCode writes a hole, whose literal may have had to change from $$"""{{x}}""" to $"{x}".
func (m *form) holeCode(h hole) string {
	if extra := len(h.form.code) - len(m.code); m.lang == csharp && extra > 0 && len(h.code) > 2*extra {
		return h.code[extra : len(h.code)-extra]
	}
	return h.code
}

// withoutDropped removes the holes that the value marks as dropped.
func withoutDropped(value string, holes []hole) (string, []hole) {
	if !strings.Contains(value, droppedByte) {
		return value, holes
	}
	holes = slices.Clone(holes)
	kept := 0
	for _, c := range []byte(value) {
		switch c {
		case holeByte[0]:
			kept++
		case droppedByte[0]:
			holes = slices.Delete(holes, kept, kept+1)
		}
	}
	return strings.ReplaceAll(value, droppedByte, ""), holes
}

// character writes r, which stands between before and after.
func (m *form) character(r rune, before, after, eol string) string {
	s := string(r)
	switch {
	case r == '%' && m.verbs == '%', (r == '{' || r == '}') && m.doublesBraces(), r == '"' && m.verbatim():
		return s + s
	case r == '\n' && m.multi && strings.HasPrefix(after, "\n"):
		return eol
	case r == '\n' && m.multi:
		return eol + m.margin
	case r == '`' && m.lang == golang && m.raw:
		return "` + \"`\" + `"
	case m.raw:
		return s
	case r == '\\':
		return `\\`
	case r == '\n' || r == '\r' || r == '\t' && (!m.multi || m.block):
		return `\` + string("nrt"[strings.IndexRune("\n\r\t", r)])
	case r == '`' && m.tag:
		return `\x60`
	case r == ',' && m.commas:
		return `\\,`
	case r == '$' && m.code == "${" && strings.HasPrefix(after, "{"):
		return `\$`
	case s == m.close, s == m.close[:1] && (before == "" || after == "" || strings.HasPrefix(after, s)):
		return `\` + s
	case r == ' ' && m.block && (strings.Trim(before, "\n") == "" || after == "" || after[0] == '\n'):
		return `\s` // Java strips these
	case invisible(r):
		return m.lang.codePoint(r)
	}
	return s
}

func (l language) codePoint(r rune) string {
	switch {
	case l == rust:
		return fmt.Sprintf(`\u{%x}`, r)
	case r <= 0xFFFF:
		return fmt.Sprintf(`\u%04x`, r)
	case l == golang || l == python || l == yamlData:
		return fmt.Sprintf(`\U%08x`, r)
	}
	high, low := utf16.EncodeRune(r)
	return fmt.Sprintf(`\u%04x\u%04x`, high, low)
}
