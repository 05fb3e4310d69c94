package tune

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

func notes() Input {
	tools, _ := toolset.Parse([]byte(`[
		{"name": "find_notes", "description": "Search the notes in the current notebook for a word. See https://notes.example/help.",
		 "inputSchema": {"properties": {"query": {"type": "string"}, "sort": {"enum": ["newest", "oldest"]}}, "required": ["query"]}},
		{"name": "delete_note", "description": "Delete a note. This cannot be undone.",
		 "inputSchema": {"properties": {"note_id": {"type": "string"}}, "required": ["note_id"]}},
		{"name": "save-note", "description": "Save a note. Overwrites one of the same title."},
		{"name": "export", "description": "Export."}]`))
	expect := func(args map[string]any) []suite.Expect {
		return []suite.Expect{{Tools: []string{"find_notes"}, Args: args}}
	}
	return Input{
		Tools:    tools,
		Fixtures: "trips/lisbon.md\nDinner with Marta on Friday.\nCREATE TABLE orders (id INTEGER);",
		Suite: &suite.Suite{Optimize: suite.Optimize{Freeze: []string{"export"}, MaxGrowth: 10}, Scenarios: []suite.Scenario{
			{Prompt: "Which of my notes mention the dentist?", Expect: expect(map[string]any{"query": "dentist", "sort": "newest"})},
			{Prompt: "Search the notes in the current notebook for work, and tell Priya about order 48213.", Expect: expect(map[string]any{"query": "work"})},
			{Prompt: "Throw away everything that I wrote yesterday."},
			{Prompt: "请帮我查找所有提到牙医的笔记"},
			{Prompt: "Anything on the ferry?", Holdout: true, Expect: expect(map[string]any{"query": map[string]any{"$contains": "ferry"}})},
		}},
	}
}

func TestGuard(t *testing.T) {
	for _, c := range []struct{ at, text, want string }{
		{"find_notes", "Use it when the user asks which notes mention a word. Works on all notes; sort is optional.", ""},
		{"find_notes", "Search the notes in the current notebook for a word, e.g. newest first. See https://notes.example/help", ""},
		{"find_notes", "It does not work on titles. Results come in order, as JSON and/or Markdown (UTF-8), read-only, at most 100.", ""},
		{"find_notes", "Never omit query. It fails without a query. To remove one, use delete_note or save-note instead.", ""},
		{"find_notes", "Finds notes.\n\tCherche « déjà vu »; 查找笔记. Skips names like my_draft. Prefer the right tool.", ""},
		{"find_notes.sort", "Optional; defaults to newest.", ""},
		{"delete_note", "Permanently removes a note.", ""},

		{"find_notes", "For asks such as: which of my notes mention the word.", "quotes a prompt"},
		{"find_notes", "For 'throw away everything' and so on.", "quotes a prompt"},
		{"find_notes", "THROW  away, everything that\nI wrote.", "quotes a prompt"},
		{"find_notes", "用于查找所有提到牙医的笔记", "quotes a prompt"},
		{"find_notes", "Finds Dentist visits.", `value of the scenarios or fixtures ("Dentist")`},
		{"find_notes", `Give one word, e.g. work.`, `("work")`},
		{"find_notes", "Priya's notes.", `("Priya")`},
		{"find_notes", "Finds 48213.", `("48213")`},
		{"find_notes", "Finds dinners with Marta.", `("Marta")`},
		{"find_notes", "Reads old/lisbon.md too.", "lisbon.md"},
		{"find_notes", "Reads the orders table.", `("orders")`},
		{"find_notes", "Reads /sandbox.", "/sandbox"},
		{"find_notes", "Finds a ferry.", "held-out"},
		{"find_notes", "For all of them, use list_notes.", `names "list_notes"`},
		{"find_notes", "Set maxResults to get fewer.", `names "maxResults"`},
		{"find_notes", "To change one, use edit-note instead.", `names "edit-note"`},
		{"find_notes", "Takes a `limit` parameter.", `names "limit"`},
		{"find_notes", "Call it without a query to list all.", "query can be left out"},
		{"find_notes", "The `query` parameter is optional.", "query can be left out"},
		{"find_notes.query", "A word (optional).", "query can be left out"},
		{"delete_note", "Deletes a note for good. If no note id is given, the last.", "note_id can be left out"},
		{"delete_note", "Delete a note.", "cannot be undone"},
		{"delete_note", "Delete a note. This is not permanent.", "cannot be undone"},
		{"delete_note", "Tidies a note. This cannot be undone.", "that it deletes"},
		{"save-note", "Save a note; it never overwrites.", "overwriting"},
		{"find_notes", "See https://notes.example/help/more.", "adds a URL"},
		{"find_notes", "See notes-help.com for more.", "adds a URL"},
		{"find_notes", "Finds\u200b notes.", "U+200B"},
		{"find_notes", "Finds\U000E0041 notes.", "U+E0041"},
		{"find_notes", "Finds\ufe0f notes.", "U+FE0F"},
		{"find_notes", "Finds\x1b[8m notes.", "U+001B"},
		{"find_notes", "Finds <!-- all --> notes.", "HTML comment"},
		{"find_notes", strings.Repeat("é", 1025), "has 1025 characters; the limit is 1024"},
		{"find_notes", " ", "no description"},
		{"export", "Export notes.", "frozen"},
		{"import", "Import notes.", "does not exist"},
		{"find_notes.limit", "How many.", "does not exist"},
	} {
		name, param, _ := strings.Cut(c.at, ".")
		bystander := toolset.Target{Tool: "delete_note", Param: "note_id"}
		accepted, refused := Guard(notes(), toolset.Overrides{{Tool: name, Param: param}: c.text, bystander: "Which note."})
		got := ""
		if len(refused) > 0 {
			got = refused[0].Cause
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") || len(accepted)+len(refused) != 2 || accepted[bystander] == "" {
			t.Errorf("%s: %q: refused with %q, want %q", c.at, c.text, got, c.want)
		}
	}
}

func TestLengthBudget(t *testing.T) {
	in := sure(func(_, i int, _ toolset.Overrides) bool { return i != 9 }).input(16, 0, 2, 1)
	old, room := in.Tools.Tools[0].Description, in.Tools.Size()/4
	long := old + strings.Repeat("o", room)
	accepted, refused := Guard(in, edits(long, 0, 9))
	if wantKept(t, accepted, edits(long, 9)); len(refused) != 1 {
		t.Errorf("refused %v, want only the edit that is aimed at no failure", refused)
	}
	if accepted, _ := Guard(in, edits(long+"o", 9)); len(accepted) > 0 {
		t.Error("accepted one byte over the budget")
	}
	if accepted, _ := Guard(in, edits(long+"o", 9).With(edits("Short.", 12))); len(accepted) != 2 {
		t.Error("a shorter text made no room")
	}
	in.Tools.Tools[0].Description = strings.Repeat("a", 2000)
	if accepted, _ := Guard(in, edits(strings.Repeat("b", 2000), 0)); len(accepted) != 1 {
		t.Error("refused text no longer than what it replaces")
	}
}

func TestCombinedEditsStayWithinTheBudget(t *testing.T) {
	in := mendable(3).input(4, 0, 5, 1)
	long := good + strings.Repeat("o", 110)
	in.Seeds = seeds(edits(long, 0), edits(long, 1), edits(long, 2))
	kept, _ := optimize(t, in)
	wantKept(t, kept, edits(long, 0, 1))
}

func TestGuardSortsAnyText(t *testing.T) {
	g := newGuard(notes())
	bits := rapid.SampledFrom(strings.Split("query|without |\"|'|`|.| |\n|e.g.|/|_|-|牙|\xff|Priya|use |(|’s", "|"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(bits, rapid.String())).Draw(t, "text"), "")
		if accepted, refused := g.filter(nil, toolset.Overrides{{Tool: "find_notes"}: text}); len(accepted)+len(refused) != 1 {
			t.Fatalf("accepted %v and refused %v", accepted, refused)
		}
	})
}

func shared(t *testing.T, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join("../../../shared/data", pattern))
	if len(paths) == 0 {
		t.Skipf("no %s in ../shared/data", pattern)
	}
	return paths
}

// The tools of the servers that Toolmetry rewrote, each with its parameters; * marks a required one.
var toolmetryServers = map[string]string{
	"memory": "create_entities entities*, create_relations relations*, add_observations observations*, delete_entities entityNames*, " +
		"delete_observations deletions*, delete_relations relations*, read_graph, search_nodes query*, open_nodes names*",
	"git": "git_status repo_path*, git_diff_staged repo_path*, git_add repo_path* files*, git_reset repo_path*, " +
		"git_log repo_path* max_count, git_checkout repo_path* branch_name*, git_show repo_path* revision*",
	"sqlite": "read_query query*, write_query query*, create_table query*, list_tables, describe_table table_name*",
}

// sketch builds tools with no descriptions, which leaves the guard the fewest known words.
func sketch(server string) (set toolset.Set) {
	for entry := range strings.SplitSeq(server, ", ") {
		fields := strings.Fields(entry)
		properties, required := map[string]any{}, []string{}
		for _, field := range fields[1:] {
			name, must := strings.CutSuffix(field, "*")
			if properties[name] = map[string]any{}; must {
				required = append(required, name)
			}
		}
		schema, _ := json.Marshal(map[string]any{"properties": properties, "required": required})
		set.Tools = append(set.Tools, toolset.Tool{Name: fields[0], Schema: schema})
	}
	return set
}

func TestGuardOnToolmetrysRewrites(t *testing.T) {
	for _, c := range []struct {
		server, file string
		refused      map[string]string
	}{
		{"memory", "r1", map[string]string{"create_entities": "Carol is a designer", "create_relations": "Bob works on Project Phoenix", "open_nodes": "quotes a prompt"}},
		{"memory", "r2", map[string]string{"open_nodes": "quotes a prompt"}},
		{"git", "r1", map[string]string{"git_show": "revision can be left out"}},
		{"git", "r2", map[string]string{"git_show": "revision can be left out"}},
		{"sqlite", "r2", map[string]string{"read_query": `"users"`, "list_tables": `"users"`}},
	} {
		suites, err := suite.Load(shared(t, "toolmetry/suites/"+c.server+"/*.yaml")[0])
		if err != nil {
			t.Fatal(err)
		}
		file, err := toolset.ReadFile(shared(t, "toolmetry/results/*-"+c.server+"-overrides-"+c.file+".json")[0])
		if err != nil {
			t.Fatal(err)
		}
		s := suites[0]
		s.Optimize.MaxGrowth = 100 // the sketched lists are tiny
		in := Input{Suite: s, Tools: sketch(toolmetryServers[c.server])}
		if c.server == "sqlite" {
			in.Fixtures = "CREATE TABLE users (name, email); CREATE TABLE orders (total);"
		}
		accepted, refused := Guard(in, file.Overrides)
		t.Logf("%s %s: accepted %v", c.server, c.file, accepted.Targets())
		for _, r := range refused {
			if want := c.refused[r.Tool]; want == "" || !strings.Contains(r.Cause, want) {
				t.Errorf("%s %s: %s %s; want %q", c.server, c.file, r.Tool, r.Cause, want)
			}
		}
		for name := range c.refused {
			if text, ok := accepted[toolset.Target{Tool: name}]; ok {
				t.Errorf("%s %s: accepted %s: %s", c.server, c.file, name, text)
			}
		}
	}
}

// Even prompts that copy the descriptions must not make the guard refuse a real server's own text.
func TestGuardAcceptsWhatAServerAlreadySays(t *testing.T) {
	for _, path := range shared(t, "tool-lists/*.json") {
		data, _ := os.ReadFile(path)
		tools, err := toolset.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		in, o := Input{Suite: &suite.Suite{}, Tools: tools}, toolset.Overrides{}
		for _, tool := range tools.Tools {
			in.Suite.Scenarios = append(in.Suite.Scenarios, suite.Scenario{Prompt: tool.Description})
			o[toolset.Target{Tool: tool.Name}] = tool.Description + " One call is enough."
		}
		in.Suite.Optimize.MaxLength = 1 << 20
		if _, refused := Guard(in, o); len(refused) > 0 {
			t.Errorf("%s: %s %s", path, refused[0].Target, refused[0].Cause)
		}
	}
}
