package suite

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// A yamlReader builds nodes from a syntax tree. It resolves scalars itself, by YAML 1.2's
// core rules, so that a date, "no" and "1_000" stay text.
type yamlReader struct {
	anchors map[string]*node
	// cuts holds, by line, comments with no space after their #.
	cuts map[int]string
}

func parseYAML(text string) (root *node, err error) {
	defer func() {
		if recover() != nil {
			root, err = nil, problemAt(1, "this is not valid YAML; look for an unfinished quote, bracket, tag or anchor")
		}
	}()
	tokens := lexer.Tokenize(text)
	if err := checkShape(tokens); err != nil {
		return nil, err
	}
	r := yamlReader{anchors: map[string]*node{}, cuts: map[int]string{}}
	for _, t := range tokens {
		if t.Type == token.CommentType && t.Value != "" && t.Value[0] != ' ' {
			r.cuts[t.Position.Line] = "#" + t.Value
		}
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxProblem(text, err)
	}
	root = scalar(nullKind, 1, "", "")
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		}
		if root.kind != nullKind {
			return nil, problemAt(doc.Body.GetToken().Position.Line, "a second document starts here; put each suite in its own file")
		}
		if root, err = r.convert(doc.Body); err != nil {
			return nil, err
		}
	}
	return root, nil
}

func syntaxProblem(text string, err error) error {
	line, cause := 1, err.Error()
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		line, cause = max(e.GetToken().Position.Line, 1), e.GetMessage()
	}
	source := ""
	if lines := strings.Split(text, "\n"); line <= len(lines) {
		source = lines[line-1]
	}
	fix := "check the indentation, quotes and brackets"
	if strings.Contains(text, ":\u00a0") {
		fix = "look for a no-break space after a colon, and replace it with a plain one"
	}
	switch indent := source[:len(source)-len(strings.TrimLeft(source, " \t\u00a0"))]; {
	case strings.ContainsAny(indent, "\t\u00a0"):
		fix = "indent with plain spaces, not tabs or no-break spaces"
	case strings.HasPrefix(source, "```"):
		fix = "remove the Markdown code fence"
	case strings.HasPrefix(source, "<<<<<<<"), strings.Contains(text, "\n<<<<<<< "):
		fix = "resolve the merge conflict"
	case strings.Contains(source, "{{"):
		fix = "put text that holds {{ in quotes"
	case strings.Count(source, ": ") > 1 && !strings.Contains(source, "{"):
		fix = `put text that holds ": " in quotes`
	}
	return problemAt(line, "this is not valid YAML: %s; %s", strings.Trim(quote(cause), `"`), fix)
}

func (r yamlReader) convert(n ast.Node) (*node, error) {
	line := n.GetToken().Position.Line
	switch n := n.(type) {
	case *ast.MappingNode:
		if len(n.Values) > 0 && !n.IsFlowStyle {
			line = n.Values[0].Key.GetToken().Position.Line
		}
		return r.mapping(line, n.Values...)
	case *ast.MappingValueNode:
		return r.mapping(line, n)
	case *ast.MappingKeyNode:
		return r.convert(n.Value)
	case *ast.SequenceNode:
		return r.list(line, n.Values)
	case *ast.AnchorNode:
		value, err := r.convert(n.Value)
		if err == nil {
			value.anchored = true
			r.anchors[n.Name.GetToken().Value] = value
		}
		return value, err
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if value, ok := r.anchors[name]; ok {
			return value, nil
		}
		return nil, problemAt(line, "no anchor %s ends before this alias; define it above, or put text that starts with * in quotes", quote("&"+name))
	case *ast.TagNode:
		return r.tagged(line, n)
	case *ast.LiteralNode:
		return scalar(textKind, line, n.Value.Value, ""), nil
	}
	t := n.GetToken()
	if t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType {
		return scalar(textKind, line, t.Value, ""), nil
	}
	value := plainScalar(line, t.Value)
	value.cut = r.cuts[line]
	return value, nil
}

func (r yamlReader) tagged(line int, n *ast.TagNode) (*node, error) {
	switch tag := n.Start.Value; tag {
	case "!!str", "!!timestamp":
		value, err := r.convert(n.Value)
		if err == nil && value.kind < listKind {
			value = scalar(textKind, line, value.text, "")
		}
		return value, err
	case "!!int", "!!float", "!!bool", "!!null":
		return plainScalar(line, n.Value.GetToken().Value), nil
	case "!!map", "!!seq":
		return r.convert(n.Value)
	default:
		return nil, problemAt(line, "the tag %s has no meaning in a suite; put text that starts with ! in quotes", quote(tag))
	}
}

func (r yamlReader) list(line int, items []ast.Node) (*node, error) {
	list := container(listKind, line)
	for _, item := range items {
		value, err := r.convert(item)
		if err != nil {
			return nil, err
		}
		if err := list.add(member{line: max(value.line, line), value: value}); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (r yamlReader) mapping(line int, entries ...*ast.MappingValueNode) (*node, error) {
	object := container(mapKind, line)
	var merged []member
	for _, entry := range entries {
		key, err := r.convert(entry.Key)
		if err != nil {
			return nil, err
		}
		value, err := r.convert(entry.Value)
		if err != nil {
			return nil, err
		}
		m := member{key.text, key.line, value}
		switch {
		case key.kind >= listKind:
			err = problemAt(key.line, "a key must be text; put text that holds {{ in quotes")
		case !entry.Key.IsMergeKey():
			err = object.add(m)
		case value.kind == listKind:
			merged = append(merged, value.members...)
		default:
			merged = append(merged, m)
		}
		if err != nil {
			return nil, err
		}
	}
	return object, object.merge(merged)
}

// merge adds the keys that the map does not have. An earlier source wins over a later one.
func (n *node) merge(sources []member) error {
	if len(sources) == 0 {
		return nil
	}
	has := map[string]bool{}
	for _, m := range n.members {
		has[m.key] = true
	}
	for _, source := range sources {
		if source.value.kind != mapKind {
			return problemAt(source.line, "<< merges maps, and this is %s; name the anchor of a map", source.value.kind)
		}
		for _, m := range source.value.members {
			if has[m.key] {
				n.size += valueCost // passing over a key is work too
				continue
			}
			has[m.key] = true
			if err := n.add(m); err != nil {
				return err
			}
		}
		if n.size > MaxExpanded {
			return tooLarge(source.line)
		}
	}
	return nil
}

var decimal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\+|(-))?0*([0-9]*)(?:\.([0-9]*))?([eE][-+]?[0-9]+)?$`)
})

func plainScalar(line int, text string) *node {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return scalar(nullKind, line, text, "")
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return scalar(boolKind, line, text, strings.ToLower(text))
	}
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		if n, err := strconv.ParseUint(text, 0, 64); err == nil && !strings.Contains(text, "_") {
			return scalar(numberKind, line, text, strconv.FormatUint(n, 10))
		}
	}
	if m := decimal().FindStringSubmatch(text); m != nil {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			sign, whole, fraction, exponent := m[1], m[2], m[3], m[4]
			if whole == "" {
				whole = "0"
			}
			if fraction != "" {
				whole += "." + fraction
			}
			return scalar(numberKind, line, text, sign+whole+exponent)
		}
	}
	return scalar(textKind, line, text, "")
}
