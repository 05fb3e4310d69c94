package toolset

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// maxParams stops schemas whose references multiply.
const maxParams = 5000

// A Param is a property of a tool's input, at any depth.
type Param struct {
	// Path joins property names with dots. Arrays add nothing: "edits.oldText".
	Path        string
	Description string
	Required    bool
	// Schema is the property's own JSON schema.
	Schema string
	// at is the gjson path of Schema within the tool's schema.
	at string
}

// Params lists the tool's parameters in schema order, through arrays, unions and local references.
func (t Tool) Params() []Param {
	w := walker{root: gjson.ParseBytes(t.Schema), seen: map[string]bool{}}
	w.walk(w.root, "", "", nil)
	return w.params
}

// Param finds a parameter by path.
func (t Tool) Param(path string) (Param, bool) {
	for _, p := range t.Params() {
		if p.Path == path {
			return p, true
		}
	}
	return Param{}, false
}

type walker struct {
	root   gjson.Result
	params []Param
	seen   map[string]bool
	steps  int
}

// walk visits node, found at the gjson prefix at. refs holds the references being followed.
func (w *walker) walk(node gjson.Result, at, prefix string, refs []string) {
	if w.steps++; !node.IsObject() || w.steps > 4*maxParams || len(w.params) >= maxParams {
		return
	}
	required := node.Get("required").Array()
	if props := node.Get("properties"); props.IsObject() {
		props.ForEach(func(key, prop gjson.Result) bool {
			path, propAt := prefix+key.Str, at+"properties."+gjson.Escape(key.Str)
			if prop.IsObject() && !w.seen[path] {
				w.seen[path] = true
				w.params = append(w.params, Param{
					Path:        path,
					Description: prop.Get("description").Str,
					Required:    slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == key.Str }),
					Schema:      prop.Raw,
					at:          propAt,
				})
			}
			w.walk(prop, propAt+".", path+".", refs)
			return true
		})
	}
	w.walk(node.Get("items"), at+"items.", prefix, refs)
	for _, union := range []string{"anyOf", "oneOf", "allOf"} {
		for i, branch := range node.Get(union).Array() {
			w.walk(branch, at+union+"."+strconv.Itoa(i)+".", prefix, refs)
		}
	}
	if ref, ok := strings.CutPrefix(node.Get(`\$ref`).Str, "#/"); ok && !slices.Contains(refs, ref) {
		parts := strings.Split(ref, "/")
		for i, part := range parts {
			parts[i] = gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(part))
		}
		target := strings.Join(parts, ".")
		w.walk(w.root.Get(target), target+".", prefix, append(slices.Clip(refs), ref))
	}
}

// SetParam returns the raw schema with one parameter's description set or added, and no other byte changed.
// It reports false if there is no such parameter.
func SetParam(schema []byte, path, text string) ([]byte, bool) {
	p, ok := Tool{Schema: schema}.Param(path)
	if !ok {
		return schema, false
	}
	old := gjson.GetBytes(schema, p.at)
	if old.Index == 0 {
		return schema, false
	}
	return slices.Concat(schema[:old.Index], SetDescription([]byte(old.Raw), text), schema[old.Index+len(old.Raw):]), true
}

// SetDescription returns the raw JSON object with its description set or added, and no other byte changed.
func SetDescription(object []byte, text string) []byte {
	out, err := sjson.SetRawBytes(bytes.Clone(object), "description", Quote(text))
	if err != nil {
		return object
	}
	return out
}

// Quote encodes text as a JSON string, leaving <, > and & readable.
func Quote(text string) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // a string always encodes
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
