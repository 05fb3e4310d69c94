package tune

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"toolhone/internal/toolset"
)

// The default length budget. A tiny list may grow by leastRoom bytes, even if that is more than DefaultMaxGrowth.
const (
	DefaultMaxLength = 1024
	DefaultMaxGrowth = 0.25
	leastRoom        = 200
)

// A Refusal is an edit that the guard turned down.
type Refusal struct {
	toolset.Edit
	// Cause completes a sentence that starts with the edit, such as "adds a URL".
	Cause string
	// HeldOut means that the cause lies in a held-out scenario, so a rewriter must not hear of it.
	HeldOut bool
}

// Guard sorts overrides into those that may be measured and those that may not. Text that changes nothing is in neither.
// It reads in.Suite, in.Tools and in.Fixtures, and in.Baseline, if set, to choose which edits get the length budget.
func Guard(in Input, o toolset.Overrides) (accepted toolset.Overrides, refused []Refusal) {
	return newGuard(in).filter(nil, o)
}

type guard struct {
	in Input
	// maxLength limits a description in characters, room the list's growth in bytes.
	maxLength, room int
	known           known
	seen, heldOut   material
	// involved holds the tools that a failed search scenario expects or called.
	involved map[string]bool
}

func newGuard(in Input) *guard {
	g := &guard{
		in:        in,
		maxLength: cmp.Or(in.Suite.Optimize.MaxLength, DefaultMaxLength),
		room:      max(int(DefaultMaxGrowth*float64(in.Tools.Size())), leastRoom),
		known:     knownOf(in.Tools),
		involved:  map[string]bool{},
	}
	if growth := in.Suite.Optimize.MaxGrowth; growth > 0 {
		g.room = int(growth * float64(in.Tools.Size()))
	}
	g.seen.addData(in.Fixtures)
	for _, canned := range in.Suite.Results {
		g.seen.addData(canned.Text)
	}
	for i, sc := range in.Suite.Scenarios {
		if sc.Holdout {
			g.heldOut.addScenario(sc)
			continue
		}
		g.seen.addScenario(sc)
		for _, scenarios := range in.Baseline {
			var s sample
			if i < len(scenarios) {
				s.add(scenarios[i]...)
			}
			g.involve(cell{scenario: &sc}, &s)
		}
	}
	return g
}

func (g *guard) involve(c cell, s *sample) {
	for _, name := range g.in.Tools.Names() {
		g.involved[name] = g.involved[name] || s.passed < s.n() && (expects(c, name) || strays(s, name))
	}
}

// growth is how many bytes the overrides add to the tool list.
func (g *guard) growth(o toolset.Overrides) int {
	return g.in.Tools.Apply(o).Size() - g.in.Tools.Size()
}

func (g *guard) fits(o toolset.Overrides) bool { return g.growth(o) <= g.room }

// filter checks the edits of o, which go on top of those in kept.
func (g *guard) filter(kept, o toolset.Overrides) (accepted toolset.Overrides, refused []Refusal) {
	for _, at := range g.in.Tools.Missing(o) {
		refused = append(refused, Refusal{Edit: toolset.Edit{Target: at, New: o[at]}, Cause: "is for a tool or parameter that does not exist"})
	}
	edits := g.in.Tools.Edits(o)
	// Edits that shorten make room, and those aimed at a failure have first call on it.
	urgency := func(e toolset.Edit) int {
		return slices.Index([]bool{len(e.New) <= len(e.Old), g.involved[e.Tool], true}, true)
	}
	slices.SortStableFunc(edits, func(a, b toolset.Edit) int { return cmp.Compare(urgency(a), urgency(b)) })
	accepted = toolset.Overrides{}
	for _, e := range edits {
		r := Refusal{Edit: e, Cause: g.objection(e)}
		if r.Cause == "" && !g.fits(kept.With(accepted).With(toolset.Overrides{e.Target: e.New})) {
			r.Cause = fmt.Sprintf("would grow the tool list by more than %d bytes", g.room)
		}
		if r.Cause == "" && g.heldOut.leak(e.New, g.known) != "" {
			r.Cause, r.HeldOut = "carries words or values of a held-out scenario", true
		}
		if r.Cause == "" {
			accepted[e.Target] = e.New
		} else {
			refused = append(refused, r)
		}
	}
	return accepted, refused
}

// objection says what is wrong with one edit, or nothing.
func (g *guard) objection(e toolset.Edit) string {
	tool, _ := g.in.Tools.Tool(e.Tool)
	limit := max(g.maxLength, utf8.RuneCountInString(e.Old))
	switch n := utf8.RuneCountInString(e.New); {
	case slices.Contains(g.in.Suite.Optimize.Freeze, e.Tool):
		return "changes a frozen tool"
	case strings.TrimSpace(e.New) == "":
		return "leaves no description"
	case n > limit:
		return fmt.Sprintf("has %d characters; the limit is %d", n, limit)
	}
	return cmp.Or(
		hidden(e),
		g.newURL(e.New),
		falseOptional(tool, e),
		lostWarning(e.Old, e.New, e.Param == "" && !tool.Annotations.ReadOnly),
		g.seen.leak(e.New, g.known),
		g.known.invented(e.New),
	)
}

func hidden(e toolset.Edit) string {
	if !utf8.ValidString(e.New) {
		return "is not valid UTF-8"
	}
	for _, r := range e.New {
		if invisible(r) && strings.Count(e.New, string(r)) > strings.Count(e.Old, string(r)) {
			return fmt.Sprintf("adds the invisible character %U", r)
		}
	}
	if strings.Count(e.New, "<!--") > strings.Count(e.Old, "<!--") {
		return "adds an HTML comment, which a reviewer may not see"
	}
	return ""
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var urlPattern = lazy(`(?i)(?:\b[a-z][a-z0-9+]*://|\bwww\.|\bmailto:|\b(?:[a-z0-9-]+\.)+[a-z]{2,}/)[^\s"'<>)\]\x60]+|\b(?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|ai|xyz)\b`)

func (g *guard) newURL(text string) string {
	for _, url := range urls(text) {
		if !g.known.urls[url] {
			return "adds a URL"
		}
	}
	return ""
}

func urls(text string) []string {
	found := urlPattern().FindAllString(text, -1)
	for i, url := range found {
		found[i] = strings.TrimRight(url, ".,;:!?")
	}
	return found
}
