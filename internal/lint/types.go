package lint

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// typeWords names JSON Schema's types as the author of a suite thinks of them.
var typeWords = map[string]string{
	"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false",
	"array": "a list", "object": "a map", "null": "null",
}

func typeOf(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case float64:
		if v != math.Trunc(v) {
			return "number"
		}
	}
	return "integer"
}

// allows reports whether the schema's type admits the kind. A type that JSON Schema does not have admits all.
func allows(schema gjson.Result, kind string) bool {
	types := schema.Get("type").Array()
	return len(types) == 0 || kind == "null" && schema.Get("nullable").Bool() || slices.ContainsFunc(types, func(t gjson.Result) bool {
		return t.Str == kind || t.Str == "number" && kind == "integer" || typeWords[t.Str] == ""
	})
}

func typeNames(schema gjson.Result) string {
	var names []string
	for _, t := range schema.Get("type").Array() {
		names = append(names, cmp.Or(typeWords[t.Str], "another type"))
	}
	return strings.Join(names, " or ")
}

func (f fit) wrongType(schema gjson.Result, kind, path string) []refusal {
	fix := "change the expected value"
	switch {
	case kind == "null":
		fix = "give a value, or {$absent: true}"
	case kind == "array" || kind == "object":
	case allows(schema, "string"):
		fix = "put the value in quotes"
	case allows(schema, "array"):
		fix = "put the value in brackets"
	case kind == "string" && !allows(schema, "object"):
		fix = "write such a value, without quotes"
	}
	return f.refuse(path, "takes %s, not %s; %s", typeNames(schema), typeWords[kind], fix)
}
