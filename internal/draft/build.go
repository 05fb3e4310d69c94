package draft

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"toolhone/internal/suite"
)

// The workflow steps that install a toolchain. GitHub's runners come with Rust.
const (
	goSteps     = "- uses: actions/setup-go@v6\n  with:\n    go-version-file: %s\n"
	anyGoSteps  = "- uses: actions/setup-go@v6\n  with:\n    go-version: stable\n"
	nodeSteps   = "- uses: actions/setup-node@v6\n  with:\n    node-version: 22\n"
	bunSteps    = "- uses: oven-sh/setup-bun@v2\n"
	pythonSteps = "- uses: actions/setup-python@v6\n  with:\n    python-version: \"3.13\"\n"
	uvSteps     = "- uses: astral-sh/setup-uv@v7\n"
)

// A project is a server whose build is being worked out. Its paths start at the root and have slashes.
type project struct {
	place
	suite.Server
	name, steps string
	// start is the folder from which manifests are looked for, upwards.
	start string
}

// recipe gives the server a build that works in a fresh copy of the repository, which has no ignored files,
// and points its command at what that makes. It also returns the workflow's set-up steps.
func (p place) recipe(name string, s suite.Server) (suite.Server, string) {
	if s.Command == "" {
		return s, ""
	}
	r := project{place: p, Server: s, name: name}
	r.start = r.startFolder()
	switch tool := program(s.Command); {
	case tool == "go":
		r.goRun()
	case tool == "cargo":
		r.cargoRun()
	case slices.Contains([]string{"node", "npx", "npm", "pnpm", "yarn", "bun", "bunx", "tsx", "ts-node"}, tool):
		r.node()
	case tool == "uvx":
		r.steps = uvSteps
	case tool == "uv" || strings.HasPrefix(tool, "python"):
		r.python()
	default:
		r.executable()
	}
	return r.Server, r.steps
}

// local returns the first word that names something in the repository.
func (r *project) local(words []string) (string, bool) {
	for _, word := range words {
		if strings.ContainsAny(word, "./") && filepath.IsLocal(word) && exists(r.root, word) {
			return path.Clean(word), true
		}
	}
	return "", false
}

func (r *project) startFolder() string {
	if word, ok := r.local(append([]string{r.Command}, r.Args...)); ok {
		return word
	}
	if here, inside := r.fromRoot(r.here); inside {
		return here
	}
	return "."
}

// find returns the nearest folder that has one of the files. One among installed packages does not count.
func (r *project) find(files ...string) (string, bool) {
	for dir := r.start; ; dir = path.Dir(dir) {
		if !strings.Contains(dir, "node_modules") && slices.ContainsFunc(files, func(f string) bool { return exists(r.root, dir, f) }) {
			return dir, true
		}
		if dir == "." {
			return "", false
		}
	}
}

// executable handles a command that is itself the server: a binary, or a script that a package installs.
func (r *project) executable() {
	_, inRepo := r.local([]string{r.Command})
	script := inRepo && strings.HasPrefix(content(r.root, r.Command), "#!")
	name := program(r.Command)
	named := func(manifests ...string) bool {
		dir, ok := r.find(manifests...)
		return ok && (inRepo || regexp.MustCompile(`(?m)^\s*"?`+regexp.QuoteMeta(name)+`"?\s*=`).MatchString(content(r.root, dir, manifests[0])))
	}
	if module, ok := r.find("go.mod"); ok {
		r.steps = fmt.Sprintf(goSteps, text(path.Join(module, "go.mod")))
		if pkg, ok := r.mainPackage(module, name, inRepo); ok && !script {
			r.goBuild(module, pkg, name)
			return
		}
	}
	if crate, ok := r.find("Cargo.toml"); ok && inRepo && strings.Contains(r.Command, "target/") {
		r.Build = "cargo build"
		if strings.Contains(r.Command, "/release/") {
			r.Build += " --release"
		}
		r.Build, r.steps = in(crate, r.Build), ""
		return
	}
	switch {
	case named("pyproject.toml", "requirements.txt", "setup.py") && (!inRepo || strings.Contains(r.Command, "venv/") || path.Ext(name) == ".py"):
		r.python()
	case script && named("package.json"):
		r.node()
	}
}

// in runs a shell command in a folder of the repository.
func in(dir, command string) string {
	if dir == "." {
		return command
	}
	return "(cd " + shellWord("./"+dir) + " && " + command + ")"
}

func shellWord(word string) string {
	if word != "" && strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789_-./=,@+") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
