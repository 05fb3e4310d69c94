package source

import (
	"slices"
	"sort"
	"strings"

	"github.com/goccy/go-yaml"
)

// A scalar is a YAML value. The YAML library decodes and checks it, but does not say exactly where it stands.
type scalar struct {
	span
	// keyColumn is where its key starts; the lines of the value are indented further.
	keyColumn int
	// flow marks a value inside { }.
	flow bool
}

// yamlScalars yields the values that follow a key.
func (f *file) yamlScalars(yield func(*expr) bool) {
	src := f.src
	for at := 0; at < len(src); {
		end := lineEnd(src, at)
		key := at + leading(src[at:end], " -")
		for i, depth := key, 0; i < end; i++ {
			switch c := src[i]; {
			case c == '#' && (i == at || src[i-1] == ' '):
				i = end
			case c == '{' || c == '[':
				depth++
			case c == ':' && (i+1 == end || src[i+1] == ' '):
				s, ok := f.scalarAfter(i+1, key-at, depth > 0)
				if !ok {
					continue
				}
				if e := f.scalarExpr(s); e != nil && !yield(e) {
					return
				}
				if i = s.to - 1; s.to > end {
					end = lineEnd(src, s.to)
				}
			}
		}
		at = end + max(1, leading(src[end:], "\r\n"))
	}
}

// scalarAfter finds the scalar that follows the colon before offset i.
func (f *file) scalarAfter(i, keyColumn int, flow bool) (scalar, bool) {
	src := f.src
	from := i + leading(src[i:], " \r\n")
	if strings.HasPrefix(src[from:], "&") {
		from += max(1, strings.IndexAny(src[from:min(len(src), from+80)], " \r\n"))
		from += leading(src[from:], " ")
	}
	below := strings.Contains(src[i:from], "\n")
	if from == len(src) || leading(src[from:], "[]{},#*!&\r\n") > 0 || below && from-lineStart(src, from) <= keyColumn {
		return scalar{}, false
	}
	s := scalar{span{from, from}, keyColumn, flow}
	switch src[from] {
	case '"':
		m := form{close: `"`, multi: true}
		s.to, _ = m.skip(src, from+1, 0)
	case '\'':
		m := form{lang: csharp, close: "'", raw: true, multi: true}
		for s.to < len(src) && src[s.to] == '\'' {
			s.to, _ = m.skip(src, s.to+1, 0)
		}
	case '|', '>':
		s.to = f.deeperLines(lineEnd(src, from), keyColumn)
	default:
		if s.to = plainEnd(src, from, flow); !flow && s.to == lineEnd(src, s.to) && !strings.HasSuffix(src[:s.to], ":") {
			if below && (strings.HasPrefix(src[from:], "- ") || strings.Contains(src[from:s.to], ": ")) {
				return s, false
			}
			s.to = f.deeperLines(s.to, keyColumn)
		} else if below {
			return s, false
		}
	}
	return s, s.to > from && !strings.HasPrefix(src[s.to:], ":")
}

// plainEnd is where an unquoted scalar ends on its first line.
func plainEnd(src string, from int, flow bool) int {
	for i := from; i < len(src); i++ {
		if c := src[i]; c == '\n' || c == '\r' || c == '#' && src[i-1] == ' ' || flow && strings.IndexByte(",]}", c) >= 0 {
			return from + len(strings.TrimRight(src[from:i], " "))
		}
	}
	return len(src)
}

// deeperLines extends the line end over the following lines that are indented beyond column.
func (f *file) deeperLines(end, column int) int {
	at := end
	for line := range strings.Lines(f.src[end:]) {
		if strings.TrimSpace(line) != "" {
			if len(indentOf(line)) <= column {
				break
			}
			end = at + len(strings.TrimRight(line, "\r\n"))
		}
		at += len(line)
	}
	return end
}

// decode reads code as if it stood in the scalar's place.
func (s scalar) decode(code string) (text string, ok bool) {
	doc := strings.Repeat(" ", s.keyColumn) + "k: " + strings.ReplaceAll(code, "\r\n", "\n") + "\n"
	if s.flow {
		doc = "{" + doc + "}"
	}
	defer func() { ok = recover() == nil && ok }() // the file is not ours, and a parser's fault must not end the run
	var parsed map[string]any
	if yaml.Unmarshal([]byte(doc), &parsed) != nil || len(parsed) != 1 {
		return "", false
	}
	text, ok = parsed["k"].(string)
	return text, ok
}

func (f *file) scalarExpr(s scalar) *expr {
	code := f.src[s.from:s.to]
	value := code
	switch quotes := code[0] == '"' || code[0] == '\''; {
	case quotes && len(code) > 1 && !strings.ContainsAny(code[1:len(code)-1], "\\'\n"):
		value = code[1 : len(code)-1]
	case quotes || strings.Contains(code, "\n"):
		var ok bool
		if value, ok = s.decode(code); !ok {
			return nil
		}
	}
	token := sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].start >= s.from })
	return &expr{token: token, offset: s.from, value: value, write: func(at span, text string) (Splice, error) {
		return f.writeScalar(s, value[:at.from]+text+value[at.to:]), nil
	}}
}

// writeScalar keeps the scalar's style if the value reads back from it, and else quotes it.
func (f *file) writeScalar(s scalar, value string) Splice {
	old := f.src[s.from:s.to]
	head, rest, long := strings.Cut(old, "\n")
	margin := strings.Repeat(" ", s.keyColumn+2)
	if rest = strings.TrimLeft(rest, "\r\n"); long && len(indentOf(rest)) > s.keyColumn {
		margin = indentOf(rest)
	}
	width := rightEdge(f.src, s.span) - len(margin)
	fold := func(text string, first int) string {
		if !long {
			return text
		}
		return refold(text, first, width)
	}
	first := width + len(margin) - column(f.src, s.from)
	var styles []string
	// A block's header may carry a comment. Nothing may follow its last line.
	comment, isBlock := "", old[0] == '|' || old[0] == '>'
	if isBlock {
		comment = strings.TrimRight(strings.TrimLeft(head, "|>+-0123456789"), "\r")
	}
	block := func(kind, text string) string {
		text, clipped := strings.CutSuffix(text, "\n")
		if !clipped {
			kind += "-"
		}
		return kind + comment + indent("\n"+text, margin)
	}
	switch old[0] {
	case '"', '|':
	case '>':
		body := strings.TrimRight(value, "\n")
		styles = append(styles, block(">", refold(body, width, width)+value[len(body):]))
	case '\'':
		styles = append(styles, "'"+indent(fold(strings.ReplaceAll(value, "'", "''"), first), margin)+"'")
	default:
		if isPlain(value) {
			styles = append(styles, indent(fold(value, first), margin))
		}
	}
	if isBlock || old[0] != '"' && strings.Contains(value, "\n") && !s.flow && s.to == lineEnd(f.src, s.to) {
		styles = append(styles, block("|", value))
	}
	// Parsers differ over tabs and spaces at the edges of lines, so those are always quoted.
	safe := !strings.ContainsFunc(value, invisible) && !strings.Contains(value, "\t") && strings.TrimSpace(value) != "" &&
		leading(value, " \n") == 0 && !strings.Contains(value+"\n", " \n") && (s.to < len(f.src) || !strings.HasSuffix(value, "\n"))
	for _, code := range styles {
		if got, ok := s.decode(code); safe && ok && got == value {
			return f.splice(s.span, strings.ReplaceAll(code, "\n", f.eol))
		}
	}
	m := form{lang: yamlData, open: `"`, close: `"`}
	return f.splice(s.span, m.quote(value, nil, f.eol)+comment)
}

// isPlain reports whether every YAML version reads the value as text without quotes.
func isPlain(value string) bool {
	if value == "" || value[0]|0x20 < 'a' || value[0]|0x20 > 'z' || strings.Contains(value, "\n") {
		return false
	}
	return !strings.Contains(value+" ", ": ") && !strings.Contains(value, " #") &&
		!slices.Contains(strings.Fields("y n yes no on off true false null"), strings.ToLower(value))
}

// refold breaks long lines at spaces, and writes each line break as the empty line that folding takes for one.
func refold(text string, first, later int) string {
	var b strings.Builder
	lines := wrap(text, first, later, false)
	for i, line := range lines {
		if i < len(lines)-1 {
			line = strings.TrimSuffix(line, " ") + "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}
