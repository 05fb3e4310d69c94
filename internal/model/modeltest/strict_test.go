package modeltest

import (
	"strings"
	"testing"
)

func TestRefusals(t *testing.T) {
	const user = `{"role":"user","content":"hi"}`
	const call = `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]}`
	const result = `{"role":"tool","tool_call_id":"a","content":""}`
	const tool = `{"type":"function","function":{"name":"f","parameters":{"type":"object","properties":{}}}}`
	const good = `{"model":"m","messages":[` + user + "," + call + "," + result + `],"tools":[` + tool + `]}`
	if r, err := decode([]byte(good)); err != nil || r.Prompt() != "hi" || len(r.Results()) != 1 || r.Tool("f").Schema == nil {
		t.Fatalf("got %+v, %v", r, err)
	}
	for _, tc := range []struct{ old, new, want string }{
		{`"model":"m"`, `"model":"m","n":1`, "not supported"},
		{tool, ``, "1 to 128"},
		{tool, tool + "," + tool, "unique name"},
		{`"f","parameters"`, `"a.b","parameters"`, "unique name"},
		{`,"properties":{}`, ``, "with properties"},
		{`"properties":{}`, `"properties":{},"anyOf":[]`, "anyOf is not allowed"},
		{`"properties":{}`, `"properties":{"a":{"type":"array"}}`, "missing items"},
		{`"arguments":"{}"`, `"arguments":"{"`, "JSON object of arguments"},
		{`"id":"a"`, `"id":""`, "empty or repeated"},
		{result, result + "," + call + "," + result, "empty or repeated"},
		{result, user, "has no answer"},
		{"," + result, ``, "has no answer"},
		{call + ",", ``, "no open call"},
	} {
		if _, err := decode([]byte(strings.Replace(good, tc.old, tc.new, 1))); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %s for %s: got %v, want %q", tc.new, tc.old, err, tc.want)
		}
	}
}
