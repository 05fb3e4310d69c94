package draft

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func (r *project) goRun() {
	module, ok := r.find("go.mod")
	if !ok {
		r.steps = anyGoSteps
		return
	}
	r.steps = fmt.Sprintf(goSteps, text(path.Join(module, "go.mod")))
	if len(r.Args) < 2 || r.Args[0] != "run" {
		return
	}
	// Building once beats compiling at every start. With flags or several files, go run stays.
	pkg, ok := r.local(r.Args[1:2])
	if rest := r.Args[2:]; ok && (len(rest) == 0 || path.Ext(rest[0]) != ".go") {
		r.Args = rest
		r.goBuild(module, pkg, r.name)
	}
}

func (r *project) goBuild(module, pkg, name string) {
	r.Command = path.Join(module, "bin", name)
	target := "."
	if pkg != module {
		target = "./" + strings.TrimPrefix(pkg, module+"/")
	}
	r.Build = in(module, "go build -o "+shellWord("bin/"+name)+" "+shellWord(target))
}

// mainPackage finds the package that a binary is built from: by name, or with guess the only one.
func (r *project) mainPackage(module, name string, guess bool) (string, bool) {
	dirs := []string{module}
	for _, parent := range []string{path.Join(module, "cmd"), module} {
		entries, _ := os.ReadDir(filepath.Join(r.root, parent)) // no folder, no packages
		for _, e := range entries {
			dirs = append(dirs, path.Join(parent, e.Name()))
		}
	}
	clause := regexp.MustCompile(`(?m)^package main\b`)
	mains := slices.DeleteFunc(dirs, func(dir string) bool {
		entries, _ := os.ReadDir(filepath.Join(r.root, dir))
		return !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			return path.Ext(e.Name()) == ".go" && clause.MatchString(content(r.root, dir, e.Name()))
		})
	})
	for _, dir := range mains {
		if filepath.Base(filepath.Join(r.root, dir)) == name {
			return dir, true
		}
	}
	if guess && len(mains) > 0 && (len(mains) == 1 || mains[0] == module) {
		return mains[0], true
	}
	return "", false
}

// cargoRun builds ahead with the same flags, so that cargo run finds nothing left to do.
func (r *project) cargoRun() {
	crate, ok := r.find("Cargo.toml")
	if !ok || len(r.Args) == 0 || r.Args[0] != "run" {
		return
	}
	if crate != "." && !slices.Contains(r.Args, "--manifest-path") {
		r.Args = slices.Insert(slices.Clone(r.Args), 1, "--manifest-path", path.Join(crate, "Cargo.toml"))
	}
	r.Build = "cargo build"
	for _, flag := range r.Args[1:] {
		if flag == "--" {
			break
		}
		r.Build += " " + shellWord(flag)
	}
}

// nodeInstalls holds how to install and run scripts, by lock file.
var nodeInstalls = []struct{ lock, install, run, steps string }{
	{"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm run", "- run: corepack enable\n"},
	{"yarn.lock", "yarn install", "yarn run", "- run: corepack enable\n"},
	{"bun.lock", "bun install --frozen-lockfile", "bun run", bunSteps},
	{"bun.lockb", "bun install --frozen-lockfile", "bun run", bunSteps},
	{"package-lock.json", "npm ci", "npm run", ""},
	{"package.json", "npm install", "npm run", ""},
}

func (r *project) node() {
	tool := program(r.Command)
	r.steps = nodeSteps
	if strings.HasPrefix(tool, "bun") {
		r.steps += bunSteps
	}
	if filepath.IsAbs(r.Command) {
		r.Command = tool // such as a version manager's copy of node
	}
	dir, ok := r.find("package.json")
	if published := (tool == "npx" || tool == "bunx") && !r.ownScript(); published || !ok {
		return
	}
	for _, how := range nodeInstalls {
		workspace, ok := r.find(how.lock)
		if !ok {
			continue
		}
		r.Build = in(workspace, how.install)
		if gjson.Get(content(r.root, dir, "package.json"), "scripts.build").Exists() {
			r.Build += " && " + in(dir, how.run+" build")
		}
		if !strings.Contains(r.steps, how.steps) {
			r.steps += how.steps
		}
		break
	}
	if r.Command == "tsx" || r.Command == "ts-node" {
		r.Command, r.Args = "npx", append([]string{tool}, r.Args...)
	}
}

// ownScript reports whether npx runs the repository's code, as opposed to a published server that is given a folder of it.
func (r *project) ownScript() bool {
	words := slices.DeleteFunc(slices.Clone(r.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	word, ok := r.local(words)
	return ok && (word == path.Clean(words[0]) || slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts"}, path.Ext(word)))
}

func (r *project) python() {
	tool := program(r.Command)
	isPython := strings.HasPrefix(tool, "python")
	dir, ok := r.find("pyproject.toml", "requirements.txt", "setup.py")
	workspace, locked := r.find("uv.lock")
	r.steps = pythonSteps
	switch {
	case tool == "uv":
		r.Command, r.steps = "uv", uvSteps
		if ok && exists(r.root, dir, "pyproject.toml") {
			r.Build = in(dir, "uv sync")
		}
		return
	case !ok:
		if isPython && strings.ContainsAny(r.Command, `/\`) {
			r.Command = "python3"
		}
		return
	case locked:
		r.Build, r.steps = in(dir, "uv sync"), uvSteps
	default:
		var what []string
		if exists(r.root, dir, "requirements.txt") {
			what = append(what, "-r requirements.txt")
		}
		if strings.Contains(content(r.root, dir, "pyproject.toml"), "[build-system]") || exists(r.root, dir, "setup.py") || what == nil {
			what = append(what, ".")
		}
		r.Build = in(dir, "python3 -m venv .venv && .venv/bin/pip install -q "+strings.Join(what, " "))
	}
	if path.Ext(tool) == ".py" {
		r.Args, isPython = append([]string{r.Command}, r.Args...), true
	}
	if isPython {
		tool = "python"
	}
	r.Command = path.Join(cmp.Or(workspace, dir), ".venv/bin", tool)
}
