package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"toolhone/internal/action"
	"toolhone/internal/textfile"
)

func exists(parts ...string) bool {
	_, err := os.Lstat(filepath.Join(parts...))
	return err == nil
}

// content returns a small text file, or nothing if it cannot be read.
func content(parts ...string) string {
	data, _ := textfile.Read(filepath.Join(parts...), 1<<20)
	return string(data)
}

// resolved follows symbolic links, so that two spellings of one folder compare equal.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}

// shortPath gives an absolute path from the current folder, if it lies there.
func shortPath(path string) string {
	here, _ := os.Getwd() // on failure the path stays absolute
	if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

func freeName(stem, ext string) string {
	name := stem + ext
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, ext)
	}
	return name
}

func (j *job) writeNew(path, text string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is in the way and was left as it is; move it, or name another path", path)
	}
	if err := textfile.Write(path, []byte(text)); err != nil {
		return err
	}
	j.Written = append(j.Written, path)
	return nil
}

func (j *job) writeWorkflow() error {
	dir := shortPath(filepath.Join(j.Root, ".github", "workflows"))
	entries, _ := os.ReadDir(dir) // no folder, no workflows
	for _, e := range entries {
		if strings.TrimSuffix(e.Name(), filepath.Ext(e.Name())) == "toolhone" || strings.Contains(content(dir, e.Name()), "/toolhone@") {
			j.notef("%s exists and was left as it is; check that it sets up this server's toolchain and secrets", filepath.Join(dir, e.Name()))
			return nil
		}
	}
	abs, err := filepath.Abs(j.Path)
	if err != nil {
		return err
	}
	scenarios, inside := place{root: resolved(j.Root)}.fromRoot(resolved(abs))
	if !inside {
		j.notef("%s is outside the repository, so no workflow was written", j.Path)
		return nil
	}
	path := filepath.Join(dir, "toolhone.yml")
	text := withSecrets(action.Workflow(scenarios, j.launch.steps, j.KeyVariable), j.launch.variables)
	if err := j.writeNew(path, text); err != nil {
		return err
	}
	var secrets []string
	for _, rest := range strings.Split(text, "${{ secrets.")[1:] {
		name, _, _ := strings.Cut(rest, " ")
		secrets = append(secrets, name)
	}
	j.notef("in %s, replace OWNER/toolhone@REF; then add these repository secrets: %s", path, strings.Join(secrets, ", "))
	return nil
}

// withSecrets passes the server's variables to the action, after the model's key.
func withSecrets(workflow string, variables []string) string {
	var out strings.Builder
	for line := range strings.Lines(workflow) {
		out.WriteString(line)
		if !strings.Contains(line, "${{ secrets.") {
			continue
		}
		margin := line[:len(line)-len(strings.TrimLeft(line, " "))]
		for _, name := range variables {
			secret := name
			if strings.HasPrefix(strings.ToUpper(name), "GITHUB_") { // GitHub keeps such names for its own secrets
				secret = "SERVER_" + name
			}
			fmt.Fprintf(&out, "%s%s: ${{ secrets.%s }}\n", margin, name, secret)
		}
		variables = nil
	}
	return out.String()
}
