package action

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"

	"toolhone/internal/github"
	"toolhone/internal/report"
	"toolhone/internal/result"
)

// A marker is the comment's hidden last line.
type marker struct {
	// Key tells one job's comment from another's.
	Key string `json:"key"`
	// Head is the commit that the comment is about.
	Head string `json:"head"`
	Box  *box   `json:"box,omitempty"`
}

const markerStart, markerEnd = "<!-- toolhone ", " -->"

func (m marker) String() string {
	data, _ := json.Marshal(m) // escapes ">", so nothing in it ends the HTML comment
	return "\n\n" + markerStart + string(data) + markerEnd
}

// markerOf reads only the last line: anywhere else, a marker was quoted.
func markerOf(body string) (m marker, ok bool) {
	body = strings.TrimSpace(body)
	data, ok := strings.CutPrefix(body[strings.LastIndexByte(body, '\n')+1:], markerStart)
	return m, ok && json.Unmarshal([]byte(strings.TrimSuffix(data, markerEnd)), &m) == nil
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

func (s *step) commentKey() string {
	if key := Input(s.Getenv, "comment-key"); key != "" {
		return digest(key)
	}
	// The jobs of a matrix share one name.
	return digest(s.Getenv("GITHUB_WORKFLOW"), s.Getenv("GITHUB_JOB"), s.Getenv("TOOLHONE_JOB_INDEX"),
		Input(s.Getenv, "scenarios"), Input(s.Getenv, "model"))
}

// post keeps the comment up to date and makes the suggestions. onHead is the patch, if it fits head.
func (s *step) post(ctx context.Context, run *result.Run, pull *github.Pull, onHead []result.FileChange) {
	// GitHub takes comments and reviews on old commits, so a slow run could overwrite a newer one.
	if now, err := s.api.Pull(ctx, pull.Number); err == nil && now.HeadSHA != pull.HeadSHA {
		s.runner.say(levelNotice, "The pull request has moved on to %.12s, so this result is not posted.", now.HeadSHA)
		return
	}
	m := marker{Key: s.commentKey(), Head: pull.HeadSHA}
	if onHead != nil && !pull.Fork {
		m.Box = newBox(run.Patch)
	}
	ours := func(body string) bool {
		old, ok := markerOf(body)
		return ok && old.Key == m.Key
	}
	comment, err := s.api.KeepComment(ctx, pull.Number, ours, s.commentBody(run, m, github.MaxComment))
	if github.Status(err) == http.StatusUnprocessableEntity { // the limit that GitHub documents is lower than the one it applies
		comment, err = s.api.KeepComment(ctx, pull.Number, ours, s.commentBody(run, m, github.MaxComment/4))
	}
	switch {
	case github.Denied(err):
		s.runner.say(levelNotice, "The token cannot comment, so the report is in the job's summary. That is usual for forks and Dependabot; otherwise give the job pull-requests: write. (%v)", err)
		return
	case err != nil:
		s.runner.say(levelWarning, "The report is only in the job's summary: %v", err)
		return
	}
	s.runner.output("comment-url", comment.URL)
	if err := s.suggest(ctx, run, pull, onHead); err != nil {
		s.runner.say(levelWarning, "The suggestions are only in the comment: %v", err)
	}
}

// commentBody offers the box only if the patch can be read back from the very text that is posted.
func (s *step) commentBody(run *result.Run, m marker, limit int) string {
	o := report.MarkdownOptions{Limit: limit - len(m.String()) - roomForOutcome, RunURL: s.runURL()}
	if m.Box != nil && o.Limit > 0 {
		o.ApplyBox = m.Box.line("")
		body := s.render(run, o) + m.String()
		if _, err := m.Box.patchIn(body); err == nil && m.Box.find(body) != "" {
			return body
		}
	}
	m.Box = nil
	return s.render(run, report.MarkdownOptions{Limit: limit - len(m.String()), RunURL: o.RunURL}) + m.String()
}

func (s *step) render(run *result.Run, o report.MarkdownOptions) string {
	return strings.TrimRight(s.secrets.redact(report.Markdown(run, o)), "\n")
}
