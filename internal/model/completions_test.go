package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
	"toolhone/internal/model/modeltest"
)

// saying is a completion with this message. It ends in "stop", as some providers' calls do.
func saying(message string) modeltest.Reply {
	return raw(200, `{"choices":[{"finish_reason":"stop","message":`+message+`}]}`)
}

func calling(name, arguments string) modeltest.Reply {
	return saying(`{"tool_calls":[{"function":{"name":"` + name + `","arguments":` + arguments + `}}]}`)
}

func TestOddCallsAreRepliesThatCanBeSentBack(t *testing.T) {
	for _, tc := range []struct {
		reply                 modeltest.Reply
		name, args, malformed string
	}{
		{calling("f", `""`), "f", `{}`, ""},
		{calling("f", `null`), "f", `{}`, ""},
		{calling("f", `{"z": 1, "a": 9007199254740993}`), "f", `{"z":1,"a":9007199254740993}`, ""},
		{calling("f", `"{\"a\":"`), "f", `{}`, `{"a":`},
		{calling("f", `"[1]"`), "f", `{}`, `[1]`},
		{calling("f", "\"{\\\"a\\\":\\\"\xff\\\"}\""), "f", "{\"a\":\"\uFFFD\"}", ""},
		{calling("find_notes<|channel|>commentary", `"{}"`), "find_notes", `{}`, ""},
		{calling("made up.tool", `"{}"`), "made up.tool", `{}`, ""},
		{calling("", `"{}"`), "", `{}`, ""},
		{raw(400, `{"error":{"code":"tool_use_failed","failed_generation":"<function=find_notes{\"a\"}>"}}`), "find_notes", `{}`, `<function=find_notes{"a"}>`},
		{raw(400, `{"error":{"code":"tool_use_failed","failed_generation":"{\"name\":\"f\",\"arg"}}`), "f", `{}`, `{"name":"f","arg`},
		{raw(500, `{"error":{"message":"error parsing tool call: raw='{'"}}`), "", `{}`, `error parsing tool call: raw='{'`},
		{raw(200, `{"choices":[{"finish_reason":"MALFORMED_FUNCTION_CALL"}]}`), "", `{}`, "MALFORMED_FUNCTION_CALL"},
	} {
		c := open(t, Config{BaseURL: serve(t, inTurn(tc.reply, modeltest.Say("ok"))).URL}, nil, nil)
		calls := converse(t, c, ask("hi", 0))[1].Calls
		if len(calls) != 1 {
			t.Fatalf("%s: calls %+v", tc.reply.Body, calls)
		}
		equal(t, tc.reply.Body, [3]string{calls[0].Name, string(calls[0].Args), calls[0].Malformed}, [3]string{tc.name, tc.args, tc.malformed})
	}
}

func TestCallIDsAreMadeUnique(t *testing.T) {
	call := func(id string) string { return `{"id":"` + id + `","function":{"name":"f"}}` }
	reply := saying(`{"tool_calls":` + array([]string{call("call00002"), call(""), call("call00002")}) + `}`)
	var ids []string
	for _, m := range converse(t, open(t, Config{BaseURL: serve(t, always(reply)).URL}, nil, nil), ask("hi", 0)) {
		for _, c := range m.Calls {
			ids = append(ids, strings.TrimPrefix(c.ID, "call0000"))
		}
	}
	equal(t, "ids", strings.Join(ids, " "), "2 3 4 5 6 7")
}

func TestReasoningIsEchoedAndNeverInvented(t *testing.T) {
	const call = `{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}`
	const plain = `{"role":"assistant","content":null,"tool_calls":[` + call + `}]`
	const signed = `{"role":"assistant","content":null,"tool_calls":[` + call + `,"extra_content":{"google":{"thought_signature":"s"}}}]}`
	for _, tc := range []struct{ model, message, want string }{
		{"groq:m", plain + `,"reasoning_content":null,"annotations":[]}`, plain + `}`},
		{"fireworks:m", plain + `,"reasoning_content":"<think>"}`, ""},
		{"fireworks:m", plain + `,"reasoning_content":""}`, ""},
		{"openrouter:m", plain + `,"reasoning":"r","reasoning_details":[{"id":"a","data":"x"}]}`, ""},
		{"gemini:m", signed, ""},
		{"gemini:m", plain + `}`, strings.Replace(signed, `"s"`, `"skip_thought_signature_validator"`, 1)},
	} {
		var sent string
		config, dir := hosted(serve(t, func(r modeltest.Request) modeltest.Reply {
			sent = gjson.GetBytes(r.Body, "messages.1").Raw
			return saying(tc.message)
		}), tc.model), t.TempDir()
		// The first turn comes from an earlier run's cache.
		mustTurn(t, open(t, config, nil, openCache(t, dir, CacheOptions{})), ask("hi", 0))
		converse(t, open(t, config, nil, openCache(t, dir, CacheOptions{})), ask("hi", 0))
		if tc.want == "" {
			tc.want = tc.message
		}
		equal(t, tc.model, sent, tc.want)
	}
}

func TestARequestWithoutTools(t *testing.T) {
	var sent, warning string
	s := serve(t, func(r modeltest.Request) modeltest.Reply {
		sent = string(r.Body)
		return raw(200, `{"choices":[{"finish_reason":"length","message":{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}}]}`)
	})
	extra := json.RawMessage(`{"parallel_tool_calls":false,"top_k":{"z":1,"a":2}}`)
	c := open(t, Config{BaseURL: s.URL, Temperature: new(0.0), MaxTokens: 9, Extra: extra, Warn: func(w string) { warning = w }}, nil, nil)
	equal(t, "text", mustTurn(t, c, chat.Request{Messages: ask("hi", 0).Messages}).Message.Text, "ab")
	equal(t, "request", sent, `{"model":"m","messages":[{"role":"user","content":"hi"}],"max_tokens":9,"temperature":0,"top_k":{"z":1,"a":2}}`)
	equal(t, "warned of the cap", strings.Contains(warning, "--max-tokens"), true)
}

func TestAGatewayThatWantsMaxCompletionTokensGetsThem(t *testing.T) {
	s := serve(t, func(r modeltest.Request) modeltest.Reply {
		if gjson.GetBytes(r.Body, "max_tokens").Exists() {
			return modeltest.Fail(400, "unsupported_parameter", "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
		}
		return agent(r)
	})
	converse(t, open(t, Config{BaseURL: s.URL}, nil, nil), ask("hi", 0))
	equal(t, "requests", s.Counts().Requests, 3)
}

func TestTruncatedContext(t *testing.T) {
	prose := strings.Repeat("several longish words together ", 600) // 2,400 words, 18,600 bytes
	bounds := `{"type":"object","properties":{"a":{"pattern":"` + strings.Repeat("a b ", 9000) + `"}}}`
	for name, tc := range map[string]struct {
		prompt, schema string
		read, context  int
		cut            bool
	}{
		"fewer tokens than words":         {prose, "", 1500, 0, true},
		"a thrifty tokenizer":             {prose, "", 2450, 0, false},
		"a full context":                  {prose, "", 4096, 4096, true},
		"half a context":                  {prose, "", 4098, 8192, true},
		"a round count by chance":         {prose, "", 4096, 32768, false},
		"a round count, size unknown":     {prose, "", 4096, 0, true},
		"a round count that the text fit": {prose[:9000], "", 4096, 0, false},
		"a template that drops keywords":  {"hi", bounds, 1100, 0, false},
		"no count":                        {prose, "", 0, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			mux := http.NewServeMux()
			mux.Handle("/", serve(t, always(modeltest.Reply{Text: "x", InputTokens: tc.read})))
			if tc.context > 0 {
				mux.HandleFunc("GET /api/ps", func(w http.ResponseWriter, _ *http.Request) {
					fmt.Fprintf(w, `{"models":[{"name":"other","context_length":4096},{"name":"m:latest","context_length":%d}]}`, tc.context)
				})
			}
			s := httptest.NewServer(mux)
			defer s.Close()
			c, r := open(t, Config{BaseURL: s.URL + "/v1"}, nil, nil), ask(tc.prompt, 0)
			r.Tools = append(r.Tools[:1:1], tool("t", tc.schema))
			_, err := c.Turn(t.Context(), r)
			if !tc.cut {
				equal(t, "error", err, nil)
				return
			}
			wantError(t, err, chat.ErrFatal, "OLLAMA_CONTEXT_LENGTH")
			equal(t, "stored", c.Estimate(r).CachedTurns, 0)
		})
	}
}

// Whatever a provider sends, a reply must survive the cache and make a valid next request.
func FuzzDecode(f *testing.F) {
	f.Add(calling("f", `"{\"a\": \"<\"}"`).Body)
	f.Add(saying(`{"reasoning":{ "a" : "\ud800" },"tool_calls":[{"extra_content":{}},7]}`).Body)
	f.Add(`{"output":` + responsesOutput + `}`)
	c := open(f, Config{Model: "ollama:m"}, nil, nil)
	tools := newToolList(noteTools, plainSchemas)
	f.Fuzz(func(t *testing.T, body string) {
		if body = strings.ToValidUTF8(body, ""); !json.Valid([]byte(body)) {
			return
		}
		for _, responses := range []bool{false, true} {
			c.responses.Store(responses)
			q := newQuestion(ask("hi", 0), tools)
			a, _ := c.prepare(q).decode(gjson.Parse(body), q)
			stored, err := newCache().put(digest{}, turn{Message: a.message})
			equal(t, "error in storing", err, nil)
			if next := c.prepare(newQuestion(then(ask("hi", 0), stored.reply(chat.Usage{})), tools)).body; !json.Valid(next) {
				t.Errorf("the next request is %s", next)
			}
		}
	})
}
