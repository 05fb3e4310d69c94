package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// A Review is a submitted or pending review.
type Review struct {
	Pull        int    `json:"-"`
	Author      string `json:"-"`
	Commit      string `json:"commit_id"`
	Body, Event string
	Comments    []Remark
}

// A Remark is one of a review's comments.
type Remark struct {
	Path, Body, Side string
	Line             int
	StartLine        int `json:"start_line"`
}

// Reviews returns the reviews so far.
func (s *Server) Reviews() []Review {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reviews)
}

// AddReview records a review without checking it. One with no Event is pending.
func (s *Server) AddReview(r Review) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reviews = append(s.reviews, r)
}

// Accept returns the file as it is once the remark's suggestion is committed.
func (r Remark) Accept(content string) string {
	var fence string
	var replacement []string
	for line := range strings.Lines(r.Body) {
		text := strings.TrimSpace(line)
		if fence == "" {
			if ticks, ok := strings.CutSuffix(text, "suggestion"); ok && strings.HasPrefix(ticks, "```") {
				fence = ticks
			}
			continue
		}
		if strings.HasPrefix(text, fence) && strings.Trim(text, "`") == "" {
			break
		}
		replacement = append(replacement, line)
	}
	lines := slices.Collect(strings.Lines(content))
	return strings.Join(slices.Replace(lines, cmp.Or(r.StartLine, r.Line)-1, r.Line, replacement...), "")
}

func (s *Server) createReview(r request) (int, any) {
	p := s.pull(r)
	if p == nil {
		return notFound()
	}
	review := Review{Pull: p.Number, Author: r.login}
	if !r.decode(&review) {
		return invalid("Invalid request.")
	}
	review.Commit = cmp.Or(review.Commit, s.Head(p.Branch))
	if reasons := s.objections(review); reasons != nil {
		return invalid("Unprocessable Entity", strings.Join(reasons, " and "))
	}
	s.reviews = append(s.reviews, review)
	return http.StatusOK, object{"id": len(s.reviews)}
}

// objections never name the comment at fault. A stale commit is no objection.
func (s *Server) objections(review Review) []string {
	pending := func(r Review) bool { return r.Event == "" && r.Author == review.Author && r.Pull == review.Pull }
	switch {
	case slices.ContainsFunc(s.reviews, pending):
		return []string{"User can only have one pending review per pull request"}
	case s.ask("rev-parse", "--verify", review.Commit+"^{commit}") != review.Commit:
		return []string{"The commitOID is not part of the pull request"}
	case review.Event == "COMMENT" && review.Body == "" && len(review.Comments) == 0:
		return []string{""}
	case len(review.Comments) > 100:
		return []string{"Too many comments"}
	}
	var reasons []string
	files := s.changes(review.Commit)
	for _, c := range review.Comments {
		i := slices.IndexFunc(files, func(f changedFile) bool { return f.path == c.Path })
		switch {
		case i < 0:
			reasons = append(reasons, "Path could not be resolved")
		case c.StartLine >= c.Line:
			reasons = append(reasons, "Start position could not be resolved")
		case c.Side != "RIGHT" || !files[i].shows(cmp.Or(c.StartLine, c.Line), c.Line):
			reasons = append(reasons, "Line could not be resolved")
		}
	}
	return reasons
}

func (s *Server) listRemarks(r request) (int, any) {
	p := s.pull(r)
	if p == nil {
		return notFound()
	}
	var remarks []object
	for _, review := range s.reviews {
		for _, c := range review.Comments {
			if review.Pull == p.Number && review.Event != "" {
				remarks = append(remarks, object{"user": user(review.Author), "path": c.Path, "line": c.Line, "body": c.Body})
			}
		}
	}
	return r.page(remarks)
}
