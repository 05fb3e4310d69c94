package githubtest

import (
	"fmt"
	"net/http"
	"strconv"
)

// maxComment counts bytes, whatever the refusal says.
const maxComment = 262144

// A Comment is one entry of a pull request's conversation.
type Comment struct {
	ID, Pull     int
	Author, Body string
}

// Comments returns the pull request's conversation.
func (s *Server) Comments(p *Pull) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []Comment
	for _, c := range s.comments {
		if c.Pull == p.Number {
			list = append(list, *c)
		}
	}
	return list
}

// Say adds someone's comment.
func (s *Server) Say(p *Pull, author, body string) Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.add(p, author, body)
}

func (s *Server) add(p *Pull, author, body string) *Comment {
	c := &Comment{ID: len(s.comments) + 1, Pull: p.Number, Author: author, Body: body}
	s.comments = append(s.comments, c)
	return c
}

// Edit changes a comment as sender would on the web, and returns the issue_comment event's payload.
// The comment keeps its author.
func (s *Server) Edit(id int, sender, body string) map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.comments[id-1]
	from := c.Body
	c.Body = body
	return object{
		"action": "edited", "sender": user(sender), "comment": s.commentJSON(c),
		"issue": object{"number": c.Pull, "pull_request": object{}}, "changes": object{"body": object{"from": from}},
	}
}

func (s *Server) commentJSON(c *Comment) object {
	url := fmt.Sprintf("%s/%s/pull/%d#issuecomment-%d", s.URL, Repository, c.Pull, c.ID)
	return object{"id": c.ID, "user": user(c.Author), "body": c.Body, "html_url": url}
}

func (s *Server) comment(r request) *Comment {
	if id, _ := strconv.Atoi(r.PathValue("id")); id >= 1 && id <= len(s.comments) {
		return s.comments[id-1]
	}
	return nil
}

func (s *Server) getComments(r request) (int, any) {
	if c := s.comment(r); c != nil && r.PathValue("n") == "comments" {
		return http.StatusOK, s.commentJSON(c)
	}
	p := s.pull(r)
	if p == nil || r.PathValue("id") != "comments" {
		return notFound()
	}
	var list []object
	for _, c := range s.comments {
		if c.Pull == p.Number {
			list = append(list, s.commentJSON(c))
		}
	}
	return r.page(list)
}

// commentBody returns the request's text, or why it will not do.
func (r request) commentBody() (body, objection string) {
	var in struct{ Body string }
	if !r.decode(&in) || in.Body == "" {
		objection = "Body cannot be blank"
	}
	if len(in.Body) > maxComment {
		objection = "Body is too long (maximum is 65536 characters)"
	}
	return in.Body, objection
}

func (s *Server) createComment(r request) (int, any) {
	p := s.pull(r)
	if p == nil {
		return notFound()
	}
	body, objection := r.commentBody()
	if objection != "" {
		return invalid("Validation Failed", object{"field": "body", "message": objection})
	}
	return http.StatusCreated, s.commentJSON(s.add(p, r.login, body))
}

// editComment lets a writer edit anyone's comment, as GitHub does.
func (s *Server) editComment(r request) (int, any) {
	c := s.comment(r)
	if c == nil {
		return notFound()
	}
	body, objection := r.commentBody()
	if objection != "" {
		return invalid("Validation Failed", object{"field": "body", "message": objection})
	}
	c.Body = body
	return http.StatusOK, s.commentJSON(c)
}
