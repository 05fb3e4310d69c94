package githubtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func git(dir, stdin string, env []string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
		"GIT_CONFIG_KEY_1=uploadpack.allowAnySHA1InWant", "GIT_CONFIG_VALUE_1=true",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	cmd.Env = append(cmd.Env, env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), nil
}

// ask runs git for a handler. A failure gives "".
func (s *Server) ask(args ...string) string {
	out, _ := git(s.dir, "", nil, args...)
	return strings.TrimSpace(out)
}

// Git runs git in dir, or in the server's repository if dir is "", and returns its trimmed output.
func (s *Server) Git(dir string, args ...string) string {
	s.t.Helper()
	if dir == "" {
		dir = s.dir
	}
	out, err := git(dir, "", nil, args...)
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSpace(out)
}

// Files maps paths to contents. An empty content deletes the file; one that starts with "#!" makes it executable.
type Files map[string]string

// Push adds a commit to the branch and returns its name. A new branch starts from main.
func (s *Server) Push(branch string, files Files) string {
	s.t.Helper()
	if s.Head(branch) != "" {
		return s.ForcePush(branch, branch, files)
	}
	return s.ForcePush(branch, s.Head("main"), files)
}

// ForcePush sets the branch to a new commit on top of parent.
func (s *Server) ForcePush(branch, parent string, files Files) string {
	s.t.Helper()
	var stream strings.Builder
	fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter test <test@example.com> now\ndata 7\nChange\n", branch)
	if parent != "" {
		fmt.Fprintf(&stream, "from %s\n", s.Git("", "rev-parse", parent))
	}
	for path, content := range files {
		switch {
		case content == "":
			fmt.Fprintf(&stream, "D %s\n", path)
		case strings.HasPrefix(content, "#!"):
			fmt.Fprintf(&stream, "M 100755 inline %s\ndata %d\n%s\n", path, len(content), content)
		default:
			fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
		}
	}
	if _, err := git(s.dir, stream.String(), nil, "fast-import", "--quiet", "--force", "--date-format=now"); err != nil {
		s.t.Fatal(err)
	}
	return s.Head(branch)
}

// Head returns the branch's commit, or "".
func (s *Server) Head(branch string) string {
	return s.ask("rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
}

// File returns a file's bytes at a commit or branch, or "".
func (s *Server) File(commit, path string) string {
	content, _ := git(s.dir, "", nil, "cat-file", "blob", commit+":"+path)
	return content
}

// Merge makes the commit that GitHub offers as the pull request's merge, from the branches as they are now.
func (s *Server) Merge(p *Pull) string {
	s.t.Helper()
	s.Git("", "checkout", "--quiet", "--force", "--detach", "main")
	s.Git("", "merge", "--quiet", "--no-ff", "--no-edit", p.Branch)
	s.Git("", "update-ref", fmt.Sprintf("refs/pull/%d/merge", p.Number), "HEAD")
	return s.Git("", "rev-parse", "HEAD")
}

// Checkout does what actions/checkout does with persist-credentials: false. Depth 0 fetches all history.
func (s *Server) Checkout(commit string, depth int) string {
	s.t.Helper()
	dir := s.t.TempDir()
	s.Git(dir, "init", "--quiet", "--template=")
	s.Git(dir, "remote", "add", "origin", s.URL+"/"+Repository)
	s.Git(dir, "config", "remote.origin.proxy", "") // the machine's proxy cannot reach loopback
	fetch := []string{"fetch", "--quiet", s.dir, commit}
	if depth > 0 {
		fetch = append(fetch, "--depth="+strconv.Itoa(depth))
	}
	s.Git(dir, fetch...)
	s.Git(dir, "checkout", "--quiet", "--detach", commit)
	return dir
}

// serveGit lets those who have a token fetch.
func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	_, token, _ := r.BasicAuth()
	if len(r.Header.Values("Authorization")) > 1 {
		http.Error(w, `Duplicate header: "Authorization"`, http.StatusBadRequest)
		return
	}
	program, err := exec.LookPath("git")
	if _, known := accounts[token]; !known || err != nil {
		http.Error(w, "Repository not found.", http.StatusNotFound)
		return
	}
	backend := cgi.Handler{Path: program, Args: []string{"http-backend"}, Root: "/" + Repository, Stderr: io.Discard, Env: []string{
		"GIT_PROJECT_ROOT=" + filepath.Join(s.dir, ".git"), "GIT_HTTP_EXPORT_ALL=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=uploadpack.allowAnySHA1InWant", "GIT_CONFIG_VALUE_0=true",
	}}
	backend.ServeHTTP(w, r)
}
