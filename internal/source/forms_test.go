package source

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"pgregory.net/rapid"

	"toolhone/internal/toolset"
)

// A sample is an expression that gives the text old. The variable n is 7.
type sample struct{ code, old string }

const (
	short    = "Find notes by word."
	two      = "Find notes\nby word."
	computed = "Find up to 7 notes by word."
)

var samples = map[string][]sample{
	".go": {
		{`"Find notes by word."`, short},
		{"`Find notes\nby word.`", two},
		{"\"Find notes \" +\n\t\t\"by word.\"", short},
		{"`Find ` + \"`notes`\" + ` by word.`", "Find `notes` by word."},
		{"strings.Join([]string{\n\t\t\"Find notes\",\n\t\t\"by word.\",\n\t}, \"\\n\")", two},
		{`fmt.Sprintf("Find up to %d notes by word.", n)`, computed},
		{`"Find up to " + fmt.Sprint(n) + " notes by word."`, computed},
		{`tag("k", struct{ F int ` + "`k:\"\" desc:\"Find notes by word.\"`" + ` }{})`, short},
	},
	".js": {
		{`'Find notes by word.'`, short},
		{"`Find notes\nby word.`", two},
		{"`Find up to ${n} notes by word.`", computed},
		{"\"Find notes\"\n    + ' by word.'", short},
		{"'Find up ' +\n  `to ${n} notes ` +\n  'by word.'", computed},
		{"[\n  'Find notes',\n  'by word.',\n].join('\\n')", two},
		{"[\n  'Find notes',\n  'by word.',\n].join(' ')", short},
		{"'Find notes \\\nby word.'", short},
	},
	".py": {
		{`'Find notes by word.'`, short},
		{"\"\"\"Find notes\nby word.\"\"\"", two},
		{"r'''Find notes\nby word.'''", two},
		{`r"Find notes by word."`, short},
		{`f"Find up to {n} notes by word."`, computed},
		{`rf"Find up to {n} notes by word."`, computed},
		{"(\n    'Find up '\n    f'to {n} notes '\n    'by word.'\n)", computed},
		{`"Find up to {} notes by word.".format(n)`, computed},
		{`"Find up to %d notes by word." % n`, computed},
		{`"\n".join(["Find notes", "by word."])`, two},
	},
	".rs": {
		{`"Find notes by word."`, short},
		{"\"Find notes\nby word.\"", two},
		{"\"Find notes \\\n     by word.\"", short},
		{`r"Find notes by word."`, short},
		{"r#\"Find notes\nby word.\"#", two},
		{"concat!(\n    \"Find notes \",\n    \"by word.\"\n)", short},
		{"concat!(\n    \" Find notes by word.\"\n)", " " + short},
		{`format!("Find up to {n} notes by word.")`, computed},
	},
	".java": {
		{`"Find notes by word."`, short},
		{"\"Find notes \"\n    + \"by word.\"", short},
		{"\"\"\"\n    Find notes\n    by word.\"\"\"", two},
		{`"Find up to %d notes by word.".formatted(n)`, computed},
		{`String.join("\n", "Find notes", "by word.")`, two},
	},
	".cs": {
		{`"Find notes by word."`, short},
		{`@"Find ""notes"" by word."`, `Find "notes" by word.`},
		{`$"Find up to {n} notes by word."`, computed},
		{"\"Find notes \" +\n    \"by word.\"", short},
		{`"""Find notes by word."""`, short},
		{"\"\"\"\n    Find notes\n    by word.\n    \"\"\"", two},
		{`$$"""Find up to {{n}} notes by word."""`, computed},
	},
	".json": {{`"Find notes\u0020by word."`, short}},
	".yaml": {
		{"Find notes by word.", short},
		{"Find notes by word. # why", short},
		{"Find notes\n    by word.", short},
		{"'Find notes by word.'", short},
		{`"Find notes\nby word."`, two},
		{"|-\n    Find notes\n    by word.", two},
		{">- # why\n    Find notes\n    by word.", short},
	},
}

// anyText draws text made of what literals, templates and formats give a meaning to.
var anyText = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		`"`, `"""`, `'`, `'''`, "`", `\`, `\n`, `\u0041`, `"#`, "${x}", "$", "{", "}", "{0}", "%", "%s", ",", "=", ": ", " #", "- ", "*/", "//",
		"\n", "\n\n", "\r", "\t", " ", "  ", "\x00", "\x7f", "\u0085", "\u2028", "\u3000", "\u202e", "\ufeff", "\U000e0041", "é", "😀", "true", "1",
		"word", "several plain words that fill up a line ",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 14).Draw(t, "pieces"), "")
})

func sitesIn(name, src string, e toolset.Edit) []*Site {
	var sites []*Site
	newQuery([]toolset.Edit{e}).search(newFile(name, src, nil), func(_ int, s *Site) { sites = append(sites, s) })
	return likeliest(sites)
}

// rewritten makes the edit in the first way at the likeliest site.
func rewritten(name, src string, e toolset.Edit) (string, error) {
	sites := sitesIn(name, src, e)
	if len(sites) == 0 {
		return "", fmt.Errorf("%q not found", e.Old)
	}
	ways, err := sites[0].Rewrite(e.New)
	if err != nil {
		return "", err
	}
	return Apply(src, ways[0])
}

// with returns the sample's code rewritten to give text, and the text as it has to come out.
func (s sample) with(ext, text, eol string) (code, want string, err error) {
	if s.old == computed {
		text += " 7 " + text
	}
	head, tail := "k: ", "\n"
	if ext == ".yaml" {
		head = "- k: "
	}
	src := strings.ReplaceAll(head+s.code+tail, "\n", eol)
	code, err = rewritten("f"+ext, src, toolset.Edit{Old: s.old, New: text})
	return strings.TrimPrefix(code, head), text, err
}

// The lexer and decoder must read back whatever the writer writes, as one text.
func TestAnyTextReadsBack(t *testing.T) {
	for ext, list := range samples {
		t.Run(ext, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) {
				text := anyText.Draw(t, "text")
				for _, s := range list {
					eol := "\n"
					if ext != ".cs" {
						eol = rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
					}
					code, want, err := s.with(ext, text, eol)
					if err != nil {
						t.Fatalf("%s: %v", s.code, err)
					}
					var got []string
					for e := range newFile("f"+ext, "- k: "+code, nil).exprs(func(string) bool { return true }) {
						got = append(got, strings.ReplaceAll(e.value, holeByte, "7"))
					}
					if !slices.Contains(got, want) {
						t.Fatalf("%s\nbecame\n%s\nwhich reads as %q, want %q", s.code, code, got, want)
					}
					if eol == "\r\n" && strings.Count(code, "\n") != strings.Count(code, eol) {
						t.Fatalf("%q mixes line ends", code)
					}
				}
			})
		})
	}
}

// A toolchain runs a program that prints each of many expressions in hex.
type toolchain struct{ head, each, tail, command string }

var toolchains = map[string]toolchain{
	".go": {
		"package main\nimport (\"fmt\"; \"reflect\"; \"strings\")\nvar n = 7\nfunc tag(_ string, v any) string { return reflect.TypeOf(v).Field(0).Tag.Get(\"desc\") }\nfunc p(s string) { fmt.Printf(\"%x\\n\", s) }\nfunc main() {\n",
		"p(%s)\n", "}\n", "go run main.go",
	},
	".js": {"const n = 7;\n", "console.log(Buffer.from(%s).toString('hex'));\n", "", "node main.js"},
	".py": {"n = 7\n", "print((%s).encode().hex())\n", "", "python3 -W error main.py"},
	".rs": {
		"fn p(s: &str) { for b in s.bytes() { print!(\"{b:02x}\") } println!() }\nfn main() { let n = 7;\n",
		"p(&%s);\n", "}\n", "rustc main.rs && ./main",
	},
	".java": {
		"class Main { static void p(String s) throws Exception { System.out.println(java.util.HexFormat.of().formatHex(s.getBytes(\"UTF-8\"))); }\npublic static void main(String[] a) throws Exception { int n = 7;\n",
		"p(%s);\n", "}}\n", "java -Dfile.encoding=UTF-8 main.java",
	},
}

// The real compilers must agree.
func TestAnyTextSurvivesTheCompiler(t *testing.T) {
	for ext, tc := range toolchains {
		t.Run(ext, func(t *testing.T) {
			tool := strings.Fields(tc.command)[0]
			if (ext == ".rs" || ext == ".java") && os.Getenv("TOOLHONE_TEST_SERVERS") == "" {
				t.Skipf("%s is slow to start; set TOOLHONE_TEST_SERVERS to run it", tool)
			}
			for _, program := range []string{tool, "sh"} {
				if _, err := exec.LookPath(program); err != nil {
					t.Skipf("%s is not installed", program)
				}
			}
			var codes, wants []string
			var program strings.Builder
			for seed := range 120 {
				for _, s := range samples[ext] {
					code, want, err := s.with(ext, anyText.Example(seed), []string{"\n", "\r\n"}[seed%2])
					if err != nil {
						t.Fatal(err)
					}
					codes, wants = append(codes, code), append(wants, want)
					fmt.Fprintf(&program, tc.each, strings.TrimSpace(code))
				}
			}
			cmd := exec.Command("sh", "-c", tc.command)
			var stderr strings.Builder
			cmd.Dir, cmd.Stderr = t.TempDir(), &stderr
			if err := os.WriteFile(filepath.Join(cmd.Dir, "main"+ext), []byte(tc.head+program.String()+tc.tail), 0o644); err != nil {
				t.Fatal(err)
			}
			out, err := cmd.Output()
			lines := strings.Fields(string(out))
			if err != nil || len(lines) != len(wants) {
				t.Fatalf("%v: %d lines of %d\n%.2000s", err, len(lines), len(wants), &stderr)
			}
			for i, want := range wants {
				if lines[i] != fmt.Sprintf("%x", want) {
					t.Fatalf("%s\ngives %s, want %x: %[3]q", codes[i], lines[i], want)
				}
			}
		})
	}
}

func TestAnyTextSurvivesInData(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText.Draw(t, "text")
		code, _, err := samples[".json"][0].with(".json", text, "\n")
		var got string
		if err != nil || json.Unmarshal([]byte(code), &got) != nil || got != text {
			t.Fatalf("%s gives %q, %v", code, got, err)
		}
		for _, s := range samples[".yaml"] {
			code, _, _ := s.with(".yaml", text, "\n")
			var got []map[string]string
			if err := yaml.Unmarshal([]byte("- k: "+code+"  next: kept\n"), &got); err != nil || len(got) != 1 || len(got[0]) != 2 || got[0]["k"] != text {
				t.Fatalf("%s gives %q, %v", code, got, err)
			}
		}
	})
}

// Whatever a file holds, searching and rewriting must not panic or leave the file.
func FuzzRewrite(f *testing.F) {
	exts := []string{".go", ".js", ".py", ".rs", ".java", ".cs", ".json", ".yaml"}
	for i, ext := range exts {
		for _, s := range samples[ext] {
			f.Add(uint8(i), "k: "+s.code, s.old, "New \"7\"\ntext")
		}
		for _, c := range styles {
			if filepath.Ext(c.file) == ext {
				f.Add(uint8(i), strings.ReplaceAll(c.src, "~", "`"), c.old, c.text)
			}
		}
	}
	f.Fuzz(func(t *testing.T, lang uint8, src, old, text string) {
		if !utf8.ValidString(src) || !utf8.ValidString(old) {
			t.Skip("files and tool lists are checked for this before")
		}
		for _, param := range []string{"", "query"} {
			for _, site := range sitesIn("f"+exts[int(lang)%len(exts)], src, toolset.Edit{Target: toolset.Target{Tool: "find", Param: param}, Old: old}) {
				ways, _ := site.Rewrite(text)
				for _, way := range append(ways, site.Mark("Mark")) {
					if got, err := Apply(src, way); err != nil || !utf8.ValidString(got) {
						t.Fatalf("%s: %q, %v", site, got, err)
					}
				}
			}
		}
	})
}
