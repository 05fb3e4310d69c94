// Package toolset holds what a model sees of an MCP server, new wording for it,
// and the difference between two versions. Schemas stay raw JSON, since key order reaches the model.
package toolset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// A Set is a server's instructions and tools, in the server's order.
type Set struct {
	Instructions string `json:"instructions,omitempty"`
	Tools        []Tool `json:"tools"`
}

// A Tool is one entry of a tools/list result.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"inputSchema,omitempty"`
	Annotations Annotations     `json:"annotations,omitzero"`
}

// Annotations are the server's own hints. The model does not see them.
type Annotations struct {
	ReadOnly    bool `json:"readOnlyHint,omitempty"`
	Destructive bool `json:"destructiveHint,omitempty"`
}

// A Result is a tool's answer, as text for the model.
type Result struct {
	Text    string
	IsError bool
	Canned  bool
	// Fault says how the tool hung, crashed the server or answered too much. It fails the trial.
	Fault string
}

// Parse reads a tools/list result, bare or inside its JSON-RPC reply, or a plain array of tools.
func Parse(data []byte) (Set, error) {
	if !json.Valid(data) {
		return Set{}, errors.New("the tool list is not valid JSON")
	}
	doc := gjson.ParseBytes(data)
	if inner := doc.Get("result"); inner.IsObject() {
		doc = inner
	}
	list := doc
	if !doc.IsArray() {
		list = doc.Get("tools")
	}
	if !list.IsArray() {
		return Set{}, errors.New(`the tool list has no "tools" array; use the result of tools/list`)
	}
	set := Set{Instructions: doc.Get("instructions").Str}
	for i, t := range list.Array() {
		if t.Get("name").Str == "" {
			return Set{}, fmt.Errorf("tool %d of the list has no name", i+1)
		}
		tool := Tool{
			Name:        t.Get("name").Str,
			Description: t.Get("description").Str,
			Annotations: Annotations{
				ReadOnly:    t.Get("annotations.readOnlyHint").Bool(),
				Destructive: t.Get("annotations.destructiveHint").Bool(),
			},
		}
		if schema := t.Get("inputSchema"); schema.IsObject() {
			tool.Schema = json.RawMessage(schema.Get("@ugly").Raw)
		}
		set.Tools = append(set.Tools, tool)
	}
	return set, nil
}

// Tool finds a tool by name.
func (s Set) Tool(name string) (Tool, bool) {
	i := slices.IndexFunc(s.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return s.Tools[i], true
}

// Names lists the tools' names.
func (s Set) Names() []string {
	names := make([]string, len(s.Tools))
	for i, t := range s.Tools {
		names[i] = t.Name
	}
	return names
}

// Text returns the description at a target, and whether that tool or parameter exists.
func (s Set) Text(at Target) (string, bool) {
	tool, ok := s.Tool(at.Tool)
	if !ok || at.Param == "" {
		return tool.Description, ok
	}
	p, ok := tool.Param(at.Param)
	return p.Description, ok
}

// Size is the length in bytes of the names, descriptions and schemas that every request carries.
func (s Set) Size() int {
	n := 0
	for _, t := range s.Tools {
		n += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return n
}
