package suite

import "github.com/goccy/go-yaml/token"

// A shape measures YAML from its tokens. The parser takes quadratic time in a file's depth,
// a map's keys and the number of empty values, so those are limited before it starts.
type shape struct {
	// blocks and brackets are the lists and maps that are open.
	blocks, brackets []level
	// marks counts anchors and tags in a row, which nest.
	marks            int
	empty, documents int
}

type level struct {
	column, keys int
	// isMap and valued describe a bracket: whether it is a map, and whether its current key has a colon.
	isMap, valued bool
}

func checkShape(tokens token.Tokens) error {
	var s shape
	for i, t := range tokens {
		keys := s.step(t)
		switch line := t.Position.Line; {
		case i >= MaxTokens:
			return problemAt(line, "the file has more than %d keys, values and signs; split it", MaxTokens)
		case keys > MaxKeys:
			return tooWide(line)
		case len(s.blocks)+len(s.brackets)+s.marks > MaxDepth:
			return tooDeep(line)
		case s.documents > MaxDepth:
			return problemAt(line, "the file holds many documents; put each suite in its own file")
		case s.empty > MaxEmpty:
			return problemAt(line, "the file has more than %d empty values; remove their keys", MaxEmpty)
		}
	}
	return nil
}

// step takes in a token, and returns the number of keys of the map that it adds one to.
func (s *shape) step(t *token.Token) (keys int) {
	switch t.Type {
	case token.DocumentHeaderType, token.DocumentEndType:
		s.documents++
	case token.AnchorType, token.TagType:
		s.marks++
	case token.SequenceStartType, token.MappingStartType:
		s.marks = 0
		s.brackets = append(s.brackets, level{isMap: t.Type == token.MappingStartType})
	case token.SequenceEndType, token.MappingEndType, token.CollectEntryType,
		token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
		if s.marks = 0; len(s.brackets) > 0 {
			return s.inBrackets(t)
		}
		return s.inBlock(t)
	}
	return 0
}

func (s *shape) inBrackets(t *token.Token) int {
	top := &s.brackets[len(s.brackets)-1]
	if t.Type == token.MappingValueType {
		top.valued = true
		return 0
	}
	if before := t.Prev.Type; before == token.MappingValueType || top.isMap && !top.valued && before != token.MappingStartType && before != token.CollectEntryType {
		s.empty++
	}
	if top.valued = false; top.isMap {
		top.keys++
	}
	if t.Type == token.SequenceEndType || t.Type == token.MappingEndType {
		s.brackets = s.brackets[:len(s.brackets)-1]
	}
	return top.keys
}

func (s *shape) inBlock(t *token.Token) int {
	isKey, column := t.Type == token.MappingValueType && t.Prev != nil, t.Position.Column
	if isKey {
		column = t.Prev.Position.Column
	}
	if t.Type == token.MappingKeyType || noValue(t, column) {
		s.empty++
	}
	for len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].column > column {
		s.blocks = s.blocks[:len(s.blocks)-1]
	}
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].column < column {
		s.blocks = append(s.blocks, level{column: column})
	}
	top := &s.blocks[len(s.blocks)-1]
	if isKey {
		top.keys++
	}
	return top.keys
}

// noValue reports whether nothing is indented under a colon or dash whose entry starts at the column.
func noValue(t *token.Token, column int) bool {
	next := t.Next
	for next != nil && (next.Type == token.CommentType || next.Type == token.TagType || next.Type == token.AnchorType || next.Prev.Type == token.AnchorType) {
		next = next.Next
	}
	if next == nil {
		return true
	}
	// A list may stand in line with its key.
	flush := t.Type == token.MappingValueType && next.Type == token.SequenceEntryType
	return next.Position.Column < column || next.Position.Column == column && !flush
}
