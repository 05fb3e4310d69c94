package source

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// A run writes a text as several literals, laid out like the pieces that it has now.
// A piece without delimiters is a computed operand.
type run struct {
	file   *file
	pieces []*literal
	list   bool
	glue   string
}

// A chunk is one operand of the new code. It is the old piece at index piece, or new if that is -1.
type chunk struct {
	code    string
	piece   int
	operand bool
}

var (
	errComment = errors.New("a comment stands between its pieces and would be lost; move the comment above the text")
	errItem    = errors.New("the new text runs into a list item that the program computes")
)

func (r *run) write(value string, holes []hole) (Splice, error) {
	// Pieces at either end that still hold stay as they are.
	var head, tail []chunk
	from, to := 0, len(r.pieces)
	for ; from < to-1; from++ {
		rest, ok := strings.CutPrefix(value, r.pieces[from].value+r.glue)
		if !ok || len(r.pieces[from].holes) > 0 || rest == "" {
			break
		}
		value, head = rest, append(head, r.keep(from))
	}
	for ; from < to-1; to-- {
		rest, ok := strings.CutSuffix(value, r.glue+r.pieces[to-1].value)
		if !ok || len(r.pieces[to-1].holes) > 0 || rest == "" {
			break
		}
		value, tail = rest, slices.Insert(tail, 0, r.keep(to-1))
	}
	middle, err := r.chunks(value, holes, from)
	if err != nil {
		return Splice{}, err
	}
	code, err := r.join(slices.Concat(head, middle, tail))
	return r.file.splice(span{r.pieces[0].from, r.pieces[len(r.pieces)-1].to}, code), err
}

func (r *run) keep(i int) chunk {
	p := r.pieces[i]
	return chunk{r.file.src[p.from:p.to], i, p.close == ""}
}

// gap is the source between piece i and the one before.
func (r *run) gap(i int) string { return r.file.src[r.pieces[i-1].to:r.pieces[i].from] }

// chunks writes the value, which starts where piece first does.
func (r *run) chunks(value string, holes []hole, first int) ([]chunk, error) {
	var chunks []chunk
	for _, text := range r.split(value, holes, first) {
		mine := holes[:strings.Count(text, holeByte)]
		holes = holes[len(mine):]
		same := slices.IndexFunc(r.pieces, func(p *literal) bool { return p.value == text && slices.Equal(p.holes, mine) })
		if same >= 0 {
			chunks = append(chunks, r.keep(same))
			continue
		}
		m := r.usualForm()
		for _, h := range mine {
			if h.form == nil || h.form.code != mine[0].form.code {
				return nil, errItem
			}
			m = *h.form
		}
		if m = m.fitted(text, r.file.eol); m.lang == rust && !m.raw {
			m.multi = false
		}
		chunks = append(chunks, chunk{code: m.quote(text, mine, r.file.eol), piece: -1})
	}
	return chunks, nil
}

// usualForm is the form of the longest literal, preferring those that interpolate nothing.
func (r *run) usualForm() form {
	var m form
	best := -1
	for _, p := range r.pieces {
		n := len(p.value)
		if len(p.holes) > 0 {
			n = 0
		}
		if p.close != "" && n > best {
			m, best = p.form, n
		}
	}
	if m.lang == python && m.code != "" {
		m.open, m.code = strings.NewReplacer("f", "", "F", "").Replace(m.open), ""
	}
	return m
}

// split cuts the value into the values of its operands.
func (r *run) split(value string, holes []hole, first int) []string {
	if r.glue != "" && r.glue != " " {
		return strings.Split(value, r.glue)
	}
	var parts []string
	add := func(text string) {
		if text == "" {
			return
		}
		lines := r.wrap(text, first)
		for i, line := range lines {
			if r.glue == "" || i == 0 || strings.HasSuffix(lines[i-1], " ") {
				parts = append(parts, line)
			} else {
				parts[len(parts)-1] += line
			}
		}
	}
	from := 0
	for i := range len(value) {
		if value[i] != holeByte[0] {
			continue
		}
		if holes[0].form == nil {
			add(value[from:i])
			parts, from = append(parts, holeByte), i+1
		}
		holes = holes[1:]
	}
	add(value[from:])
	if len(parts) == 0 {
		return []string{""}
	}
	return r.unglue(parts)
}

// unglue takes the space that a join puts back out from between the parts.
func (r *run) unglue(parts []string) []string {
	if r.glue == "" {
		return parts
	}
	out := parts[:1]
	for _, part := range parts[1:] {
		last := &out[len(out)-1]
		if cut, ok := strings.CutSuffix(*last, r.glue); ok {
			*last, out = cut, append(out, part)
		} else if cut, ok := strings.CutPrefix(part, r.glue); ok {
			out = append(out, cut)
		} else {
			*last += part
		}
	}
	return out
}

// wrap cuts text into lines as wide as the pieces are now, if they stand on lines of their own.
func (r *run) wrap(text string, first int) []string {
	src, last := r.file.src, r.pieces[len(r.pieces)-1]
	joint := r.joint()
	if !strings.Contains(joint, "\n") || slices.ContainsFunc(r.pieces, func(p *literal) bool {
		return p.close != "" && strings.Contains(src[p.from:p.to], "\n")
	}) {
		return []string{text}
	}
	m := r.usualForm()
	limit := rightEdge(src, span{r.pieces[0].from, last.to}) - len(m.open+m.close) - len(" +")
	spaceFirst := r.glue == "" && len(r.pieces) > 1 && strings.HasPrefix(last.value, " ") && r.pieces[len(r.pieces)-2].close != ""
	return wrap(text, limit-column(src, r.pieces[first].from), limit-column(joint, len(joint)), spaceFirst)
}

// joint is what goes between two new literals: the first gap that breaks the line, less its comments.
func (r *run) joint() string {
	for i := 1; i < len(r.pieces); i++ {
		if gap := r.gap(i); strings.Contains(gap, "\n") {
			last := gap[lineStart(gap, len(gap)):]
			end, start := "", indentOf(last)
			switch {
			case r.list:
				end = ","
			case strings.TrimSpace(last) == "+":
				start = last
			case r.file.lang != python || strings.HasPrefix(strings.TrimSpace(gap), "+"):
				end = " +"
			}
			if r.file.lang == python && !hasComment(gap) && strings.Contains(gap, `\`) {
				end += ` \`
			}
			return end + r.file.eol + start
		}
	}
	if !r.list {
		return " + "
	}
	if src, at := r.file.src, r.pieces[0].from; lineStart(src, at)+len(indentAt(src, at)) == at {
		return "," + r.file.eol + indentAt(src, at)
	}
	return ", "
}

func hasComment(gap string) bool { return strings.Trim(gap, " \t\r\n+,\\") != "" }

// join connects the chunks. An old piece keeps the gap beside it, and no comment is lost.
func (r *run) join(chunks []chunk) (string, error) {
	gaps := make([]string, len(chunks))
	used := map[int]bool{0: true, len(r.pieces): true, -1: true}
	fits := func(k, gap int) bool {
		return !used[gap] && (r.list || !chunks[k].operand && !chunks[k-1].operand || strings.HasPrefix(strings.TrimSpace(r.gap(gap)), "+"))
	}
	for k := 1; k < len(chunks); k++ {
		for _, gap := range []int{chunks[k].piece, chunks[k-1].piece + 1} {
			if gaps[k] == "" && fits(k, gap) {
				gaps[k], used[gap] = r.gap(gap), true
			}
		}
	}
	for gap := 1; gap < len(r.pieces); gap++ {
		for k := 1; k < len(chunks) && hasComment(r.gap(gap)); k++ {
			if gaps[k] == "" && fits(k, gap) {
				gaps[k], used[gap] = r.gap(gap), true
			}
		}
		if !used[gap] && hasComment(r.gap(gap)) {
			return "", errComment
		}
	}
	var b strings.Builder
	joint := r.joint()
	for k, c := range chunks {
		switch {
		case k == 0 || gaps[k] != "":
			b.WriteString(gaps[k])
		case !r.list && (c.operand || chunks[k-1].operand):
			b.WriteString(" + ")
		default:
			b.WriteString(joint)
		}
		b.WriteString(c.code)
	}
	return b.String(), nil
}

// wrap cuts text after line breaks, and at spaces to fit the widths of the first and the later lines.
// The lines add up to the text. The space at a cut ends a line, or with spaceFirst starts the next.
func wrap(text string, first, later int, spaceFirst bool) []string {
	const narrowest = 30
	var lines []string
	limit, start, cut, used, usedAtCut := max(first, narrowest), 0, 0, 0, 0
	end := func(at, spent int) {
		lines, start, used, limit = append(lines, text[start:at]), at, used-spent, max(later, narrowest)
	}
	for i, r := range text {
		if i > 0 && text[i-1] == '\n' && r != '\n' {
			end(i, used)
		} else if i > 0 && (r == ' ') == spaceFirst && (text[i-1] == ' ') != spaceFirst && r != '\n' {
			cut, usedAtCut = i, used
		}
		if used++; strings.ContainsRune("\n\t\\\"", r) {
			used++
		}
		if used > limit && cut > start {
			end(cut, usedAtCut)
		}
	}
	return append(lines, text[start:])
}

// column is the width of the line before offset i, with tabs four wide.
func column(src string, i int) int {
	line := src[lineStart(src, i):i]
	return utf8.RuneCountInString(line) + 3*strings.Count(line, "\t")
}

// rightEdge is the width of the widest line in the range, or 79 if that is more.
func rightEdge(src string, at span) int {
	edge := 79
	for line := range strings.Lines(src[lineStart(src, at.from):min(lineEnd(src, at.to), at.to+4)]) {
		line = strings.TrimRight(line, "\r\n")
		edge = max(edge, column(line, len(line)))
	}
	return edge
}
