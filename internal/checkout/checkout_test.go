package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func TestCopiesOfBothSides(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, `git init -q
		mkdir -p src lib web/node_modules/dep dist
		(cd lib; git init -q; echo old >lib.txt; git add .; git commit -qm one)
		printf 'dist\nnode_modules\n.env\n' >.gitignore
		echo 'src export-ignore' >.gitattributes
		echo old >src/a.txt; echo gone >gone.txt; echo x >run; chmod +x run; ln -s run link; echo x >web/index.js
		git add . 2>/dev/null; git commit -qm one
		echo new >src/a.txt; echo new >lib/lib.txt; rm gone.txt; echo x >untracked.txt
		echo x >dist/out.js; echo x >web/node_modules/dep/index.js; echo KEY=x >.env`)
	const state = "git status --porcelain; git for-each-ref; git ls-files --stage; git worktree list"
	before := sh(t, dir, state)

	repo, err := Find(t.Context(), filepath.Join(dir, "src"))
	if err != nil {
		t.Fatal(err)
	}
	commit, err := repo.Commit(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	base, head := t.TempDir(), t.TempDir()
	if err := repo.Export(t.Context(), commit, base); err != nil {
		t.Fatal(err)
	}
	if err := repo.Copy(t.Context(), head); err != nil {
		t.Fatal(err)
	}

	both := []string{".gitattributes", ".gitignore", "lib/lib.txt", "link", "run", "src/a.txt", "web/index.js", "web/node_modules/dep/index.js"}
	for _, c := range []struct{ dir, only, text string }{{base, "gone.txt", "old\nold\n"}, {head, "untracked.txt", "new\nnew\n"}} {
		got, _ := walk(c.dir, nil)
		if want := slices.Sorted(slices.Values(append(both, c.only))); !slices.Equal(got, want) {
			t.Errorf("files = %v, want %v", got, want)
		}
		if got := sh(t, c.dir, "test -x run; test -L link; test ! -e .env; cat src/a.txt lib/lib.txt"); got != c.text {
			t.Errorf("text = %q, want %q", got, c.text)
		}
	}
	if after := sh(t, dir, state); after != before {
		t.Errorf("the repository changed from\n%s\nto\n%s", before, after)
	}
	if _, err := repo.Commit(t.Context(), "--all"); err == nil {
		t.Error("an option was taken for a ref")
	}
}

func TestRel(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir root; ln -s root alias")
	repo, err := Find(t.Context(), filepath.Join(dir, "root"))
	if err != nil {
		t.Fatal(err)
	}
	if rel, inside := repo.Rel(filepath.Join(dir, "alias", "not", "yet")); !inside || rel != filepath.Join("not", "yet") {
		t.Errorf("through a link: %q, %v", rel, inside)
	}
	if _, inside := repo.Rel(filepath.Join(dir, "rootless")); inside {
		t.Error("a sibling folder is not inside")
	}
}
