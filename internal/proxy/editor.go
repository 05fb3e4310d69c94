package proxy

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"toolhone/internal/toolset"
)

// An editor follows the client's tools/list requests and rewrites the replies to them.
type editor struct {
	file   toolset.File
	byTool map[string][]toolset.Target
	warn   func(format string, args ...any)
	// onTool, if set, sees every listed tool.
	onTool func(toolset.Tool)

	mu sync.Mutex
	// pending holds the ids of unanswered tools/list requests.
	pending map[string]bool
	listed  map[string]bool
	warned  map[toolset.Target]bool
}

func newEditor(file toolset.File, warn func(string, ...any)) *editor {
	e := &editor{
		file: file, warn: warn, byTool: map[string][]toolset.Target{},
		pending: map[string]bool{}, listed: map[string]bool{}, warned: map[toolset.Target]bool{},
	}
	for _, at := range file.Overrides.Targets() {
		e.byTool[at.Tool] = append(e.byTool[at.Tool], at)
	}
	return e
}

// messages lists the one message of a line, or those of a batch. Each knows its offset in the line.
func messages(line []byte) []gjson.Result {
	doc := gjson.ParseBytes(line)
	if doc.IsObject() {
		return []gjson.Result{doc}
	}
	return elements(doc)
}

func elements(array gjson.Result) (all []gjson.Result) {
	if array.IsArray() {
		array.ForEach(func(_, item gjson.Result) bool {
			all = append(all, item)
			return true
		})
	}
	return all
}

// idKey tells "1" from 1 and keeps every digit, but equates the ways to write one value. No id gives "".
func idKey(id gjson.Result) string {
	switch {
	case id.Type == gjson.String:
		return `"` + id.Str
	case id.Type != gjson.Number:
		return ""
	case strings.ContainsAny(id.Raw, ".eE"):
		return strconv.FormatFloat(id.Num, 'f', -1, 64)
	}
	return id.Raw
}

// fromClient must see a line before the server does.
func (e *editor) fromClient(line []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.pending) == 0 && !bytes.Contains(line, []byte("/list")) && !bytes.Contains(line, []byte(`\u00`)) {
		return
	}
	for _, msg := range messages(line) {
		switch method, id := msg.Get("method"), idKey(msg.Get("id")); {
		case id == "" || !method.Exists(): // the client's replies carry the server's ids
		case method.Str == "tools/list":
			e.pending[id] = true
		default:
			delete(e.pending, id)
		}
	}
}

// waiting reports whether a line that starts now could be a tool list.
func (e *editor) waiting() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.pending) > 0
}

// fromServer returns the line as the client should get it.
func (e *editor) fromServer(line []byte) []byte {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.pending) == 0 || !gjson.ValidBytes(line) {
		return line
	}
	var out []byte
	copied := 0
	for _, msg := range messages(line) {
		id, result := idKey(msg.Get("id")), msg.Get("result")
		if !e.pending[id] || msg.Get("method").Exists() || !result.Exists() && !msg.Get("error").Exists() {
			continue
		}
		delete(e.pending, id)
		tools := result.Get("tools")
		for _, tool := range elements(tools) {
			out = append(append(out, line[copied:tool.Index]...), e.rewrite(tool)...)
			copied = tool.Index + len(tool.Raw)
		}
		if tools.IsArray() && result.Get("nextCursor").Str == "" {
			e.warnOfUnlisted()
		}
	}
	return append(out, line[copied:]...)
}

// rewrite returns one tool's JSON with its overrides in place.
func (e *editor) rewrite(entry gjson.Result) []byte {
	raw, schema := []byte(entry.Raw), entry.Get("inputSchema")
	tool := toolset.Tool{Name: entry.Get("name").Str, Description: entry.Get("description").Str, Schema: []byte(schema.Raw)}
	if e.onTool != nil {
		e.onTool(tool)
	}
	if len(e.byTool[tool.Name]) == 0 {
		return raw
	}
	e.listed[tool.Name] = true
	set, changes := toolset.Set{Tools: []toolset.Tool{tool}}, toolset.Overrides{}
	for _, at := range e.byTool[tool.Name] {
		current, exists := set.Text(at)
		if !exists {
			e.warnOnce(at, "the tool %q has no parameter %q, so that override is not used; remove or rename it", at.Tool, at.Param)
		} else if text := e.file.Overrides[at]; text != current {
			changes[at] = text
			if original, known := e.file.Originals[at]; known && original != current {
				e.warnOnce(at, "the server's description of %q has changed since its override was measured; the override is still used, so measure it again or remove it", at)
			}
		}
	}
	if schema.IsObject() {
		start := schema.Index - entry.Index
		raw = slices.Concat(raw[:start], set.Apply(changes).Tools[0].Schema, raw[start+len(schema.Raw):])
	}
	if text, ok := changes[toolset.Target{Tool: tool.Name}]; ok {
		raw = toolset.SetDescription(raw, text)
	}
	return raw
}

func (e *editor) warnOfUnlisted() {
	for _, name := range slices.Sorted(maps.Keys(e.byTool)) {
		if !e.listed[name] {
			e.warnOnce(toolset.Target{Tool: name}, "the server lists no tool %q, so its override is not used; remove or rename it", name)
		}
	}
}

func (e *editor) warnOnce(at toolset.Target, format string, args ...any) {
	if !e.warned[at] {
		e.warned[at] = true
		e.warn("warning: "+format, args...)
	}
}
