package model

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
)

const (
	reasoningItem   = `{"id":"rs_1","type":"reasoning","summary":[],"encrypted_content":"gAAA"}`
	functionItem    = `{"id":"fc_1","type":"function_call","call_id":"c1","name":"notes_find","arguments":"{\"a\":1}"}`
	responsesOutput = "[" + reasoningItem + "," + functionItem + "]"
)

func TestWhichModelsNeedResponses(t *testing.T) {
	for id, want := range map[string]bool{
		"gpt-4.1-mini": false, "gpt-5": false, "gpt-5.2": false, "o3": false, "gpt-35-turbo": false, "my-production": false,
		"gpt-5.4-mini": true, "gpt-5.10": true, "gpt-6-astra": true, "gpt-5-pro": true, "gpt-5.1-codex": true,
	} {
		equal(t, id, needsResponses(id), want)
	}
}

func TestResponses(t *testing.T) {
	for model, refusals := range map[string]int{"openai:gpt-5.6": 0, "azure:deployment": 1} {
		var sent []gjson.Result
		refused := 0
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/v1/responses" {
				refused++
				http.Error(w, `{"error":{"message":"Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead."}}`, 400)
				return
			}
			body, _ := io.ReadAll(r.Body)
			sent = append(sent, gjson.ParseBytes(body))
			switch len(sent) {
			case 1:
				fmt.Fprint(w, `{"status":"failed","error":{"code":"server_error"},"output":[]}`)
			case 2:
				fmt.Fprint(w, `{"status":"completed","error":null,"output":`+responsesOutput+`,"usage":{"input_tokens":30,"output_tokens":4}}`)
			default:
				fmt.Fprint(w, `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"Done."}]}],"usage":{"input_tokens":40}}`)
			}
		}))
		b := NewBudget(5, 0)
		c := open(t, Config{Model: model, BaseURL: s.URL + "/v1", MaxTokens: 99, Extra: []byte(`{"reasoning_effort":"low"}`)}, b, nil)
		r := chat.Request{Messages: []chat.Message{{Role: chat.System, Text: "s"}, {Role: chat.User, Text: "hi"}}}
		r.Tools = append(r.Tools, tool("notes.find", `{"type":"object"}`))
		talk := converse(t, c, r)
		s.Close()

		equal(t, "refusals", refused, refusals)
		equal(t, "call", talk[2].Calls[0].Name+string(talk[2].Calls[0].Args), `notes.find{"a":1}`)
		equal(t, "answer", talk[4].Text, "Done.")
		equal(t, "input tokens", b.Usage().InputTokens, 70)
		equal(t, "last request", sent[2].Raw, `{"model":"`+c.route.id+`","input":[{"role":"system","content":"s"},{"role":"user","content":"hi"},`+
			reasoningItem+","+functionItem+`,{"type":"function_call_output","call_id":"c1","output":"2 notes"}],`+
			`"tools":[{"type":"function","strict":false,"name":"notes_find","parameters":{"type":"object","properties":{}}}],`+
			`"store":false,"include":["reasoning.encrypted_content"],"max_output_tokens":99,"reasoning":{"effort":"low"}}`)
	}
}
