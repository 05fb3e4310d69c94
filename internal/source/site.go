// Package source finds where a description is written in a server's code, given the text that
// the server lists, and rewrites it in that file's own style. New text always stays text.
//
// It reads files and changes none. It does not run or type-check code, so what it finds are
// candidates: only building the server shows which of them is the real one.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Site is a place that may hold a description, or where a missing one may go.
type Site struct {
	// ID is the same for the same place, whichever description it was found for.
	ID ID
	// Named is set if the tool's name, and the parameter's, stand close by.
	Named bool

	file *file
	// A site has either fit or insertion.
	fit       *fit
	insertion *insertion
	// doubt orders the sites of one description.
	doubt int
}

// An ID names a place: an expression in a file, and a range of its text.
type ID struct {
	Path   string
	offset int
	part   span
}

// String gives the file and line.
func (s *Site) String() string {
	return fmt.Sprintf("%s:%d", s.ID.Path, 1+strings.Count(s.file.src[:s.ID.offset], "\n"))
}

// Content is the whole file, as it was searched.
func (s *Site) Content() string { return s.file.src }

// Adds reports whether the site has no description yet.
func (s *Site) Adds() bool { return s.insertion != nil }

// Whole reports whether the site spells out all of the description.
func (s *Site) Whole() bool { return s.fit != nil && !s.fit.partial && len(s.fit.fills) == 0 }

// Rewrite lists ways to put text at the site, the likeliest first. There are several where the
// source does not show what the server does to it, such as stripping a docstring's margin.
func (s *Site) Rewrite(text string) ([][]Splice, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the new text is not valid UTF-8")
	}
	if s.fit != nil {
		return s.fit.rewrite(text)
	}
	return s.insertion.write(text), nil
}

// Mark adds a word of letters and digits to the site's text, to show where that text ends up.
// It returns nil if the site cannot take one.
func (s *Site) Mark(marker string) []Splice {
	switch {
	case s.fit != nil && s.fit.expr.mark != nil:
		return []Splice{s.fit.expr.mark(marker)}
	case s.fit != nil:
		if splice, err := s.fit.expr.write(span{s.ID.part.from, s.ID.part.from}, marker); err == nil {
			return []Splice{splice}
		}
		return nil
	case s.insertion.mark != nil:
		return s.insertion.mark(marker)
	}
	return s.insertion.write(marker)[0]
}

// A Splice replaces the bytes From..To of a file.
type Splice struct {
	Path     string
	From, To int
	Text     string
}

func (f *file) splice(at span, text string) Splice { return Splice{f.path, at.from, at.to, text} }

// Collides reports whether the two cannot both be made. Equal splices are made once.
func (s Splice) Collides(o Splice) bool {
	return s != o && s.Path == o.Path && s.From < o.To && o.From < s.To
}

// Apply makes the splices, which are all for the file with this content.
func Apply(content string, splices []Splice) (string, error) {
	splices = slices.Clone(splices)
	slices.SortFunc(splices, func(a, b Splice) int {
		return cmp.Or(a.From-b.From, a.To-b.To, strings.Compare(a.Text, b.Text))
	})
	var b strings.Builder
	at := 0
	for _, s := range slices.Compact(splices) {
		if s.From < at || s.To < s.From || s.To > len(content) {
			return "", fmt.Errorf("%s: two changes overlap at byte %d", s.Path, s.From)
		}
		b.WriteString(content[at:s.From])
		b.WriteString(s.Text)
		at = s.To
	}
	return b.String() + content[at:], nil
}
