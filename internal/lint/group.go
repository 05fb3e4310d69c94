package lint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"toolhone/internal/suite"
)

// group gives one warning for many like things, as "what: a, b; fix".
func (c *checker) group(line int, what string, subjects []string, fix string) {
	if len(subjects) > 0 {
		c.warnings = append(c.warnings, grouped(suite.Problem{File: c.suite.File, Line: line, Warning: true}, what, subjects, fix))
	}
}

func grouped(p suite.Problem, what string, subjects []string, fix string) suite.Problem {
	p.Message = what + ": " + few(subjects) + "; " + fix
	p.Subjects = strings.Join(subjects, "\n")
	return p
}

func few(items []string) string {
	const most = 8
	if len(items) <= most+1 {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// New returns the problems of head that base does not have, whatever their line and folder.
// A grouped warning is cut down to its new subjects, so mending part of one brings nothing.
func New(base, head []suite.Problem) []suite.Problem {
	known := map[identity]int{}
	for _, p := range base {
		for _, id := range identities(p) {
			known[id]++
		}
	}
	var fresh []suite.Problem
	for _, p := range head {
		var subjects []string
		for _, id := range identities(p) {
			if known[id]--; known[id] < 0 {
				subjects = append(subjects, id.subject)
			}
		}
		if len(subjects) == 0 {
			continue
		}
		if p.Subjects != "" {
			parts := strings.Split(p.Message, "; ")
			p = grouped(p, gist(p), subjects, parts[len(parts)-1])
		}
		fresh = append(fresh, p)
	}
	return slices.Clip(fresh)
}

type identity struct {
	file, gist, subject string
	warning             bool
}

func identities(p suite.Problem) []identity {
	var ids []identity
	for subject := range strings.SplitSeq(p.Subjects, "\n") {
		ids = append(ids, identity{filepath.Base(p.File), gist(p), subject, p.Warning})
	}
	return ids
}

// gist is a message without its subjects and its fix, which can list whatever tools the server now has.
func gist(p suite.Problem) string {
	text, _, _ := strings.Cut(p.Message, "; ")
	if p.Subjects != "" {
		text, _, _ = strings.Cut(text, ": ")
	}
	return text
}
