package action

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"toolhone/internal/model"
	"toolhone/internal/result"
	"toolhone/internal/textfile"
)

// secrets are the keys and tokens of the job, the longest first.
// The runner masks them in its log only, not in comments or artifacts.
type secrets []string

// minSecret leaves out stand-ins such as "none", which would blot out ordinary words.
const minSecret = 8

func findSecrets(getenv func(string) string) secrets {
	found := append(model.Secrets(getenv), Input(getenv, "api-key"), Input(getenv, "github-token"), getenv("GITHUB_TOKEN"))
	found = slices.DeleteFunc(found, func(s string) bool { return len(s) < minSecret })
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(found)
}

func (s secrets) redact(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// redactRun works on the result and not on its Markdown, where escaping or a word diff could hide a key from the search.
func (s secrets) redactRun(run *result.Run) *result.Run {
	data, err := json.Marshal(run)
	text := s.redact(string(data))
	clean := new(result.Run)
	if err != nil || text == string(data) || json.Unmarshal([]byte(text), clean) != nil {
		return run
	}
	if run.Patch != nil {
		if clean.Patch.Diff == run.Patch.Diff {
			clean.Patch.Files = run.Patch.Files
		} else {
			clean.Patch = nil
			clean.Notes = append(clean.Notes, "The patch is not offered, because it holds a key or token.")
		}
	}
	return clean
}

// redactFiles cleans the run's files, which become an artifact.
func (s secrets) redactFiles(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !isRunFile(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		data, readErr := os.ReadFile(path)
		if text := s.redact(string(data)); text != string(data) {
			readErr = textfile.Write(path, []byte(text))
		}
		err = errors.Join(err, readErr)
	}
	return err
}

// isRunFile leaves out whatever else the user keeps in the folder.
func isRunFile(name string) bool {
	return name == "comment.md" || strings.HasSuffix(name, ".overrides.json") ||
		slices.ContainsFunc(runFiles, func(f runFile) bool { return f.name == name })
}

// maxLogLine bounds what a redactor holds while it waits for a line's end.
const maxLogLine = 64 << 10

// A redactor passes a log on line by line, so that a key split over two writes is still found.
type redactor struct {
	to      io.Writer
	secrets secrets
	last    string // written on a line of its own by Close

	mu      sync.Mutex
	pending []byte
	closed  bool
}

func (r *redactor) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed { // the runner obeys commands again
		return len(p), nil
	}
	r.pending = append(r.pending, p...)
	end := bytes.LastIndexByte(r.pending, '\n') + 1
	_, err := io.WriteString(r.to, r.secrets.redact(string(r.pending[:end])))
	r.pending = r.pending[end:]
	if len(r.pending) > maxLogLine && err == nil {
		text := r.secrets.redact(string(r.pending))
		cut := max(len(text)-maxLogLine/2, 0) // the rest may end in half a key
		_, err = io.WriteString(r.to, text[:cut])
		r.pending = []byte(text[cut:])
	}
	return len(p), err
}

func (r *redactor) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	if len(r.pending) > 0 {
		r.pending = append(r.pending, '\n')
	}
	_, err := io.WriteString(r.to, r.secrets.redact(string(r.pending))+r.last)
	return err
}
