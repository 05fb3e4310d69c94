package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A fit says how a slot's value becomes the text that the server lists.
type fit struct {
	expr *expr
	slot slot
	old  string
	// source is the range of the value that gives the range listed of old.
	source, listed span
	// fills are the ranges of old that the holes give.
	fills []span
	// margin is stripped from each line on the way. With folded, line breaks become spaces as well.
	margin string
	folded bool
	// partial is set if other code adds text around the slot's.
	partial bool
}

// fitSlot tries the ways in which servers tidy text, the most exact first.
// With partial, the slot may also give just a part of old.
func fitSlot(e *expr, s slot, old string, partial bool) *fit {
	core, oldCore := trimmed(e.value, s.span), trimmed(old, span{0, len(old)})
	text := e.value[core.from:core.to]
	margin := s.indent
	if start := lineStart(e.value, core.from); start > 0 && indentAt(e.value, core.from) == e.value[start:core.from] {
		margin = e.value[start:core.from]
	}
	// A single line does not show whether a margin would be stripped, so that is tried when writing.
	margins := []string{margin}
	if strings.Contains(text, "\n") {
		margins = []string{"", margin, commonMargin(text)}
	}
	try := func(source, listed span, margin string, whole bool) *fit {
		listed, fills, ok := align(dedent(e.value[source.from:source.to], margin), old, listed, whole)
		if !ok {
			return nil
		}
		return &fit{expr: e, slot: s, old: old, source: source, listed: listed, fills: fills, margin: margin, partial: !whole}
	}
	if oldCore != (span{0, len(old)}) || strings.Contains(text, holeByte) && core != s.span {
		if m := try(s.span, span{0, len(old)}, "", true); m != nil {
			return m
		}
	}
	for _, margin := range margins {
		if m := try(core, oldCore, margin, true); m != nil {
			return m
		}
	}
	if slices.Equal(strings.Fields(text), strings.Fields(old)) {
		return &fit{expr: e, slot: s, old: old, source: core, listed: oldCore, margin: commonMargin(text), folded: true}
	}
	for _, margin := range margins {
		if m := try(core, oldCore, margin, false); m != nil && partial {
			return m
		}
	}
	return nil
}

// align finds the pattern, whose holes match anything, in a range of text. With whole it must fill the range.
func align(pattern, text string, in span, whole bool) (found span, fills []span, ok bool) {
	parts := strings.Split(pattern, holeByte)
	at := in.from
	for i, part := range parts {
		rest := text[at:in.to]
		n := strings.Index(rest, part)
		if i > 0 && i == len(parts)-1 && (whole || part == "") {
			if n = len(rest) - len(part); !strings.HasSuffix(rest, part) {
				n = -1
			}
		}
		if n < 0 || i == 0 && whole && n > 0 {
			return span{}, nil, false
		}
		if i == 0 {
			found.from = at + n
		} else {
			fills = append(fills, span{at, at + n})
		}
		at += n + len(part)
	}
	found.to = at
	return found, fills, !whole || at == in.to
}

// rewrite lists ways to make the server list text, the best-looking first.
func (m *fit) rewrite(text string) ([][]Splice, error) {
	at := m.source
	before, after := m.old[:m.listed.from], m.old[m.listed.to:]
	text, hasBefore := strings.CutPrefix(text, before)
	text, hasAfter := strings.CutSuffix(text, after)
	switch {
	case m.partial && !hasBefore && strings.TrimSpace(before) != "":
		return nil, fmt.Errorf("other code puts %s before it, and the new text does not start so", excerpt(before))
	case m.partial && !hasAfter && strings.TrimSpace(after) != "":
		return nil, fmt.Errorf("other code puts %s after it, and the new text does not end so", excerpt(strings.TrimSpace(after)))
	}
	if !hasBefore {
		at.from = m.slot.from
	}
	if !hasAfter {
		at.to = m.slot.to
	}
	value, err := m.punch(text)
	if err != nil {
		return nil, err
	}
	layouts := []string{indent(value, m.margin), value}
	if m.folded {
		width := rightEdge(m.expr.value, m.source) - len(m.margin)
		wrapped := strings.Join(wrap(value, width-column(m.expr.value, at.from)+len(m.margin), width, false), "\x00")
		wrapped = strings.NewReplacer(" \x00", "\n", "\n\x00", "\n").Replace(wrapped)
		if !strings.Contains(value, "\x00") {
			layouts = slices.Insert(layouts, 0, indent(wrapped, m.margin))
		}
	}
	var ways [][]Splice
	for _, layout := range slices.Compact(layouts) {
		splice, err := m.expr.write(m.expr.closing(at, layout), layout)
		if err != nil {
			return nil, err
		}
		ways = append(ways, []Splice{splice})
	}
	return ways, nil
}

// punch puts the holes back into text, where their values still stand.
func (m *fit) punch(text string) (string, error) {
	holes := m.expr.holes[strings.Count(m.expr.value[:m.source.from], holeByte):]
	value, lost := m.punchWith(text, holes, false)
	if lost >= 0 {
		value, lost = m.punchWith(text, holes, true)
	}
	if lost < 0 {
		return value, nil
	}
	code, fill := excerpt(holes[lost].code), m.old[m.fills[lost].from:m.fills[lost].to]
	if fill == "" {
		return "", fmt.Errorf("the new text leaves no place for %s, which adds text in other set-ups", code)
	}
	return "", fmt.Errorf("the new text drops %s, which the program computes with %s", excerpt(fill), code)
}

// punchWith places each hole where its surroundings agree best with the old text, or else at the
// earliest place. It returns the index of a hole that has no place, or -1.
func (m *fit) punchWith(text string, holes []hole, earliest bool) (string, int) {
	var b strings.Builder
	at := 0
	for n, fill := range m.fills {
		value := m.old[fill.from:fill.to]
		best, bestScore := -1, -1
		for i := at; i+len(value) <= len(text); i++ {
			if !strings.HasPrefix(text[i:], value) || splitsWord(text, i) && !splitsWord(m.old, fill.from) ||
				splitsWord(text, i+len(value)) && !splitsWord(m.old, fill.to) || i < len(text) && !utf8.RuneStart(text[i]) {
				continue
			}
			score := agreement(m.old[m.listed.from:fill.from], text[:i], m.old[fill.to:m.listed.to], text[i+len(value):])
			if score > bestScore && (value != "" || score >= 8) && (best < 0 || !earliest) {
				best, bestScore = i, score
			}
		}
		switch {
		case best >= 0:
			b.WriteString(text[at:best] + holeByte)
			at = best + len(value)
		case holes[n].constant && value != "":
			b.WriteString(droppedByte)
		default:
			return "", n
		}
	}
	return b.String() + text[at:], -1
}

func splitsWord(s string, i int) bool {
	return i > 0 && i < len(s) && isWordByte(s[i-1]) && isWordByte(s[i])
}

// agreement counts the bytes that two places have in common on their left and right. A shared edge counts in full.
func agreement(leftA, leftB, rightA, rightB string) int {
	const reach = 40
	left, right := 0, 0
	for left < min(reach, len(leftA), len(leftB)) && leftA[len(leftA)-1-left] == leftB[len(leftB)-1-left] {
		left++
	}
	for right < min(reach, len(rightA), len(rightB)) && rightA[right] == rightB[right] {
		right++
	}
	if leftA == leftB {
		left = reach
	}
	if rightA == rightB {
		right = reach
	}
	return left + right
}

// excerpt quotes the start of a text for a message.
func excerpt(text string) string {
	if runes := []rune(text); len(runes) > 40 {
		text = string(runes[:40]) + "…"
	}
	return fmt.Sprintf("%q", text)
}
