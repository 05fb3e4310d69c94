package lint

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// A refusal is an expected argument that the schema rules out or, with doubt, only does not mention.
type refusal struct {
	path, message string
	doubt         bool
}

// A fit holds expected arguments against one tool's schema. They are partial and may hold matchers,
// so a validator can only be given their leaves. What it cannot follow, it lets pass.
type fit struct {
	tool  toolset.Tool
	root  gjson.Result
	steps *int
	// literal takes matchers as data; anyCase leaves the spelling of text unchecked.
	literal, anyCase bool
}

func refusals(tool toolset.Tool, args map[string]any) []refusal {
	if len(args) == 0 {
		return nil
	}
	f := fit{tool: tool, root: gjson.ParseBytes(tool.Schema), steps: new(int)}
	return f.value(f.root, args, "")
}

func (f fit) refuse(path, format string, args ...any) []refusal {
	return []refusal{{path: path, message: fmt.Sprintf("%s of %s ", show(path), show(f.tool.Name)) + fmt.Sprintf(format, args...)}}
}

func refused(rs []refusal) bool {
	return slices.ContainsFunc(rs, func(r refusal) bool { return !r.doubt })
}

func (f fit) value(schema gjson.Result, want any, path string) []refusal {
	const maxSteps = 5000 // references can go round in circles
	if *f.steps++; !schema.IsObject() || *f.steps > maxSteps {
		return nil
	}
	if fallback := schema.Get("default"); fallback.Exists() && sameJSON(fallback, want) {
		return nil
	}
	found := f.own(schema, want, path)
	if ref, ok := strings.CutPrefix(schema.Get(`\$ref`).Str, "#"); ok {
		found = append(found, f.value(f.resolve(ref), want, path)...)
	}
	for _, part := range schema.Get("allOf").Array() {
		found = append(found, f.value(part, want, path)...)
	}
	for _, union := range []string{"anyOf", "oneOf"} {
		found = append(found, either(schema.Get(union).Array(), func(branch gjson.Result) []refusal {
			return f.value(branch, want, path)
		})...)
	}
	return found
}

// either passes if one of the options does, and otherwise gives the first one's refusals.
func either[T any](options []T, try func(T) []refusal) []refusal {
	var first []refusal
	for i, option := range options {
		found := try(option)
		if !refused(found) {
			return found
		}
		if i == 0 {
			first = found
		}
	}
	return first
}

func (f fit) resolve(pointer string) gjson.Result {
	node := f.root
	for _, part := range strings.Split(pointer, "/")[1:] {
		node = node.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(part)))
	}
	return node
}

// own checks the keywords of the schema itself.
func (f fit) own(schema gjson.Result, want any, path string) []refusal {
	if m, ok := suite.AsMatcher(want); ok && !f.literal {
		return f.matcher(schema, m, path)
	}
	if kind := typeOf(want); !allows(schema, kind) {
		return f.wrongType(schema, kind, path)
	}
	var found []refusal
	switch want := want.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(want)) {
			found = append(found, f.member(schema, key, want[key], path)...)
		}
	case []any:
		found = f.bounds(schema, make([]any, len(want)), path, "minItems", "maxItems")
		if !schema.Get("prefixItems").Exists() {
			for _, item := range want {
				found = append(found, f.value(schema.Get("items"), item, path)...)
			}
		}
	case nil:
	default:
		found = f.leaf(schema, want, path)
	}
	return found
}

func (f fit) member(object gjson.Result, key string, want any, parent string) []refusal {
	path := strings.TrimPrefix(parent+"."+key, ".")
	m, _ := suite.AsMatcher(want)
	absent := !f.literal && (m[suite.Absent] == true || m[suite.Present] == false)
	properties, others := object.Get("properties"), object.Get("additionalProperties")
	if schema := properties.Get(gjson.Escape(key)); schema.Exists() {
		required := slices.ContainsFunc(object.Get("required").Array(), func(r gjson.Result) bool { return r.Str == key })
		if absent && required && !schema.Get("default").Exists() {
			return f.refuse(path, "is required, so it cannot be absent; expect a value or remove it")
		}
		return f.value(schema, want, path)
	}
	if object.Get("patternProperties").Exists() || others.Type == gjson.True {
		return nil
	}
	if others.IsObject() {
		return f.value(others, want, path)
	}
	closed := others.Type == gjson.False
	if _, elsewhere := f.tool.Param(path); !closed && (elsewhere || !properties.Exists() || parent != "" && len(properties.Map()) == 0) {
		return nil
	}
	names := slices.Sorted(maps.Keys(properties.Map()))
	_, typo := suite.Nearest(key, names)
	return []refusal{{
		path:    path,
		message: fmt.Sprintf("%s has no parameter %q; %s", show(f.tool.Name), path, instead(key, names)),
		doubt:   absent || !closed && !typo,
	}}
}

// matcherTypes holds the types that a matcher can apply to, where that is not all of them.
var matcherTypes = map[string][]string{
	suite.Regex:    {"string"},
	suite.Contains: {"string", "array"},
	suite.AnyOrder: {"array"},
	suite.Min:      {"integer"},
	suite.Max:      {"integer"},
}

func (f fit) matcher(schema gjson.Result, m map[string]any, path string) []refusal {
	if fold, ok := m[suite.IgnoreCase]; ok {
		f.anyCase = fold != false
	}
	var found []refusal
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if types := matcherTypes[name]; types != nil && !slices.ContainsFunc(types, func(t string) bool { return allows(schema, t) }) {
			return f.refuse(path, "takes %s, which %s cannot match; use another matcher", typeNames(schema), name)
		}
		inner := f
		inner.literal = name == suite.Equals
		_, flag := m[name].(bool)
		switch {
		case name == suite.OneOf:
			options, _ := m[name].([]any)
			found = append(found, either(options, func(option any) []refusal { return f.own(schema, option, path) })...)
		case name == suite.AnyOrder, name == suite.Equals, name == suite.IgnoreCase && !flag:
			found = append(found, inner.own(schema, m[name], path)...)
		case name == suite.Min:
			found = append(found, f.bounds(schema, m[name], path, "maximum")...)
		case name == suite.Max:
			found = append(found, f.bounds(schema, m[name], path, "minimum")...)
		}
	}
	return found
}

func (f fit) leaf(schema gjson.Result, want any, path string) []refusal {
	text, isText := want.(string)
	choices := schema.Get("enum").Array()
	if only := schema.Get("const"); only.Exists() {
		choices = []gjson.Result{only}
	}
	if len(choices) > 0 && !slices.ContainsFunc(choices, func(c gjson.Result) bool {
		return sameJSON(c, want) || f.anyCase && isText && strings.EqualFold(c.Str, text)
	}) {
		var names []string
		for _, c := range choices {
			names = append(names, c.String())
		}
		return f.refuse(path, "cannot be %s; %s", show(fmt.Sprint(want)), instead(fmt.Sprint(want), names))
	}
	keywords := []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"}
	if !f.anyCase {
		keywords = append(keywords, "pattern")
	}
	return f.bounds(schema, want, path, keywords...)
}

// bounds validates a value against some keywords, one at a time, passing over any that the validator cannot read.
func (f fit) bounds(schema gjson.Result, want any, path string, keywords ...string) []refusal {
	if n, ok := want.(json.Number); ok {
		want, _ = n.Float64()
	}
	for _, keyword := range keywords {
		limit := schema.Get(keyword)
		var s jsonschema.Schema
		if !limit.Exists() || json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", keyword, limit.Raw), &s) != nil {
			continue
		}
		if resolved, err := s.Resolve(nil); err == nil && resolved.Validate(want) != nil {
			return f.refuse(path, "has %s %s, which the expected value breaks; change the value", keyword, show(limit.String()))
		}
	}
	return nil
}

func sameJSON(a gjson.Result, b any) bool {
	if n, ok := b.(json.Number); ok {
		return a.Raw == string(n)
	}
	x, errX := json.Marshal(a.Value())
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && string(x) == string(y)
}
