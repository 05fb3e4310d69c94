package source

import (
	"errors"
	"strings"
)

var (
	errInvisible = errors.New("the new text holds an invisible character, which a doc comment cannot escape")
	errDocTest   = errors.New("the new text holds a code block, which cargo would run as a test in a doc comment")
)

func (f *file) literalExpr(token int, l *literal) *expr {
	return &expr{token: token, offset: l.from, value: l.value, holes: l.holes, write: func(at span, text string) (Splice, error) {
		return f.writeLiteral(*l, at, text), nil
	}}
}

// writeLiteral changes only the range if it can, so that edits to several parts of a docstring do not collide.
func (f *file) writeLiteral(l literal, at span, text string) Splice {
	var places []span
	l.decode(f.src, &places)
	whole := l.value[:at.from] + text + l.value[at.to:]
	m := l.fitted(whole, f.eol)
	if m != l.form || m.block || len(places) == 0 {
		return f.splice(l.span, m.quote(whole, l.holes, f.eol))
	}
	where := span{places[len(places)-1].to, places[len(places)-1].to}
	if at.from < len(places) {
		where = span{places[at.from].from, places[at.from].from}
	}
	if at.to > at.from {
		where.to = places[at.to-1].to
	}
	holes, old := l.holes[strings.Count(l.value[:at.from], holeByte):], f.src[where.from:where.to]
	if m.lang == rust && !m.raw && (!strings.Contains(old, "\n") || continuation(old, f.eol, rust) != "") {
		m.multi = false // its line breaks are written \n
	}
	if joint := continuation(old, f.eol, m.lang); joint != "" && !m.raw {
		return f.splice(where, f.continued(&m, text, holes, where, joint))
	}
	code := m.encode(text, holes, f.eol)
	if m.lang == rust && !m.raw && leading(code, " \t\r\n") > 0 && strings.Contains(f.src[l.from:where.from], `\`+f.eol) {
		return f.splice(l.span, m.quote(whole, l.holes, f.eol)) // the continuation before it would eat the space
	}
	return f.splice(where, code)
}

// continuation finds a backslash that continues a literal on the next line, with the indentation that Rust skips.
func continuation(code, eol string, lang language) string {
	before, after, ok := strings.Cut(code, `\`+eol)
	if !ok || strings.HasSuffix(before, `\`) {
		return ""
	}
	if lang == rust {
		return `\` + eol + indentOf(after)
	}
	return `\` + eol
}

// continued encodes text over lines that the joint connects, as wide as those it replaces.
func (f *file) continued(m *form, text string, holes []hole, where span, joint string) string {
	text, holes = withoutDropped(text, holes)
	limit := rightEdge(f.src, where) - len(`\`)
	var b strings.Builder
	for i, line := range wrap(text, limit-column(f.src, where.from), limit-column(joint, len(joint)), false) {
		if i > 0 && leading(line, " \t\n") == 0 && !strings.HasSuffix(b.String(), "\n") {
			b.WriteString(joint)
		}
		b.WriteString(m.encode(line, holes, f.eol))
		holes = holes[strings.Count(line, holeByte):]
	}
	return b.String()
}

// docComment reads the Rust /// lines from token i on.
func (f *file) docComment(i int) *expr {
	at := span{f.at(i).start, 0}
	var lines []string
	for n := i; f.kind(n) == docLine; n++ {
		lines, at.to = append(lines, strings.TrimPrefix(f.text(n)[3:], " ")), f.at(n).end
	}
	e := &expr{token: i, offset: at.from, value: strings.Join(lines, "\n")}
	e.write = func(part span, text string) (Splice, error) {
		if strings.ContainsFunc(text, invisible) {
			return Splice{}, errInvisible
		}
		whole := e.value[:part.from] + text + e.value[part.to:]
		if hasCodeBlock(whole) && !hasCodeBlock(e.value) {
			return Splice{}, errDocTest
		}
		lines := strings.Split(whole, "\n")
		for i, line := range lines {
			if lines[i] = "///"; line != "" {
				lines[i] += " " + line
			}
		}
		return f.splice(at, strings.Join(lines, f.eol+indentAt(f.src, at.from))), nil
	}
	return e
}

func hasCodeBlock(doc string) bool {
	doc = "\n\n" + doc
	return strings.Contains(doc, "```") || strings.Contains(doc, "~~~") || strings.Contains(doc, "\n\n    ") || strings.Contains(doc, "\n\n\t")
}
