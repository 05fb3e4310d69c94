package source

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

var errTagWord = errors.New("a jsonschema tag may not start with WORD=; reword the start")

// isTag reports whether token i is a Go struct tag.
func (f *file) isTag(i int) bool {
	return f.lang == golang && f.text(i)[0] == '`' && f.is(f.at(i).parent-1, "struct")
}

// A tagPair is key:"value" in a struct tag. Its span is the value's, with the quotes.
type tagPair struct {
	key string
	span
}

func (f *file) tagPairs(i int) []tagPair {
	var pairs []tagPair
	t := f.at(i)
	src, m := f.src[:t.end-1], form{lang: golang, close: `"`}
	for at := t.start + 1; ; {
		key, _, ok := strings.Cut(src[at:], `:"`)
		if !ok {
			return pairs
		}
		from := at + len(key) + 1
		if at, ok = m.skip(src, from+1, 0); !ok {
			return pairs
		}
		pairs = append(pairs, tagPair{strings.TrimSpace(key), span{from, at}})
	}
}

func tagForm(commas bool) form {
	return form{lang: golang, open: `"`, close: `"`, tag: true, commas: commas}
}

// tagValues finds the descriptions in a struct tag. For google/jsonschema-go the whole jsonschema
// value is the text; for invopop/jsonschema it is a list in which one item is description=text.
func (f *file) tagValues(i int) []*expr {
	var found []*expr
	for _, p := range f.tagPairs(i) {
		if p.key != "jsonschema" && !strings.Contains(p.key, "desc") && p.key != "doc" {
			continue
		}
		l := &literal{form: tagForm(false), span: p.span}
		item, listed := descriptionItem(f.src, p.span)
		if listed = listed && p.key == "jsonschema"; listed {
			// The = before the text and the comma or quote after it stand in for delimiters.
			l = &literal{form: tagForm(true), span: span{item.from - 1, item.to + 1}}
		}
		l.decode(f.src, nil)
		found = append(found, &expr{token: i, offset: l.from, value: l.value, write: func(at span, text string) (Splice, error) {
			whole := l.value[:at.from] + text + l.value[at.to:]
			if p.key == "jsonschema" && !listed && startsWithKey(whole) {
				return Splice{}, errTagWord
			}
			if listed && strings.HasSuffix(whole, `\`) && f.src[l.to-1] == ',' {
				return Splice{}, errors.New("in this struct tag a final backslash would swallow the next option; reword the end")
			}
			return f.splice(span{l.from + 1, l.to - 1}, l.encode(whole, nil, f.eol)), nil
		}})
	}
	return found
}

// descriptionItem finds the text of description= in the quoted list at s.
func descriptionItem(src string, s span) (span, bool) {
	from := s.from + 1
	for i := from; i < s.to; i++ {
		if i < s.to-1 && (src[i] != ',' || strings.HasSuffix(src[:i], `\\`)) {
			continue
		}
		if strings.HasPrefix(src[from:i], "description=") {
			return span{from + len("description="), i}, true
		}
		from = i + 1
	}
	return span{}, false
}

func startsWithKey(text string) bool {
	key, _, ok := strings.Cut(text, "=")
	return ok && !strings.ContainsAny(key, " \t\n")
}

// structField offers to describe the field that token i names, or that its json tag does.
func (f *file) structField(i int) *insertion {
	open := f.at(i).parent
	if !f.is(open-1, "struct") {
		return nil
	}
	if f.kind(i) == word {
		return f.untaggedField(i)
	}
	end := f.at(i).end - 1
	for _, p := range f.tagPairs(i) {
		if _, has := descriptionItem(f.src, p.span); has || p.key == "jsonschema_description" {
			return nil
		}
		if p.key == "jsonschema" {
			// It gave no description, so it is a list of options.
			m := tagForm(true)
			return f.insertAt(p.to-1, func(text string) string { return ",description=" + m.encode(text, nil, f.eol) })
		}
	}
	return f.newTag(end, " ", "")
}

func (f *file) untaggedField(i int) *insertion {
	name, _ := utf8.DecodeRuneInString(f.text(i))
	if !unicode.IsUpper(name) || !f.startsLine(i) && i != f.at(i).parent+1 || f.is(i+1, ",", ".") {
		return nil
	}
	end := i + 1
	for end < f.at(f.at(i).parent).mate && !f.startsLine(end) && !f.is(end, ";") {
		end = f.after(end)
	}
	if end == i+1 || f.kind(end-1) == quoted {
		return nil
	}
	return f.newTag(f.at(end-1).end, " `", "`")
}

// newTag adds a key at the offset, in the dialect that the file seems to use and then in the other.
func (f *file) newTag(at int, before, after string) *insertion {
	write := func(key string, commas bool, prefix, text string) string {
		m := tagForm(commas)
		return key + `:"` + prefix + m.encode(text, nil, f.eol) + `"`
	}
	add := func(code string) []Splice { return []Splice{f.splice(span{at, at}, before+code+after)} }
	return &insertion{
		offset: at,
		mark: func(text string) []Splice {
			return add(write("jsonschema", false, "", text) + " " + write("jsonschema_description", false, "", text))
		},
		write: func(text string) [][]Splice {
			listed, keyed := add(write("jsonschema", true, "description=", text)), add(write("jsonschema_description", false, "", text))
			var whole [][]Splice
			if !startsWithKey(text) {
				whole = append(whole, add(write("jsonschema", false, "", text)))
			}
			switch {
			case strings.Contains(f.src, "jsonschema_description:"):
				return append([][]Splice{keyed}, whole...)
			case strings.Contains(f.src, `"description=`) || strings.Contains(f.src, ",description=") || strings.Contains(f.src, "invopop/"):
				return append([][]Splice{listed}, whole...)
			}
			return append(whole, keyed)
		},
	}
}
