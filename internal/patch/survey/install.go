package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/server"
	"toolhone/internal/suite"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
)

// A tree is an installed server, standing in for its repository: the package's own files, without its dependencies.
type tree struct {
	subject
	home, root string
	files      []string
	server     suite.Server
}

// install puts the subject under home, unless it is there already.
func (s subject) install(ctx context.Context, home string) (*tree, error) {
	t := &tree{subject: s, home: home, server: suite.Server{Env: map[string]string{}}}
	own := "."
	var install []string
	switch s.registry {
	case npm:
		install = []string{"npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", s.pkg + "@" + s.version}
		t.root = filepath.Join(home, "node_modules", s.pkg)
		t.server.Command, t.server.Args = "node", []string{s.entry}
	case pypi:
		install = []string{"python3", "-m", "pip", "install", "--quiet", "--no-compile", "--target", "lib", s.pkg + "==" + s.version}
		module, function, _ := strings.Cut(s.entry, ":")
		t.root = filepath.Join(home, "lib")
		own, _, _ = strings.Cut(module, ".")
		// The working folder comes first on Python's path, so a copy hides the installed package.
		t.server.Command, t.server.Args = "python3", []string{"-c", fmt.Sprintf("from %s import %s as main; main()", module, function)}
		// The seed fixes the order of sets, so that the audit can ask for identical schemas.
		t.server.Env = map[string]string{"PYTHONPATH": t.root, "PYTHONHASHSEED": "0", "FASTMCP_CHECK_FOR_UPDATES": "off"}
	case gomod:
		t.root = filepath.Join(home, "module")
		t.server.Build, t.server.Command = "go build -trimpath -buildvcs=false -o bin/server "+s.entry, "bin/server"
	}
	t.server.Args = append(t.server.Args, s.args...)
	maps.Copy(t.server.Env, s.env)
	done := filepath.Join(home, "installed-"+s.version)
	if _, err := os.Stat(done); err != nil {
		if err := t.fetch(ctx, install); err != nil {
			return nil, err
		}
	}
	err := fs.WalkDir(os.DirFS(t.root), own, func(name string, d fs.DirEntry, err error) error {
		if err == nil && (d.Name() == "node_modules" || d.Name() == "__pycache__") {
			return fs.SkipDir
		}
		if err == nil && d.Type().IsRegular() {
			t.files = append(t.files, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return t, textfile.Write(done, nil)
}

func (t *tree) fetch(ctx context.Context, install []string) error {
	if err := errors.Join(os.RemoveAll(t.root), os.MkdirAll(t.home, 0o755)); err != nil {
		return err
	}
	if t.registry != gomod {
		_, err := command(ctx, t.home, install...)
		return err
	}
	out, err := command(ctx, t.home, "go", "mod", "download", "-json", t.pkg+"@"+t.version)
	if err != nil {
		return err
	}
	if err := os.CopyFS(t.root, os.DirFS(gjson.Get(out, "Dir").Str)); err != nil {
		return err
	}
	_, err = command(ctx, t.root, "go", "list", "-deps", t.entry)
	return err
}

func command(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out), nil
}

// copy makes the copy under home, where Node finds the dependencies.
func (t *tree) copy(context.Context) (string, func(), error) {
	dir, err := os.MkdirTemp(t.home, "copy-")
	if err != nil {
		return "", nil, err
	}
	cleanup := func() { _ = os.RemoveAll(dir) }
	for _, name := range t.files {
		data, err := os.ReadFile(filepath.Join(t.root, name))
		if err == nil {
			err = textfile.Write(filepath.Join(dir, name), data)
		}
		if err != nil {
			cleanup()
			return "", nil, err
		}
	}
	nested := filepath.Join(t.root, "node_modules")
	if _, missing := os.Stat(nested); missing == nil {
		err = os.Symlink(nested, filepath.Join(dir, "node_modules"))
	}
	return dir, cleanup, err
}

func (t *tree) list(ctx context.Context, dir string) (toolset.Set, error) {
	host, err := server.Open(ctx, &suite.Suite{Name: t.name, File: t.name, Server: t.server}, server.Options{Root: dir})
	if err != nil {
		return toolset.Set{}, err
	}
	defer host.Close()
	return host.Tools(), nil
}
