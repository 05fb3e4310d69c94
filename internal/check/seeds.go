package check

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
	"toolhone/internal/tune"
)

// The guard reads at most this much of one fixture, and of all of them.
const (
	maxFixtureFile = 64 << 10
	maxFixtureText = 1 << 20
)

// readSeeds reads the overrides files that --seed and the suite name. A folder stands for its .json files.
func (j *Job) readSeeds(s *suite.Suite) ([]tune.Seed, error) {
	if !j.o.Optimize {
		return nil, nil
	}
	var seeds []tune.Seed
	for _, path := range slices.Concat(j.o.Seeds, s.Optimize.Seeds) {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, e := range entries {
				if strings.HasSuffix(e.Name(), ".json") {
					files = append(files, filepath.Join(path, e.Name()))
				}
			}
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("the seed folder %s has no .json files; put overrides files there", path)
		}
		for _, name := range files {
			file, err := toolset.ReadFile(name)
			if err != nil {
				return nil, fmt.Errorf("reading a seed: %w", err)
			}
			seeds = append(seeds, tune.Seed{Name: filepath.Base(name), File: file})
		}
	}
	return seeds, nil
}

// fixtureText gathers the fixtures' names and text, so that the guard can refuse wording that carries their values.
func fixtureText(s *suite.Suite) (string, error) {
	if s.Fixtures == "" {
		return "", nil
	}
	var text strings.Builder
	dir := os.DirFS(s.Fixtures)
	err := fs.WalkDir(dir, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || text.Len() > maxFixtureText {
			return err
		}
		f, err := dir.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		data, err := io.ReadAll(io.LimitReader(f, maxFixtureFile))
		fmt.Fprintln(&text, name)
		if utf8.Valid(data) {
			fmt.Fprintf(&text, "%s\n", data)
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("%s: reading the fixtures: %w", s.File, err)
	}
	return text.String(), nil
}
