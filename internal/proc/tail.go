package proc

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	tailBytes = 4096
	tailLines = 20
)

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`) })

// A Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	mu  sync.Mutex
	buf []byte
	cut bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(t.buf)+len(p) > tailBytes
	t.buf = append(t.buf, p[max(0, len(p)-tailBytes):]...)
	t.buf = t.buf[:copy(t.buf, t.buf[max(0, len(t.buf)-tailBytes):])]
	return len(p), nil
}

// Lines returns the last lines that are not blank, free of colours and control characters.
func (t *Tail) Lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	kept := t.buf
	if t.cut {
		// The first word may be the end of a secret, which no one could recognise and redact.
		kept = bytes.TrimLeftFunc(kept, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	var lines []string
	text := escapes().ReplaceAllString(string(kept), "")
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimRightFunc(strings.Map(printable, line), unicode.IsSpace); line != "" {
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-tailLines):]
}

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return -1
	}
	return r
}

// Explain adds the last lines to err. Each starts with a bar, so that none reads as a command to a CI runner.
func (t *Tail) Explain(err error) error {
	lines := t.Lines()
	if len(lines) == 0 {
		return err
	}
	text := strings.ReplaceAll(strings.Join(lines, "\n  | "), "##[", "## [")
	return fmt.Errorf("%w; its last lines:\n  | %s", err, text)
}
