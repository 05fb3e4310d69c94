// Package udiff compares texts, and writes and applies the unified diffs that git apply takes.
// It works on bytes, so line ends and a missing final newline survive. It does no I/O.
package udiff

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Block is one run of changed lines, without their line ends.
type Block struct {
	// Start is the 1-based line of Old[0]. If Old is empty, New goes in front of that line.
	Start    int
	Old, New []string
}

// Blocks lists the runs of lines that differ, in order.
func Blocks(before, after []byte) []Block {
	a, b := lines(before), lines(after)
	var blocks []Block
	for _, c := range compare(a, b) {
		blocks = append(blocks, Block{Start: c.a0 + 1, Old: bare(a[c.a0:c.a1]), New: bare(b[c.b0:c.b1])})
	}
	return blocks
}

// lines splits data after each LF.
func lines(data []byte) []string {
	return slices.Collect(strings.Lines(string(data)))
}

func bare(lines []string) []string {
	var out []string
	for _, line := range lines {
		if cut, ok := strings.CutSuffix(line, "\n"); ok {
			line = strings.TrimSuffix(cut, "\r")
		}
		out = append(out, line)
	}
	return out
}

// A change replaces a[a0:a1] with b[b0:b1].
type change struct{ a0, a1, b0, b1 int }

// compare diffs two sequences of tokens. No two of its changes touch.
func compare(a, b []string) []change {
	x, y, ok := asRunes(a, b)
	if !ok {
		return []change{{0, len(a), 0, len(b)}}
	}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0 // the result must not depend on the machine's load
	var changes []change
	i, j := 0, 0
	for _, d := range dmp.DiffMainRunes(x, y, false) {
		n := utf8.RuneCountInString(d.Text)
		if d.Type == diffmatchpatch.DiffEqual || n == 0 {
			i, j = i+n, j+n
			continue
		}
		if last := len(changes) - 1; last < 0 || changes[last].a1 != i || changes[last].b1 != j {
			changes = append(changes, change{i, i, j, j})
		}
		if d.Type == diffmatchpatch.DiffDelete {
			i += n
		} else {
			j += n
		}
		changes[len(changes)-1].a1, changes[len(changes)-1].b1 = i, j
	}
	return changes
}

// asRunes gives each distinct token a rune. It reports false if there are too many.
func asRunes(a, b []string) (x, y []rune, ok bool) {
	ids := map[string]rune{}
	next := rune(1)
	encode := func(tokens []string) []rune {
		out := make([]rune, len(tokens))
		for i, token := range tokens {
			if ids[token] == 0 {
				if next == 0xD800 {
					next = 0x10000 // surrogates do not survive a string
				}
				ids[token] = next
				next++
			}
			out[i] = ids[token]
		}
		return out
	}
	x, y = encode(a), encode(b)
	return x, y, next <= utf8.MaxRune
}
