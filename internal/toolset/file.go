package toolset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"toolhone/internal/textfile"
)

// MaxFileSize limits an overrides file.
const MaxFileSize = 4 << 20

// A File is an overrides file.
type File struct {
	// Origin says who or what wrote the text.
	Origin    string    `json:"origin,omitempty"`
	Overrides Overrides `json:"overrides"`
	// Reasons holds one line for each override.
	Reasons Overrides `json:"rationales,omitempty"`
	// Originals holds the text that each override was measured against.
	Originals Overrides `json:"originals,omitempty"`
	// Unpatched says why an override could not be put into the source. It is written for people, and never read.
	Unpatched Overrides `json:"not_patched,omitempty"`
}

// ReadFile reads an overrides file.
func ReadFile(path string) (File, error) {
	data, err := textfile.Read(path, MaxFileSize)
	if err != nil {
		return File{}, err
	}
	return ParseFile(path, data)
}

// ParseFile reads a bare map of overrides, or that map under an "overrides" key.
// It looks inside a Markdown code fence, which is how assistants answer.
func ParseFile(name string, data []byte) (File, error) {
	data = unfence(data)
	place := func(offset int) string {
		return fmt.Sprintf("%s:%d", name, 1+bytes.Count(data[:min(offset, len(data))], []byte("\n")))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return File{}, fmt.Errorf(`%s: %w; overrides are JSON like {"tool": "text"}, with no comments and no comma after the last entry`,
			place(int(syntax.Offset)), syntax)
	}
	var f File
	doc := gjson.ParseBytes(data)
	if inner := doc.Get("overrides"); inner.IsObject() {
		f.Origin = doc.Get("origin").Str
		// Notes on the overrides are a help, never a reason to refuse them.
		_ = f.Reasons.UnmarshalJSON([]byte(doc.Get("rationales").Raw))
		_ = f.Originals.UnmarshalJSON([]byte(doc.Get("originals").Raw))
		doc = inner
	}
	if err := f.Overrides.read(doc, place); err != nil {
		return File{}, err
	}
	return f, nil
}

// unfence blanks all around the first fenced block, keeping line numbers.
func unfence(data []byte) []byte {
	if json.Valid(data) {
		return data
	}
	before, rest, _ := bytes.Cut(data, []byte("```"))
	_, rest, _ = bytes.Cut(rest, []byte("\n"))
	body, _, ok := bytes.Cut(rest, []byte("\n```"))
	if !ok {
		return data
	}
	return append(bytes.Repeat([]byte("\n"), 1+bytes.Count(before, []byte("\n"))), body...)
}

// Bytes is the file's content.
func (f File) Bytes() []byte {
	data, _ := encode(f, "  ") // only strings, which always encode
	return data
}

func encode(v any, indent string) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	err := enc.Encode(v)
	return b.Bytes(), err
}
