package patch

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"toolhone/internal/toolset"
)

// checkBaseline builds an unpatched copy, once, to learn whether a failure is the patch's fault at all.
// Jobs that fail it are given up. It reports whether it learnt anything that makes another attempt worthwhile.
func (m *maker) checkBaseline(ctx context.Context) (again bool, err error) {
	if m.broken != nil || len(m.accepted) > 0 {
		return false, nil
	}
	b, err := m.build(ctx, nil, proving)
	if err != nil {
		return false, err
	}
	m.broken = make([]string, len(m.jobs))
	for j, set := range b.sets {
		if m.noteDrift(j, set) {
			again = true
		}
		if b.problems[j] != "" {
			m.broken[j] = "no patch can be proven, because in a fresh copy without ignored files " + b.problems[j]
		} else if d := m.differences(j, m.jobs[j].Tools, set); len(d) > 0 {
			m.broken[j] = "no patch can be proven, because a fresh copy already lists other tools than were measured: " + describe(d)
		}
		again = again || m.broken[j] != ""
	}
	for _, it := range m.items {
		if it.reason == "" {
			it.reason = m.broken[it.job]
		}
	}
	return again, nil
}

// A value is one place in the schema of a job's tool.
type value struct {
	job        int
	tool, path string
}

// noteDrift notes the values that differ with no patch at all, such as a default made from an unordered set.
// Descriptions are never excused.
func (m *maker) noteDrift(job int, fresh toolset.Set) (found bool) {
	for _, a := range m.jobs[job].Tools.Tools {
		if b, ok := fresh.Tool(a.Name); ok {
			for _, path := range unequal(a.Schema, b.Schema) {
				m.drifting[value{job, a.Name, path}], found = true, true
			}
		}
	}
	return found
}

// differences is [toolset.Diff] but for values that drift, and for the order of a schema's
// keywords, since a server puts a new description where it likes.
func (m *maker) differences(job int, want, got toolset.Set) []toolset.Change {
	return slices.DeleteFunc(toolset.Diff(want, got), func(d toolset.Change) bool {
		if d.Kind != toolset.Reshaped {
			return false
		}
		a, _ := want.Tool(d.Tool)
		b, _ := got.Tool(d.Tool)
		return !slices.ContainsFunc(unequal(a.Schema, b.Schema), func(path string) bool { return !m.drifting[value{job, d.Tool, path}] }) &&
			slices.EqualFunc(a.Params(), b.Params(), func(p, q toolset.Param) bool { return p.Path == q.Path })
	})
}

// unequal lists the paths at which two JSON documents differ. It does not look inside lists of plain values.
func unequal(a, b []byte) []string {
	x, y := flatten(a), flatten(b)
	paths := maps.Clone(x)
	maps.Copy(paths, y)
	return slices.DeleteFunc(slices.Collect(maps.Keys(paths)), func(path string) bool {
		p, inX := x[path]
		q, inY := y[path]
		return inX == inY && reflect.DeepEqual(p, q)
	})
}

func flatten(data []byte) map[string]any {
	leaves := map[string]any{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		object, _ := v.(map[string]any)
		list, _ := v.([]any)
		switch {
		case len(object) > 0:
			for key, inner := range object {
				walk(path+strconv.Quote(key), inner)
			}
		case slices.ContainsFunc(list, func(inner any) bool { _, ok := inner.(map[string]any); return ok }):
			for i, inner := range list {
				walk(path+"/"+strconv.Itoa(i), inner)
			}
		default:
			leaves[path] = v
		}
	}
	var doc any
	if json.Unmarshal(data, &doc) != nil {
		doc = string(data)
	}
	walk("", doc)
	return leaves
}
