package source

import (
	"iter"
	"strings"
)

// An expr is a stretch of source that makes one text.
type expr struct {
	// token is where it starts among the tokens, offset where in the file.
	token, offset int
	value         string
	holes         []hole
	// docstring marks text that a framework may dedent and cut into parts. Its lines are indented by indent.
	docstring bool
	indent    string
	// write replaces a range of the value. The new text has a hole or dropped byte for each hole in the range.
	write func(at span, text string) (Splice, error)
	// mark, if set, adds a marker with a smaller change than write would make.
	mark func(marker string) Splice
}

// exprs yields the texts in the file. Most are short, lone literals: it passes over those that keep turns down.
func (f *file) exprs(keep func(text string) bool) iter.Seq[*expr] {
	if f.lang == yamlData {
		return f.yamlScalars
	}
	return func(yield func(*expr) bool) {
		taken := map[int]bool{}
		for i, t := range f.tokens {
			var found []*expr
			switch {
			case t.kind == docLine && f.kind(i-1) != docLine:
				found = append(found, f.docComment(i))
			case t.kind != quoted || taken[i]:
			case f.isTag(i):
				found = f.tagValues(i)
			default:
				c := f.joinAround(i, taken)
				if text, lone := f.loneText(i); c == nil && lone && !keep(text) {
					continue
				}
				if c == nil {
					c = f.sumAround(i, taken)
				}
				found = append(found, f.chainExpr(c))
			}
			for _, e := range found {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// loneText returns the literal at i if it stands alone and needs no decoding.
func (f *file) loneText(i int) (string, bool) {
	code := f.text(i)
	text := code[1 : len(code)-1]
	return text, code[0] == code[len(code)-1] && !strings.ContainsAny(text, "\\\"'{}%\n") &&
		!f.is(i-1, "+") && !f.is(i+1, "+") && f.kind(i+1) != quoted
}

// A chain is operands joined by + or adjacency, or the items of a list joined with glue.
type chain struct {
	operands []span
	list     bool
	glue     string
	verbs    byte
}

// sumAround reads the concatenation whose first literal is token i.
func (f *file) sumAround(i int, taken map[int]bool) *chain {
	c := &chain{}
	first := i
	for f.is(first-1, "+") && f.operandStart(first-2) >= 0 {
		first = f.operandStart(first - 2)
	}
	if first < i {
		c.operands = append(c.operands, span{first, i - 1})
	}
	c.operands = append(c.operands, span{i, i + 1})
	for at := i + 1; ; at = c.operands[len(c.operands)-1].to {
		switch {
		case f.is(at, "+") && f.operandEnd(at+1) > at+1:
			c.add(f, span{at + 1, f.operandEnd(at + 1)}, taken)
		case f.adjacent(at):
			c.add(f, span{at, at + 1}, taken)
		default:
			c.verbs = f.verbsOf(first, at)
			return c
		}
	}
}

// add appends an operand. Computed ones in a row become one, since nothing shows where their texts meet.
func (c *chain) add(f *file, s span, taken map[int]bool) {
	last := len(c.operands) - 1
	if f.isLiteral(s) {
		taken[s.from] = true
	} else if last >= 0 && !f.isLiteral(c.operands[last]) {
		c.operands[last].to = s.to
		return
	}
	c.operands = append(c.operands, s)
}

func (f *file) isLiteral(s span) bool { return s.to == s.from+1 && f.kind(s.from) == quoted }

// adjacent reports whether Python joins the literal at i to the one before it.
func (f *file) adjacent(i int) bool {
	return f.lang == python && f.kind(i) == quoted && f.kind(i-1) == quoted &&
		(f.at(i).parent >= 0 || !f.startsLine(i) || strings.HasPrefix(strings.TrimSpace(f.gap(i)), `\`))
}

// operandEnd passes a literal, or a name or bracket with its selectors and calls.
func (f *file) operandEnd(i int) int {
	if f.kind(i) == quoted {
		return i + 1
	}
	if f.kind(i) != word && !f.is(i, "(", "[") {
		return i
	}
	for i = f.after(i); ; {
		switch {
		case f.is(i, ".") && f.kind(i+1) == word:
			i += 2
		case f.is(i, "(", "[") && !f.startsLine(i):
			i = f.after(i)
		default:
			return i
		}
	}
}

// operandStart is operandEnd backwards from the operand's last token. It is -1 for anything else.
func (f *file) operandStart(i int) int {
	for {
		switch {
		case f.is(i, ")", "]") && f.at(i).mate >= 0:
			i = f.at(i).mate
			if f.gap(i) != "" || f.kind(i-1) != word && !f.is(i-1, ")", "]") {
				return i
			}
			i--
		case f.kind(i) != word:
			return -1
		case f.is(i-1, "."):
			i -= 2
		default:
			return i
		}
	}
}

// verbsOf says which placeholders the tokens from..to hold, if they are a format string.
func (f *file) verbsOf(from, to int) byte {
	if f.is(from-1, "(") {
		switch {
		case f.is(from-2, "Sprintf"), f.lang == java && f.is(from-2, "format"):
			return '%'
		case f.lang == rust && f.reads(from-3, "format", "!"), f.lang == csharp && f.is(from-2, "Format"):
			return '{'
		case f.is(to, ")"):
			to++
		}
	}
	switch {
	case f.lang == python && f.reads(to, ".", "format", "("):
		return '{'
	case f.lang == python && f.is(to, "%"), f.lang == java && f.reads(to, ".", "formatted"):
		return '%'
	}
	return 0
}

// joinAround reads the joined list of which token i is the first literal item, if there is one.
func (f *file) joinAround(i int, taken map[int]bool) *chain {
	open := f.at(i).parent
	end := f.at(open).mate
	if end < 0 || i != open+1 && !f.is(i-1, ",") || i+1 != end && !f.is(i+1, ",") {
		return nil
	}
	glue, skip := -1, 0
	switch {
	case f.lang == javascript && f.is(open, "[") && f.reads(end+1, ".", "join", "("):
		glue = end + 4
	case f.lang == rust && f.is(open, "[") && f.reads(end+1, ".", "join", "("):
		glue = end + 4
	case f.lang == python && f.reads(open-3, ".", "join", "("):
		glue = open - 4
	case f.lang == golang && f.reads(open-5, "Join", "(", "[", "]", "string"):
		glue = end + 2
	case (f.lang == java || f.lang == csharp) && f.is(open-1, "join", "Join") && i > open+1:
		glue, skip = open+1, 1
	case f.lang == rust && f.reads(open-2, "concat", "!"):
	default:
		return nil
	}
	c := &chain{list: true}
	if glue >= 0 {
		if f.kind(glue) != quoted {
			return nil
		}
		l := f.literal(glue, 0)
		if c.glue = l.value; len(l.holes) > 0 {
			return nil
		}
	}
	for _, item := range f.items(open)[skip:] {
		c.add(f, item, taken)
	}
	return c
}

func (f *file) chainExpr(c *chain) *expr {
	first := c.operands[0].from
	if len(c.operands) == 1 && !c.list {
		e := f.literalExpr(first, f.literal(first, c.verbs))
		if f.lang == python && f.at(first).parent < 0 && f.startsLine(first) {
			e.docstring, e.indent = true, indentAt(f.src, e.offset)
		}
		return e
	}
	r := &run{file: f, glue: c.glue, list: c.list}
	e := &expr{token: first, offset: f.at(first).start}
	var values []string
	for _, s := range c.operands {
		p := &literal{span: span{f.at(s.from).start, f.at(s.to - 1).end}, value: holeByte}
		if f.isLiteral(s) {
			p = f.literal(s.from, c.verbs)
			if e.mark == nil {
				e.mark = func(marker string) Splice { return f.writeLiteral(*p, span{}, marker) }
			}
		} else {
			code := f.src[p.from:p.to]
			p.holes = []hole{{code: code, constant: !c.list && isConstantName(code)}}
		}
		r.pieces, values, e.holes = append(r.pieces, p), append(values, p.value), append(e.holes, p.holes...)
	}
	e.value = strings.Join(values, c.glue)
	e.write = func(at span, text string) (Splice, error) {
		return r.write(withoutDropped(e.value[:at.from]+text+e.value[at.to:], e.holes))
	}
	return e
}
