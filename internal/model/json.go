package model

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// An object is a JSON object that keeps its keys in order. Values are raw JSON.
type object []member

type member struct{ key, raw string }

func parseObject(v gjson.Result) object {
	var o object
	if v.IsObject() {
		for key, value := range v.ForEach {
			o = append(o, member{key.Str, value.Raw})
		}
	}
	return o
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o object) has(key string) bool { return o.index(key) >= 0 }

func (o object) get(key string) gjson.Result {
	if i := o.index(key); i >= 0 {
		return gjson.Parse(o[i].raw)
	}
	return gjson.Result{}
}

func (o *object) set(key, raw string) {
	if i := o.index(key); i >= 0 {
		(*o)[i].raw = raw
	} else {
		*o = append(*o, member{key, raw})
	}
}

// fill sets the members whose keys are missing.
func (o *object) fill(members ...member) {
	for _, m := range members {
		if !o.has(m.key) {
			*o = append(*o, m)
		}
	}
}

func (o *object) remove(keys ...string) {
	*o = slices.DeleteFunc(*o, func(m member) bool { return slices.Contains(keys, m.key) })
}

func (o object) bytes() []byte {
	size := 2
	for _, m := range o {
		size += len(m.key) + len(m.raw) + 4
	}
	b := append(make([]byte, 0, size), '{')
	for i, m := range o {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(append(b, quote(m.key)...), ':'), m.raw...)
	}
	return append(b, '}')
}

func (o object) String() string { return string(o.bytes()) }

func array(raws []string) string { return "[" + strings.Join(raws, ",") + "]" }

func quote(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return `"` + s + `"`
	}
	line, _ := marshalLine(s) // A string always encodes.
	return string(line[:len(line)-1])
}

// marshalLine leaves <, > and & alone, so raw JSON comes back byte for byte and hashes the same.
func marshalLine(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return b.Bytes(), err
}

// compactObject returns text without its white space, if it is a JSON object.
func compactObject(text string) (json.RawMessage, bool) {
	var b bytes.Buffer
	if json.Compact(&b, []byte(text)) != nil || b.Bytes()[0] != '{' {
		return nil, false
	}
	return b.Bytes(), true
}

func formatFloat(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
