package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"toolhone/internal/model/modeltest"
	"toolhone/internal/toolset"
)

func tool(name, schema string) toolset.Tool {
	return toolset.Tool{Name: name, Schema: json.RawMessage(schema)}
}

func TestAwkwardToolsAreTakenAndCalledByTheirOwnNames(t *testing.T) {
	long := strings.Repeat("x", 70)
	r := ask("hi", 0)
	r.Tools = []toolset.Tool{
		tool("notes.find", ""), tool("notes_find", `{"type":"object"}`), tool("notes/find", `{"anyOf":[{"properties":{"a":{"type":"array"}}}]}`),
		tool("2fa", ""), tool("検索", ""), tool(long+"a"+long, ""), tool(long+"b"+long, ""),
	}
	s := serve(t, func(r modeltest.Request) (reply modeltest.Reply) {
		equal(t, "a name that was fine", r.Tools[1].Name, "notes_find")
		for _, t := range r.Tools {
			reply.Calls = append(reply.Calls, modeltest.Call{Name: t.Name})
		}
		return reply
	})
	calls := converse(t, open(t, Config{BaseURL: s.URL}, nil, nil), r)[1].Calls
	for i, want := range r.Tools {
		equal(t, "called", calls[i].Name, want.Name)
	}
}

func TestNamesMapBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tools []toolset.Tool
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching(`(x{62})?[a2_./é]{1,3}`), rapid.ID).Draw(t, "names") {
			tools = append(tools, tool(name, ""))
		}
		l := newToolList(tools, plainSchemas)
		for _, tool := range tools {
			if wire := l.wireName(tool.Name); safeName(wire) != wire || l.realName(wire) != tool.Name {
				t.Fatalf("%q is sent as %q, which comes back as %q", tool.Name, wire, l.realName(wire))
			}
		}
	})
}

func TestSchemas(t *testing.T) {
	with := func(property string) string { return `{"type":"object","properties":{"p":` + property + `}}` }
	for name, tc := range map[string]struct {
		dialect  dialect
		in, want string
	}{
		"untouched":     {plainSchemas, `{"$schema":"s","properties":{"z":{"default":{"type":"array"}},"a":{"$ref":"#/$defs/a"}},"type":"object"}`, ""},
		"missing":       {plainSchemas, ``, `{"type":"object","properties":{}}`},
		"no properties": {plainSchemas, `{"type":"object","properties":null}`, `{"type":"object","properties":{}}`},
		"no items":      {plainSchemas, with(`{"anyOf":[{"type":["array","null"]}]}`), with(`{"anyOf":[{"type":["array","null"],"items":{}}]}`)},
		"true":          {plainSchemas, with(`true`), with(`{}`)},
		"open object":   {plainSchemas, with(`{"type":"object"}`), ""},
		"OpenAI object": {openAISchemas, with(`{"type":"object"}`), with(`{"type":"object","properties":{}}`)},
		"top union": {
			plainSchemas,
			`{"oneOf":[{"properties":{"op":{"const":"get"},"id":{"type":"string"}},"required":["op","id"]},` +
				`{"properties":{"op":{"const":"put"},"id":{"type":"integer"},"v":{}},"required":["op","v"]}],"not":{}}`,
			`{"properties":{"op":{"enum":["get","put"]},"id":{"anyOf":[{"type":"string"},{"type":"integer"}]},"v":{}},"required":["op"],"type":"object"}`,
		},
		"top allOf": {
			plainSchemas,
			`{"$defs":{"a.b":{"properties":{"a":{}},"required":["a"]}},"allOf":[{"$ref":"#/$defs/a.b"},{"required":["b"]}]}`,
			`{"$defs":{"a.b":{"properties":{"a":{}},"required":["a"]}},"properties":{"a":{}},"required":["a","b"],"type":"object"}`,
		},
		"llama.cpp":          {grammarSchemas, with(`{"pattern":"a+","maxLength":9000,"minLength":1}`), with(`{"minLength":1}`)},
		"llama.cpp anchored": {grammarSchemas, with(`{"pattern":"^a+$"}`), ""},
		"Gemini keywords":    {geminiSchemas, `{"$schema":"s","type":"object","properties":{"p":{"const":"x","format":"uri"}},"additionalProperties":false}`, with(`{"type":"string","enum":["x"]}`)},
		"Gemini names":       {geminiSchemas, `{"type":"object","properties":{"const":{},"$ref":{}}}`, ""},
		"Gemini null":        {geminiSchemas, with(`{"type":["string","null"]}`), with(`{"type":"string","nullable":true}`)},
		"Gemini types":       {geminiSchemas, with(`{"type":["string","number"]}`), with(`{"anyOf":[{"type":"string"},{"type":"number"}]}`)},
		"Gemini numbers":     {geminiSchemas, with(`{"description":"Size.","enum":[1,2]}`), with(`{"description":"Size. One of [1,2]."}`)},
		"Gemini reference": {
			geminiSchemas,
			`{"type":"object","properties":{"p":{"description":"d","$ref":"#/$defs/n"}},"$defs":{"n":{"type":"array","items":{"$ref":"#/$defs/n"}}}}`,
			with(`{"description":"d","type":"array","items":{}}`),
		},
		"Gemini wrapped reference": {
			geminiSchemas,
			`{"type":"object","properties":{"p":{"allOf":[{"$ref":"#/$defs/n"}],"description":"d"}},"$defs":{"n":{"type":"string"}}}`,
			with(`{"description":"d","type":"string"}`),
		},
	} {
		equal(t, name, adaptSchema([]byte(tc.in), tc.dialect), cmp.Or(tc.want, tc.in))
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"$ref":"#/$defs/a","$defs":{"a":{"anyOf":[{"$ref":"#/$defs/a"},{"$ref":"#/$defs/a"}]}}}`)
	f.Add(`{"properties":{"a":{"$ref":"#/properties/a"},"b":{"type":[],"items":[true],"enum":[1],"allOf":[{"const":"c"}]}}}`)
	f.Add(`{"oneOf":[{"properties":{"a":{"anyOf":1}},"required":["a"]},{"properties":{"a":false}}]}`)
	f.Fuzz(func(t *testing.T, schema string) {
		for d := range geminiSchemas + 1 {
			var got map[string]json.RawMessage
			if out := adaptSchema([]byte(schema), d); json.Unmarshal([]byte(out), &got) != nil || string(got["type"]) != `"object"` || got["properties"] == nil {
				t.Errorf("dialect %d gives %s", d, out)
			}
		}
	})
}

func TestRealToolListsAreTakenByEveryProvider(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/data/tool-lists/*.json")
	if len(paths) == 0 {
		t.Skip("no saved tool lists in ../shared/data")
	}
	s := serve(t, agent)
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		set, err := toolset.Parse(data)
		equal(t, path, err, nil)
		r, unchanged := ask("hi", 0), 0
		r.Tools = set.Tools
		for _, p := range providers {
			mustTurn(t, open(t, hosted(s, p.name+":m"), nil, nil), r)
		}
		for _, tool := range set.Tools {
			if adaptSchema(tool.Schema, plainSchemas) == string(tool.Schema) {
				unchanged++
			}
		}
		equal(t, fmt.Sprintf("schemas of %s sent byte for byte", path), unchanged, len(set.Tools))
	}
}
