package source

import (
	"slices"
	"strings"
)

// pydanticField offers a Field(description=...) for "name: type = default" at token i,
// in a class or in the signature of a function.
func (f *file) pydanticField(i int) *insertion {
	open := f.at(i).parent
	inSignature := f.is(open-2, "def") && f.is(i-1, "(", ",")
	inModel := false
	if !inSignature {
		class := f.enclosingClass(i)
		if class < 0 {
			return nil
		}
		inModel = f.reads(class+2, "(", "BaseModel")
	}
	equals, end := -1, i+2
	for ; end < len(f.tokens) && !f.is(end, ",", ")", ";") && (inSignature || !f.startsLine(end)); end = f.after(end) {
		if equals < 0 && f.is(end, "=") {
			equals = end
		}
	}
	if equals < 0 {
		equals = end
	}
	if equals == i+2 || equals == end-1 {
		return nil
	}
	quote := f.quoter(i)
	argument := func(text string) string { return "description=" + quote(text) }
	if call := f.fieldCall(i+2, equals, end); call >= 0 {
		return f.addArgument(call, argument)
	}
	field := func(text string) string { return "Field(" + argument(text) + ")" }
	annotation := span{f.at(i + 2).start, f.at(equals - 1).end}
	switch {
	case f.reads(i+2, "Annotated", "[") && f.after(i+3) == equals && len(f.items(i+3)) > 0:
		items := f.items(i + 3)
		return f.importing(i, f.addItem(items[len(items)-1], field), "Field")
	case inModel && equals == end:
		return f.importing(i, f.insertAt(annotation.to, func(text string) string { return " = " + field(text) }), "Field")
	case inModel:
		return f.importing(i, f.surround(span{f.at(equals + 1).start, f.at(end - 1).end}, "Field(default=", argument, ")"), "Field")
	}
	// Annotated leaves the default as it is for those who call the function directly.
	return f.importing(i, f.surround(annotation, "Annotated[", field, "]"), "Annotated", "Field")
}

// enclosingClass finds the class statement whose body token i starts a line of.
func (f *file) enclosingClass(i int) int {
	if f.at(i).parent >= 0 || !f.startsLine(i) {
		return -1
	}
	depth := len(indentAt(f.src, f.at(i).start))
	for n := i - 1; n >= 0 && depth > 0; n-- {
		if t := f.at(n); t.parent < 0 && t.kind == word && f.startsLine(n) && len(indentAt(f.src, t.start)) < depth {
			if f.is(n, "class") {
				return n
			}
			break
		}
	}
	return -1
}

// fieldCall finds the bracket of a Field call that is the default, or else an item of Annotated.
func (f *file) fieldCall(annotation, equals, end int) int {
	for n := equals; n < end; n = f.after(n) {
		if f.reads(n, "Field", "(") {
			return n + 1
		}
	}
	if f.reads(annotation, "Annotated", "[") {
		for _, item := range f.items(annotation + 1) {
			if f.reads(item.from, "Field", "(") {
				return item.from + 1
			}
		}
	}
	return -1
}

func (f *file) addArgument(open int, argument func(string) string) *insertion {
	if key := f.member(open, "description"); key >= 0 {
		return f.addMember(key)
	}
	if items := f.items(open); len(items) > 0 {
		return f.addItem(items[len(items)-1], argument)
	}
	return f.insertAt(f.at(open).end, argument)
}

func (f *file) surround(at span, before string, item func(string) string, after string) *insertion {
	return &insertion{offset: at.from, write: func(text string) [][]Splice {
		return [][]Splice{{f.splice(at, before+f.src[at.from:at.to]+", "+item(text)+after)}}
	}}
}

// importing makes the insertion also import those names that the file lacks at token i.
func (f *file) importing(i int, in *insertion, names ...string) *insertion {
	var imports []Splice
	for _, name := range names {
		if s, ok := f.addImport(i, map[string]string{"Field": "pydantic", "Annotated": "typing"}[name], name); ok {
			imports = append(imports, s)
		}
	}
	return &insertion{offset: in.offset, write: func(text string) [][]Splice {
		return [][]Splice{slices.Concat(imports, in.write(text)[0])}
	}}
}

// addImport extends the module's import, or else adds one to the imports that open the file.
// It reports false if the name is there already.
func (f *file) addImport(before int, module, name string) (Splice, bool) {
	first, list := -1, -1
	for n := 0; n < before; n = f.after(n) {
		if !f.is(n, "import", "from") || lineStart(f.src, f.at(n).start) != f.at(n).start && n > 0 {
			continue
		}
		if first < 0 || f.is(first+1, "__future__") {
			first = n
		}
		for k := n + 1; k < before && (f.at(k).parent >= 0 || !f.startsLine(k) || f.is(k, ")")); k++ {
			if f.is(k, name) && !f.is(k+1, "as") {
				return Splice{}, false
			}
		}
		if f.reads(n, "from", module, "import") && !f.is(n+3, "*") {
			list = n + 3
		}
	}
	if list >= 0 {
		return f.extendImport(list, name), true
	}
	line := "from " + module + " import " + name
	at := f.at(max(first, 0))
	if f.is(first+1, "__future__") && first >= 0 || first < 0 && at.kind == quoted {
		end := lineEnd(f.src, at.end)
		return f.splice(span{end, end}, f.eol+line), true
	}
	return f.splice(span{at.start, at.start}, line+f.eol), true
}

// extendImport adds the name, in order, to the list of names that starts at token i.
func (f *file) extendImport(i int, name string) Splice {
	joint := ", "
	if f.is(i, "(") {
		if i++; f.startsLine(i) {
			joint = "," + f.eol + indentAt(f.src, f.at(i).start)
		}
	}
	for f.text(i) < name || f.text(i) == strings.ToUpper(f.text(i)) {
		if f.is(i+1, "as") {
			i += 2
		}
		if !f.is(i+1, ",") || f.kind(i+2) != word {
			return f.splice(span{f.at(i).end, f.at(i).end}, joint+name)
		}
		i += 2
	}
	return f.splice(span{f.at(i).start, f.at(i).start}, name+joint)
}

// addDocstring offers a docstring for the function whose name is token i.
func (f *file) addDocstring(i int) *insertion {
	colon := i + 1
	for colon < len(f.tokens) && !f.is(colon, ":") {
		colon = f.after(colon)
	}
	if !f.startsLine(colon+1) || f.kind(colon+1) == quoted {
		return nil
	}
	at, margin := lineEnd(f.src, f.at(colon).end), indentAt(f.src, f.at(colon+1).start)
	m := form{lang: python, open: `"""`, close: `"""`, multi: true}
	return &insertion{offset: at, write: func(text string) [][]Splice {
		var ways [][]Splice
		for _, layout := range slices.Compact([]string{indent(text, margin), text}) {
			ways = append(ways, []Splice{f.splice(span{at, at}, f.eol+margin+m.quote(layout, nil, f.eol))})
		}
		return ways
	}}
}
