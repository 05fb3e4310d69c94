package model

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A dialect is the part of JSON Schema that a provider takes.
type dialect int

const (
	plainSchemas   dialect = iota // an object at the top, and items for every array
	openAISchemas                 // also properties for every object
	grammarSchemas                // also nothing that llama.cpp cannot compile
	geminiSchemas                 // also only a subset of the keywords
)

// maxDepth stops runaway nesting, and maxRefs runaway expansion of references.
const (
	maxDepth = 64
	maxRefs  = 200
)

// An adapter changes as little of one schema as its dialect allows, and keeps the order of keys.
type adapter struct {
	dialect dialect
	root    gjson.Result
	refs    int
	open    []string // references being expanded
}

func adaptSchema(schema []byte, d dialect) string {
	compact, _ := compactObject(string(schema))
	a := &adapter{dialect: d, root: gjson.ParseBytes(compact)}
	top := a.flatten(parseObject(a.root))
	top.remove("enum", "not")
	top.set("type", `"object"`)
	if !top.get("properties").IsObject() {
		top.set("properties", "{}")
	}
	return a.adapt(gjson.Parse(top.String()), 0)
}

// flatten merges the top level's branches into one object, since providers refuse or ignore them there.
func (a *adapter) flatten(o object) object {
	o = a.inline(o)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		branches := o.get(keyword).Array()
		o.remove(keyword)
		if len(branches) == 0 {
			continue
		}
		properties, required := parseObject(o.get("properties")), raws(o.get("required"))
		votes := map[string]int{}
		for _, branch := range branches {
			b := a.flatten(parseObject(branch))
			for _, p := range parseObject(b.get("properties")) {
				properties.set(p.key, mergeProperty(properties.get(p.key), gjson.Parse(p.raw)))
			}
			for _, name := range raws(b.get("required")) {
				votes[name]++
				if (keyword == "allOf" || votes[name] == len(branches)) && !slices.Contains(required, name) {
					required = append(required, name)
				}
			}
		}
		o.set("properties", properties.String())
		if len(required) > 0 {
			o.set("required", array(required))
		}
	}
	return o
}

// mergeProperty joins what two branches say of one property. A tag keeps all of its values.
func mergeProperty(first, second gjson.Result) string {
	if !first.Exists() || first.Raw == second.Raw {
		return second.Raw
	}
	o, other := parseObject(first), parseObject(second)
	values, more := enumOf(o), enumOf(other)
	switch {
	case values != nil && more != nil:
		for _, v := range more {
			if !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
		o.remove("const")
		o.set("enum", array(values))
	case o.has("anyOf") && !o.has("type"):
		o.set("anyOf", array(append(raws(o.get("anyOf")), second.Raw)))
	case o.has("type") && other.has("type") && o.get("type").Raw != other.get("type").Raw:
		return `{"anyOf":[` + first.Raw + "," + second.Raw + "]}"
	default:
		other.remove("const", "enum")
		o.fill(other...)
	}
	return o.String()
}

func enumOf(o object) []string {
	if o.has("const") {
		return []string{o.get("const").Raw}
	}
	return raws(o.get("enum"))
}

func raws(list gjson.Result) (values []string) {
	if list.IsArray() {
		for _, v := range list.Array() {
			values = append(values, v.Raw)
		}
	}
	return values
}

// inline replaces a local $ref with what it points to. One that loops or leads nowhere is dropped.
func (a *adapter) inline(o object) object {
	for o.has("$ref") {
		ref := o.get("$ref").Str
		o.remove("$ref")
		pointer, local := strings.CutPrefix(ref, "#/")
		if a.refs++; !local || a.refs > maxRefs || slices.Contains(a.open, ref) {
			break
		}
		target := a.root
		for step := range strings.SplitSeq(pointer, "/") {
			step, _ = url.PathUnescape(step)
			target = target.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(step)))
		}
		o.fill(parseObject(target)...)
	}
	return o
}

func (a *adapter) adapt(schema gjson.Result, depth int) string {
	if depth > maxDepth {
		return "{}"
	}
	o := parseObject(schema) // true and false become {}: Ollama reads only objects here.
	switch a.dialect {
	case geminiSchemas:
		for _, part := range o.get("allOf").Array() {
			o.fill(parseObject(part)...)
		}
		ref := o.get("$ref").Str
		o = forGemini(a.inline(o))
		a.open = append(a.open, ref)
		defer func() { a.open = a.open[:len(a.open)-1] }()
	case grammarSchemas:
		o = forGrammar(o)
	case openAISchemas:
		if isType(o, "object") {
			o.fill(member{"properties", "{}"})
		}
	}
	if isType(o, "array") {
		o.fill(member{"items", "{}"})
	}
	for i, m := range o {
		o[i].raw = a.adaptKeyword(m, depth+1)
	}
	return o.String()
}

// adaptKeyword descends only where schemas are, and so leaves defaults and examples alone.
func (a *adapter) adaptKeyword(m member, depth int) string {
	v := gjson.Parse(m.raw)
	switch m.key {
	case "properties", "patternProperties", "$defs", "definitions":
		named := parseObject(v)
		for i, p := range named {
			named[i].raw = a.adapt(gjson.Parse(p.raw), depth)
		}
		return named.String()
	case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf":
		if v.IsObject() {
			return a.adapt(v, depth)
		}
		if v.IsArray() {
			var list []string
			for _, s := range v.Array() {
				list = append(list, a.adapt(s, depth))
			}
			return array(list)
		}
	}
	return m.raw
}

func isType(o object, name string) bool {
	return slices.ContainsFunc(o.get("type").Array(), func(t gjson.Result) bool { return t.Str == name })
}

// forGrammar drops what llama.cpp cannot turn into a grammar of a size that it accepts.
func forGrammar(o object) object {
	if p := o.get("pattern").Str; !strings.HasPrefix(p, "^") || !strings.HasSuffix(p, "$") {
		o.remove("pattern")
	}
	for _, bound := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
		if o.get(bound).Num > 256 {
			o.remove(bound)
		}
	}
	return o
}

// forGemini rewrites one level of a schema in the keywords that Gemini knows.
func forGemini(o object) object {
	if o.has("oneOf") {
		o.fill(member{"anyOf", o.get("oneOf").Raw})
	}
	if o.get("const").Type == gjson.String {
		o.fill(member{"type", `"string"`}, member{"enum", array(enumOf(o))})
	}
	if slices.ContainsFunc(o.get("enum").Array(), func(v gjson.Result) bool { return v.Type != gjson.String }) {
		o.set("description", quote(strings.TrimSpace(o.get("description").Str+" One of "+o.get("enum").Raw+".")))
		o.remove("enum")
	}
	if types := raws(o.get("type")); types != nil {
		if i := slices.Index(types, `"null"`); i >= 0 && len(types) > 1 {
			types = slices.Delete(types, i, i+1)
			o.set("nullable", "true")
		}
		o.set("type", types[0])
		if len(types) > 1 {
			for i, t := range types {
				types[i] = `{"type":` + t + "}"
			}
			o.remove("type")
			o.fill(member{"anyOf", array(types)})
		}
	}
	if items := o.get("items"); items.Exists() && !items.IsObject() {
		o.set("items", "{}")
	}
	if f := o.get("format").Str; f != "date-time" && f != "enum" {
		o.remove("format")
	}
	return slices.DeleteFunc(o, func(m member) bool { return !slices.Contains(geminiKeywords, m.key) })
}

var geminiKeywords = []string{
	"type", "title", "description", "nullable", "enum", "format", "default", "anyOf", "properties", "required", "items",
	"minItems", "maxItems", "minLength", "maxLength", "pattern", "minimum", "maximum",
}
