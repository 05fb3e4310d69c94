package suite

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func editorSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	var schema jsonschema.Schema
	data, err := os.ReadFile("../../schema/suite.schema.json")
	if err := errors.Join(err, json.Unmarshal(data, &schema)); err != nil {
		t.Fatal(err)
	}
	return &schema
}

func TestSchemaAndManualHaveTheLoadersKeys(t *testing.T) {
	schema := editorSchema(t)
	manual, err := os.ReadFile("../../docs/suites.md")
	if err != nil {
		t.Fatal(err)
	}
	schema.Defs["suite"] = schema
	for name, keys := range map[string][]string{
		"suite": suiteKeys, "server": serverKeys, "optimize": optimizeKeys, "scenario": scenarioKeys,
		"call": callKeys, "turn": turnKeys, "value": matchers,
	} {
		if got := slices.Sorted(maps.Keys(schema.Defs[name].Properties)); !slices.Equal(got, sorted(keys)) {
			t.Errorf("%s: the schema has %v, the loader %v", name, got, sorted(keys))
		}
		for _, key := range keys {
			if !strings.Contains(string(manual), "`"+key+"`") {
				t.Errorf("docs/suites.md does not mention `%s`", key)
			}
		}
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	resolved, err := editorSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	full, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		string(full): true, small: true, small + "x-a: 1": true,
		small + "    expected_args: {a: {$one_of: [1, {$absent: true}]}, b: {$gt: 1}}": true,
		small + "    no_tool: false":                          true,
		small + "    no_tool: true":                           false,
		small + "    max_calls: -1":                           false,
		small + "    colour: red":                             false,
		small + "    expected_args: {a: [{$min: x}]}":         false,
		small + "    history: [{user: a, role: b}]":           false,
		small + "execute: some":                               false,
		small + "optimize: {max_growth: 25}":                  false,
		strings.Replace(small, "command", "build", 1):         false,
		strings.Replace(small, "x}", "x, transport: sse}", 1): false,
	} {
		root, err := parseYAML(text)
		if err != nil {
			t.Fatal(err)
		}
		_, byLoader := Parse("testdata/s.yaml", []byte(text))
		if bySchema := resolved.Validate(root.value()); (byLoader == nil) != valid || (bySchema == nil) != valid {
			t.Errorf("%s\nloader: %v\nschema: %v", text, byLoader, bySchema)
		}
	}
}
