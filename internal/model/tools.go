package model

import (
	"strconv"
	"strings"
	"sync"

	"toolhone/internal/toolset"
)

// A toolList is a server's tools as one provider takes them, encoded once.
type toolList struct {
	functions  []object // name, description and parameters
	chat       string   // the list as chat completions take it
	wire, real map[string]string
	text       extent
}

// toolLists remembers the lists in recent use.
type toolLists struct {
	mu    sync.Mutex
	lists map[digest]*toolList
}

func (c *toolLists) get(d digest, tools []toolset.Tool, p provider) *toolList {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l, ok := c.lists[d]; ok {
		return l
	}
	if c.lists == nil || len(c.lists) >= 64 {
		c.lists = map[digest]*toolList{}
	}
	c.lists[d] = newToolList(tools, p.schemas)
	return c.lists[d]
}

func newToolList(tools []toolset.Tool, d dialect) *toolList {
	l := &toolList{wire: map[string]string{}, real: map[string]string{}}
	for _, t := range tools { // Names that are fine as they are come first.
		if safeName(t.Name) == t.Name {
			l.wire[t.Name], l.real[t.Name] = t.Name, t.Name
		}
	}
	var entries []string
	for _, t := range tools {
		if _, ok := l.wire[t.Name]; !ok {
			l.rename(t.Name)
		}
		f := object{{"name", quote(l.wire[t.Name])}}
		if t.Description != "" {
			f.set("description", quote(t.Description))
		}
		f.set("parameters", adaptSchema(t.Schema, d))
		l.functions = append(l.functions, f)
		l.text.addTool(t)
		entries = append(entries, `{"type":"function","function":`+f.String()+"}")
	}
	l.chat = array(entries)
	return l
}

const maxName = 64

func (l *toolList) rename(name string) {
	base := safeName(name)
	wire := base
	for n := 2; l.real[wire] != ""; n++ {
		suffix := "_" + strconv.Itoa(n)
		wire = base[:min(len(base), maxName-len(suffix))] + suffix
	}
	l.wire[name], l.real[wire] = wire, name
}

// safeName gives the nearest name that every provider takes.
func safeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if name == "" || name[0] <= '9' { // Gemini wants a letter or an underscore first.
		name = "_" + name
	}
	if len(name) > maxName { // Long names tend to differ at the end.
		name = name[:maxName/2] + name[len(name)-maxName/2:]
	}
	return name
}

// wireName also covers earlier calls of tools that do not exist.
func (l *toolList) wireName(name string) string {
	if wire, ok := l.wire[name]; ok {
		return wire
	}
	return safeName(name)
}

func (l *toolList) realName(wire string) string {
	wire, _, _ = strings.Cut(wire, "<|") // Some servers leave gpt-oss's channel marker in the name.
	if name, ok := l.real[wire]; ok {
		return name
	}
	return wire
}
