package githubtest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (s *Server) compare(r request) (int, any) {
	base, head, _ := strings.Cut(r.PathValue("range"), "...")
	sha := s.ask("merge-base", base, head)
	if sha == "" {
		return notFound()
	}
	return http.StatusOK, object{"merge_base_commit": object{"sha": sha}}
}

func (s *Server) getCommit(r request) (int, any) {
	sha := r.PathValue("sha")
	tree := s.ask("rev-parse", "--verify", sha+"^{commit}^{tree}")
	if tree == "" {
		return notFound()
	}
	return http.StatusOK, object{"sha": sha, "tree": object{"sha": tree}}
}

func (s *Server) getTree(r request) (int, any) {
	listing, err := git(s.dir, "", nil, "ls-tree", "-z", r.PathValue("sha"))
	if err != nil {
		return notFound()
	}
	entries := []object{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if meta, path, ok := strings.Cut(entry, "\t"); ok {
			f := strings.Fields(meta)
			entries = append(entries, object{"mode": f[0], "type": f[1], "sha": f[2], "path": path})
		}
	}
	return http.StatusOK, object{"sha": r.PathValue("sha"), "tree": entries}
}

func (s *Server) getBlob(r request) (int, any) {
	content, err := git(s.dir, "", nil, "cat-file", "blob", r.PathValue("sha"))
	if err != nil {
		return notFound()
	}
	var wrapped []byte // GitHub breaks it into lines
	for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString([]byte(content))), 60) {
		wrapped = append(append(wrapped, line...), '\n')
	}
	return http.StatusOK, object{"encoding": "base64", "content": string(wrapped)}
}

func created(sha string, err error) (int, any) {
	if err != nil {
		return invalid(err.Error())
	}
	return http.StatusCreated, object{"sha": strings.TrimSpace(sha)}
}

func (s *Server) createBlob(r request) (int, any) {
	var in struct{ Content, Encoding string }
	if !r.decode(&in) {
		return invalid("Invalid request.")
	}
	if in.Encoding == "base64" {
		content, err := base64.StdEncoding.DecodeString(in.Content)
		if err != nil {
			return invalid("content is not valid Base64")
		}
		in.Content = string(content)
	}
	return created(git(s.dir, in.Content, nil, "hash-object", "-w", "--no-filters", "--stdin"))
}

func (s *Server) createTree(r request) (int, any) {
	var in struct {
		BaseTree string `json:"base_tree"`
		Tree     []struct{ Path, Mode, SHA string }
	}
	if !r.decode(&in) {
		return invalid("Invalid request.")
	}
	var changes strings.Builder
	for _, e := range in.Tree {
		if r.login == Bot && strings.HasPrefix(e.Path, ".github/workflows/") {
			return notAccessible()
		}
		if e.SHA == "" {
			e.Mode, e.SHA = "0", strings.Repeat("0", 40)
		}
		fmt.Fprintf(&changes, "%s %s\t%s\x00", e.Mode, e.SHA, e.Path)
	}
	index := filepath.Join(s.dir, ".git", "api-index")
	defer os.Remove(index)
	env := []string{"GIT_INDEX_FILE=" + index}
	if in.BaseTree != "" { // without it, GitHub drops every other file
		if _, err := git(s.dir, "", env, "read-tree", in.BaseTree); err != nil {
			return invalid("base_tree is not a valid tree oid")
		}
	}
	if _, err := git(s.dir, changes.String(), env, "update-index", "-z", "--index-info"); err != nil {
		return invalid(err.Error())
	}
	return created(git(s.dir, "", env, "write-tree"))
}

func (s *Server) createCommit(r request) (int, any) {
	var in struct {
		Message, Tree string
		Parents       []string
	}
	if !r.decode(&in) || in.Message == "" {
		return invalid("Invalid request.")
	}
	args := []string{"commit-tree", in.Tree}
	for _, parent := range in.Parents {
		args = append(args, "-p", parent)
	}
	return created(git(s.dir, in.Message, []string{"GIT_AUTHOR_NAME=" + r.login}, args...))
}

func (s *Server) updateRef(r request) (int, any) {
	var in struct {
		SHA   string
		Force bool
	}
	branch := r.PathValue("branch")
	old := s.Head(branch)
	if !r.decode(&in) || old == "" {
		return invalid("Reference does not exist")
	}
	if !in.Force && s.ask("merge-base", old, in.SHA) != old {
		return invalid("Update is not a fast forward")
	}
	if _, err := git(s.dir, "", nil, "update-ref", "refs/heads/"+branch, in.SHA); err != nil {
		return invalid("Object does not exist")
	}
	return http.StatusOK, object{"ref": "refs/heads/" + branch, "object": object{"sha": in.SHA}}
}
