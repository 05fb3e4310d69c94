package server

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"toolhone/internal/proc"
	"toolhone/internal/suite"
	"toolhone/internal/textfile"
)

const maxScript = 1 << 20

// A setup is what runs before each trial. Its text is empty where nothing does.
type setup struct {
	name, text string
	// file is the script that text was read from, if any.
	file string
	// sandboxed says that it works in the trial's own folder.
	sandboxed bool
}

func findSetup(s *suite.Suite, o Options) (setup, error) {
	if text := cmp.Or(o.Setup, s.Setup); text != "" || s.SetupScript == "" {
		return setup{name: "the setup", text: text, sandboxed: usesSandbox(text) || runsSandboxedScript(o.Root, text)}, nil
	}
	file, err := filepath.Abs(s.SetupScript)
	if err != nil {
		return setup{}, err
	}
	data, err := textfile.Read(file, maxScript)
	return setup{name: filepath.Base(file), text: string(data), file: file, sandboxed: usesSandbox(string(data))}, err
}

// usesSandbox ignores comments: a note about the sandbox does not make a script safe to run twice at once.
func usesSandbox(script string) bool {
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") && (strings.Contains(line, suite.Placeholder) || strings.Contains(line, sandboxVariable)) {
			return true
		}
	}
	return false
}

// runsSandboxedScript looks into the files that a command such as "python seed.py" names.
func runsSandboxedScript(root, command string) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		if word = strings.Trim(word, `"';`); !filepath.IsAbs(word) {
			word = filepath.Join(root, word)
		}
		if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() {
			return false
		}
		data, _ := textfile.Read(word, maxScript)
		return usesSandbox(strings.ReplaceAll(string(data), suite.Placeholder, ""))
	})
}

// prepare fills an empty sandbox with the fixtures and runs the setup.
func (h *Host) prepare(ctx context.Context, dir string) error {
	if h.suite.Fixtures != "" {
		if err := os.CopyFS(dir, os.DirFS(h.suite.Fixtures)); err != nil {
			return h.failed("setup", fmt.Errorf("cannot copy the fixtures in %s: %w", h.suite.Fixtures, err))
		}
	}
	if h.setup.text == "" {
		return nil
	}
	if h.Serial() != "" {
		// Killed halfway, it could leave shared state that the next setup cannot mend.
		ctx = h.life
	}
	ctx, cancel := context.WithTimeoutCause(ctx, h.startTimeout, fmt.Errorf("it was still running after %v", h.startTimeout))
	defer cancel()
	if err := h.runSetup(ctx, dir); err != nil {
		return h.failed("setup", fmt.Errorf("%s failed: %w", h.setup.name, err))
	}
	return nil
}

func (h *Host) runSetup(ctx context.Context, dir string) error {
	fill := strings.NewReplacer(suite.Placeholder, filepath.ToSlash(dir))
	env := append(h.scriptEnv(fill), sandboxVariable+"="+dir)
	text := fill.Replace(h.setup.text)
	if h.setup.file == "" {
		return proc.Shell(ctx, h.root, text, env)
	}
	shell := "bash"
	if _, err := exec.LookPath(shell); err != nil {
		shell = "sh"
	}
	cmd := exec.Command(shell, h.setup.file)
	if text != h.setup.text {
		cmd = exec.Command(shell, "-c", text, h.setup.file)
	}
	cmd.Dir, cmd.Env = h.root, slices.Concat(h.inherited, env)
	return proc.Run(ctx, cmd)
}

// empty removes what dir holds but keeps dir, which a running server may have open.
func empty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = cmp.Or(err, remove(filepath.Join(dir, entry.Name())))
	}
	return err
}

// remove removes a tree, read-only folders included.
func remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
