package server

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestReplacePath(t *testing.T) {
	for text, want := range map[string]string{
		"/sandbox":                "/real",
		"cat /sandbox/a /sandbox": "cat /real/a /real",
		"file:///sandbox/a":       "file:///real/a",
		"It is in /sandbox.":      "It is in /real.",
		`"a\n/sandbox/b"`:         `"a\n/real/b"`,
		"文件在/sandbox里":            "文件在/real里",
		"/sandboxes":              "",
		"/sandbox.txt":            "",
		"/sandbox-2":              "",
		"/tmp/sandbox/a":          "",
		"./sandbox":               "",
		"https://sandbox/x":       "",
		"/sandbox/sandbox":        "/real/sandbox",
	} {
		if want == "" {
			want = text
		}
		if got := replacePath(text, rename{"/sandbox", "/real"}); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestArgumentsComeBackAsWritten(t *testing.T) {
	const dir = `/tmp/a "b"/1/sandbox`
	v := view{in: []rename{{"/sandbox", dir}}, redact: new(settings).redact}
	v.hide(dir, "/sandbox")
	piece := rapid.SampledFrom([]string{"/sandbox", "/", " ", "\n", `"`, `\`, "a", ".", "é", "<"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		args, _ := json.Marshal([]any{text, 1})
		var sent []any
		if err := json.Unmarshal(v.realArgs(args), &sent); err != nil {
			t.Fatal(err)
		}
		if got := v.show(sent[0].(string)); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
	})
}
