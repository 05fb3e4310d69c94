package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
)

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

type wireRequest struct {
	Model    string
	N        *int
	Stream   bool
	Messages []struct {
		Role    string
		Content *string
		CallID  string `json:"tool_call_id"`
		Calls   []struct {
			ID, Type string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	Tools []struct {
		Type     string
		Function Tool
	}
}

// decode reads a request, and refuses what one or another real provider would.
func decode(body []byte) (Request, error) {
	var w wireRequest
	r := Request{Body: body}
	if err := json.Unmarshal(body, &w); err != nil {
		return r, err
	}
	switch {
	case w.Model == "" || len(w.Messages) == 0:
		return r, errors.New("model and messages are required")
	case w.N != nil || w.Stream:
		return r, errors.New("n and stream are not supported")
	case w.Tools != nil && len(w.Tools) == 0 || len(w.Tools) > 128:
		return r, errors.New("tools must hold 1 to 128 entries")
	}
	r.Model = w.Model
	for i, t := range w.Tools {
		f := t.Function
		if t.Type != "function" || !toolName.MatchString(f.Name) || r.Tool(f.Name).Name != "" {
			return r, fmt.Errorf("tools[%d]: need a function with a unique name that matches %s", i, toolName)
		}
		if err := checkSchema(gjson.ParseBytes(f.Schema)); err != nil {
			return r, fmt.Errorf("invalid schema for function %q: %w", f.Name, err)
		}
		r.Tools = append(r.Tools, f)
	}
	for i, m := range w.Messages {
		message := Message{Role: m.Role, CallID: m.CallID}
		if m.Content != nil {
			message.Text = *m.Content
		} else if len(m.Calls) == 0 {
			return r, fmt.Errorf("messages[%d]: content is required", i)
		}
		for _, c := range m.Calls {
			f := c.Function
			if c.Type != "function" || !toolName.MatchString(f.Name) || !gjson.Valid(f.Arguments) || !gjson.Parse(f.Arguments).IsObject() {
				return r, fmt.Errorf("messages[%d]: a call needs a type, a valid name and a JSON object of arguments", i)
			}
			message.Calls = append(message.Calls, Call{c.ID, f.Name, f.Arguments})
		}
		r.Messages = append(r.Messages, message)
	}
	return r, checkOrder(r.Messages)
}

// checkOrder wants every call to have its own id, and to be answered before the conversation goes on.
func checkOrder(messages []Message) error {
	seen, open := map[string]bool{"": true}, map[string]bool{}
	for i, m := range messages {
		switch {
		case !slices.Contains([]string{"system", "user", "assistant", "tool"}, m.Role):
			return fmt.Errorf("messages[%d]: unknown role %q", i, m.Role)
		case m.Role == "tool" && !open[m.CallID]:
			return fmt.Errorf("messages[%d]: answers no open call", i)
		case m.Role != "tool" && len(open) > 0:
			return fmt.Errorf("messages[%d]: an earlier call has no answer", i)
		}
		delete(open, m.CallID)
		for _, c := range m.Calls {
			if seen[c.ID] {
				return fmt.Errorf("messages[%d]: call id %q is empty or repeated", i, c.ID)
			}
			seen[c.ID], open[c.ID] = true, true
		}
	}
	if len(open) > 0 {
		return errors.New("the last call has no answer")
	}
	return nil
}

func checkSchema(s gjson.Result) error {
	if s.Get("type").Str != "object" || !s.Get("properties").IsObject() {
		return errors.New("the top level must be an object with properties")
	}
	for key := range s.ForEach {
		if slices.Contains([]string{"anyOf", "oneOf", "allOf", "enum", "not"}, key.Str) {
			return fmt.Errorf("%s is not allowed at the top level", key.Str)
		}
	}
	return checkItems(s)
}

func checkItems(s gjson.Result) error {
	items := s.Get("items")
	if !items.Exists() && s.Get("type").Str == "array" {
		return errors.New("array schema missing items")
	}
	var inner []gjson.Result
	if items.IsObject() {
		inner = append(inner, items)
	}
	for _, p := range s.Get("properties").ForEach {
		inner = append(inner, p)
	}
	for _, p := range inner {
		if err := checkItems(p); err != nil {
			return err
		}
	}
	return nil
}
