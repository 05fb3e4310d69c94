package udiff

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"toolhone/internal/result"
)

// content draws files whose lines repeat and look like diff syntax.
var content = rapid.Custom(func(t *rapid.T) []byte {
	pieces := []string{"a\n", "b\n", "c\n", "a\r\n", "\n", "\r\n", "é", "-- x\n", "++ y\n", "@@ -1 +1 @@\n", "\\ z\n", "diff --git a/x b/x\n", " \n"}
	return append([]byte{}, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "lines"), "")...)
})

func TestADiffTurnsBeforeIntoAfter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := content.Draw(t, "before"), content.Draw(t, "after")
		files, err := Parse(Format([]result.FileChange{{Path: "f", Before: before, After: after}}))
		if err != nil {
			t.Fatal(err)
		}
		got := before
		for _, f := range files {
			if got, err = f.Apply(got); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(got, after) || got == nil {
			t.Fatalf("got %q", got)
		}
		text := bare(lines(before))
		for _, b := range slices.Backward(Blocks(before, after)) {
			text = slices.Replace(text, b.Start-1, b.Start-1+len(b.Old), b.New...)
		}
		if !slices.Equal(text, bare(lines(after))) {
			t.Fatalf("the blocks give %q", text)
		}
	})
}

func TestGitTakesTheDiff(t *testing.T) {
	changes := []result.FileChange{
		{Path: "new/file", After: []byte("x")},
		{Path: "new/empty", After: []byte{}},
		{Path: "gone", Before: []byte("x\r\n")},
		{Path: "gone empty", Before: []byte{}},
		{Path: "emptied", Before: []byte("x\n"), After: []byte{}},
		{Path: "a b/naïve b/c", Before: []byte("x"), After: []byte("x\n")},
	}
	if filepath.Separator == '/' {
		changes = append(changes, result.FileChange{Path: "q\"\\\t\n", Before: []byte("1\n"), After: []byte("2\n")})
	}
	for i := range 60 {
		changes = append(changes, result.FileChange{Path: fmt.Sprint("random", i), Before: content.Example(i), After: content.Example(i + 100)})
	}
	dir, diff := t.TempDir(), Format(changes)
	for _, c := range changes {
		if path := filepath.Join(dir, c.Path); c.Before != nil {
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, c.Before, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, args := range [][]string{{"init", "-q"}, {"-c", "core.autocrlf=false", "apply"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(diff)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	files, err := Parse(diff)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		if got, _ := os.ReadFile(filepath.Join(dir, c.Path)); !reflect.DeepEqual(got, c.After) {
			t.Errorf("git made %q of %q, want %q", got, c.Path, c.After)
		}
		if reflect.DeepEqual(c.Before, c.After) {
			continue
		}
		f := files[0]
		files = files[1:]
		if got, err := f.Apply(c.Before); err != nil || !reflect.DeepEqual(got, c.After) || f.Path != c.Path || f.Created != (c.Before == nil) || f.Deleted != (c.After == nil) {
			t.Errorf("%q: %+v gives %q, %v", c.Path, f, got, err)
		}
	}
}

func TestApplyToAFileThatMovedOn(t *testing.T) {
	const before, after = "1\n2\n3\nold\n4\n5\n6\n", "1\n2\n3\nnew\n4\n5\n6\n"
	files, err := Parse(Format([]result.FileChange{{Path: "f", Before: []byte(before), After: []byte(after)}}))
	if err != nil {
		t.Fatal(err)
	}
	for now, want := range map[string]string{
		"top\n" + before + "end\n":               "top\n" + after + "end\n",
		"top\n" + before + before:                "fit in 2 places",
		strings.Replace(before, "5", "five", 1):  "no longer",
		strings.ReplaceAll(before, "\n", "\r\n"): "no longer",
		after:                                    "no longer",
	} {
		if got, err := files[0].Apply([]byte(now)); string(got) != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %q, %v; want %q", now, got, err, want)
		}
	}
	for _, f := range []File{{Created: true}, {Deleted: true}} {
		if _, err := f.Apply([]byte("someone's work")); err == nil {
			t.Errorf("%+v overwrote a file", f)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	edit := func(path string) string {
		return Format([]result.FileChange{{Path: path, Before: []byte("a\n"), After: []byte("b\n")}})
	}
	diffs := []string{
		"hello\n",
		"diff --git \n",
		edit("f") + edit("f"),
		edit("f") + "+more\n",
		strings.TrimSuffix(edit("f"), "+b\n"),
		strings.Replace(edit("f"), "+++ b/f", "+++ b/g", 1),
		"diff --git a/f b/g\nrename from f\nrename to g\n",
		"diff --git a/f b/f\nold mode 100644\nnew mode 100755\n",
		"diff --git a/f b/f\nnew file mode 120000\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n",
		"diff --git a/f b/f\nnew file mode 100644\nGIT binary patch\n",
	}
	for _, path := range []string{"../f", "/f", "a/../../f", `a\..\..\f`, "C:/f", ".git/config", "sub/.GIT/config", ".git./x", "git~1/x", ".g\u200cit/x", ""} {
		diffs = append(diffs, edit(path))
	}
	for _, diff := range diffs {
		if _, err := Parse(diff); err == nil {
			t.Errorf("took %q", diff)
		}
	}
}

func TestWords(t *testing.T) {
	for _, c := range [][3]string{
		{"Find notes.", "Find notes by word.", "Find notes{+ by word}."},
		{"Read one big file", "Read a small file", "Read [-one big]{+a small} file"},
		{"Gets some kind of thing back quickly", "Lists the names of all open notes", "[-Gets some kind of thing back quickly]{+Lists the names of all open notes}"},
		{"same", "same", "same"},
		{"", "new", "{+new}"},
	} {
		var got strings.Builder
		for _, s := range Words(c[0], c[1]) {
			fmt.Fprintf(&got, map[Op]string{Keep: "%s", Delete: "[-%s]", Insert: "{+%s}"}[s.Op], s.Text)
		}
		if got.String() != c[2] {
			t.Errorf("got %s, want %s", &got, c[2])
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab  .\n語")))
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		var old, now string
		for _, s := range Words(a, b) {
			if s.Op != Insert {
				old += s.Text
			}
			if s.Op != Delete {
				now += s.Text
			}
		}
		if old != a || now != b {
			t.Fatalf("the spans spell %q and %q", old, now)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(Format([]result.FileChange{{Path: "a b", Before: []byte("1\n2"), After: []byte("1\n3\n")}}), "1\n2")
	f.Fuzz(func(t *testing.T, diff, before string) {
		files, _ := Parse(diff)
		for _, file := range files {
			if !filepath.IsLocal(file.Path) {
				t.Errorf("took the path %q", file.Path)
			}
			if after, err := file.Apply([]byte(before)); err == nil && (after == nil) != file.Deleted {
				t.Errorf("%+v gave %q", file, after)
			}
		}
	})
}
