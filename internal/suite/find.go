package suite

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// candidates lists the files under dir that are, or are meant to be, suites.
// It follows symbolic links; seen stops it from going round in circles.
func candidates(dir string, seen map[string]bool) ([]string, error) {
	target, err := filepath.EvalSymlinks(dir)
	if err == nil {
		target, err = filepath.Abs(target)
	}
	if err != nil || seen[target] {
		return nil, err
	}
	seen[target] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || name == "node_modules" {
			continue
		}
		path := filepath.Join(dir, name)
		named := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir():
			below, err := candidates(path, seen)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case named && (err != nil || info.Mode().IsRegular() && meantAsSuite(path)):
			files = append(files, path)
		}
	}
	return files, nil
}

// suiteMarks finds, in text that need not parse, a key that only a suite has.
var suiteMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?mi)^["']?(?:suite|scenarios?)["']?\s*:|\b(?:expected_?(?:tool|calls)|no_tool)["']?\s*:|` +
		`^server\s*:(?:.*\n(?:[ \t#].*\n|\n)*?[ \t]+|.*[{,]\s*)(?:command|tools)\s*:|^\s*\{?\s*"scenarios"\s*:\s*\[`)
})

// meantAsSuite looks at a file's keys without needing it to be sound, so that a broken,
// oversized or oddly encoded suite is reported and not passed over.
func meantAsSuite(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, MaxFileSize))
	if err != nil {
		return true
	}
	cut := len(head) == MaxFileSize
	// The keys are ASCII, so dropping zero bytes is enough to see them in UTF-16 and UTF-32.
	head = bytes.ReplaceAll(head, []byte{0}, nil)
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		head = bytes.TrimPrefix(head, []byte(mark))
	}
	// Saved runs hold scenarios too, but further down, so sound JSON is judged by its top level alone.
	if found := jsonMarks(head); found || cut && isJSON(path) || json.Valid(head) {
		return found
	}
	return suiteMarks().Match(bytes.ReplaceAll(bytes.ReplaceAll(head, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")))
}

// jsonMarks also reads JSON that is cut off.
func jsonMarks(text []byte) bool {
	doc := gjson.ParseBytes(text)
	return doc.Get("scenarios").IsArray() || doc.Get("server.command").Exists() ||
		doc.Get("server").IsObject() && (doc.Get("suite").Exists() || doc.Get("scenarios").Exists()) ||
		doc.Get("0.expected_tool").Exists() || doc.Get("*.0.expected_tool").Exists()
}
