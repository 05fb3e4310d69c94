package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const small = "server: {command: x}\nscenarios:\n  - id: a\n    prompt: Où?\n    expected_tool: t\n"

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, path string) []*Suite {
	t.Helper()
	suites, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return suites
}

func mustParse(t *testing.T, text string) *Suite {
	t.Helper()
	s, err := Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryKey(t *testing.T) {
	got := mustLoad(t, "testdata/full.yaml")[0]
	if a, b := got.LineOf("results.pay.nothing"), got.Scenarios[1].LineOf("expected_calls.1.args.path"); a != 24 || b != 57 {
		t.Errorf("lines are %d and %d, want 24 and 57", a, b)
	}
	got.Lines = nil
	for i := range got.Scenarios {
		got.Scenarios[i].Lines = nil
	}
	const system = "Notes are in /sandbox."
	want := &Suite{
		Name: "notes", Description: "Notes in a folder.", File: "testdata/full.yaml",
		Server: Server{
			Build: "go build -o bin/notes ./cmd/notes", Command: "bin/notes",
			Args: []string{"--dir", "{{sandbox}}", "--port", "8080", "--version", "1.10"},
			Env:  map[string]string{"TOKEN": "${TOKEN}", "DEBUG": "true"}, Reuse: true,
			URL: "http://127.0.0.1:{{port}}/mcp", Headers: map[string]string{"Authorization": "Bearer ${TOKEN}"},
			Transport: "sse", Timeout: 90 * time.Second,
		},
		Setup: `touch "{{sandbox}}/a"`, Regenerate: "gofmt -w .", MaxIterations: 4, Execute: ExecuteReadOnly,
		Fixtures:  filepath.Join("testdata", "fixtures"),
		Overrides: filepath.Join("testdata", "descriptions.json"),
		Recording: filepath.Join("testdata", "turns.jsonl"),
		Results: map[string]Canned{
			"send": {Text: "Sent /sandbox/a."},
			"pay":  {Text: "No funds", IsError: true},
			"look": {Text: `{"zeta":[1,2.50,null],"alpha":"<b>","error":"none"}`},
		},
		Optimize: Optimize{Freeze: []string{"pay"}, Style: "Be brief.", Seeds: []string{"testdata"}, MaxLength: 300, MaxGrowth: 0.1},
		Scenarios: []Scenario{{
			ID: "find", Prompt: "Which notes mention the café?", System: system, Line: 33,
			Expect: []Expect{{Tools: []string{"find_notes", "search"}, Args: map[string]any{
				"query": map[string]any{Contains: "café", IgnoreCase: true},
				"since": "2024-01-02", "country": "no", "limit": 10.0, "owner": json.Number("9007199254740993"),
			}}},
			Helpers: []string{"list_notes"}, Forbidden: []string{"pay"}, MaxCalls: 2, Tags: []string{"read"},
		}, {
			ID: "copy", Prompt: "Copy it.", Line: 48,
			History: []Turn{{"user", "I have a note."}, {"assistant", "Good."}},
			Expect:  []Expect{{Tools: []string{"read_note"}}, {Tools: []string{"write_note"}, Args: map[string]any{"path": "/sandbox/b"}}},
			Ordered: true, MaxCalls: 2, AllowError: true, Results: map[string]Canned{"write_note": {Text: "Done."}}, Holdout: true, Draft: true,
		}, {ID: "chat", Prompt: "Thanks.", System: system, Line: 63}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(small, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	const asJSON = "{\n\t\"server\": {\"command\": \"x\"},\n\t\"scenarios\": [{\"id\": \"a\", \"prompt\": \"O\\u00f9?\", \"expected_tool\": \"t\"}]}"
	want := mustParse(t, small).Scenarios
	for name, text := range map[string]string{
		"bom.yaml":       "\ufeff" + small,
		"crlf.yml":       strings.ReplaceAll(small, "\n", "\r\n"),
		"cr.YAML":        strings.ReplaceAll(small, "\n", "\r"),
		"le.yaml":        utf16(unicode.LittleEndian),
		"be.yaml":        utf16(unicode.BigEndian),
		"no-end.yaml":    strings.TrimSpace(small),
		"marked.yaml":    "%YAML 1.2\n---\n" + small + "...\n",
		"open-end.yaml":  "# A suite.\n---\n" + small + "---\n",
		"indented.yaml":  "  " + strings.ReplaceAll(small, "\n", "\n  "),
		"empty-key.yaml": small + "    expected_args:\n    tags: []\n",
		"plain.json":     asJSON,
		"bom.json":       "\ufeff" + asJSON,
		"json.yaml":      asJSON,
		"tagged.yaml":    strings.Replace(small, "id: a", "id: !!str a", 1),
		"anchors.yaml": "common: &c {expected_tool: wrong, prompt: &p Où?}\nx-more: &m {expected_tool: t, id: wrong}\n" +
			"server: {command: x}\nscenarios:\n- <<: [*m, *c]\n  id: a\n  prompt: *p\n",
	} {
		t.Run(name, func(t *testing.T) {
			got := mustLoad(t, folder(t, map[string]string{name: text}))[0].Scenarios
			if !slices.EqualFunc(got, want, Scenario.Same) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestScalars(t *testing.T) {
	for text, want := range map[string]any{
		"10.0": 10.0, "1e3": 1000.0, "-.5": -0.5, "+7": 7.0, "0": 0.0, "0x1F": 31.0, "012": 12.0, "True": true, "~": nil,
		"1_000": "1_000", "12:30": "12:30", "1.2.3": "1.2.3", "on": "on", ".": ".", "e5": "e5", ".inf": ".inf", `"10"`: "10",
		"2024-01-02T03:04:05Z": "2024-01-02T03:04:05Z", "!!str 10": "10", `"\U0001F600\t"`: "😀\t", "'it''s'": "it's",
	} {
		got := mustParse(t, small+"    expected_args:\n      v: "+text+"\n").Scenarios[0].Expect[0].Args["v"]
		if got != want {
			t.Errorf("%s is %#v, want %#v", text, got, want)
		}
	}
}

func TestTextCutByACommentWarns(t *testing.T) {
	s := mustParse(t, strings.Replace(small, "Où?", "Close issue #42 now", 1)+"    max_calls: 2 #why\n")
	if len(s.Warnings) != 1 || !strings.HasPrefix(s.Warnings[0].Error(), `s.yaml:4: warning: YAML drops "#42 now"`) {
		t.Errorf("got %v", s.Warnings)
	}
}

func TestFolder(t *testing.T) {
	dir := folder(t, map[string]string{
		"b.yaml":                small + "fixtures: data\n",
		"a/deep/a.yml":          small,
		"a/deep/" + setupScript: "true",
		"data/broken.yaml":      "scenarios: [",
		"node_modules/x/s.yaml": small,
		".git/s.yaml":           small,
		"workflow.yml":          "on: push\njobs:\n  a:\n    steps:\n      - with:\n          scenarios: scenarios\n",
		"template.yaml":         "{{ if .Values.x }}\n\tnot: [yaml\n",
		"spring.yaml":           "server:\n  port: 80\nother:\n  command: x\n",
		"overrides.json":        `{"overrides": {"find": "Finds."}, "suite": "b"}`,
		"bare-overrides.json":   `{"scenarios": "Lists scenarios."}`,
		"tools.json":            `{"tools": [{"name": "find"}]}`,
		"run.json":              `{"result": {"suite": "b", "scenarios": [{"scenario": {"expected_tool": "t"}}]}}`,
		"large-run.json":        `{"suites": [{"scenarios": [{"expected_calls": []}], "pad": "` + strings.Repeat("x", MaxFileSize) + `"}]}`,
		"empty.yaml":            "",
		"notes.txt":             small,
	})
	if err := os.Symlink(dir, filepath.Join(dir, "loop")); err != nil {
		t.Log("no symbolic links here:", err)
	}
	suites := mustLoad(t, dir)
	if len(suites) != 2 || suites[0].Name != "a" || suites[1].Name != "b" {
		t.Fatalf("got %+v", suites)
	}
	if suites[0].SetupScript != filepath.Join(dir, "a", "deep", setupScript) || suites[1].SetupScript != "" {
		t.Errorf("set-up scripts are %q and %q", suites[0].SetupScript, suites[1].SetupScript)
	}
}

func TestABrokenSuiteIsNeverPassedOver(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"syntax.yaml":   {small + "  - id: [\n", "not valid YAML"},
		"typo.yaml":     {strings.Replace(small, "scenarios", "scenaxios", 1), `did you mean "scenarios"?`},
		"latin.yaml":    {strings.Replace(small, "ù", "\xf9", 1), "latin.yaml:4: this is not UTF-8"},
		"no-bom.yaml":   {strings.Join(strings.Split("scenarios: []", ""), "\x00"), "not UTF-8"},
		"cut.json":      {`{"server": {"command": "x"}, "scenarios": [{"id"`, "cut.json:1: this is not valid JSON"},
		"comma.json":    {"{\n\"scenarios\": [\n{},\n]}", "comma.json:4: this is not valid JSON"},
		"half.yaml":     {"server:\n  # ours\n  command: x\n", "scenarios is missing"},
		"list.yaml":     {"- id: a\n  expected_tool: t\n", "the file is a list"},
		"large.yaml":    {small + strings.Repeat("#\n", MaxFileSize), "over the limit of 2048 KiB"},
		"same-name.yml": {"suite: good\n" + small, `the name "good" is already used`},
	} {
		_, err := Load(folder(t, map[string]string{"good.yaml": small, name: c.text}))
		if problems, _ := errors.AsType[Problems](err); len(problems) != 1 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want one problem with %q", name, err, c.want)
		}
	}
}

func TestNoSuite(t *testing.T) {
	dir := folder(t, map[string]string{"other.yaml": "a: b"})
	for _, path := range []string{dir, filepath.Join(dir, "missing")} {
		if _, err := Load(path); !errors.Is(err, ErrNone) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if _, err := Load(filepath.Join(dir, "other.yaml")); err == nil || errors.Is(err, ErrNone) {
		t.Errorf("a file that is named must be reported as broken, got %v", err)
	}
}

// Toolmetry saves each scenario as it understood it, which is the meaning to keep.
func TestToolmetrySuitesKeepTheirMeaning(t *testing.T) {
	const data = "../../../shared/data/toolmetry"
	if _, err := os.Stat(data); err != nil {
		t.Skip("Toolmetry's data is not beside the repository")
	}
	total := 0
	for _, s := range mustLoad(t, data) {
		runs, _ := filepath.Glob(data + "/results/*-" + s.Name + "-baseline.json")
		text, err := os.ReadFile(slices.Max(runs))
		var run struct {
			Result struct{ Scenarios []struct{ Scenario Scenario } }
		}
		if err := errors.Join(err, json.Unmarshal(text, &run)); err != nil {
			t.Fatal(err)
		}
		for i, saved := range run.Result.Scenarios {
			saved.Scenario.Prompt = strings.TrimSpace(saved.Scenario.Prompt)
			if total++; !s.Scenarios[i].Same(saved.Scenario) {
				t.Errorf("loaded %+v\nsaved  %+v", s.Scenarios[i], saved.Scenario)
			}
		}
	}
	if total != 51 {
		t.Errorf("compared %d scenarios, want 51", total)
	}
}

func many(n int) []byte {
	text := []byte("server: {command: x}\nscenarios:\n")
	for i := range n {
		text = fmt.Appendf(text, "  - id: s%d\n    prompt: Find note %d.\n    expected_tool: find\n    expected_args:\n      query: q%d\n", i, i, i)
	}
	return text
}

func TestManyScenarios(t *testing.T) {
	last := mustParse(t, string(many(1000))).Scenarios[999]
	if last.ID != "s999" || last.LineOf("expected_args.query") != 5002 {
		t.Errorf("got %+v", last)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			text := many(n)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse("s.yaml", text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
