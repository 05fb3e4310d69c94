package toolset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// A Target is the place of one description: a tool, or one of its parameters.
type Target struct {
	Tool  string `json:"tool"`
	Param string `json:"parameter,omitempty"`
}

func (t Target) String() string {
	if t.Param == "" {
		return t.Tool
	}
	return t.Tool + "." + t.Param
}

// An Edit is one description, before and after.
type Edit struct {
	Target
	Old string `json:"old"`
	New string `json:"new"`
}

// Overrides are new descriptions by place. In JSON they map a tool to its text,
// or to {"description": text, "parameters": {path: text}}.
type Overrides map[Target]string

// Targets lists the places in a fixed order.
func (o Overrides) Targets() []Target {
	return slices.SortedFunc(maps.Keys(o), func(a, b Target) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Param, b.Param))
	})
}

// With returns a copy of o with top laid over it.
func (o Overrides) With(top Overrides) Overrides {
	out := make(Overrides, len(o)+len(top))
	maps.Copy(out, o)
	maps.Copy(out, top)
	return out
}

// Apply returns the set with the overrides in place. Those with no such target are skipped; see [Set.Missing].
func (s Set) Apply(o Overrides) Set {
	s.Tools = slices.Clone(s.Tools)
	for _, at := range o.Targets() {
		for i := range s.Tools {
			switch t := &s.Tools[i]; {
			case t.Name != at.Tool:
			case at.Param == "":
				t.Description = o[at]
			default:
				t.Schema, _ = SetParam(t.Schema, at.Param, o[at])
			}
		}
	}
	return s
}

// Missing lists the overrides' targets that the set does not have.
func (s Set) Missing(o Overrides) []Target {
	return slices.DeleteFunc(o.Targets(), func(at Target) bool {
		_, ok := s.Text(at)
		return ok
	})
}

// Edits lists the overrides that would change the set.
func (s Set) Edits(o Overrides) []Edit {
	var edits []Edit
	for _, at := range o.Targets() {
		if old, ok := s.Text(at); ok && old != o[at] {
			edits = append(edits, Edit{Target: at, Old: old, New: o[at]})
		}
	}
	return edits
}

// MarshalJSON writes the short form wherever only the tool's own text changes. Nil is {}.
func (o Overrides) MarshalJSON() ([]byte, error) {
	type long struct {
		Description json.RawMessage            `json:"description,omitempty"`
		Parameters  map[string]json.RawMessage `json:"parameters"`
	}
	tools := map[string]*long{}
	for at, text := range o {
		if tools[at.Tool] == nil {
			tools[at.Tool] = &long{Parameters: map[string]json.RawMessage{}}
		}
		if at.Param == "" {
			tools[at.Tool].Description = Quote(text)
		} else {
			tools[at.Tool].Parameters[at.Param] = Quote(text)
		}
	}
	out := map[string]any{}
	for name, t := range tools {
		out[name] = t
		if len(t.Parameters) == 0 {
			out[name] = t.Description
		}
	}
	return encode(out, "")
}

// UnmarshalJSON reads both forms and refuses anything else.
func (o *Overrides) UnmarshalJSON(data []byte) error {
	return o.read(gjson.ParseBytes(data), func(int) string { return "overrides" })
}

// read names each mistake's place by its offset in the document.
func (o *Overrides) read(doc gjson.Result, place func(offset int) string) error {
	*o = Overrides{}
	var errs []error
	fail := func(value gjson.Result, format string, args ...any) {
		errs = append(errs, fmt.Errorf("%s: %s", place(value.Index), fmt.Sprintf(format, args...)))
	}
	if !doc.IsObject() && doc.Type != gjson.Null {
		fail(doc, `overrides must be an object like {"tool": "text"}`)
	}
	add := func(at Target, text gjson.Result) {
		if _, twice := (*o)[at]; twice {
			fail(text, "%q is given twice; keep one", at)
		} else if text.Type != gjson.String {
			fail(text, "the description of %q is not text; put it in quotes", at)
		}
		(*o)[at] = text.Str
	}
	for tool, value := range members(doc) {
		if !value.IsObject() {
			add(Target{Tool: tool}, value)
		}
		for key, inner := range members(value) {
			switch {
			case key == "description":
				add(Target{Tool: tool}, inner)
			case key == "parameters" && inner.IsObject():
				for path, text := range members(inner) {
					add(Target{Tool: tool, Param: path}, text)
				}
			default:
				fail(inner, `%q has the key %q; use "description": text and "parameters": {name: text}`, tool, key)
			}
		}
	}
	return errors.Join(errs...)
}

// members ranges over an object's keys in order, and over nothing else.
func members(object gjson.Result) func(func(string, gjson.Result) bool) {
	return func(yield func(string, gjson.Result) bool) {
		if object.IsObject() {
			object.ForEach(func(k, v gjson.Result) bool { return yield(k.Str, v) })
		}
	}
}
