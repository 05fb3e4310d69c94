package source

import (
	"fmt"
	"strings"
	"testing"

	"toolhone/internal/toolset"
)

const long = "Search every note for a word and return the titles of those that hold it. Use this before reading a note whose title you do not know."

// Each case edits the tool find, or its parameter query. In src and want, ~ stands for a backtick.
// A want that starts with ! is part of an error.
var styles = []struct {
	name, file     string
	param          bool
	src, old, text string
	want           string
}{
	{"wrapped sum", "f.go", false, "Description: \"Search all the \" +\n\t\"notes.\", // why\n", "Search all the notes.", long,
		"Description: \"Search every note for a word and return the titles of those \" +\n\t\"that hold it. Use this before reading a note whose title you do not \" +\n\t\"know.\", // why\n"},
	{"unchanged pieces and comments stay", "f.js", false, "d = 'One. ' + // first\n  \"Two. \" +\n  'Three.'", "One. Two. Three.", "One. 2. Three.",
		"d = 'One. ' + // first\n  '2. ' +\n  'Three.'"},
	{"a comment is never lost", "f.js", false, "d = 'One. ' + // first\n  'Two.'", "One. Two.", "All.", "!comment"},
	{"backtick in a raw string", "f.go", false, "d := ~Find it.~", "Find it.", "Use `q`.", "d := ~Use ~ + \"~\" + ~q~ + \"~\" + ~.~"},
	{"join keeps computed items", "f.js", false, "[\n  'Find all notes.',\n  ...hints(),\n  'End.',\n].join('\\n')", "Find all notes.\nHint.\nEnd.", "Search.\nFast.\nHint.\nEnd.",
		"[\n  'Search.',\n  'Fast.',\n  ...hints(),\n  'End.',\n].join('\\n')"},
	{"hole keeps its place", "f.js", false, "d = `Returns at most ${max} notes.`", "Returns at most 10 notes.", "Of 10 or 100 found, gives at most 10 notes.",
		"d = `Of 10 or 100 found, gives at most ${max} notes.`"},
	{"computed text is not frozen", "f.js", false, "d = `Returns at most ${max} notes.`", "Returns at most 10 notes.", "Returns 100 notes.", `!drops "10"`},
	{"a constant may go", "f.js", false, "d = `Returns at most ${MAX} notes.`", "Returns at most 10 notes.", "Returns notes.", "d = `Returns notes.`"},
	{"an empty hole stays", "f.js", false, "d = `Lists all the notes.${ro ? ' Read only.' : ''}`", "Lists all the notes.", "Shows notes.", "d = `Shows notes.${ro ? ' Read only.' : ''}`"},
	{"trimmed template", "f.js", false, "d = `\nFind.\nNotes.\n`.trim()", "Find.\nNotes.", "A\nB", "d = `\nA\nB\n`.trim()"},
	{"past regexps and comments", "f.js", false, "r = /['\"`]/; // it's\n/* \"Find it.\" */ d = 'Find it.'", "Find it.", "It's", "r = /['\"`]/; // it's\n/* \"Find it.\" */ d = 'It\\'s'"},
	{"twins by tool", "f.js", true, "tool('list', {query: s('A word')})\ntool('find', {text: s('A word'), query: s('A word')})", "A word", "B",
		"tool('list', {query: s('A word')})\ntool('find', {text: s('A word'), query: s('B')})"},
	{"inside a prefix and suffix", "f.json", false, `{"summary": "Find notes"}`, "API | Find notes\nErrors: 400", "API | Search\nErrors: 400", `{"summary": "Search"}`},
	{"own margin is no prefix", "f.js", false, "t = {description: `\n  Find notes.`}", "\n  Find notes. Deprecated.", "Search. Deprecated.", "t = {description: `Search.`}"},
	{"prefix dropped", "f.json", false, `{"summary": "Find notes"}`, "API | Find notes", "Search", `!"API | " before it`},

	{"dedented docstring", "f.py", false, "def find():\n    \"\"\"Find.\n\n    More.\n    \"\"\"\n", "Find.\n\nMore.", "A.\n\nB.\nC.", "def find():\n    \"\"\"A.\n\n    B.\n    C.\n    \"\"\"\n"},
	{"docstring cut to one line", "f.py", false, "def find():\n    \"\"\"Find.\n\n    More.\n    \"\"\"\n", "Find.\n\nMore.", "A.", "def find():\n    \"\"\"A.\"\"\"\n"},
	{"raw docstring", "f.py", false, "def find():\n    \"\"\"\n    Find.\n    \"\"\"\n", "\n    Find.\n    ", "Search.", "def find():\n    \"\"\"Search.\"\"\"\n"},
	{"summary", "f.py", false, "def find(query):\n    \"\"\"Find.\n\n    Args:\n        query: A word.\n    \"\"\"\n", "Find.", "A.\nB.", "def find(query):\n    \"\"\"A.\n    B.\n\n    Args:\n        query: A word.\n    \"\"\"\n"},
	{"Args entry", "f.py", true, "def find(query):\n    \"\"\"Find.\n\n    Args:\n        query (str): A\n            word.\n        n: Count.\n    \"\"\"\n", "A\nword.", "B\nC", "def find(query):\n    \"\"\"Find.\n\n    Args:\n        query (str): B\n            C\n        n: Count.\n    \"\"\"\n"},
	{"Sphinx entry", "f.py", true, "def find(query):\n    \"\"\"Find.\n\n    :param query: A\n        word.\n    \"\"\"\n", "A word.", "B", "def find(query):\n    \"\"\"Find.\n\n    :param query: B\n    \"\"\"\n"},
	{"NumPy entry", "f.py", true, "def find(query):\n    \"\"\"Find.\n\n    Parameters\n    ---\n    query : str\n        A word.\n    \"\"\"\n", "A word.", "B", "def find(query):\n    \"\"\"Find.\n\n    Parameters\n    ---\n    query : str\n        B\n    \"\"\"\n"},
	{"doc comment", "f.rs", true, "struct A<'a> {\n    /// A\n    /// word.\n    query: &'a str,\n}", "A\nword.", "B\n\nC", "struct A<'a> {\n    /// B\n    ///\n    /// C\n    query: &'a str,\n}"},
	{"no new doctest", "f.rs", false, "/// Find.\nfn find() {}", "Find.", "```\npanic!()\n```", "!as a test"},
	{"continued literal", "f.rs", false, "d = \"Find \\\n     notes.\"", "Find notes.", long, "d = \"Search every note for a word and return the titles of those that hold \\\n     it. Use this before reading a note whose title you do not know.\""},
	{"attribute", "f.cs", false, "[Tool, Description(\"Find.\")] char c = '\"';", "Find.", "A \"b\"", "[Tool, Description(\"A \\\"b\\\"\")] char c = '\"';"},
	{"text block", "f.java", false, "d = \"\"\"\n    Find.\n    \"\"\";", "Find.\n", "A\nB\n", "d = \"\"\"\n    A\n    B\n    \"\"\";"},
	{"plain scalar", "f.yaml", false, "find:\n  description: Find. # why\n", "Find.", "A: b", "find:\n  description: \"A: b\" # why\n"},
	{"block scalar", "f.yaml", false, "find:\n  description: |\n    Find.\n\n  x: 1\n", "Find.\n", "A\n\nB", "find:\n  description: |-\n    A\n\n    B\n\n  x: 1\n"},
	{"flow scalar", "f.yaml", true, "query: {type: string, description: A word}\n", "A word", "A, b", "query: {type: string, description: \"A, b\"}\n"},

	{"whole tag", "f.go", true, "type T struct {\n\tQ string ~json:\"query\" jsonschema:\"a, word\"~\n}", "a, word", "b, \"c\"", "type T struct {\n\tQ string ~json:\"query\" jsonschema:\"b, \\\"c\\\"\"~\n}"},
	{"whole tag refuses WORD=", "f.go", true, "type T struct {\n\tQ string ~jsonschema:\"a word\"~\n}", "a word", "k=v pairs", "!WORD="},
	{"listed tag", "f.go", true, "type T struct {\n\tQ string ~jsonschema:\"required,description=a\\\\, word,minLength=1\"~\n}", "a, word", "b, c", "type T struct {\n\tQ string ~jsonschema:\"required,description=b\\\\, c,minLength=1\"~\n}"},

	{"add to a tag", "f.go", true, "type T struct {\n\tQ string ~json:\"query,omitempty\"~\n}", "", "b, c", "type T struct {\n\tQ string ~json:\"query,omitempty\" jsonschema:\"b, c\"~\n}"},
	{"add to a listed tag", "f.go", true, "type T struct {\n\tQ string ~json:\"query\" jsonschema:\"required\"~\n}", "", "b, c", "type T struct {\n\tQ string ~json:\"query\" jsonschema:\"required,description=b\\\\, c\"~\n}"},
	{"add an option", "f.go", true, "mcp.WithString(\"query\",\n\tmcp.Required(),\n)", "", "b", "mcp.WithString(\"query\",\n\tmcp.Required(),\n\tmcp.Description(\"b\"),\n)"},
	{"add to zod", "f.js", true, "x = z.object({ query: z.enum(['a']).optional(), n: z.number() })", "", "b", "x = z.object({ query: z.enum(['a']).optional().describe('b'), n: z.number() })"},
	{"never describe twice", "f.js", true, "x = { query: z.string().describe('a') }", "", "b", "!not found"},
	{"add to a zod chain", "f.js", true, "x = {\n  query: z\n    .string()\n}", "", "b", "x = {\n  query: z\n    .string()\n    .describe(\"b\")\n}"},
	{"add to a JSON schema", "f.json", true, "{\"query\": {\n  \"type\": \"string\"\n}}", "", "b", "{\"query\": {\n  \"type\": \"string\",\n  \"description\": \"b\"\n}}"},
	{"not to a map of properties", "f.json", true, `{"query": {"type": {"type": "string"}}}`, "", "b", "!not found"},
	{"not to an unexported field", "f.go", true, "type T struct {\n\tquery string\n}", "", "b", "!not found"},
	{"add to OpenAPI", "f.json", true, `{"name": "query", "in": "path"}`, "", "b", `{"name": "query", "description": "b", "in": "path"}`},
	{"fill an empty one", "f.js", false, "t = { name: 'find', description: '' }", "", "b", "t = { name: 'find', description: 'b' }"},
	{"add to a model", "f.py", true, "from pydantic import BaseModel\nclass A(BaseModel):\n    query: str = 'x'  # why\n", "", "b", "from pydantic import BaseModel, Field\nclass A(BaseModel):\n    query: str = Field(default='x', description='b')  # why\n"},
	{"add to a Field", "f.py", true, "class A(Base):\n    query: int = Field(1, ge=0)\n", "", "b", "class A(Base):\n    query: int = Field(1, ge=0, description=\"b\")\n"},
	{"add to a signature", "f.py", true, "from __future__ import annotations\nfrom typing import Any\ndef find(query: dict[str, Any] = {}): pass\n", "", "b",
		"from __future__ import annotations\nfrom pydantic import Field\nfrom typing import Annotated, Any\ndef find(query: Annotated[dict[str, Any], Field(description=\"b\")] = {}): pass\n"},
	{"add a docstring", "f.py", false, "def find() -> str:  # why\n    pass\n", "", "b", "def find() -> str:  # why\n    \"\"\"b\"\"\"\n    pass\n"},
}

func TestStyles(t *testing.T) {
	for _, c := range styles {
		for _, eol := range []string{"\n", "\r\n"} {
			expand := strings.NewReplacer("~", "`", "\n", eol).Replace
			e := toolset.Edit{Target: toolset.Target{Tool: "find"}, Old: c.old, New: c.text}
			if c.param {
				e.Param = "query"
			}
			got, err := rewritten(c.file, expand(c.src), e)
			if want, fails := strings.CutPrefix(c.want, "!"); fails && !strings.Contains(fmt.Sprint(err), want) || !fails && got != expand(want) {
				t.Errorf("%s, line end %q: got %v\n%s\nwant\n%s", c.name, eol, err, got, expand(want))
			}
		}
	}
}

func TestAddingATag(t *testing.T) {
	got, err := rewritten("f.go", "type T struct {\n\tTags []string // why\n}", toolset.Edit{Target: toolset.Target{Tool: "find", Param: "Tags"}, New: "b"})
	if want := "type T struct {\n\tTags []string `jsonschema:\"b\"` // why\n}"; got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
