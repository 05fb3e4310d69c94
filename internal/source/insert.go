package source

import "strings"

// An insertion is a place where a missing description could go.
type insertion struct {
	offset int
	// write lists ways to add the text, the likeliest first.
	write func(text string) [][]Splice
	// mark, if set, adds a marker in all of those ways at once.
	mark func(text string) []Splice
}

func (f *file) insertAt(offset int, code func(text string) string) *insertion {
	return &insertion{offset: offset, write: func(text string) [][]Splice {
		return [][]Splice{{f.splice(span{offset, offset}, code(text))}}
	}}
}

// quoter writes new literals with the quotes that prevail around token i.
func (f *file) quoter(i int) func(string) string {
	singles := 0
	for n := i - 200; n < i+200; n++ {
		if f.kind(n) == quoted && !strings.HasPrefix(f.text(n), `"""`) {
			singles += strings.Count(f.text(n)[:1], "'") - strings.Count(f.text(n)[:1], `"`)
		}
	}
	m := form{lang: f.lang, open: `"`, close: `"`}
	if singles > 0 {
		m.open, m.close = "'", "'"
	}
	return func(text string) string { return m.quote(text, nil, f.eol) }
}

// describeParam offers to describe the parameter that token i may declare.
func (f *file) describeParam(i int) *insertion {
	switch {
	case f.lang == golang && f.is(f.at(i).parent-1, "struct"):
		return f.structField(i)
	case f.lang == golang && f.is(i-1, "(") && f.is(i-2, "WithString", "WithNumber", "WithInteger", "WithBoolean", "WithArray", "WithObject", "WithAny"):
		return f.addOption(i, "Description")
	case f.is(i-1, ":") && f.name(i-2) == "name" && f.member(f.at(i).parent, "in") >= 0:
		return f.addMember(i - 2) // a parameter in OpenAPI
	case !f.is(i+1, ":"):
		return nil
	case f.is(i+2, "{") || f.lang == golang && f.reads(i+4, ".", "Schema", "{"):
		open := i + 2
		if !f.is(open, "{") {
			open = i + 6
		}
		if like := f.member(open, "type", "Type", "enum", "anyOf", "oneOf", "$ref"); like >= 0 && !f.is(like+2, "{") {
			return f.addMember(like)
		}
	case f.lang == javascript:
		return f.zodField(i)
	case f.lang == python && f.kind(i) == word:
		return f.pydanticField(i)
	}
	return nil
}

// describeTool offers to describe the tool that token i may name.
func (f *file) describeTool(i int) *insertion {
	switch {
	case f.lang == python && f.is(i-1, "def"):
		return f.addDocstring(i)
	case f.kind(i) != quoted:
	case f.lang == golang && f.reads(i-2, "NewTool", "("):
		return f.addOption(i, "WithDescription")
	case f.reads(i-2, "registerTool", "(") && f.reads(i+1, ",", "{") && !f.is(i+3, "}", "."):
		return f.addMember(i + 3)
	case f.is(i-1, ":", "=") && strings.EqualFold(f.name(i-2), "name") && f.at(i).parent >= 0:
		return f.addMember(i - 2)
	}
	return nil
}

// member finds the token that is one of the keys, directly inside the bracket at open.
func (f *file) member(open int, keys ...string) int {
	for _, item := range f.items(open) {
		for _, key := range keys {
			if f.name(item.from) == key && f.is(item.from+1, ":", "=") {
				return item.from
			}
		}
	}
	return -1
}

// addMember adds a description after the member whose key is token like, in its style, or fills an empty one.
func (f *file) addMember(like int) *insertion {
	open := f.at(like).parent
	quote := f.quoter(like)
	if key := f.member(open, "description", "Description"); key >= 0 {
		if f.kind(key+2) != quoted || f.name(key+2) != "" || f.is(key+3, "+") {
			return nil
		}
		at := span{f.at(key + 2).start, f.at(key + 2).end}
		return &insertion{offset: at.from, write: func(text string) [][]Splice { return [][]Splice{{f.splice(at, quote(text))}} }}
	}
	key := "description"
	if f.kind(like) == quoted {
		key = quote(key)
	} else if f.lang == golang {
		key = "Description"
	}
	if !f.is(like+1, ":", "=") {
		return nil
	}
	key += f.text(like + 1)
	if f.gap(like+2) != "" {
		key += " "
	}
	for _, item := range f.items(open) {
		if item.from == like {
			return f.addItem(item, func(text string) string { return key + quote(text) })
		}
	}
	return nil
}

// addItem adds to a list after the item, on a line of its own if the item has one.
func (f *file) addItem(item span, code func(string) string) *insertion {
	at, joint := f.at(item.to-1).end, " "
	if f.startsLine(item.from) {
		joint = f.eol + indentAt(f.src, f.at(item.from).start)
		if f.is(item.to, ",") && f.startsLine(item.to+1) && !strings.Contains(f.gap(item.to+1), "/*") {
			return f.insertAt(lineEnd(f.src, f.at(item.to).end), func(text string) string { return joint + code(text) + "," })
		}
	}
	return f.insertAt(at, func(text string) string { return "," + joint + code(text) })
}

// addOption adds an option of mark3labs/mcp-go after the name at token i.
func (f *file) addOption(i int, option string) *insertion {
	items := f.items(i - 1)
	if len(items) == 0 || !f.is(i-3, ".") || f.is(items[len(items)-1].to-1, ".") {
		return nil
	}
	call, quote := f.text(i-4)+"."+option, f.quoter(i)
	return f.addItem(items[len(items)-1], func(text string) string { return call + "(" + quote(text) + ")" })
}

// zodField offers .describe() on the schema after the key at token i.
func (f *file) zodField(i int) *insertion {
	first, end := i+2, f.operandEnd(i+2)
	if !f.is(f.at(i).parent, "{") || !f.is(end, ",", "}") || f.kind(first) != word {
		return nil
	}
	builder := strings.TrimRight(f.text(first), "_$0123456789")
	inShape := f.is(f.at(i).parent-2, "object", "strictObject", "looseObject", "extend") || f.is(f.at(i).parent-2, "inputSchema", "schema")
	if builder != "z" && builder != "zod" && !f.is(first+2, "z") && !strings.HasSuffix(builder, "Schema") && !inShape {
		return nil
	}
	joint := ""
	for n := first; n < end; n = f.after(n) {
		if f.reads(n, ".", "describe") && !f.is(n+3, `""`, "''") && !f.is(f.after(n+2)+1, "array") {
			return nil
		}
		if f.is(n, ".") && f.startsLine(n) {
			joint = f.eol + indentAt(f.src, f.at(n).start)
		}
	}
	quote := f.quoter(i)
	return f.insertAt(f.at(end-1).end, func(text string) string { return joint + ".describe(" + quote(text) + ")" })
}
