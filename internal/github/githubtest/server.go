// Package githubtest is a fake GitHub for tests: one private repository, served over the API and
// over git's HTTP protocol from a real git repository. It refuses what GitHub is reported to refuse,
// in the same words, and accepts the mistakes that GitHub accepts.
package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The repository, and the accounts that have a role in it.
const (
	Repository = "acme/notes"
	Bot        = "github-actions[bot]"
	Maintainer = "maintainer"
	Triager    = "triager"
)

// The tokens that the server knows.
const (
	// Token is GITHUB_TOKEN with contents: read and pull-requests: write.
	Token = "ghs_comments_0123456789"
	// WriteToken has contents: write too.
	WriteToken = "ghs_contents_0123456789"
	// ReadToken is what a fork's pull request gets.
	ReadToken = "ghs_readonly_0123456789"
	// PersonalToken is the Maintainer's own.
	PersonalToken = "ghp_personal_0123456789"
)

type access int

const (
	read access = iota
	writePulls
	writeContents
)

type account struct {
	login string
	may   access
}

var accounts = map[string]account{
	Token: {Bot, writePulls}, WriteToken: {Bot, writeContents}, ReadToken: {Bot, read}, PersonalToken: {Maintainer, writeContents},
}

// A Server is the fake. Its methods stop the test if git fails.
type Server struct {
	URL, APIURL, GraphQLURL string

	t   testing.TB
	dir string

	mu       sync.Mutex
	pulls    []*Pull
	comments []*Comment
	reviews  []Review
	faults   []Fault
	requests []string
}

// New starts a server with the paths of github.com.
func New(t testing.TB) *Server { return start(t, "", "/graphql") }

// NewEnterprise starts a server with the paths of GitHub Enterprise Server.
func NewEnterprise(t testing.TB) *Server { return start(t, "/api/v3", "/api/graphql") }

func start(t testing.TB, api, graphQL string) *Server {
	s := &Server{t: t, dir: t.TempDir()}
	s.Git(s.dir, "init", "--quiet", "--template=")
	mux := http.NewServeMux()
	route := func(pattern string, need access, h handler) {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" "+api+"/repos/"+Repository+path, s.serve(need, h))
	}
	route("GET /pulls", read, s.listPulls)
	route("GET /pulls/{n}", read, s.getPull)
	route("GET /pulls/{n}/files", read, s.listFiles)
	route("GET /pulls/{n}/comments", read, s.listRemarks)
	route("POST /pulls/{n}/reviews", writePulls, s.createReview)
	route("GET /issues/{n}/{id}", read, s.getComments) // both N/comments and comments/ID
	route("POST /issues/{n}/comments", writePulls, s.createComment)
	route("PATCH /issues/comments/{id}", writePulls, s.editComment)
	route("GET /collaborators/{login}/permission", read, getPermission)
	route("GET /compare/{range}", read, s.compare)
	route("GET /git/commits/{sha}", read, s.getCommit)
	route("GET /git/trees/{sha}", read, s.getTree)
	route("GET /git/blobs/{sha}", read, s.getBlob)
	route("POST /git/blobs", writeContents, s.createBlob)
	route("POST /git/trees", writeContents, s.createTree)
	route("POST /git/commits", writeContents, s.createCommit)
	route("PATCH /git/refs/heads/{branch...}", writeContents, s.updateRef)
	mux.Handle("GET "+api+"/user", s.serve(read, getUser))
	mux.Handle("POST "+graphQL, s.serve(read, getViewer))
	mux.HandleFunc("/"+Repository+"/", s.serveGit)
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	s.URL, s.APIURL, s.GraphQLURL = web.URL, web.URL+api, web.URL+graphQL
	return s
}

// A Fault changes what happens to the next request whose "METHOD path" starts with Method and ends with Path.
type Fault struct {
	Method, Path string
	// Before runs first, and may call the server's methods.
	Before func()
	// Status, unless 0, is the answer, with Header and Message.
	Status  int
	Header  map[string]string
	Message string
	// Done means that the request takes effect all the same.
	Done bool
}

// Fail arranges a fault for a number of requests.
func (s *Server) Fail(times int, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, slices.Repeat([]Fault{f}, times)...)
}

// Requests lists the API's requests so far, as "METHOD path".
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

type object = map[string]any

type request struct {
	*http.Request
	account
	header http.Header // of the answer
}

type handler func(r request) (status int, body any)

func (s *Server) serve(need access, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fault := s.note(r)
		if fault.Before != nil {
			fault.Before()
		}
		who, known := accounts[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		var status int
		var body any
		switch {
		case fault.Status != 0 && !fault.Done:
		case !known:
			status, body = refuse(http.StatusUnauthorized, "Bad credentials")
		case who.may < need:
			status, body = notAccessible()
		default:
			s.mu.Lock()
			status, body = h(request{r, who, w.Header()})
			s.mu.Unlock()
		}
		if fault.Status != 0 {
			status, body = refuse(fault.Status, fault.Message)
		}
		for name, value := range fault.Header {
			w.Header().Set(name, value)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
}

// note records the request and returns its fault, if it has one.
func (s *Server) note(r *http.Request) (fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Method+" "+r.URL.Path)
	i := slices.IndexFunc(s.faults, func(f Fault) bool {
		return strings.HasPrefix(r.Method, f.Method) && strings.HasSuffix(r.URL.Path, f.Path)
	})
	if i >= 0 {
		fault = s.faults[i]
		s.faults = slices.Delete(s.faults, i, i+1)
	}
	return fault
}

func refuse(status int, message string, details ...any) (int, any) {
	body := object{"message": message, "status": strconv.Itoa(status)}
	if details != nil {
		body["errors"] = details
	}
	return status, body
}

func notFound() (int, any) { return refuse(http.StatusNotFound, "Not Found") }

func notAccessible() (int, any) {
	return refuse(http.StatusForbidden, "Resource not accessible by integration")
}

func invalid(message string, details ...any) (int, any) {
	return refuse(http.StatusUnprocessableEntity, message, details...)
}

func (r request) decode(v any) bool { return json.NewDecoder(r.Body).Decode(v) == nil }

// page answers with 30 items unless asked for more, and never with more than 100.
func (r request) page(items []object) (int, any) {
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil || size < 1 {
		size = 30
	}
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(size, 100), max(number, 1)
	items = items[min((number-1)*size, len(items)):]
	if len(items) > size {
		items = items[:size]
		query.Set("page", strconv.Itoa(number+1))
		r.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return http.StatusOK, append([]object{}, items...)
}

func user(login string) object {
	if strings.HasSuffix(login, "[bot]") {
		return object{"login": login, "type": "Bot"}
	}
	return object{"login": login, "type": "User"}
}

func getUser(r request) (int, any) {
	if r.login == Bot {
		return notAccessible()
	}
	return http.StatusOK, user(r.login)
}

func getViewer(r request) (int, any) {
	var in struct{ Query string }
	if !r.decode(&in) || !strings.Contains(in.Query, "viewer") {
		return http.StatusOK, object{"errors": []object{{"message": "the fake knows only viewer"}}}
	}
	return http.StatusOK, object{"data": object{"viewer": object{"login": r.login}}}
}

func getPermission(r request) (int, any) {
	switch r.PathValue("login") {
	case Maintainer:
		return http.StatusOK, object{"permission": "write", "role_name": "maintain"}
	case Triager:
		return http.StatusOK, object{"permission": "read", "role_name": "triage"}
	}
	return notFound()
}
