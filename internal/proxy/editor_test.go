package proxy

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"toolhone/internal/toolset"
)

func overrides(t testing.TB, text string) toolset.File {
	t.Helper()
	file, err := toolset.ParseFile("overrides.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func testEditor(t testing.TB, file string) (*editor, *[]string) {
	var warnings []string
	return newEditor(overrides(t, file), func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }), &warnings
}

func list(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/list"}` }
func listed(id string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":{"tools":[{"name":"a","description":"OLD"}]}}`
}

// In a script, > is from the client, < from the server and unchanged, and + from the server and rewritten.
func TestWhichRepliesChange(t *testing.T) {
	for name, script := range map[string][]string{
		"once":            {">" + list("1"), "+" + listed("1"), "<" + listed("1")},
		"unasked":         {"<" + listed("1")},
		"string id":       {">" + list(`"1"`), "<" + listed("1"), "+" + listed(`"\u0031"`)},
		"large ids":       {">" + list("9007199254740993"), "<" + listed("9007199254740992"), "+" + listed("9007199254740993")},
		"1.0":             {">" + list("1.0"), "+" + listed("1")},
		"server's own id": {">" + list("0"), `<{"jsonrpc":"2.0","id":0,"method":"roots/list"}`, `>{"jsonrpc":"2.0","id":0,"result":{}}`, "+" + listed("0")},
		"error clears":    {">" + list("1"), `<{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"OLD"}}`, "<" + listed("1")},
		"id used again":   {">" + list("1"), `>{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, "<" + listed("1")},
		"escaped method":  {`>{"id":1,"method":"tools\/list"}`, "+" + listed("1"), `>{"id":2,"method":"tools\u002flist"}`, "+" + listed("2")},
		"other list":      {`>{"id":1,"method":"prompts/list"}`, "<" + listed("1")},
		"batch":           {">[" + list("1") + "," + list("2") + "]", "+ [ " + listed("2") + " , 7," + listed("1") + "]"},
		"noise":           {">" + list("1"), "<log: " + listed("1"), "<" + listed("1")[:70], `<{"id":1,"level":"info"}`, "<\xff\x00", "+" + listed("1")},
		"long line":       {">" + list("1"), "+" + strings.Replace(listed("1"), `"result"`, `"pad":"`+strings.Repeat("x", 5<<20)+`","result"`, 1)},
	} {
		e, _ := testEditor(t, `{"a": "NEW"}`)
		for i, step := range script {
			line, want := step[1:]+"\r\n", step[1:]+"\r\n"
			var got bytes.Buffer
			if step[0] == '>' {
				forwardRequests(&got, strings.NewReader(line), e)
			} else {
				forwardReplies(&got, strings.NewReader(line), e)
			}
			if step[0] == '+' {
				want = strings.ReplaceAll(want, "OLD", "NEW")
			}
			if got.String() != want {
				t.Errorf("%s, step %d: got %.200q, want %.200q", name, i+1, got.String(), want)
			}
		}
	}
}

func TestNoOtherByteChanges(t *testing.T) {
	// ~ is any white space; TOOL and PARAM are the two descriptions.
	const template = `~{~"result"~:~{"ttlMs":1.50,"tools"~:~[~{"name":"b","description":"\u00e9\/"}~,~{~"title":"description",` +
		`"inputSchema"~:~{"description":"s","properties"~:{"z":{"maximum":9007199254740993},"edits":{"items":{"properties":{~"old.Text"~:~{~"description"~:~PARAM~}~}}}}~}~,` +
		`"outputSchema":{"properties":{"description":{"description":"o"}}},"execution":{},"description"~:~TOOL~,"name":"a"~}~]~},"id"~:~1~}~`
	space := rapid.SampledFrom([]string{"", " ", "\t ", "\r"})
	rapid.Check(t, func(t *rapid.T) {
		var frame strings.Builder
		for part := range strings.SplitSeq(template, "~") {
			frame.WriteString(part + space.Draw(t, "space"))
		}
		fill := func(tool, param string) string {
			return strings.NewReplacer("TOOL", string(toolset.Quote(tool)), "PARAM", string(toolset.Quote(param))).Replace(frame.String())
		}
		text := func() string { return rapid.String().Draw(t, "text") }
		tool, param := text(), text()
		e := newEditor(toolset.File{Overrides: toolset.Overrides{{Tool: "a"}: tool, {Tool: "a", Param: "edits.old.Text"}: param}}, t.Errorf)
		e.fromClient([]byte(list("1")))
		var got bytes.Buffer
		if forwardReplies(&got, iotest.OneByteReader(strings.NewReader(fill(text(), text()))), e); got.String() != fill(tool, param) {
			t.Fatalf("got  %s\nwant %s", got.String(), fill(tool, param))
		}
	})
}

func TestDescriptionsAreAdded(t *testing.T) {
	e, _ := testEditor(t, `{"a": {"description": "T", "parameters": {"p": "P", "q": "Q"}}}`)
	e.fromClient([]byte(list("1")))
	const line = `{"id":1,"result":{"tools":[{ "name": "a", "inputSchema": {"properties": {"p": { "type": "string" }, "q": { }}} } ]}}`
	got := string(e.fromServer([]byte(line)))
	rest := strings.NewReplacer(`,"description":"T"`, "", `,"description":"P"`, "", `"description":"Q"`, "").Replace(got)
	if rest != line || strings.Count(got, "description") != 3 || !gjson.Valid(got) {
		t.Errorf("got %s", got)
	}
}

func TestWarnings(t *testing.T) {
	e, warnings := testEditor(t, `{
		"overrides": {"same": "new", "moved": "new", "adopted": "new", "late": {"parameters": {"nope": "x"}}, "gone": "new"},
		"originals": {"same": "old", "moved": "old", "adopted": "old"}}`)
	for range 2 {
		e.fromClient([]byte("[" + list("1") + "," + list("2") + "]"))
		e.fromServer([]byte(`{"id":1,"result":{"nextCursor":"2","tools":[
			{"name":"same","description":"old"},{"name":"moved","description":"edited"},{"name":"adopted","description":"new"}]}}`))
		e.fromServer([]byte(`{"id":2,"result":{"tools":[{"name":"late"}]}}`))
	}
	want := []string{`description of "moved" has changed`, `"late" has no parameter "nope"`, `lists no tool "gone"`}
	if len(*warnings) != len(want) {
		t.Fatalf("got %q", *warnings)
	}
	for i, part := range want {
		if !strings.Contains((*warnings)[i], part) {
			t.Errorf("got %q, want %q in it", (*warnings)[i], part)
		}
	}
}

func FuzzEditor(f *testing.F) {
	f.Add(listed("1"))
	f.Add(`[{"id":1,"result":{"tools":[3,{"name":"a","inputSchema":{"properties":{"p":{"$ref":"#/x"}}}},{"name":"a"}]}}]`)
	file := overrides(f, `{"a": {"description": "T", "parameters": {"p": "P"}}}`)
	f.Fuzz(func(t *testing.T, line string) {
		e := newEditor(file, func(string, ...any) {})
		e.fromClient([]byte(list("1")))
		got := string(e.fromServer([]byte(line)))
		if got != line && (!gjson.Valid(line) || !gjson.Valid(got)) {
			t.Errorf("%q became %q", line, got)
		}
	})
}
