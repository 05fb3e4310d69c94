package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
)

// A question is a request on its way to a provider.
type question struct {
	messages []chat.Message
	tools    *toolList
}

func newQuestion(r chat.Request, tools *toolList) question {
	return question{slices.Clone(r.Messages), tools} // It may outlive its caller.
}

// An answer is a provider's reply, read.
type answer struct {
	message chat.Message
	tokens  tokens
	capped  bool // cut off by the reply cap
}

// encodeChat writes a chat completions request. It is written by hand because
// the SDK's types lose the order of a schema's keys and providers' own fields.
func (c *Client) encodeChat(q question) []byte {
	messages := make([]string, len(q.messages))
	for i, m := range q.messages {
		messages[i] = c.chatMessage(m, q.tools)
	}
	body := object{{"model", quote(c.settings.Model)}, {"messages", array(messages)}}
	if len(q.tools.functions) > 0 {
		body.set("tools", q.tools.chat)
	}
	if c.completionTokens.Load() {
		return c.withSettings(body, "max_completion_tokens").bytes()
	}
	return c.withSettings(body, "max_tokens").bytes()
}

func (c *Client) withSettings(body object, capName string) object {
	body.set(capName, strconv.Itoa(c.settings.MaxTokens))
	if t := c.settings.Temperature; t != nil {
		body.set("temperature", formatFloat(*t))
	}
	for _, m := range parseObject(gjson.ParseBytes(c.settings.Extra)) {
		body.set(m.key, m.raw)
	}
	if !body.has("tools") { // Providers refuse these without tools.
		body.remove("tool_choice", "parallel_tool_calls")
	}
	return body
}

// unsigned is what Gemini takes in place of a signature, on a call that it did not make in that form.
const unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (c *Client) chatMessage(m chat.Message, tools *toolList) string {
	o := object{{"role", quote(string(m.Role))}, {"content", quote(m.Text)}}
	if m.Role == chat.Tool {
		o.set("tool_call_id", quote(m.CallID))
	}
	echo := gjson.ParseBytes(m.Echo)
	if len(m.Calls) > 0 {
		calls := make([]string, len(m.Calls))
		for i, call := range m.Calls {
			function := object{{"name", quote(tools.wireName(call.Name))}, {"arguments", arguments(call)}}
			entry := object{{"id", quote(call.ID)}, {"type", `"function"`}, {"function", function.String()}}
			if extra := echo.Get("calls." + strconv.Itoa(i)); extra.IsObject() {
				entry.set("extra_content", extra.Raw)
			} else if i == 0 && c.Provider() == "gemini" {
				entry.set("extra_content", unsigned)
			}
			calls[i] = entry.String()
		}
		o.set("tool_calls", array(calls))
		if m.Text == "" {
			o.set("content", "null")
		}
	}
	o.fill(parseObject(echo.Get("message"))...)
	return o.String()
}

// arguments never repeats what was malformed, which Ollama and vLLM would refuse.
func arguments(call chat.Call) string { return quote(cmp.Or(string(call.Args), "{}")) }

// decodeChat reports false if the document holds no reply.
func decodeChat(doc gjson.Result, q question) (answer, bool) {
	choice := doc.Get("choices.0")
	message, finish := choice.Get("message"), choice.Get("finish_reason").Str
	a := answer{
		message: chat.Message{Role: chat.Assistant, Text: cmp.Or(textOf(message.Get("content")), message.Get("refusal").Str)},
		capped:  finish == "length",
	}
	if strings.Contains(strings.ToLower(finish), "malformed_function_call") { // Gemini
		a.message.Calls = []chat.Call{brokenCall(cmp.Or(a.message.Text, finish), q)}
		return a, true
	}
	for _, call := range message.Get("tool_calls").Array() {
		a.message.Calls = append(a.message.Calls, newCall(call.Get("id").Str, call.Get("function"), q.tools))
	}
	nameCalls(a.message.Calls, q.messages)
	a.message.Echo = chatEcho(message)
	return a, message.IsObject() && finish != "error" && finish != "content_filter"
}

// chatEcho keeps the reasoning that came with a message, under the names it came with.
func chatEcho(message gjson.Result) json.RawMessage {
	var echo, reasoning object
	for _, name := range []string{"reasoning", "reasoning_content", "reasoning_details", "extra_content"} {
		if v := message.Get(name); v.Type != gjson.Null {
			reasoning.set(name, v.Raw)
		}
	}
	if reasoning != nil {
		echo.set("message", reasoning.String())
	}
	var extras []string
	for _, call := range message.Get("tool_calls").Array() {
		extras = append(extras, cmp.Or(call.Get("extra_content").Raw, "null"))
	}
	if slices.ContainsFunc(extras, func(raw string) bool { return raw != "null" }) {
		echo.set("calls", array(extras))
	}
	if echo == nil {
		return nil
	}
	return echo.bytes()
}

// textOf reads content that is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var b strings.Builder
	for _, part := range content.Array() {
		b.WriteString(part.Get("text").Str)
		b.WriteString(part.Get("refusal").Str)
	}
	return b.String()
}

// newCall reads an object with a name and arguments, which may be text, an object or missing.
func newCall(id string, function gjson.Result, tools *toolList) chat.Call {
	call := chat.Call{ID: id, Name: tools.realName(function.Get("name").Str), Args: json.RawMessage("{}")}
	text := function.Get("arguments").String()
	if args, ok := compactObject(text); ok {
		call.Args = args
	} else if trimmed := strings.TrimSpace(text); trimmed != "" && trimmed != "null" {
		call.Malformed = text
	}
	return call
}

// brokenCall stands for a call that the provider could not read.
func brokenCall(text string, q question) chat.Call {
	name := gjson.Get(text, "name").Str
	if rest, ok := strings.CutPrefix(text, "<function="); ok { // Llama's own syntax
		name = rest[:strings.IndexAny(rest+">", ">{[(= ")]
	}
	calls := []chat.Call{{Name: q.tools.realName(name), Args: json.RawMessage("{}"), Malformed: text}}
	nameCalls(calls, q.messages)
	return calls[0]
}

// nameCalls replaces ids that are empty or already taken. Others stay, since signatures may refer to them.
func nameCalls(calls []chat.Call, earlier []chat.Message) {
	taken := map[string]bool{"": true}
	for _, m := range earlier {
		for _, call := range m.Calls {
			taken[call.ID] = true
		}
	}
	for i := range calls {
		for n := len(taken); taken[calls[i].ID]; n++ {
			calls[i].ID = fmt.Sprintf("call%05d", n) // Mistral's templates want nine letters or digits.
		}
		taken[calls[i].ID] = true
	}
}
