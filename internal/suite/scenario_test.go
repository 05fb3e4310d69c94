package suite

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"testing"
)

func checkRoundTrip(t *testing.T, s *Suite) {
	t.Helper()
	for _, sc := range s.Scenarios {
		var back Scenario
		data, err := json.Marshal(sc)
		if err := errors.Join(err, json.Unmarshal(data, &back)); err != nil {
			t.Fatal(err)
		}
		if sc.Line, sc.Lines = 0, nil; !reflect.DeepEqual(sc, back) {
			t.Errorf("saved %+v\nread  %+v", sc, back)
		}
	}
}

func TestSavedScenariosReadBack(t *testing.T) {
	checkRoundTrip(t, mustLoad(t, "testdata/full.yaml")[0])
}

func TestToolmetrysSavedForm(t *testing.T) {
	var got Scenario
	if err := json.Unmarshal([]byte(`{"id":"a","prompt":"p","expected_tool":"t","expected_args":{"n":[3]}}`), &got); err != nil {
		t.Fatal(err)
	}
	want := Scenario{ID: "a", Prompt: "p", MaxCalls: 1, Expect: []Expect{{Tools: []string{"t"}, Args: map[string]any{"n": []any{3.0}}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if json.Unmarshal([]byte(`{"expected_tool":7}`), &got) == nil {
		t.Error("a number is taken for a tool")
	}
}

func TestSame(t *testing.T) {
	base := mustParse(t, small).Scenarios[0]
	for more, want := range map[string]bool{
		"tags: [x]": true, "draft: true": true, "holdout: true": true, "max_calls: 1": true, "expected_args: {}": true, "ordered: true": true,
		"max_calls: 2": false, "allow_error: true": false, "system: s": false, "helper_tools: [h]": false, "forbidden_tools: [f]": false,
		"expected_args: {a: 1}": false, "results: {t: x}": false, "history: [{user: u}]": false,
	} {
		if got := mustParse(t, "\n"+small+"    "+more).Scenarios[0].Same(base); got != want {
			t.Errorf("with %s, Same is %v", more, got)
		}
	}
}

func TestOnly(t *testing.T) {
	s := &Suite{Scenarios: []Scenario{{ID: "read/one"}, {ID: "read-two", Tags: []string{"slow"}}, {ID: "a[1"}}}
	for pattern, want := range map[string][]string{
		"read*": {"read/one", "read-two"}, "slow": {"read-two"}, "a[1": {"a[1"}, "read": nil,
	} {
		var got []string
		for _, sc := range s.Only([]string{"nothing", pattern}).Scenarios {
			got = append(got, sc.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s keeps %v, want %v", pattern, got, want)
		}
	}
	if len(s.Only(nil).Scenarios) != 3 {
		t.Error("no pattern must keep every scenario")
	}
}

func TestNearest(t *testing.T) {
	names := []string{"refund", "list_notes", "find_notes", "id", "path"}
	for typed, want := range map[string]string{
		"refnd": "refund", "findNotes": "find_notes", "find_note": "find_notes", "refund_order": "refund", "ptah": "path", "send": "", "": "", "x": "",
	} {
		if got, ok := Nearest(typed, names); got != want || ok != (want != "") {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}
