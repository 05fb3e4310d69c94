package suite

import (
	"bytes"
	"cmp"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The keys of a suite file. A test holds schema/suite.schema.json to them.
var (
	suiteKeys = []string{"suite", "description", "server", "setup", "fixtures", "overrides", "recording",
		"regenerate", "max_iterations", "system", "execute", "results", "optimize", "scenarios"}
	serverKeys   = []string{"build", "command", "args", "env", "reuse", "url", "headers", "transport", "tools", "timeout"}
	optimizeKeys = []string{"freeze", "style", "seeds", "max_length", "max_growth"}
	scenarioKeys = []string{"id", "prompt", "expected_tool", "expected_args", "expected_calls", "no_tool", "ordered",
		"max_calls", "forbidden_tools", "helper_tools", "allow_error", "history", "system", "results", "tags", "holdout", "draft"}
	callKeys = []string{"tool", "tools", "args"}
	turnKeys = []string{"user", "assistant", "role", "text", "content"}
)

// setupScript is the file that Toolmetry runs before each trial.
const setupScript = "setup-sandbox.sh"

func (d *decoder) suite(root *node) *Suite {
	s := &Suite{File: d.file, Lines: map[string]int{}}
	if root.kind != mapKind {
		d.errorf(root.line, "the file is %s; a suite is a map with the keys server and scenarios", root.kind)
		return s
	}
	root.lines(s.Lines, "")
	o := field{d, member{"the suite", root.line, root}}.object(suiteKeys, aside)
	base := filepath.Base(d.file)
	s.Name = cmp.Or(strings.TrimSpace(o.get("suite").text()), strings.TrimSuffix(base, filepath.Ext(base)))
	s.Description = strings.TrimSpace(o.get("description").text())
	s.Server = server(o.get("server"))
	s.Setup, s.Regenerate = o.get("setup").text(), o.get("regenerate").text()
	s.MaxIterations, _ = o.get("max_iterations").whole(1)
	built := s.Server.Build != ""
	s.Fixtures, s.Overrides = o.get("fixtures").path(built), o.get("overrides").path(built)
	s.Recording = o.get("recording").path(true)
	s.Execute = Execute(o.get("execute").choice(string(ExecuteAll), string(ExecuteReadOnly), string(ExecuteNone)))
	s.Results = results(o.get("results"))
	s.Optimize = optimize(o.get("optimize"))
	s.Scenarios = scenarios(o.get("scenarios"), o.get("system").prose())
	script := filepath.Join(filepath.Dir(d.file), setupScript)
	if info, err := os.Stat(script); err == nil && !info.IsDir() {
		s.SetupScript = script
	}
	s.Warnings = d.warnings.Sorted()
	return s
}

// aside reports whether a top-level key is there for an editor, or only to hold anchors.
func aside(m member) bool {
	if m.key == "$schema" || strings.HasPrefix(m.key, "x-") {
		return true
	}
	_, typo := Nearest(m.key, suiteKeys)
	return m.value.anchored && !typo && home(m.key) == ""
}

// path resolves a file's name against the suite's folder. The file must exist, unless it may be made later.
func (f field) path(later bool) string {
	name := f.text()
	if name == "" {
		return ""
	}
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(f.file), path)
	}
	if _, err := os.Stat(path); err != nil && !later {
		f.fail("names %s, which does not exist; the path starts at the suite's folder", quote(name))
	}
	return path
}

func server(f field) Server {
	if !f.given() {
		f.fail("is missing; add server: {command: ...}, or give it a url or a saved list of tools")
	}
	o := f.object(serverKeys, nil)
	s := Server{
		Build:     o.get("build").text(),
		Command:   strings.TrimSpace(o.get("command").text()),
		Env:       o.get("env").texts(),
		Reuse:     o.get("reuse").flag(),
		URL:       strings.TrimSpace(o.get("url").text()),
		Headers:   o.get("headers").texts(),
		Transport: o.get("transport").choice("http", "sse"),
		Timeout:   duration(o.get("timeout")),
	}
	s.Tools = o.get("tools").path(s.Build != "")
	if args := o.get("args"); args.is(listKind, "[--dir, data]") {
		for _, arg := range args.items() {
			s.Args = append(s.Args, arg.text())
		}
	}
	live := s.Command != "" || s.URL != ""
	switch {
	case !f.given() || f.value.kind != mapKind:
	case !live && s.Tools == "":
		f.fail("has no command, url or tools; add one of them")
	case live && s.Tools != "":
		o.get("tools").fail("stands in for a server; remove it, or remove command and url")
	case s.URL == "" && (s.Transport != "" || len(s.Headers) > 0):
		f.fail("has headers or a transport, which are for HTTP; add a url or remove them")
	}
	return s
}

func duration(f field) time.Duration {
	text := f.text()
	if text == "" {
		return 0
	}
	if f.value.kind == numberKind {
		text += "s"
	}
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || d <= 0 {
		f.fail("is %s; use a time such as 30s or 2m", quote(f.value.text))
	}
	return d
}

func optimize(f field) Optimize {
	o := f.object(optimizeKeys, nil)
	out := Optimize{Freeze: o.get("freeze").names(), Style: strings.TrimSpace(o.get("style").text())}
	for _, seed := range o.get("seeds").items() {
		if path := seed.path(false); path != "" {
			out.Seeds = append(out.Seeds, path)
		}
	}
	out.MaxLength, _ = o.get("max_length").whole(1)
	out.MaxGrowth = growth(o.get("max_growth"))
	return out
}

func growth(f field) float64 {
	const largestFraction = 5 // a larger bare number is most likely a percentage
	text, percent := strings.CutSuffix(f.text(), "%")
	if text == "" {
		return 0
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(n >= 0) || math.IsInf(n, 0) || !percent && n > largestFraction {
		f.fail("is %s; use a fraction such as 0.25, or 25%%", quote(f.value.text))
	}
	if percent {
		n /= 100
	}
	// Zero in the struct means the default, so "no growth" is the least above it.
	return max(n, math.SmallestNonzeroFloat64)
}

func results(f field) map[string]Canned {
	var all map[string]Canned
	for _, e := range f.entries() {
		if all == nil {
			all = map[string]Canned{}
		}
		if !e.given() {
			e.fail(`has no result; give the text that the tool should answer, or ""`)
		}
		e.warnOfCut()
		c := canned(e.value)
		c.Text = inSandbox(c.Text)
		all[e.key] = c
	}
	return all
}

// canned takes text as it is, {text, error} as a result with its flag, and anything else as JSON.
func canned(n *node) Canned {
	if n.kind == textKind {
		return Canned{Text: n.text}
	}
	var c Canned
	long := n.kind == mapKind && len(n.members) > 0
	for _, m := range n.members {
		switch {
		case m.key == "text" && m.value.kind != nullKind && m.value.kind < listKind:
			c.Text = m.value.text
		case m.key == "error" && m.value.kind == boolKind:
			c.IsError = m.value.literal == "true"
		default:
			long = false
		}
	}
	if long {
		return c
	}
	var b bytes.Buffer
	n.writeJSON(&b)
	return Canned{Text: b.String()}
}
