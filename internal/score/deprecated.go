package score

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"toolhone/internal/toolset"
)

// deprecation finds a description that retires its own tool. The bare words are not enough:
// "replaces the deprecated read_file" and "creates an alias for an index" describe tools in good standing.
var deprecation = sync.OnceValue(func() *regexp.Regexp {
	const (
		opening = `(?:^|[.!?;:,]\s+|\n|[(\[]|\s[-–—]\s)[^\pL\pN]*`
		retired = `(?:deprecated|obsolete|superseded)\b`
		self    = `(?:this(?: (?:tool|function|method|command|endpoint|entry point|name|one))?|it|THISTOOL)`
		is      = `(?: is| has been| was| will be|'s)(?: now| being| considered| just| only)? `
		kind    = `(?:alias|tool|name|version|variant|wrapper|endpoint|entry point|interface|form)\b`
		alias   = `(?:an? )?(?:(?:legacy|old|older|compatibility|backwards?[- ]compat\w+) )*alias (?:of|for|to)\b`
	)
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		opening + `(?:an? |now )?(` + retired + `|deprecation (?:notice|warning)|` + alias + `)`,
		opening + `(?:an? )?(legacy(?:\s*(?:[:;,.)\]]|$)| (?:\w+ )?` + kind + `)|(?:old|older|former) name (?:of|for)\b)`,
		opening + `((?:only )?(?:kept|retained|provided|exists) (?:only )?for (?:backwards?[- ])?compatibility)`,
		`\b(` + self + `\W?` + is + `(?:an? |the )?(?:` + retired + `|legacy\b|` + alias + `))`,
		`(?-i:\b(DEPRECATED)\b)`,
	}, "|"))
})

// ofAnother matches what follows the word where it is about something else: "deprecated packages are left out".
var ofAnother = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^ (?:param\w*|arg\w*|option|field|flag|or\b|and [\w-]+ [a-z]+s\b|[a-z]+[^su\W]s\b)`)
})

// IsDeprecated reports whether the tool's own description marks it, anywhere, as deprecated, legacy or an alias.
func IsDeprecated(t toolset.Tool) bool { return DeprecatedAt(t) >= 0 }

// DeprecatedAt returns the byte offset at which the description first says so, or -1.
func DeprecatedAt(t toolset.Tool) int {
	text := t.Description
	// The pattern is slow, and nearly every description has none of its words.
	lower := strings.ToLower(text)
	if !slices.ContainsFunc([]string{"deprecat", "obsolete", "superseded", "legacy", "alias", "compatibility", " name "},
		func(word string) bool { return strings.Contains(lower, word) }) {
		return -1
	}
	// Standing in for the name with a word of fixed spelling lets one pattern serve every tool.
	const mark = "THISTOOL"
	if t.Name != "" {
		text = strings.ReplaceAll(text, t.Name+" is ", mark+" is ")
		text = strings.ReplaceAll(text, t.Name+"` is ", mark+"` is ")
	}
	for _, m := range deprecation().FindAllStringSubmatchIndex(text, -1) {
		for g := 2; g < len(m); g += 2 {
			if m[g] < 0 {
				continue
			}
			if strings.EqualFold(text[m[g]:m[g+1]], "deprecated") && ofAnother().MatchString(text[m[g+1]:]) {
				continue
			}
			return len(strings.ReplaceAll(text[:m[g]], mark, t.Name))
		}
	}
	return -1
}
