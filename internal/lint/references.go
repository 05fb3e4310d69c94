package lint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"toolhone/internal/toolset"
)

// mention finds a name of several parts, with the words around it that would make it a tool's.
var mention = sync.OnceValue(func() *regexp.Regexp {
	const quote = "[`'\"]?"
	return regexp.MustCompile(`(?i:\b(use|using|call|calling|see|prefer|run|try|by|instead of|unlike)\s+(?:the\s+)?)?(` + quote + `)` +
		`\b([a-z][a-z0-9]*(?:(?:[_-][a-z0-9]+)+|(?:[A-Z][a-z0-9]+)+))\b` + quote +
		`(\s+tool\b|\s*[=:]|\s+(?:field|param\w*|argument|option|value|flag)s?\b)?`)
})

var hump = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z0-9])([A-Z])`) })

func parts(name string) []string { return Words(hump().ReplaceAllString(name, "$1 $2")) }

// style is how a name joins its parts: with _, with -, or with capitals.
func style(name string) string {
	if i := strings.IndexAny(name, "_-"); i >= 0 {
		return name[i : i+1]
	}
	if name != strings.ToLower(name) {
		return "A"
	}
	return ""
}

// A vocabulary is what a tool list's names and schemas are made of.
type vocabulary struct {
	// names and schemas are joined for searching.
	names, schemas string
	styles, words  map[string]bool
	// family is the first word of every tool's name, if they share one.
	family string
}

func newVocabulary(tools toolset.Set) vocabulary {
	v := vocabulary{styles: map[string]bool{}, words: map[string]bool{}}
	var schemas strings.Builder
	firsts := map[string]int{}
	for _, t := range tools.Tools {
		schemas.Write(t.Schema)
		v.styles[style(t.Name)] = true
		for i, word := range parts(t.Name) {
			v.words[word] = true
			if i == 0 {
				if firsts[word]++; firsts[word] == len(tools.Tools) && len(tools.Tools) > 2 {
					v.family = word
				}
			}
		}
	}
	v.names, v.schemas = "\n"+strings.Join(tools.Names(), "\n")+"\n", schemas.String()
	return v
}

// dangling finds descriptions that send the model to a tool that is not there. Field names look
// like tool names, so a name counts only if it is built like the server's own and used as one.
func dangling(tools toolset.Set) []string {
	v := newVocabulary(tools)
	var found []string
	scan := func(where, text string) {
		for _, m := range mention().FindAllStringSubmatch(text, -1) {
			entry := m[3] + " (in " + where + ")"
			if v.gone(m[3], m[1] != "", m[2] != "", strings.TrimSpace(m[4])) && !slices.Contains(found, entry) {
				found = append(found, entry)
			}
		}
	}
	scan("the instructions", tools.Instructions)
	for _, t := range tools.Tools {
		scan(show(t.Name), t.Description)
		for _, p := range t.Params() {
			scan(show(t.Name), p.Description)
		}
	}
	return found
}

func (v vocabulary) gone(name string, cued, quoted bool, after string) bool {
	joint, words := style(name), parts(name)
	switch {
	case !v.styles[joint], after != "" && after != "tool":
		return false
	case joint == "-" && !quoted: // "read-only" is plain English
		return false
	}
	familiar := slices.ContainsFunc(words, func(word string) bool { return v.words[word] })
	if after != "tool" && words[0] != v.family && (!cued || !familiar || slices.Contains(fieldEndings, words[len(words)-1])) {
		return false
	}
	// A tool, the shared start of some, the end of one, a parameter or a value.
	return !strings.Contains(v.names, name+"\n") && (words[0] != v.family || !strings.Contains(v.names, "\n"+name+joint)) &&
		!strings.Contains(v.schemas, `"`+name+`"`)
}

// fieldEndings end the names of fields far more often than those of tools.
var fieldEndings = []string{"id", "ids", "token", "cursor", "name", "type", "url", "path", "at"}
