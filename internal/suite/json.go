package suite

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// A jsonReader builds nodes from valid JSON.
type jsonReader struct {
	data       []byte
	dec        *json.Decoder
	read, line int
}

func parseJSON(data []byte) (*node, error) {
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); errors.As(err, &syntax) {
		line := 1 + bytes.Count(bytes.TrimRight(data[:min(int(syntax.Offset), len(data))], "\n"), []byte("\n"))
		if strings.Contains(err.Error(), "max depth") {
			return nil, tooDeep(line)
		}
		fix := "JSON allows no comments, no NaN and no comma after the last item"
		if bytes.HasPrefix(data, []byte("```")) {
			fix = "remove the Markdown code fence"
		} else if strings.Contains(err.Error(), "unexpected end") {
			fix = "the file is empty or cut off"
		}
		return nil, problemAt(line, "this is not valid JSON: %v; %s", err, fix)
	}
	r := jsonReader{data: data, dec: json.NewDecoder(bytes.NewReader(data)), line: 1}
	r.dec.UseNumber()
	return r.value(0)
}

func (r *jsonReader) token() json.Token {
	token, _ := r.dec.Token() // the text is known to be valid
	end := int(r.dec.InputOffset())
	r.line += bytes.Count(r.data[r.read:end], []byte("\n"))
	r.read = end
	return token
}

func (r *jsonReader) value(depth int) (*node, error) {
	switch token := r.token().(type) {
	case string:
		return scalar(textKind, r.line, token, ""), nil
	case json.Number:
		return scalar(numberKind, r.line, string(token), string(token)), nil
	case bool:
		return scalar(boolKind, r.line, strconv.FormatBool(token), strconv.FormatBool(token)), nil
	case json.Delim:
		if depth >= MaxDepth {
			return nil, tooDeep(r.line)
		}
		if token == '{' {
			return r.members(container(mapKind, r.line), depth+1)
		}
		return r.members(container(listKind, r.line), depth+1)
	}
	return scalar(nullKind, r.line, "", ""), nil
}

func (r *jsonReader) members(n *node, depth int) (*node, error) {
	for r.dec.More() {
		var m member
		if n.kind == mapKind {
			m.key, _ = r.token().(string)
			m.line = r.line
		}
		var err error
		if m.value, err = r.value(depth); err != nil {
			return nil, err
		}
		if n.kind == listKind {
			m.line = m.value.line
		}
		if err := n.add(m); err != nil {
			return nil, err
		}
	}
	r.token()
	return n, nil
}
