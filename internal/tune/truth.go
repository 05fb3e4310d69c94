package tune

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/toolset"
)

// known is what the tool list already says. The guard never refuses that.
type known struct {
	// text holds each string of the list as a [phrase].
	text        string
	words, urls map[string]bool
	// parts holds the words that the names of tools and parameters are made of.
	parts map[string]bool
	// dashed means that some tool has a dash in its name.
	dashed bool
}

func knownOf(tools toolset.Set) known {
	k := known{words: map[string]bool{}, urls: map[string]bool{}, parts: map[string]bool{}}
	var text strings.Builder
	add := func(s string) {
		ws := words(s)
		text.WriteString(phrase(ws) + "|")
		for _, w := range ws {
			for _, piece := range pieces(w.key) {
				k.words[piece] = true
			}
		}
		for _, url := range urls(s) {
			k.urls[url] = true
		}
	}
	addName := func(name string) {
		add(name)
		for _, part := range nameParts(name) {
			k.parts[part] = true
		}
	}
	var addJSON func(key, value gjson.Result) bool
	addJSON = func(key, value gjson.Result) bool {
		if add(key.Str); value.Type == gjson.JSON {
			value.ForEach(addJSON)
		} else {
			add(value.String())
		}
		return true
	}
	add(tools.Instructions)
	for _, t := range tools.Tools {
		k.dashed = k.dashed || strings.Contains(t.Name, "-")
		addName(t.Name)
		add(t.Description)
		gjson.ParseBytes(t.Schema).ForEach(addJSON)
		for _, p := range t.Params() {
			addName(p.Path)
			addName(t.Name + "." + p.Path)
		}
	}
	k.text = text.String()
	return k
}

// has reports whether the list uses a word, in the singular or the plural, or within a name.
func (k known) has(key string) bool {
	return slices.ContainsFunc([]string{key, key + "s", strings.TrimSuffix(key, "s")}, func(w string) bool { return k.words[w] || k.parts[w] })
}

// nearly reports whether the list holds a run but for glue words at its ends.
func (k known) nearly(run []word) bool {
	for len(run) > 0 && vocabulary().glue[run[0].key] {
		run = run[1:]
	}
	for len(run) > 0 && vocabulary().glue[run[len(run)-1].key] {
		run = run[:len(run)-1]
	}
	return len(run) >= 3 && strings.Contains(k.text, phrase(run))
}

// invented says which tool or parameter the text names that does not exist, or nothing.
func (k known) invented(text string) string {
	ws := words(text)
	for i, w := range ws {
		var before, after string
		if i > 0 && !w.opens {
			before = ws[i-1].key
		}
		if i+1 < len(ws) && !ws[i+1].opens {
			after = ws[i+1].key
		}
		for name := range strings.SplitSeq(w.text, "/") {
			if key := strings.ToLower(name); !k.words[key] && !neutral(key) && k.isName(name, w, before, after) {
				return fmt.Sprintf("names %s, which is no tool or parameter", quote(name, 60))
			}
		}
	}
	return ""
}

// isName reports whether a word is put forward as a tool or a parameter, given the words around it.
func (k known) isName(name string, w word, before, after string) bool {
	parts := nameParts(name)
	called := slices.Contains([]string{"use", "call", "calling", "prefer", "see", "via", "try", "pass", "set"}, before)
	labelled := slices.Contains([]string{"tool", "parameter", "param", "argument"}, after)
	kin := slices.ContainsFunc(parts, func(part string) bool { return k.parts[part] })
	switch {
	case len(parts) < 2:
		return labelled && (w.code || w.quoted || before == "the" && !ordinary(w.key)) || w.code && called && after == "instead"
	case strings.Contains(name, "-"):
		return k.dashed && kin && (w.code || called && (after == "" || after == "instead" || vocabulary().glue[after]))
	case strings.ContainsAny(name, ".@'") || capitalised(name) || name == strings.ToUpper(name):
		return false
	}
	return called || labelled || after == "instead" || kin && !w.example && !w.quoted
}

// Claims that a parameter can be left out. NAME stands for it, with its article and label.
const (
	namedOptional = `(?:without|omit(?:ting)?|leave out|skip|optional(?:ly)?(?: pass| give| provide| set| specify)?|no need (?:for|to \w+)|if no) NAME` +
		`|NAME(?: is| are|:)? \(?(?:optional|not required|not needed|defaults to|(?:can|may) be (?:omitted|left|skipped))` +
		`|(?:if|when) NAME is (?:omitted|missing|not (?:given|set|provided))|leave NAME (?:out|empty|blank|unset)`
	selfOptional = `\b(?:optional|not required|defaults to|(?:can|may) be (?:omitted|left out)|if (?:omitted|not (?:given|set|provided))|omit (?:it|this|to|for)|leave (?:it |this )?(?:out|unset))\b`
)

var (
	selfPattern = lazy(selfOptional)
	// denialPattern, earlier in a clause, turns a claim round; failurePattern does so anywhere in it.
	denialPattern  = lazy(`\b(?:not|never|cannot|nothing|without)\b|n't\b`)
	failurePattern = lazy(`\b(?:fails?|error|refused|rejected|ask)\b`)
	clausePattern  = lazy(`[.;!?](?:\s|$)|\n`)
)

// falseOptional says which required parameter the edit newly calls optional, or nothing.
func falseOptional(tool toolset.Tool, e toolset.Edit) string {
	params := tool.Params()
	leaf := func(p toolset.Param) string { return strings.ToLower(p.Path[strings.LastIndex(p.Path, ".")+1:]) }
	for _, p := range params {
		if !p.Required {
			continue
		}
		var patterns []*regexp.Regexp
		if p.Path == e.Param {
			patterns = append(patterns, selfPattern())
		}
		ambiguous := slices.ContainsFunc(params, func(o toolset.Param) bool { return !o.Required && leaf(o) == leaf(p) })
		if name := leaf(p); !ambiguous && (containsFold(e.New, name) || containsFold(e.New, strings.ReplaceAll(name, "_", " "))) {
			name = `(?:(?:an?|the|any|giving|passing|specifying|providing) ){0,2}[\x60'"]?\b` +
				strings.ReplaceAll(regexp.QuoteMeta(name), "_", "[_ ]") + `\b[\x60'"]?(?: parameter| param| argument)?`
			if pattern, err := regexp.Compile(strings.ReplaceAll(namedOptional, "NAME", name)); err == nil {
				patterns = append(patterns, pattern)
			}
		}
		for _, pattern := range patterns {
			if claims(e.New, pattern, failurePattern()) && !claims(e.Old, pattern, failurePattern()) {
				return fmt.Sprintf("says that %s can be left out, but it is required", p.Path)
			}
		}
	}
	return ""
}

// claims reports whether some clause of the text matches the pattern and does not deny it. unless may be nil.
func claims(text string, pattern, unless *regexp.Regexp) bool {
	for _, clause := range clausePattern().Split(strings.ToLower(text), -1) {
		for _, at := range pattern.FindAllStringIndex(clause, -1) {
			lead := strings.Fields(clause[:at[0]])
			lead = lead[max(0, len(lead)-4):]
			if !denialPattern().MatchString(strings.Join(lead, " ")) && (unless == nil || !unless.MatchString(clause)) {
				return true
			}
		}
	}
	return false
}

const (
	forGood  = `irreversibl|(?:cannot|can't|can not) be (?:undone|reversed|recovered|restored)|no undo|permanent|unrecoverabl|for good|forever`
	destroys = `delet|remov|eras|destroy|drop|discard|wipe|purg|forget|clear`
)

// warnings pairs each kind of warning with the wordings that keep it.
var warnings = []struct {
	what       string
	said, kept func() *regexp.Regexp
	// toolOnly limits the kind to the description of a tool that may write.
	toolOnly bool
}{
	{what: "that the effect cannot be undone", said: lazy(forGood), kept: lazy(forGood)},
	{what: "about overwriting", said: lazy(`overwrit|replaces? (?:any |the |all )?existing`), kept: lazy(`overwrit|replac`)},
	{
		what: "to take care",
		said: lazy(`destructive|danger|caution|data loss|(?:is|are|be) lost`),
		kept: lazy(`destructive|danger|caution|careful|with care|warning|data loss|lost|overwrit|` + forGood),
	},
	{what: "that it deletes", said: lazy(`^\W*(?:\w+ly )?(?:delete|remove|erase|destroy|drop|wipe|purge)s?\b`), kept: lazy(destroys), toolOnly: true},
}

// lostWarning says which warning of the old text the new one lacks, or nothing.
func lostWarning(old, now string, writingTool bool) string {
	for _, w := range warnings {
		if (writingTool || !w.toolOnly) && claims(old, w.said(), nil) && !claims(now, w.kept(), nil) {
			return "drops the warning " + w.what
		}
	}
	return ""
}
