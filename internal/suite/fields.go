package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A decoder turns nodes into a suite, noting each mistake and carrying on.
type decoder struct {
	file               string
	problems, warnings Problems
}

// maxProblems is more than anyone reads. An alias can repeat one mistake many thousand times.
const maxProblems = 1000

func (d *decoder) errorf(line int, format string, args ...any) {
	if len(d.problems) == maxProblems {
		format, args = "there are over %d mistakes; mend these to see the rest", []any{maxProblems}
	} else if len(d.problems) > maxProblems {
		return
	}
	d.problems = append(d.problems, Problem{File: d.file, Line: line, Message: fmt.Sprintf(format, args...)})
}

// A field is a value under its name. An empty value counts as left out.
type field struct {
	*decoder
	member
}

func (f field) given() bool { return f.value != nil && f.value.kind != nullKind }

func (f field) fail(format string, args ...any) {
	f.errorf(f.line, "%s "+format, append([]any{strings.Trim(quote(f.key), `"`)}, args...)...)
}

// is reports whether the field is given and of the kind, and notes a mistake if it is of another.
func (f field) is(k kind, example string) bool {
	if f.given() && f.value.kind != k {
		f.fail("is %s; it must be %s, such as %s", f.value.kind, k, example)
	}
	return f.given() && f.value.kind == k
}

// text takes any scalar as it is written, so 8080 and 1.10 are fine as text.
func (f field) text() string {
	if !f.given() {
		return ""
	}
	if f.value.kind >= listKind {
		f.fail("is %s; it must be text, in quotes if it holds brackets or a colon", f.value.kind)
	}
	return f.value.text
}

// prose is text for the model.
func (f field) prose() string {
	f.warnOfCut()
	return inSandbox(strings.TrimSpace(f.text()))
}

func (f field) warnOfCut() {
	if f.given() && f.value.cut != "" && f.value.kind == textKind {
		f.warnings = append(f.warnings, Problem{File: f.file, Line: f.value.line, Warning: true,
			Message: fmt.Sprintf("YAML drops %s as a comment; put the text in quotes to keep it", quote(f.value.cut))})
	}
}

func (f field) flag() bool {
	if !f.given() {
		return false
	}
	switch strings.ToLower(f.value.text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		f.fail("must be true or false")
	}
	return false
}

// whole returns a whole number of at least least, and whether there is one.
func (f field) whole(least int) (int, bool) {
	if !f.given() {
		return 0, false
	}
	n, err := strconv.ParseFloat(f.value.text, 64)
	if err != nil || n < float64(least) || n > 1e9 || n != float64(int(n)) {
		shown := f.value.kind.String()
		if f.value.kind < listKind {
			shown = strings.Trim(quote(f.value.text), `"`)
		}
		f.fail("is %s; use a whole number, %d or more", shown, least)
		return 0, false
	}
	return int(n), true
}

func (f field) choice(options ...string) string {
	text := f.text()
	if text != "" && !slices.Contains(options, text) {
		f.fail("is %s; %s", quote(text), suggest(text, options))
		return ""
	}
	return text
}

// items returns a list's items. A lone scalar is a list of one.
func (f field) items() []field {
	if f.given() && f.value.kind < listKind {
		return []field{f}
	}
	if !f.is(listKind, "[a, b]") {
		return nil
	}
	items := make([]field, len(f.value.members))
	for i, m := range f.value.members {
		items[i] = field{f.decoder, member{fmt.Sprintf("item %d of %s", i+1, f.key), m.line, m.value}}
	}
	return items
}

func (f field) names() []string {
	var names []string
	for _, item := range f.items() {
		if name := strings.TrimSpace(item.text()); name != "" {
			names = append(names, name)
		} else if item.value.kind < listKind {
			item.fail("is empty; fill it in or remove it")
		}
	}
	return names
}

// entries returns the entries of a map whose keys the user chooses.
func (f field) entries() []field {
	if !f.is(mapKind, "{name: value}") {
		return nil
	}
	entries := make([]field, len(f.value.members))
	for i, m := range f.value.members {
		entries[i] = field{f.decoder, m}
	}
	return entries
}

func (f field) texts() map[string]string {
	var texts map[string]string
	for _, e := range f.entries() {
		if texts == nil {
			texts = map[string]string{}
		}
		texts[e.key] = e.text()
	}
	return texts
}

// An object is a map with fixed keys.
type object struct {
	field
	fields map[string]field
}

// object notes each unknown key. A mistyped key is then read as the one it was meant to be,
// so that one slip gives one message.
func (f field) object(keys []string, skip func(member) bool) object {
	o := object{f, map[string]field{}}
	for _, e := range f.entries() {
		if slices.Contains(keys, e.key) {
			o.fields[e.key] = e
			continue
		}
		if skip != nil && skip(e.member) {
			continue
		}
		f.errorf(e.line, "unknown key %s; %s", quote(e.key), misplaced(e.key, keys))
		if meant, ok := Nearest(e.key, keys); ok && !o.get(meant).given() && home(e.key) == "" {
			o.fields[meant] = e
		}
	}
	return o
}

func (o object) get(key string) field {
	if f, ok := o.fields[key]; ok {
		return f
	}
	return field{o.decoder, member{key: key, line: o.line}}
}

func misplaced(key string, keys []string) string {
	if place := home(key); place != "" {
		return "it belongs " + place
	}
	return suggest(key, keys)
}

// home says where a key belongs, if it has one place in a suite.
func home(key string) string {
	switch {
	case key == "args" || key == "tools":
		return ""
	case slices.Contains(scenarioKeys, key):
		return "in a scenario"
	case slices.Contains(serverKeys, key):
		return "under server"
	case slices.Contains(optimizeKeys, key):
		return "under optimize"
	case slices.Contains(suiteKeys, key):
		return "at the top level"
	}
	return ""
}

func suggest(typed string, options []string) string {
	if meant, ok := Nearest(typed, options); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "use one of " + strings.Join(options, ", ")
}
