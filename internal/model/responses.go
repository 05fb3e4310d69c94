package model

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
)

// needsResponses reports whether an OpenAI model takes tools only through the Responses API.
// A model that this misses says so in refusing its first request.
func needsResponses(id string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(id, "gpt-%d.%d", &major, &minor)             // Either may be missing.
	recent := major == 5 && minor >= 4 || major > 5 && major != 35 // Azure writes 3.5 as 35.
	return recent || strings.Contains(id, "codex") || strings.Contains(id+"-", "-pro-")
}

// encodeResponses writes a stateless Responses request: nothing is stored, and reasoning travels encrypted.
func (c *Client) encodeResponses(q question) []byte {
	var input, tools []string
	for _, m := range q.messages {
		input = append(input, responseItems(m, q.tools)...)
	}
	body := object{{"model", quote(c.settings.Model)}, {"input", array(input)}}
	for _, f := range q.tools.functions {
		// Strict is the default here, and would make optional parameters required.
		tools = append(tools, append(object{{"type", `"function"`}, {"strict", "false"}}, f...).String())
	}
	if tools != nil {
		body.set("tools", array(tools))
	}
	body.fill(member{"store", "false"}, member{"include", `["reasoning.encrypted_content"]`})
	body = c.withSettings(body, "max_output_tokens")
	if body.has("reasoning_effort") {
		body.fill(member{"reasoning", object{{"effort", body.get("reasoning_effort").Raw}}.String()})
		body.remove("reasoning_effort")
	}
	return body.bytes()
}

func responseItems(m chat.Message, tools *toolList) []string {
	if m.Role == chat.Tool {
		return []string{object{{"type", `"function_call_output"`}, {"call_id", quote(m.CallID)}, {"output", quote(m.Text)}}.String()}
	}
	// The model's own items go back in their order, since reasoning must be followed by what it led to.
	var items []string
	calls := m.Calls
	output := gjson.GetBytes(m.Echo, "output").Array()
	for _, item := range output {
		if item.Get("type").Str != "function_call" {
			items = append(items, item.Raw)
		} else if len(calls) > 0 {
			items, calls = append(items, callItem(parseObject(item), calls[0], tools)), calls[1:]
		}
	}
	if len(output) == 0 && (m.Text != "" || len(calls) == 0) {
		items = append(items, object{{"role", quote(string(m.Role))}, {"content", quote(m.Text)}}.String())
	}
	for _, call := range calls {
		items = append(items, callItem(nil, call, tools))
	}
	return items
}

func callItem(item object, call chat.Call, tools *toolList) string {
	item.set("type", `"function_call"`)
	item.set("call_id", quote(call.ID))
	item.set("name", quote(tools.wireName(call.Name)))
	item.set("arguments", arguments(call))
	return item.String()
}

// decodeResponses reports false if the document holds no reply.
func decodeResponses(doc gjson.Result, q question) (answer, bool) {
	output, status := doc.Get("output"), doc.Get("status").Str
	a := answer{
		message: chat.Message{Role: chat.Assistant},
		capped:  doc.Get("incomplete_details.reason").Str == "max_output_tokens",
	}
	if !output.IsArray() {
		return a, false
	}
	for _, item := range output.Array() {
		switch item.Get("type").Str {
		case "message":
			a.message.Text += textOf(item.Get("content"))
		case "function_call":
			a.message.Calls = append(a.message.Calls, newCall(item.Get("call_id").Str, item, q.tools))
		}
	}
	nameCalls(a.message.Calls, q.messages)
	if len(a.message.Calls) > 0 { // Reasoning is large, and is needed back only along with a call's result.
		a.message.Echo = object{{"output", output.Raw}}.bytes()
	}
	return a, status == "" || status == "completed" || a.capped
}
