package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A Pull is a pull request into main. Tests may change its fields between requests.
type Pull struct {
	Number         int
	Branch, Author string
	// HeadRepository is where the branch is said to live. Empty means a fork that was deleted.
	HeadRepository string
	// BaseSHA stays as it was on opening, as it can on GitHub.
	BaseSHA string
	Closed  bool
}

// Open opens a pull request for the branch.
func (s *Server) Open(branch string) *Pull {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &Pull{Number: len(s.pulls) + 1, Branch: branch, Author: Maintainer, HeadRepository: Repository, BaseSHA: s.Head("main")}
	s.pulls = append(s.pulls, p)
	return p
}

func (s *Server) pullJSON(p *Pull) object {
	head := object{"sha": s.Head(p.Branch), "ref": p.Branch, "repo": nil}
	if p.HeadRepository != "" {
		head["repo"] = object{"full_name": p.HeadRepository}
	}
	state := "open"
	if p.Closed {
		state = "closed"
	}
	return object{
		"number": p.Number, "state": state, "user": user(p.Author), "head": head,
		"base": object{"sha": p.BaseSHA, "ref": "main", "repo": object{"full_name": Repository}},
	}
}

// PullEvent is the payload of a pull_request event, as of now.
func (s *Server) PullEvent(p *Pull) map[string]any {
	return object{"action": "synchronize", "number": p.Number, "pull_request": s.pullJSON(p), "sender": user(p.Author)}
}

// WorkflowRunEvent is the payload that follows a run on the pull request. For a fork it names none.
func (s *Server) WorkflowRunEvent(p *Pull) map[string]any {
	pulls := []object{}
	if p.HeadRepository == Repository {
		pulls = append(pulls, object{"number": p.Number})
	}
	return object{"action": "completed", "workflow_run": object{
		"event": "pull_request", "head_sha": s.Head(p.Branch), "head_branch": p.Branch,
		"head_repository": object{"full_name": p.HeadRepository}, "pull_requests": pulls,
	}}
}

func (s *Server) pull(r request) *Pull {
	if n, _ := strconv.Atoi(r.PathValue("n")); n >= 1 && n <= len(s.pulls) {
		return s.pulls[n-1]
	}
	return nil
}

func (s *Server) listPulls(r request) (int, any) {
	var open []object
	for _, p := range slices.Backward(s.pulls) {
		if !p.Closed {
			open = append(open, s.pullJSON(p))
		}
	}
	return r.page(open)
}

func (s *Server) getPull(r request) (int, any) {
	p := s.pull(r)
	if p == nil {
		return notFound()
	}
	if strings.Contains(r.Header.Get("Accept"), "diff") { // as GitHub does beyond 300 files or 20,000 lines
		return refuse(http.StatusNotAcceptable, "Sorry, the diff exceeded the maximum number of files (300).")
	}
	return http.StatusOK, s.pullJSON(p)
}

// maxPatchLines is a guess: GitHub does not say at which size it leaves a file's patch out.
const maxPatchLines = 3000

type changedFile struct{ path, patch string }

// changes lists the first 3000 files that the commit changes since it left main. Like GitHub, it merges nearby hunks.
func (s *Server) changes(commit string) []changedFile {
	paths := strings.Split(s.ask("diff", "--find-renames", "--name-only", "-z", "main..."+commit), "\x00")
	diff, _ := git(s.dir, "", nil, "diff", "--find-renames", "--inter-hunk-context=1", "main..."+commit)
	var files []changedFile
	for i, section := range strings.Split("\n"+diff, "\ndiff --git ")[1:] {
		file := changedFile{path: paths[i]}
		if at := strings.Index(section, "\n@@ "); at >= 0 && strings.Count(section, "\n") <= maxPatchLines {
			file.patch = strings.TrimSuffix(section[at+1:], "\n")
		}
		files = append(files, file)
	}
	return files[:min(len(files), 3000)]
}

// shows reports whether one hunk has both lines on its new side. It counts the hunk's lines, as a reader would.
func (f changedFile) shows(first, last int) bool {
	start, next := 0, 0
	for line := range strings.Lines(f.patch) {
		if strings.HasPrefix(line, "@@") {
			_, _ = fmt.Sscanf(strings.Fields(line)[2], "+%d", &start)
			next = start
		} else if line[0] == ' ' || line[0] == '+' {
			if next == last {
				return first >= start
			}
			next++
		}
	}
	return false
}

func (s *Server) listFiles(r request) (int, any) {
	p := s.pull(r)
	if p == nil {
		return notFound()
	}
	var files []object
	for _, f := range s.changes(p.Branch) {
		file := object{"filename": f.path}
		if f.patch != "" {
			file["patch"] = f.patch
		}
		files = append(files, file)
	}
	return r.page(files)
}
