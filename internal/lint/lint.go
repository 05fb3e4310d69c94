// Package lint holds a suite against its server's tool list, with no model.
// An error is a scenario that cannot pass as written; a warning is something a maintainer would want to know.
// Like warnings are grouped, so that a list of any size gives a screenful. It does no I/O.
package lint

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// Check returns the suite's errors in line order, then its warnings.
func Check(s *suite.Suite, tools toolset.Set) []suite.Problem {
	c := checker{suite: s, tools: tools}
	for _, sc := range s.Scenarios {
		c.scenario(sc)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Results)) {
		c.spare(s.LineOf("results."+name), "results", name)
	}
	for i, name := range s.Optimize.Freeze {
		c.spare(s.LineOf("optimize.freeze."+strconv.Itoa(i)), "freeze", name)
	}
	c.strays()
	c.coverage()
	c.descriptions()
	return slices.Concat(c.errors.Sorted(), append(c.warnings, s.Warnings...).Sorted())
}

// Scenario returns one scenario's problems, all as errors, for a draft that must have none.
func Scenario(sc suite.Scenario, tools toolset.Set) suite.Problems {
	c := checker{suite: &suite.Suite{}, tools: tools}
	c.scenario(sc)
	c.strays()
	all := slices.Concat(c.errors.Sorted(), c.warnings.Sorted())
	for i := range all {
		all[i].Warning = false
	}
	return all
}

// Errors returns the problems that are not warnings, or nil if there are none.
func Errors(problems []suite.Problem) error {
	errs := slices.DeleteFunc(slices.Clone(problems), func(p suite.Problem) bool { return p.Warning })
	if len(errs) == 0 {
		return nil
	}
	return suite.Problems(errs)
}

type checker struct {
	suite            *suite.Suite
	tools            toolset.Set
	errors, warnings suite.Problems
	// stray holds the first line of each place where a key names a tool that is not there.
	stray map[stray]int
}

type stray struct{ key, tool string }

func (c *checker) errorf(line int, format string, args ...any) {
	c.errors = append(c.errors, suite.Problem{File: c.suite.File, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) warnf(line int, format string, args ...any) {
	c.warnings = append(c.warnings, suite.Problem{File: c.suite.File, Line: line, Warning: true, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) scenario(sc suite.Scenario) {
	for i, e := range sc.Expect {
		toolKey, argsKey := "expected_tool", "expected_args"
		if call := "expected_calls." + strconv.Itoa(i); sc.Lines[call] > 0 {
			toolKey, argsKey = call+".tool", call+".args"
		}
		var known []toolset.Tool
		for j, name := range e.Tools {
			if tool, ok := c.tools.Tool(name); ok {
				known = append(known, tool)
			} else {
				c.errorf(sc.LineOf(toolKey+"."+strconv.Itoa(j)), "the server has no tool %q; %s", name, c.instead(name))
			}
		}
		for _, tool := range known {
			for _, r := range refusals(tool, e.Args) {
				if line := sc.LineOf(argsKey + "." + r.path); r.doubt || sc.AllowError {
					c.warnf(line, "%s", r.message)
				} else {
					c.errorf(line, "%s", r.message)
				}
			}
		}
	}
	for i, name := range sc.Forbidden {
		c.spare(sc.LineOf("forbidden_tools."+strconv.Itoa(i)), "forbidden_tools", name)
	}
	for i, name := range sc.Helpers {
		c.spare(sc.LineOf("helper_tools."+strconv.Itoa(i)), "helper_tools", name)
	}
	for name := range sc.Results {
		c.spare(sc.LineOf("results."+name), "results", name)
	}
}

// spare checks a tool that is named but not expected.
func (c *checker) spare(line int, key, name string) {
	if _, ok := c.tools.Tool(name); ok {
		return
	}
	if c.stray == nil {
		c.stray = map[stray]int{}
	}
	if first, ok := c.stray[stray{key, name}]; !ok || line < first {
		c.stray[stray{key, name}] = line
	}
}

// strays only warns, since a removed tool can leave its name behind, except where
// a mistyped canned result would let the real tool run.
func (c *checker) strays() {
	for at, line := range c.stray {
		report := c.warnf
		if meant, ok := suite.Nearest(at.tool, c.tools.Names()); ok && at.key == "results" && c.runs(meant) {
			report = c.errorf
		}
		report(line, "%s names %q, which the server does not have; %s", at.key, at.tool, c.instead(at.tool))
	}
}

// runs reports whether a tool that may have side effects would really run.
func (c *checker) runs(name string) bool {
	tool, _ := c.tools.Tool(name)
	_, canned := c.suite.Results[name]
	all := c.suite.Execute == "" || c.suite.Execute == suite.ExecuteAll
	return all && !canned && !tool.Annotations.ReadOnly && c.suite.Server.Tools == ""
}

func (c *checker) instead(name string) string { return instead(name, c.tools.Names()) }

func instead(name string, names []string) string {
	if meant, ok := suite.Nearest(name, names); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(names) == 0 {
		return "it has none, so remove this"
	}
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = show(name)
	}
	return "it has " + few(shown)
}

// show quotes a name unless it is plain, since a server can call a tool anything.
func show(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name || strings.ContainsAny(name, " ,;") {
		return quoted
	}
	return name
}
