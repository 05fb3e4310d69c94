package score

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// A comparison holds one tool's arguments against expected ones.
type comparison struct {
	tool toolset.Tool
	// fold ignores case. exact takes matchers as data and allows no other keys.
	fold, exact bool
}

// mismatch returns the path of the first argument that is not as expected.
func mismatch(want map[string]any, call Call, tools toolset.Set) (path string, found bool) {
	if len(want) == 0 {
		return "", false
	}
	tool, _ := tools.Tool(call.Name)
	got, _ := decode(call.Args).(map[string]any)
	path, ok := comparison{tool: tool}.object(want, got, "")
	return path, !ok
}

// decode keeps numbers as written, since ids above 2^53 do not fit a float.
func decode(data []byte) any {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var v any
	if dec.Decode(&v) != nil {
		return nil
	}
	return v
}

// plain brings any Go value to the types that decode gives.
func plain(v any) any {
	switch v.(type) {
	case nil, bool, string, json.Number, []any, map[string]any:
		return v
	}
	data, _ := json.Marshal(v) // a value that is no JSON matches nothing but null
	return decode(data)
}

// object matches want's keys alone. Like value, it returns the path at fault.
func (c comparison) object(want, got map[string]any, prefix string) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		value, given := got[key]
		if at, ok := c.member(want[key], value, given, prefix+key); !ok {
			return at, false
		}
	}
	return "", true
}

// member matches an argument that may be left out. Null counts as left out, as strict models write it.
func (c comparison) member(want, got any, given bool, path string) (string, bool) {
	if want == nil && given {
		return path, got == nil
	}
	if m, ok := suite.AsMatcher(want); ok && !c.exact {
		if m[suite.Absent] == true || m[suite.Present] == false {
			return path, got == nil || c.isDefault(got, path)
		}
		if got == nil && (m[suite.Present] == true || m[suite.Absent] == false) {
			return path, false
		}
	}
	if got != nil {
		return c.value(want, got, path)
	}
	if fallback, ok := c.schemaDefault(path); ok {
		return c.value(want, fallback, path)
	}
	if m, ok := suite.AsMatcher(want); ok && !c.exact {
		options, _ := plain(m[suite.OneOf]).([]any)
		return path, slices.ContainsFunc(options, func(option any) bool {
			_, ok := c.member(option, nil, given, path)
			return ok
		})
	}
	return path, false
}

func (c comparison) schemaDefault(path string) (any, bool) {
	p, _ := c.tool.Param(path)
	fallback := gjson.Get(p.Schema, "default")
	return decode([]byte(fallback.Raw)), fallback.Exists()
}

func (c comparison) isDefault(got any, path string) bool {
	fallback, ok := c.schemaDefault(path)
	return ok && comparison{exact: true}.matches(fallback, got, path)
}

func (c comparison) matches(want, got any, path string) bool {
	_, ok := c.value(want, got, path)
	return ok
}

func (c comparison) value(want, got any, path string) (string, bool) {
	switch want := plain(want).(type) {
	case map[string]any:
		if _, ok := suite.AsMatcher(want); ok && !c.exact {
			return path, c.matcher(want, got, path)
		}
		object, ok := got.(map[string]any)
		if !ok || c.exact && len(object) > len(want) {
			return path, false
		}
		return c.object(want, object, path+".")
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			return path, false
		}
		for i := range want {
			if at, ok := c.value(want[i], items[i], path); !ok {
				return at, false
			}
		}
		return "", true
	case string:
		text, ok := got.(string)
		return path, ok && (text == want || c.fold && strings.EqualFold(text, want))
	case json.Number:
		order, ok := compareNumbers(want, got)
		return path, ok && order == 0
	default:
		return path, want == got
	}
}

func (c comparison) matcher(m map[string]any, got any, path string) bool {
	if fold, ok := m[suite.IgnoreCase]; ok {
		c.fold = fold != false
	}
	for name, operand := range m {
		if !c.holds(name, plain(operand), got, path) {
			return false
		}
	}
	return true
}

func (c comparison) holds(name string, operand, got any, path string) bool {
	list, _ := operand.([]any)
	switch name {
	case suite.Regex:
		return c.regex(operand, got)
	case suite.Contains:
		return c.contains(operand, got, path)
	case suite.OneOf:
		return slices.ContainsFunc(list, func(option any) bool { return c.matches(option, got, path) })
	case suite.AnyOrder:
		items, ok := got.([]any)
		fits := func(i, j int) bool { return c.matches(list[i], items[j], path) }
		return ok && len(items) == len(list) && complete(pair(len(list), len(items), fits))
	case suite.Min:
		order, ok := compareNumbers(got, operand)
		return ok && order >= 0
	case suite.Max:
		order, ok := compareNumbers(got, operand)
		return ok && order <= 0
	case suite.Present:
		return operand == (got != nil)
	case suite.Absent:
		return operand == (got == nil)
	case suite.IgnoreCase:
		_, flag := operand.(bool)
		return flag || c.matches(operand, got, path)
	case suite.Equals:
		c.exact = true
		return c.matches(operand, got, path)
	}
	return false
}

func (c comparison) regex(operand, got any) bool {
	pattern, _ := operand.(string)
	text, ok := got.(string)
	if c.fold {
		pattern = "(?i)" + pattern
	}
	matched, err := regexp.MatchString(pattern, text)
	return ok && err == nil && matched
}

// contains looks for a part in a text, or for an item in a list. A list of them asks for each.
func (c comparison) contains(operand, got any, path string) bool {
	if parts, ok := operand.([]any); ok {
		return !slices.ContainsFunc(parts, func(part any) bool { return !c.contains(plain(part), got, path) })
	}
	if items, ok := got.([]any); ok {
		return slices.ContainsFunc(items, func(item any) bool { return c.matches(operand, item, path) })
	}
	part, isText := operand.(string)
	if n, ok := operand.(json.Number); ok {
		part, isText = n.String(), true
	}
	text, ok := got.(string)
	if c.fold {
		text, part = strings.ToLower(text), strings.ToLower(part)
	}
	return ok && isText && strings.Contains(text, part)
}

// compareNumbers orders two JSON numbers. It reports false if either is something else.
func compareNumbers(a, b any) (int, bool) {
	x, isX := a.(json.Number)
	y, isY := b.(json.Number)
	if !isX || !isY {
		return 0, false
	}
	f, _ := strconv.ParseFloat(string(x), 64) // out of range is infinite, which still orders
	g, _ := strconv.ParseFloat(string(y), 64)
	if f != g || f == 0 || strings.ContainsAny(string(x+y), ".eE") {
		return cmp.Compare(f, g), true
	}
	// Whole numbers that round to the same float: their digits decide.
	order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	if f < 0 {
		order = -order
	}
	return order, true
}
