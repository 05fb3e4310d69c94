package tune

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"toolhone/internal/suite"
)

// material is what belongs to the test: prompts, and the values in them, in expected arguments and in fixtures.
type material struct {
	prompts [][]word
	// values are the expected arguments' values.
	values [][]word
	// spelled holds words as written. True marks a capital that no start of a sentence explains.
	spelled map[string]bool
	// names holds the keys of tables, files, addresses and identifiers.
	names map[string]bool
}

var tablePattern = lazy(`(?i)\b(?:create\s+table(?:\s+if\s+not\s+exists)?|insert\s+into)\s+\W?(\w+)`)

func (m *material) addScenario(sc suite.Scenario) {
	texts := []string{sc.Prompt}
	for _, turn := range sc.History {
		texts = append(texts, turn.Text)
	}
	for _, text := range texts {
		m.prompts = append(m.prompts, words(text))
		m.addData(text)
	}
	for _, value := range argValues(sc) {
		m.addData(value)
		if ws := words(value); len(ws) > 0 {
			m.values = append(m.values, ws)
		}
	}
	for _, canned := range sc.Results {
		m.addData(canned.Text)
	}
}

func (m *material) addData(text string) {
	if m.spelled == nil {
		m.spelled, m.names = map[string]bool{}, map[string]bool{}
	}
	for _, w := range words(text) {
		m.spelled[w.text] = m.spelled[w.text] || !w.opens || w.quoted
		for _, piece := range pieces(w.key) {
			if marked(piece) {
				m.names[piece] = true
			}
		}
	}
	for _, match := range tablePattern().FindAllStringSubmatch(text, -1) {
		m.names[strings.ToLower(match[1])] = true
	}
}

// pieces lists a word and, if it is a path, its steps.
func pieces(key string) []string {
	if !strings.Contains(key, "/") {
		return []string{key}
	}
	return append([]string{key}, strings.Split(key, "/")...)
}

// marked reports whether a word is no plain word: a file name, path, address, identifier or longer number.
func marked(key string) bool {
	return len(key) >= 3 && (strings.ContainsAny(key, "0123456789.@_") ||
		strings.Contains(key, "/") && !allOrdinary(strings.Split(key, "/")))
}

func allOrdinary(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !ordinary(key) })
}

// leak says how text draws on the material, quoting only text's own words, or says nothing.
func (m *material) leak(text string, k known) string {
	ws := words(text)
	for _, prompt := range m.prompts {
		if run := copied(ws, prompt, k); run != nil {
			return fmt.Sprintf("quotes a prompt (%s)", spell(run))
		}
	}
	for i := range ws {
		if run := m.valueAt(ws, i, k); run != nil {
			return fmt.Sprintf("carries a value of the scenarios or fixtures (%s)", spell(run))
		}
	}
	if strings.Contains(text, suite.SandboxPath) && !k.words["sandbox"] {
		return fmt.Sprintf("carries a value of the scenarios or fixtures (%q)", suite.SandboxPath)
	}
	return ""
}

func spell(run []word) string {
	var texts []string
	for _, w := range run {
		texts = append(texts, w.text)
	}
	return quote(strings.Join(texts, " "), 60)
}

// copied finds a run of words that ws shares with the prompt, that the tool list does not hold, and that is too long for chance.
func copied(ws, prompt []word, k known) []word {
	for i := range ws {
		for j := range prompt {
			n := 0
			for i+n < len(ws) && j+n < len(prompt) && ws[i+n].key == prompt[j+n].key {
				n++
			}
			if n < 3 {
				continue
			}
			run := ws[i : i+n]
			if telling(run, n == len(prompt)) && !strings.Contains(k.text, phrase(run)) && !k.nearly(run) {
				return run
			}
		}
	}
	return nil
}

// telling reports whether a run of three or more words of a prompt amounts to a quotation.
func telling(run []word, whole bool) bool {
	content := len(filter(run, func(w word) bool { return !vocabulary().glue[w.key] }))
	switch n := len(run); {
	case unspaced([]rune(run[0].key)[0]):
		return n >= 8 || whole && n >= 5
	case run[0].quoted && run[n-1].quoted:
		return n >= 4 || content >= 2 || whole
	case whole || run[0].example && content >= 2:
		return n >= 4
	default:
		return n >= 5 && n+content >= 8
	}
}

// valueAt returns the value of the material that starts at word i, if one does.
func (m *material) valueAt(ws []word, i int, k known) []word {
	w := ws[i]
	shown := m.shown(ws, i)
	for _, value := range m.values {
		run := ws[i:min(i+len(value), len(ws))]
		if run[0].key != value[0].key || phrase(run) != phrase(value) || strings.Contains(k.text, phrase(run)) {
			continue
		}
		own := filter(run, func(w word) bool { return !neutral(w.key) })
		if len(own) > 0 && (shown || slices.ContainsFunc(own, func(w word) bool { return !ordinary(w.key) && !k.has(w.key) })) {
			return run
		}
	}
	for _, piece := range pieces(w.key) {
		if m.names[piece] && !k.words[piece] && !neutral(piece) && (shown || !ordinary(piece) && !k.has(piece)) {
			return ws[i : i+1]
		}
	}
	inside, present := m.spelled[w.text]
	if present && (inside || !w.opens || w.quoted) && capitalised(w.text) && !neutral(w.key) && !ordinary(w.key) && !k.has(w.key) {
		return ws[i : i+1]
	}
	return nil
}

// shown reports whether the text holds word i up as a value: in quotes, as an example, as a table,
// or next to another name. Only then does an ordinary word count as one.
func (m *material) shown(ws []word, i int) bool {
	w := ws[i]
	return w.quoted || w.example || w.code || i+1 < len(ws) && (ws[i+1].key == "table" || m.names[w.key] && m.names[ws[i+1].key])
}

// neutral reports whether a word gives nothing away, wherever it stands.
func neutral(key string) bool {
	return len(key) < 3 || vocabulary().glue[key] || vocabulary().conventions[key]
}

// capitalised reports whether a word is written like a proper name.
func capitalised(text string) bool {
	return unicode.IsUpper([]rune(text)[0]) && strings.ContainsFunc(text, unicode.IsLower)
}
