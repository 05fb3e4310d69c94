package suite

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"toolhone/internal/textfile"
)

// ErrNone means that the path is missing or holds no suite.
var ErrNone = errors.New("no suite")

// Load reads a suite file, or every suite in a folder and those below it, in sorted order.
// Mistakes in the files come back together as [Problems].
func Load(path string) ([]*Suite, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s does not exist; name a suite file or folder, or make one with toolhone init", ErrNone, path)
	} else if err != nil {
		return nil, err
	}
	names := []string{path}
	if info.IsDir() {
		if names, err = candidates(path, map[string]bool{}); err != nil {
			return nil, err
		}
	}
	files := make([]loaded, len(names))
	for i, name := range names {
		files[i] = loadFile(name)
	}
	suites, problems := gather(files)
	if len(problems) > 0 {
		return nil, problems
	}
	if len(suites) == 0 {
		return nil, fmt.Errorf("%w in %s: no .yaml, .yml or .json file there has scenarios; make one with toolhone init", ErrNone, path)
	}
	return suites, nil
}

// Parse reads a suite from UTF-8 text, as if it were the named file. Its error is [Problems].
func Parse(file string, data []byte) (*Suite, error) {
	l := parse(file, data)
	if len(l.problems) > 0 {
		return nil, l.problems
	}
	return l.suite, nil
}

// loaded is as much of a suite as could be read, with its mistakes.
type loaded struct {
	suite    *Suite
	problems Problems
}

func loadFile(file string) loaded {
	data, err := textfile.Read(file, MaxFileSize)
	if err != nil {
		return unreadable(file, err)
	}
	return parse(file, data)
}

func parse(file string, data []byte) loaded {
	var root *node
	var err error
	if isJSON(file) || bytes.HasPrefix(data, []byte("{")) && json.Valid(data) {
		root, err = parseJSON(data)
	} else {
		root, err = parseYAML(string(data))
	}
	if err != nil {
		return unreadable(file, err)
	}
	d := decoder{file: file}
	s := d.suite(root)
	return loaded{s, d.problems.Sorted()}
}

func isJSON(file string) bool { return strings.EqualFold(filepath.Ext(file), ".json") }

// unreadable turns the error that stopped a file into its one problem.
func unreadable(file string, err error) loaded {
	p, ok := errors.AsType[Problem](err)
	if !ok {
		p = Problem{Line: 1, Message: strings.TrimSpace(strings.TrimPrefix(err.Error(), file+":"))}
		before, after, _ := strings.Cut(p.Message, ": ")
		if line, err := strconv.Atoi(before); err == nil {
			p.Line, p.Message = line, after
		}
	}
	p.File = file
	return loaded{&Suite{File: file}, Problems{p}}
}

// gather drops the files that are another suite's data, and checks that the rest have different names.
func gather(files []loaded) (suites []*Suite, problems Problems) {
	var data []string
	for _, l := range files {
		s := l.suite
		for _, path := range append([]string{s.Fixtures, s.Recording, s.Overrides, s.Server.Tools}, s.Optimize.Seeds...) {
			if path != "" && !within(s.File, path) {
				data = append(data, path)
			}
		}
	}
	named := map[string]string{}
	for _, l := range files {
		s := l.suite
		if slices.ContainsFunc(data, func(path string) bool { return within(s.File, path) }) {
			continue
		}
		problems = append(problems, l.problems...)
		if first, twice := named[s.Name]; twice && s.Name != "" {
			problems = append(problems, Problem{File: s.File, Line: s.LineOf("suite"),
				Message: fmt.Sprintf("the name %s is already used by %s; give each file its own with the suite key", quote(s.Name), first)})
		} else {
			named[s.Name] = s.File
		}
		suites = append(suites, s)
	}
	return suites, problems.Sorted()
}

func within(file, dir string) bool {
	rel, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rel)
}
