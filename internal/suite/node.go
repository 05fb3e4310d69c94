package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"toolhone/internal/toolset"
)

// The limits on one suite file.
const (
	// MaxFileSize is in bytes.
	MaxFileSize = 2 << 20
	// MaxDepth counts lists and maps inside one another.
	MaxDepth = 64
	// MaxKeys counts the keys of one map.
	MaxKeys = 1000
	// MaxTokens counts the keys, values and signs of YAML, and MaxEmpty its empty values.
	MaxTokens = 250_000
	MaxEmpty  = 2000
	// MaxExpanded is the size in bytes with every alias written out, at valueCost a value plus its text.
	MaxExpanded = 32 << 20

	valueCost = 32
)

type kind int

const (
	nullKind kind = iota
	boolKind
	numberKind
	textKind
	listKind
	mapKind
)

func (k kind) String() string {
	return [...]string{"empty", "true or false", "a number", "text", "a list", "a map"}[k]
}

// A node is a YAML or JSON value with its line. Aliases share the node that they name.
type node struct {
	kind kind
	line int
	// text is a scalar as written, and literal a number or truth value as JSON writes it.
	text, literal string
	// members holds a map's entries, or a list's under their indexes.
	members []member
	// size and depth are those of the value with its aliases written out.
	size, depth int
	// anchored marks a value that has an anchor, or holds one.
	anchored bool
	// cut is a comment that looks like the rest of an unquoted text.
	cut string
}

type member struct {
	key   string
	line  int
	value *node
}

func scalar(k kind, line int, text, literal string) *node {
	return &node{kind: k, line: line, text: text, literal: literal, size: valueCost + len(text)}
}

func container(k kind, line int) *node { return &node{kind: k, line: line, size: valueCost, depth: 1} }

func problemAt(line int, format string, args ...any) error {
	return Problem{Line: line, Message: fmt.Sprintf(format, args...)}
}

func tooDeep(line int) error {
	return problemAt(line, "values are nested more than %d deep; flatten them", MaxDepth)
}

func tooWide(line int) error {
	return problemAt(line, "a map has more than %d keys; split it, or give it as one text", MaxKeys)
}

func tooLarge(line int) error {
	return problemAt(line, "with its aliases written out the suite is over %d MiB; use fewer aliases", MaxExpanded>>20)
}

// add appends an entry, unless that would go over a limit. A list's key is its index.
func (n *node) add(m member) error {
	switch {
	case n.kind == listKind:
		m.key = strconv.Itoa(len(n.members))
	case len(n.members) >= MaxKeys:
		return tooWide(m.line)
	default:
		if first, twice := n.find(m.key); twice {
			return problemAt(m.line, "%s is given twice, first on line %d; keep one", quote(m.key), first.line)
		}
	}
	n.members = append(n.members, m)
	n.size += len(m.key) + m.value.size
	n.depth = max(n.depth, m.value.depth+1)
	n.anchored = n.anchored || m.value.anchored
	if n.depth > MaxDepth {
		return tooDeep(m.line)
	}
	if n.size > MaxExpanded {
		return tooLarge(m.line)
	}
	return nil
}

func (n *node) find(key string) (member, bool) {
	i := slices.IndexFunc(n.members, func(m member) bool { return m.key == key })
	if i < 0 {
		return member{}, false
	}
	return n.members[i], true
}

// value converts the node to JSON values, with the sandbox's path in its text.
func (n *node) value() any {
	switch n.kind {
	case boolKind:
		return n.literal == "true"
	case numberKind:
		return number(json.Number(n.literal))
	case textKind:
		return inSandbox(n.text)
	case listKind:
		list := make([]any, len(n.members))
		for i, m := range n.members {
			list[i] = m.value.value()
		}
		return list
	case mapKind:
		object := make(map[string]any, len(n.members))
		for _, m := range n.members {
			object[inSandbox(m.key)] = m.value.value()
		}
		return object
	}
	return nil
}

// writeJSON keeps the file's key order, which the model sees.
func (n *node) writeJSON(b *bytes.Buffer) {
	switch n.kind {
	case nullKind:
		b.WriteString("null")
	case textKind:
		b.Write(toolset.Quote(n.text))
	case listKind, mapKind:
		brackets := "[]"
		if n.kind == mapKind {
			brackets = "{}"
		}
		b.WriteByte(brackets[0])
		for i, m := range n.members {
			if i > 0 {
				b.WriteByte(',')
			}
			if n.kind == mapKind {
				b.Write(toolset.Quote(m.key))
				b.WriteByte(':')
			}
			m.value.writeJSON(b)
		}
		b.WriteByte(brackets[1])
	default:
		b.WriteString(n.literal)
	}
}

// lines records the line of each key path under n.
func (n *node) lines(into map[string]int, prefix string) {
	const longestPath = 200
	for _, m := range n.members {
		if len(prefix)+len(m.key) > longestPath {
			continue
		}
		into[prefix+m.key] = m.line
		if prefix != "" || m.key != "scenarios" {
			m.value.lines(into, prefix+m.key+".")
		}
	}
}

func inSandbox(text string) string { return strings.ReplaceAll(text, Placeholder, SandboxPath) }

// quote shows text from the file in a message: escaped, and cut if it is long.
func quote(text string) string {
	if short := fmt.Sprintf("%.80s", text); short != text {
		text = short + "…"
	}
	return strconv.Quote(text)
}
