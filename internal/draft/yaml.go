package draft

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// bare matches text that means itself anywhere in YAML, unless it is one of the reserved words.
var bare = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[A-Za-z_$]|\./|--[a-z])[\w./-]*$`) })

var reserved = []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}

// text writes any text as a YAML scalar on one line. Go's escapes are all YAML's too.
func text(s string) string {
	if bare().MatchString(s) && !slices.Contains(reserved, strings.ToLower(s)) {
		return s
	}
	return strconv.Quote(strings.ToValidUTF8(s, "\ufffd"))
}

// comment writes any text as part of a one-line comment.
func comment(s string) string {
	const longest = 100
	words := strings.FieldsFunc(strings.ToValidUTF8(s, ""), func(r rune) bool { return r == ' ' || !strconv.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longest {
		line = append(line[:longest], '…')
	}
	return string(line)
}

// flow writes a JSON value as YAML on one line, in its own key order.
func flow(v gjson.Result) string {
	switch {
	case v.Type == gjson.String:
		return text(v.Str)
	case v.Type != gjson.JSON:
		return v.Raw
	}
	var items []string
	v.ForEach(func(key, value gjson.Result) bool {
		if v.IsObject() {
			items = append(items, text(key.Str)+": "+flow(value))
		} else {
			items = append(items, flow(value))
		}
		return true
	})
	if v.IsObject() {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// A sheet is YAML being written line by line.
type sheet struct{ strings.Builder }

func (s *sheet) line(parts ...string) {
	s.WriteString(strings.Join(parts, ""))
	s.WriteByte('\n')
}

// set writes a key, unless its text is empty.
func (s *sheet) set(margin, key, value string) {
	if value != "" {
		s.line(margin, key, ": ", text(value))
	}
}

// table writes a map, unless it is empty.
func (s *sheet) table(margin, key string, entries map[string]string) {
	if len(entries) > 0 {
		s.line(margin, key, ":")
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		s.line(margin, "  ", text(name), ": ", text(entries[name]))
	}
}
