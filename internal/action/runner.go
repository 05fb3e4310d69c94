package action

// This file holds every command and file of the runner's protocol,
// so that a library such as sethvargo/go-githubactions could replace it.

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// The runner drops what exceeds these.
const (
	maxSummary        = 1 << 20
	maxAnnotations    = 10 // of each level, in a step
	maxAnnotationText = 4096
)

// The levels of an annotation.
const (
	levelError   = "error"
	levelWarning = "warning"
	levelNotice  = "notice"
)

type runner struct {
	getenv         func(string) string
	stdout, stderr io.Writer
	secrets        secrets
}

// newRunner starts by masking the secrets.
func newRunner(c Config, hidden secrets) *runner {
	r := &runner{getenv: c.Getenv, stdout: c.Stdout, stderr: c.Stderr, secrets: hidden}
	if c.Getenv("GITHUB_ACTIONS") == "true" { // anywhere else this would print them
		for _, secret := range hidden {
			fmt.Fprintf(r.stdout, "::add-mask::%s\n", escapeData(secret))
		}
	}
	return r
}

type annotation struct {
	level, title, text string
	file               string
	line               int
}

func (r *runner) annotate(a annotation) {
	properties := "title=" + escapeProperty(a.title)
	if a.file != "" {
		properties += ",file=" + escapeProperty(a.file)
		if a.line > 0 {
			properties += fmt.Sprint(",line=", a.line)
		}
	}
	text := r.secrets.redact(a.text)
	if len(text) > maxAnnotationText {
		text = strings.ToValidUTF8(text[:maxAnnotationText-len("…")], "") + "…"
	}
	fmt.Fprintf(r.stdout, "::%s %s::%s\n", a.level, properties, escapeData(text))
}

func (r *runner) say(level, format string, args ...any) {
	r.annotate(annotation{level: level, title: "toolhone", text: fmt.Sprintf(format, args...)})
}

// untrusted returns a log in which the runner obeys no command, until it is closed.
func (r *runner) untrusted() io.WriteCloser {
	token := rand.Text()
	fmt.Fprintf(r.stdout, "::stop-commands::%s\n", token)
	return &redactor{to: r.stdout, secrets: r.secrets, last: "::" + token + "::\n"}
}

func (r *runner) output(name, value string) {
	delimiter := rand.Text()
	r.appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%s\n", name, delimiter, value, delimiter))
}

func (r *runner) summary(markdown string) {
	r.appendTo("GITHUB_STEP_SUMMARY", r.secrets.redact(markdown)+"\n")
}

func (r *runner) appendTo(variable, text string) {
	path := r.getenv(variable)
	if path == "" {
		return
	}
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err == nil {
		_, err = f.WriteString(text)
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		fmt.Fprintf(r.stderr, "toolhone: writing to %s: %v\n", variable, err)
	}
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}
