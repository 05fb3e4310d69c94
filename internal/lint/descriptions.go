package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

const (
	// keptLength is how many characters of a description Claude Code keeps.
	keptLength = 2048
	// opening is how many bytes may come before a deprecation notice, as in "Warning: this tool is".
	opening = 12
	// alike is the share of their words that two near-identical descriptions have in common.
	alike = 0.85
)

// Uncovered lists the tools that no scenario expects, leaving out deprecated ones.
func Uncovered(scenarios []suite.Scenario, tools toolset.Set) []string {
	covered := map[string]bool{}
	for _, sc := range scenarios {
		for _, name := range sc.Tools() {
			covered[name] = true
		}
	}
	var names []string
	for _, t := range tools.Tools {
		if !covered[t.Name] && !score.IsDeprecated(t) {
			names = append(names, t.Name)
		}
	}
	return names
}

func (c *checker) coverage() {
	var uncovered, drafts []string
	none := Uncovered(c.suite.Scenarios, c.tools)
	for _, name := range none {
		uncovered = append(uncovered, show(name))
	}
	c.group(c.suite.LineOf("scenarios"), "tools with no scenario", uncovered, "add some, or have toolhone init --add draft them")
	c.heldOutOnly(none)
	line := 0
	for _, sc := range slices.Backward(c.suite.Scenarios) {
		if sc.Draft {
			drafts, line = append(drafts, show(sc.ID)), sc.LineOf("draft")
		}
	}
	slices.Reverse(drafts)
	c.group(line, "drafts not yet reviewed", drafts, `read each one, then remove its "draft: true"`)
}

// heldOutOnly warns of tools whose failures the search can never see, and so never mend.
// Those in none have no scenario at all, and their own warning.
func (c *checker) heldOutOnly(none []string) {
	open := slices.DeleteFunc(slices.Clone(c.suite.Scenarios), func(sc suite.Scenario) bool { return sc.Holdout })
	var names []string
	for _, name := range Uncovered(open, c.tools) {
		if !slices.Contains(none, name) {
			names = append(names, show(name))
		}
	}
	c.group(c.suite.LineOf("scenarios"), "tools with held-out scenarios only", names, "add an open one for each, or optimize cannot mend them")
}

// descriptions warns at the server's line, since a tool list does not say where its text is written.
func (c *checker) descriptions() {
	var twice, missing, buried, long []string
	seen := map[string]bool{}
	for _, t := range c.tools.Tools {
		name := show(t.Name)
		if seen[t.Name] {
			twice = append(twice, name)
		}
		seen[t.Name] = true
		if strings.TrimSpace(t.Description) == "" {
			missing = append(missing, name)
		}
		if at := score.DeprecatedAt(t); at > 0 && len(strings.TrimSpace(t.Description[:at])) > opening {
			buried = append(buried, name)
		}
		if utf8.RuneCountInString(t.Description) > keptLength {
			long = append(long, name)
		}
	}
	line := c.suite.LineOf("server")
	c.group(line, "names that several tools have", twice, "give each tool its own")
	c.group(line, "tools with no description", missing, "say what each does and when to use it")
	c.group(line, "near-identical descriptions", twins(c.tools.Tools), "open each with what sets it apart")
	c.group(line, "deprecation notices that are buried", buried, `open the description with "Deprecated: use X."`)
	c.group(line, fmt.Sprintf("descriptions over the %d characters that Claude Code keeps", keptLength), long, "shorten them")
	c.group(line, "references to tools that the server does not have", dangling(c.tools), "name a current tool, or drop the reference")
}

// twins pairs each tool with the first earlier one that is described in nearly the same words.
func twins(tools []toolset.Tool) []string {
	// Those that open with different words, such as Get and Delete, are easy to tell apart.
	type wording struct {
		name  string
		words []string
	}
	byOpening := map[string][]wording{}
	var pairs []string
	for _, t := range tools {
		words := Words(t.Description)
		if len(words) == 0 {
			continue
		}
		w, earlier := wording{show(t.Name), slices.Compact(slices.Sorted(slices.Values(words)))}, byOpening[words[0]]
		if i := slices.IndexFunc(earlier, func(other wording) bool { return overlap(w.words, other.words) >= alike }); i >= 0 {
			pairs = append(pairs, min(w.name, earlier[i].name)+" and "+max(w.name, earlier[i].name))
		}
		byOpening[words[0]] = append(earlier, w)
	}
	return pairs
}

// Words splits text into its lower-case words.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// overlap is the share of two sorted sets' words that both have.
func overlap(a, b []string) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		order := strings.Compare(a[i], b[j])
		if order == 0 {
			shared++
		}
		if order <= 0 {
			i++
		}
		if order >= 0 {
			j++
		}
	}
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}
