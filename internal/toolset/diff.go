package toolset

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
)

// A ChangeKind says how two tool lists differ at one place.
type ChangeKind string

// The kinds of change. Added and Removed apply to tools and to parameters.
const (
	Added        ChangeKind = "added"
	Removed      ChangeKind = "removed"
	Reworded     ChangeKind = "reworded"
	Reshaped     ChangeKind = "schema changed"
	Reordered    ChangeKind = "reordered"
	Instructions ChangeKind = "instructions changed"
)

// A Change is one difference that a model can see.
type Change struct {
	Kind ChangeKind `json:"kind"`
	Edit
}

// Diff lists how b differs from a. It is empty exactly when a model cannot tell them apart.
func Diff(a, b Set) []Change {
	var changes []Change
	if a.Instructions != b.Instructions {
		changes = append(changes, Change{Instructions, Edit{Old: a.Instructions, New: b.Instructions}})
	}
	for _, old := range a.Tools {
		if _, ok := b.Tool(old.Name); !ok {
			changes = append(changes, Change{Removed, Edit{Target: Target{Tool: old.Name}, Old: old.Description}})
		}
	}
	for _, now := range b.Tools {
		if old, ok := a.Tool(now.Name); ok {
			changes = append(changes, diffTool(old, now)...)
		} else {
			changes = append(changes, Change{Added, Edit{Target: Target{Tool: now.Name}, New: now.Description}})
		}
	}
	if !slices.Equal(shared(a, b), shared(b, a)) {
		changes = append(changes, Change{Kind: Reordered})
	}
	return changes
}

// shared lists a's names that b has too.
func shared(a, b Set) []string {
	others := b.Names()
	return slices.DeleteFunc(a.Names(), func(name string) bool { return !slices.Contains(others, name) })
}

func diffTool(a, b Tool) []Change {
	var changes []Change
	add := func(kind ChangeKind, param, old, now string) {
		changes = append(changes, Change{kind, Edit{Target{a.Name, param}, old, now}})
	}
	if a.Description != b.Description {
		add(Reworded, "", a.Description, b.Description)
	}
	if bytes.Equal(a.Schema, b.Schema) {
		return changes
	}
	before, sameParams := len(changes), true
	for _, old := range a.Params() {
		if _, ok := b.Param(old.Path); !ok {
			add(Removed, old.Path, old.Description, "")
			sameParams = false
		}
	}
	reworded := a.Schema
	for _, now := range b.Params() {
		switch old, ok := a.Param(now.Path); {
		case !ok:
			add(Added, now.Path, "", now.Description)
			sameParams = false
		case old.Description != now.Description:
			add(Reworded, now.Path, old.Description, now.Description)
			reworded, _ = SetParam(reworded, now.Path, now.Description)
		}
	}
	if len(changes) == before || sameParams && !sameJSON(reworded, b.Schema) {
		add(Reshaped, "", "", "")
	}
	return changes
}

func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
