package server

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/toolset"
)

// render turns a raw tools/call result into text, since a chat's tool message holds nothing else.
func render(raw []byte) toolset.Result {
	doc := gjson.ParseBytes(raw)
	result := toolset.Result{IsError: doc.Get("isError").Bool()}
	var parts []string
	hasText := false
	for _, block := range doc.Get("content").Array() {
		if text := renderBlock(block); text != "" {
			parts = append(parts, text)
			hasText = hasText || block.Get("type").Str == "text"
		}
	}
	// Text normally repeats the structured result. An error's details are often only in the structure.
	structured := doc.Get("structuredContent")
	if structured.Type != gjson.Null && (!hasText || result.IsError) {
		compact := structured.Get("@ugly").Raw
		if text := strings.Join(parts, "\n"); !gjson.Valid(text) || gjson.Get(text, "@ugly").Raw != compact {
			parts = append(parts, compact)
		}
	}
	result.Text = strings.Join(parts, "\n")
	return result
}

func renderBlock(block gjson.Result) string {
	if block.Type == gjson.String {
		return block.Str
	}
	switch kind := block.Get("type").Str; kind {
	case "text":
		return block.Get("text").String()
	case "image", "audio":
		return note(kind, block.Get("mimeType").Str)
	case "resource_link":
		return note("resource", block.Get("uri").Str, block.Get("name").Str, block.Get("description").Str)
	case "resource":
		resource := block.Get("resource")
		if text := resource.Get("text"); text.Exists() {
			return note(kind, resource.Get("uri").Str) + "\n" + text.Str
		}
		return note(kind, resource.Get("uri").Str, resource.Get("mimeType").Str)
	default:
		return note(cmp.Or(kind, "content"))
	}
}

// note stands for content that is not text, as in "[image: image/png]".
func note(kind string, facts ...string) string {
	text, joiner := "["+kind, ": "
	for _, fact := range facts {
		if fact != "" {
			text, joiner = text+joiner+fact, ", "
		}
	}
	return text + "]"
}

// clip cuts text at MaxText and says so.
func clip(text string) string {
	if len(text) <= MaxText {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return fmt.Sprintf("%s\n[cut: the first %d of %d bytes]", strings.ToValidUTF8(text[:MaxText], ""), MaxText, len(text))
}
