package tune

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// A word is a run of letters and digits, with the marks inside a name, address or path.
type word struct {
	// text is as written, key in lower case.
	text, key string
	// opens marks the first word of a sentence or line.
	opens bool
	// quoted marks a word within quotation marks, example one offered as a sample, code one in backticks.
	quoted, example, code bool
}

func wordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

// words splits text. Chinese and Japanese have no spaces, so there each character is a word.
func words(text string) []word {
	var out []word
	runes := []rune(text)
	next := word{opens: true}
	for i := 0; i < len(runes); {
		if !wordy(runes[i]) {
			next.punctuate(runes, i)
			i++
			continue
		}
		end := wordEnd(runes, i)
		w := next
		w.text = strings.TrimSuffix(strings.ReplaceAll(string(runes[i:end]), "’", "'"), "'s")
		w.key = strings.ToLower(w.text)
		out, i, next.opens = append(out, w), end, false
		switch w.key {
		case "e.g", "eg", "like", "example", "instance", "such", "named", "called":
			next.example = true
		}
	}
	return out
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func wordEnd(runes []rune, start int) int {
	end := start + 1
	if unspaced(runes[start]) {
		return end
	}
	for ; end < len(runes) && !unspaced(runes[end]); end++ {
		inner := strings.ContainsRune(".-/@'’", runes[end]) && end+1 < len(runes) && wordy(runes[end+1])
		if !wordy(runes[end]) && !inner {
			break
		}
	}
	return end
}

// punctuate updates the state of the next word for the mark at i.
func (w *word) punctuate(runes []rune, i int) {
	leads := i+1 < len(runes) && !unicode.IsSpace(runes[i+1]) && (i == 0 || !wordy(runes[i-1]) && !strings.ContainsRune(".?!", runes[i-1]))
	switch r := runes[i]; {
	case r == '`':
		w.code = !w.code
	case strings.ContainsRune(`"'“”‘’`, r):
		w.quoted = leads && !w.quoted
	case r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "e.g"):
	case r == '\n':
		*w = word{opens: true}
	case strings.ContainsRune(".!?", r):
		w.opens, w.example = true, w.example && w.quoted
	case r == ':':
		w.opens = true
	case r == ';' || r == ')':
		w.example = false
	}
}

func keys(ws []word) []string {
	out := make([]string, len(ws))
	for i, w := range ws {
		out[i] = w.key
	}
	return out
}

// phrase is the words' keys with a space on either side of each, so that a substring is a run of whole words.
func phrase(ws []word) string { return " " + strings.Join(keys(ws), " ") + " " }

// nameParts splits an identifier into its words, in lower case.
func nameParts(name string) []string {
	var b strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// invisible reports whether a reviewer would not see the character.
func invisible(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	return !unicode.IsGraphic(r) || r == '\u2800' || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// oneLine makes text from elsewhere one visible line of at most limit characters.
func oneLine(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, strings.Join(strings.Fields(text), " "))
	if utf8.RuneCountInString(text) > limit {
		return string([]rune(text)[:limit-1]) + "…"
	}
	return text
}

func quote(text string, limit int) string { return string(toolset.Quote(oneLine(text, limit))) }

// argValues lists the strings and numbers of a scenario's expected arguments. Patterns and bounds are not values.
func argValues(sc suite.Scenario) []string {
	var out []string
	var walk func(any)
	walk = func(v any) {
		switch v := v.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if key != suite.Regex && key != suite.Min && key != suite.Max {
					walk(v[key])
				}
			}
		case []any:
			for _, item := range v {
				walk(item)
			}
		case nil, bool:
		default:
			if text := fmt.Sprint(v); text != "" && !slices.Contains(out, text) {
				out = append(out, text)
			}
		}
	}
	for _, x := range sc.Expect {
		walk(x.Args)
	}
	return out
}
