package patch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"toolhone/internal/result"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
	"toolhone/internal/udiff"
)

// A repo is a repository whose server is tools.yaml, so that a build costs nothing.
type repo struct {
	*testing.T
	root   string
	files  map[string]string
	builds int
	// list builds and lists a copy.
	list func(ctx context.Context, dir string) (toolset.Set, error)
}

func newRepo(t *testing.T, files map[string]string) *repo {
	r := &repo{T: t, root: t.TempDir(), files: files, list: listYAML}
	for name, content := range files {
		must(t, textfile.Write(filepath.Join(r.root, name), []byte(content)))
	}
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listYAML refuses the word BROKEN, shouts the word quiet, and leaves a build output behind.
func listYAML(_ context.Context, dir string) (toolset.Set, error) {
	data, err := os.ReadFile(filepath.Join(dir, "tools.yaml"))
	if err != nil || strings.Contains(string(data), "BROKEN") {
		return toolset.Set{}, errors.Join(err, errors.New("compile error"))
	}
	if data, err = yaml.YAMLToJSON([]byte(strings.ReplaceAll(string(data), "quiet", "QUIET"))); err != nil {
		return toolset.Set{}, err
	}
	set, err := toolset.Parse(data)
	if f, missing := toolset.ReadFile(filepath.Join(dir, "overrides.json")); missing == nil {
		set = set.Apply(f.Overrides)
	}
	return set, errors.Join(err, os.WriteFile(filepath.Join(dir, "output.json"), data, 0o644))
}

func (r *repo) copy(context.Context) (string, func(), error) {
	r.builds++
	dir := r.TempDir()
	return dir, func() {}, os.CopyFS(dir, os.DirFS(r.root))
}

// job takes pairs of a target, as tool or tool.parameter, and its new text.
func (r *repo) job(name string, pairs ...string) Job {
	dir, _, err := r.copy(r.Context())
	must(r.T, err)
	tools, err := r.list(r.Context(), dir)
	must(r.T, err)
	o := toolset.Overrides{}
	for pair := range slices.Chunk(pairs, 2) {
		tool, param, _ := strings.Cut(pair[0], ".")
		o[toolset.Target{Tool: tool, Param: param}] = pair[1]
	}
	return Job{Suite: name, Tools: tools, Edits: tools.Edits(o), List: r.list}
}

// make also checks that the root is untouched, and that the diff says the same as the files.
func (r *repo) make(jobs ...Job) *result.Patch {
	r.Helper()
	r.builds = 0
	p, err := Make(r.Context(), Options{Root: r.root, Copy: r.copy, Files: slices.Sorted(maps.Keys(r.files))}, jobs)
	must(r.T, err)
	for name, content := range r.files {
		if now, _ := os.ReadFile(filepath.Join(r.root, name)); string(now) != content {
			r.Errorf("%s was written to", name)
		}
	}
	files, err := udiff.Parse(p.Diff)
	if must(r.T, err); len(files) != len(p.Files) {
		r.Fatalf("the diff has %d files of %d", len(files), len(p.Files))
	}
	for i, f := range files {
		if got, err := f.Apply([]byte(r.files[f.Path])); err != nil || !same(got, p.Files[i].After) {
			r.Errorf("the diff of %s gives %q, %v", f.Path, got, err)
		}
	}
	return p
}

// expect takes the number of builds, the changed lines, and for each unpatched edit "target: part of its reason".
func (r *repo) expect(p *result.Patch, builds int, lines string, unpatched ...string) {
	r.Helper()
	var got []string
	for _, f := range p.Files {
		for _, b := range udiff.Blocks(f.Before, f.After) {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Path, b.Start, strings.Join(strings.Fields(strings.Join(b.New, " ")), " ")))
		}
	}
	if strings.Join(got, "; ") != lines || r.builds != builds || len(p.Unpatched) != len(unpatched) {
		r.Fatalf("after %d builds: %q\nunpatched: %+v", r.builds, strings.Join(got, "; "), p.Unpatched)
	}
	for i, want := range unpatched {
		target, reason, _ := strings.Cut(want, ": ")
		if u := p.Unpatched[i]; u.String() != target || !strings.Contains(u.Reason, reason) {
			r.Errorf("unpatched %s: %s\nwant %s", u.Target, u.Reason, want)
		}
	}
}

const toolsYAML = `- name: find
  description: Find notes.
  inputSchema:
    properties:
      shelf:
        description: &shelf The shelf
      id:
        description: An id
- name: read
  description: Read a note.
  inputSchema:
    properties:
      shelf:
        description: *shelf
      id:
        description: An id
- name: drop
  description: Delete a note.
`

func notes(t *testing.T) *repo {
	return newRepo(t, map[string]string{"tools.yaml": toolsYAML, "README.md": "Find notes.\n"})
}

func TestAPlainEditTakesOneBuild(t *testing.T) {
	r := notes(t)
	r.expect(r.make(r.job("s", "find", "Search.", "read.id", "Its id")), 1, "tools.yaml:2 description: Search.; tools.yaml:16 description: Its id")
}

func TestMarkersSettleWhatNamesCannot(t *testing.T) {
	r := newRepo(t, map[string]string{"tools.yaml": toolsYAML, "old.js": `tool("find", "Find notes.")`})
	r.expect(r.make(r.job("s", "find", "Search.")), 3, "tools.yaml:2 description: Search.")
}

func TestASharedSite(t *testing.T) {
	r := notes(t)
	r.expect(r.make(r.job("s", "find.shelf", "A", "drop", "B")), 2, "tools.yaml:18 description: B", "find.shelf: tools.yaml:6 also describes read.shelf")
	r.expect(r.make(r.job("s", "find.shelf", "A", "read.shelf", "B")), 1, "", "find.shelf: also describes read.shelf", "read.shelf: also describes find.shelf")
	p := r.make(r.job("s", "find.shelf", "A", "read.shelf", "A"))
	if r.expect(p, 2, "tools.yaml:6 description: &shelf A"); len(p.Applied) != 2 {
		t.Errorf("applied %v", p.Applied)
	}
}

func TestAChangeElsewhereInTheSchemaIsRefused(t *testing.T) {
	r := newRepo(t, map[string]string{"tools.yaml": "- name: find\n  description: &d Find notes.\n- name: read\n  inputSchema:\n    title: *d\n"})
	r.expect(r.make(r.job("s", "find", "A")), 2, "", "find: more would change than was measured: read schema changed")
	r = newRepo(t, map[string]string{"tools.yaml": r.files["tools.yaml"], "twin.js": `"Find notes."`})
	r.expect(r.make(r.job("s", "find", "A")), 2, "", "find: also describes read's schema")
}

func TestTheRestIsStillOffered(t *testing.T) {
	r := notes(t)
	r.expect(r.make(r.job("s", "find", "BROKEN", "read", "A", "drop", "B")), 6,
		"tools.yaml:10 description: A; tools.yaml:18 description: B", "find: tools.yaml:2, the server does not build or start: compile error")
	r.expect(r.make(r.job("s", "find", "Be quiet", "drop", "B")), 2, "tools.yaml:18 description: B", `find: "Be quiet" comes out as "Be QUIET"`)
}

func TestNothingFoundBuildsNothing(t *testing.T) {
	r := notes(t)
	job := r.job("s", "find", "A")
	job.Edits = append(job.Edits, toolset.Edit{Target: toolset.Target{Tool: "nope"}, New: "B"}, toolset.Edit{Target: toolset.Target{Tool: "read"}, Old: "Stale.", New: "C"})
	delete(r.files, "tools.yaml")
	r.expect(r.make(job), 0, "", "find: not in this repository's source", "nope: no such tool", "read: measure again")
}

func TestAServerThatIgnoresTheSource(t *testing.T) {
	r := notes(t)
	job := r.job("s", "find", "A")
	job.List = func(context.Context, string) (toolset.Set, error) { return job.Tools, nil }
	r.expect(r.make(job), 1, "", "find: does not reach the tool list")
}

func TestALiteralThatSharesWordsIsNotBlamed(t *testing.T) {
	r := newRepo(t, map[string]string{
		"tools.yaml": "- name: find\n  description: Lists what this server may read.\n",
		"keys.js":    `const keys = ["this server may read"]`,
	})
	job := r.job("s", "find", "A")
	delete(r.files, "tools.yaml")
	r.expect(r.make(job), 1, "", "find: not in this repository's source")
}

func TestASuiteThatCannotBeBuiltHoldsUpNoOther(t *testing.T) {
	r := notes(t)
	bad := r.job("bad", "find", "A", "read", "B")
	bad.List = func(context.Context, string) (toolset.Set, error) { return toolset.Set{}, errors.New("no module x") }
	r.expect(r.make(bad, r.job("good", "drop", "C")), 3, "tools.yaml:18 description: C", "find: in a fresh copy", "read: no module x")
}

func TestADefaultThatDriftsIsExcused(t *testing.T) {
	r := newRepo(t, map[string]string{"tools.yaml": "- name: find\n  description: Find.\n  inputSchema: {default: RANDOM, title: &d Read.}\n- name: read\n  description: *d\n"})
	starts := 0
	r.list = func(ctx context.Context, dir string) (toolset.Set, error) {
		set, err := listYAML(ctx, dir)
		starts++
		set.Tools[0].Schema = []byte(strings.Replace(string(set.Tools[0].Schema), "RANDOM", fmt.Sprint(starts), 1))
		return set, err
	}
	r.expect(r.make(r.job("s", "find", "A")), 3, "tools.yaml:2 description: A")
	r.expect(r.make(r.job("s", "read", "B")), 3, "", "read: find schema changed")
}

func TestADecoyThatBreaksTheProbe(t *testing.T) {
	r := newRepo(t, map[string]string{"tools.yaml": toolsYAML, "key.js": `"Find notes."`})
	job := r.job("s", "find", "A", "find.shelf", "B")
	job.List = func(ctx context.Context, dir string) (toolset.Set, error) {
		if key, _ := os.ReadFile(filepath.Join(dir, "key.js")); string(key) != r.files["key.js"] {
			return toolset.Set{}, errors.New("key.js: no such key")
		}
		return listYAML(ctx, dir)
	}
	r.expect(r.make(job), 4, "tools.yaml:2 description: A", "find.shelf: also describes")
}

func TestSuitesThatShareAServer(t *testing.T) {
	r := notes(t)
	p := r.make(r.job("one", "find", "A", "read", "B"), r.job("two", "find", "A", "read", "Other", "drop", "C"), r.job("idle"))
	r.expect(p, 1, "tools.yaml:2 description: A; tools.yaml:10 description: B; tools.yaml:18 description: C", "read: already rewritten for read in the suite one")
	if len(p.Applied) != 3 || p.Unpatched[0].Suite != "two" {
		t.Errorf("%+v", p)
	}
}

func TestRegeneratedFilesJoinButBuildOutputsDoNot(t *testing.T) {
	r := newRepo(t, map[string]string{"tools.yaml": toolsYAML, "README.md": "old\n", "stale.txt": "x\n", ".gitignore": "cache/\n"})
	must(t, exec.Command("git", "init", "-q", r.root).Run())
	job := r.job("s", "find", "A")
	job.Regenerate = func(_ context.Context, dir string) error {
		write := func(name, content string) error { return textfile.Write(filepath.Join(dir, name), []byte(content)) }
		return errors.Join(write("README.md", "new\n"), write("snap/a", "snap\n"), write("cache/a", "x"), write("binary", "\x00"), os.Remove(filepath.Join(dir, "stale.txt")))
	}
	r.expect(r.make(job), 1, "README.md:1 new; snap/a:1 snap; stale.txt:1 ; tools.yaml:2 description: A")
	job.Regenerate = func(context.Context, string) error { return errors.New("no formatter") }
	r.expect(r.make(job), 2, "", "find: the regenerate command fails: no formatter")
}

func TestCancellingIsNotAFailedProof(t *testing.T) {
	r := notes(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := r.job("s", "find", "A")
	job.List = func(context.Context, string) (toolset.Set, error) { cancel(); return toolset.Set{}, ctx.Err() }
	if _, err := Make(ctx, Options{Root: r.root, Copy: r.copy, Files: []string{"tools.yaml"}}, []Job{job}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOverridesFile(t *testing.T) {
	for _, c := range []struct{ before, target, want string }{
		{"", "find", "{\n  \"find\": \"A <b>\"\n}\n"},
		{"{}", "find.id", "{\n  \"find\": {\n    \"parameters\": {\n      \"id\": \"A <b>\"\n    }\n  }\n}"},
		{` {"read":"R" , "find":"F"}`, "find", ` {"read":"R" , "find":"A <b>"}`},
		{`{"find": "F"}`, "find.id", `{"find": {"description": "F", "parameters": {"id": "A <b>"}}}`},
		{`{"find": {"parameters": {"id": "I"}}}`, "find", `{"find": {"parameters": {"id": "I"}, "description": "A <b>"}}`},
		{"\uFEFF{\r\n\t\"origin\": \"o\",\r\n\t\"overrides\": {\r\n\t\t\"read\": \"R\"\r\n\t}\r\n}\r\n", "find",
			"\uFEFF{\r\n\t\"origin\": \"o\",\r\n\t\"overrides\": {\r\n\t\t\"read\": \"R\",\r\n\t\t\"find\": \"A <b>\"\r\n\t}\r\n}\r\n"},
	} {
		files := map[string]string{"tools.yaml": toolsYAML}
		if c.before != "" {
			files["overrides.json"] = c.before
		}
		r := newRepo(t, files)
		job := r.job("s", c.target, "A <b>")
		job.OverridesFile = "overrides.json"
		if p := r.make(job, job); len(p.Files) != 1 || string(p.Files[0].After) != c.want || len(p.Applied) != 1 || p.Unpatched != nil {
			t.Errorf("%q: got %s%+v", c.before, p.Diff, p.Unpatched)
		}
	}
	r := newRepo(t, map[string]string{"tools.yaml": toolsYAML, "overrides.json": "```json\n{}\n```\n"})
	job := r.job("s", "find", "A")
	job.OverridesFile = "overrides.json"
	r.expect(r.make(job), 0, "", "find: not a plain JSON object")
}

func TestWrite(t *testing.T) {
	r := newRepo(t, map[string]string{"a": "1", "b": "1", "empty": ""})
	change := func(path, before, after string) result.FileChange {
		f := result.FileChange{Path: path, Before: []byte(before), After: []byte(after)}
		if before == "none" {
			f.Before = nil
		} else if after == "none" {
			f.After = nil
		}
		return f
	}
	refused := []result.FileChange{change("b", "stale", "2"), change("empty", "none", "2"), change("gone", "1", "2"), change("../x", "none", "2"), change(".git/x", "none", "2")}
	if os.Symlink(t.TempDir(), filepath.Join(r.root, "link")) == nil {
		refused = append(refused, change("link/x", "none", "2"))
	}
	for _, bad := range refused {
		err := Write(r.root, &result.Patch{Files: []result.FileChange{change("a", "1", "2"), bad}})
		if a, _ := readFile(r.root, "a"); err == nil || string(a) != "1" {
			t.Errorf("%s: a is %q, error %v", bad.Path, a, err)
		}
	}
	good := []result.FileChange{change("a", "1", "2"), change("b", "1", "none"), change("new/c", "none", "3")}
	must(t, Write(r.root, &result.Patch{Files: good}))
	for _, f := range good {
		if got, _ := readFile(r.root, f.Path); !same(got, f.After) {
			t.Errorf("%s is %q", f.Path, got)
		}
	}
}
