package github_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"toolhone/internal/github"
	"toolhone/internal/github/githubtest"
)

type header = map[string]string

// connect returns a client that records its waits instead of sleeping.
func connect(t *testing.T, url, token string) (*github.Client, *[]time.Duration) {
	waits := new([]time.Duration)
	c, err := github.New(github.Options{APIURL: url, Token: token, Repository: githubtest.Repository,
		Sleep: func(_ context.Context, d time.Duration) error {
			*waits = append(*waits, d)
			return nil
		}})
	if err != nil {
		t.Fatal(err)
	}
	return c, waits
}

// setUp opens a pull request that changes lines 10, 18 and 30 of a file of 40.
func setUp(t *testing.T) (*githubtest.Server, *githubtest.Pull) {
	t.Parallel()
	var text string
	for i := 1; i <= 40; i++ {
		text += fmt.Sprintf("line %d\n", i)
	}
	s := githubtest.New(t)
	s.Push("main", githubtest.Files{"f": text, "old": "renamed\n", "dir/file": "x\n"})
	s.Push("topic", githubtest.Files{"f": strings.NewReplacer("10", "a", "18", "b", "30", "c").Replace(text), "old": "", "new": "renamed\n", "one": "@@ -1 +99 @@\n"})
	return s, s.Open("topic")
}

func TestRetries(t *testing.T) {
	s, _ := setUp(t)
	const now, secondary = "Thu, 01 Jan 1970 00:16:40 GMT", "You have exceeded a secondary rate limit"
	spent := func(reset string) header {
		return header{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset, "Date": now}
	}
	for _, tt := range []struct {
		name      string
		times     int
		fault     githubtest.Fault
		waits     string
		status    int
		forbidden bool
	}{
		{"429 with Retry-After", 2, githubtest.Fault{Status: 429, Header: header{"Retry-After": "7"}}, "[7s 7s]", 0, false},
		{"403 with Retry-After", 1, githubtest.Fault{Status: 403, Header: header{"Retry-After": "3"}}, "[3s]", 0, false},
		{"until the reset, by GitHub's clock", 1, githubtest.Fault{Status: 403, Header: spent("1020")}, "[21s]", 0, false},
		{"no advice", 2, githubtest.Fault{Status: 403, Message: secondary}, "[1m0s 2m0s]", 0, false},
		{"no end to it", 3, githubtest.Fault{Status: 429}, "[1m0s 2m0s]", 429, false},
		{"reset too far off", 1, githubtest.Fault{Status: 403, Message: "API rate limit exceeded", Header: spent("4000")}, "[]", 403, false},
		{"last request of the hour", 1, githubtest.Fault{Header: spent("99999999999")}, "[]", 0, false},
		{"outage that ends", 3, githubtest.Fault{Status: 502}, "[1s 2s 4s]", 0, false},
		{"outage", 4, githubtest.Fault{Status: 503}, "[1s 2s 4s]", 503, false},
		{"no permission", 1, githubtest.Fault{Status: 403, Message: "Resource not accessible by integration"}, "[]", 403, true},
	} {
		c, waits := connect(t, s.APIURL, githubtest.Token)
		s.Fail(tt.times, tt.fault)
		_, err := c.Pull(t.Context(), 1)
		if fmt.Sprint(*waits) != tt.waits || github.Status(err) != tt.status || (err == nil) != (tt.status == 0) || github.Denied(err) != tt.forbidden {
			t.Errorf("%s: waited %v and got %v; want %s and status %d", tt.name, *waits, err, tt.waits, tt.status)
		}
		if _, err := c.Pull(t.Context(), 1); err != nil {
			t.Errorf("%s: the next request: %v", tt.name, err)
		}
	}
}

func TestLostAnswerMakesNoSecondComment(t *testing.T) {
	for _, done := range []bool{true, false} {
		t.Run(fmt.Sprint(done), func(t *testing.T) {
			s, p := setUp(t)
			c, _ := connect(t, s.APIURL, githubtest.Token)
			s.Fail(1, githubtest.Fault{Method: "POST", Path: "/comments", Status: 502, Done: done})
			_, err := c.KeepComment(t.Context(), 1, func(string) bool { return true }, "text")
			if got := s.Comments(p); err != nil || len(got) != 1 {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestCommentLimit(t *testing.T) {
	s, _ := setUp(t)
	c, _ := connect(t, s.APIURL, githubtest.Token)
	body, always := strings.Repeat("é", github.MaxComment/2), func(string) bool { return true }
	if _, err := c.KeepComment(t.Context(), 1, always, body); err != nil {
		t.Error(err)
	}
	if _, err := c.KeepComment(t.Context(), 1, always, body+"x"); !strings.Contains(fmt.Sprint(err), "422: Validation Failed: Body is too long") {
		t.Errorf("one byte more: got %v", err)
	}
}

func TestLogin(t *testing.T) {
	t.Parallel()
	for _, s := range []*githubtest.Server{githubtest.New(t), githubtest.NewEnterprise(t)} {
		for token, want := range (header{githubtest.Token: githubtest.Bot, githubtest.PersonalToken: githubtest.Maintainer}) {
			for _, graphQLFaults := range []int{0, 1} {
				s.Fail(graphQLFaults, githubtest.Fault{Path: "/graphql", Status: 404})
				c, _ := connect(t, s.APIURL, token)
				before := len(s.Requests())
				if got, err := c.Login(t.Context()); got != want || len(s.Requests()) != before+1+graphQLFaults {
					t.Errorf("got %q, %v after %v; want %q", got, err, s.Requests()[before:], want)
				}
			}
		}
	}
}

func TestTokenDoesNotFollowARedirect(t *testing.T) {
	t.Parallel()
	seen := make(chan string, 1)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header.Get("Authorization") }))
	defer elsewhere.Close()
	api := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer api.Close()
	c, _ := connect(t, api.URL, githubtest.Token)
	if _, err := c.Pull(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	if got := <-seen; got != "" {
		t.Errorf("the other host got %q", got)
	}
}

// The client reads hunk headers and the fake counts lines: they must agree on every span.
func TestHunksAreWhatAReviewMayTouch(t *testing.T) {
	s, _ := setUp(t)
	c, _ := connect(t, s.APIURL, githubtest.Token)
	hunks, err := c.Hunks(t.Context(), 1)
	if want := "map[f:[{7 21} {27 33}] new:[] one:[{1 1}]]"; fmt.Sprint(hunks) != want {
		t.Fatalf("got %v, %v; want %s", hunks, err, want)
	}
	for _, tt := range []struct {
		path        string
		first, last int
		refusal     string
	}{
		{"f", 7, 21, ""}, {"f", 14, 14, ""}, {"f", 33, 33, ""}, {"one", 1, 1, ""},
		{"f", 6, 7, "Line could not"}, {"f", 22, 22, "Line could not"}, {"f", 21, 27, "Line could not"},
		{"new", 1, 1, "Line could not"}, {"dir/file", 1, 1, "Path could not"},
	} {
		span := github.Span{First: tt.first, Last: tt.last}
		remarks := []github.Remark{{Path: "f", Span: github.Span{First: 10, Last: 10}, Body: "good"}, {Path: tt.path, Span: span, Body: "x"}}
		err := c.Review(t.Context(), 1, s.Head("topic"), "review", remarks)
		if ok := tt.refusal == ""; hunks.Hold(tt.path, span) != ok || (err == nil) != ok || !strings.Contains(fmt.Sprint(err), tt.refusal) {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
	if err := c.Review(t.Context(), 1, s.Head("topic")[:12], "review", nil); !strings.Contains(fmt.Sprint(err), "commitOID") {
		t.Errorf("a short commit name: got %v", err)
	}
}

func TestOwnRemarksArePaged(t *testing.T) {
	s, _ := setUp(t)
	s.AddReview(githubtest.Review{Pull: 1, Author: "someone", Event: "COMMENT", Comments: slices.Repeat([]githubtest.Remark{{Body: "theirs"}}, 150)})
	s.AddReview(githubtest.Review{Pull: 1, Author: githubtest.Bot, Event: "COMMENT", Comments: []githubtest.Remark{{Body: "ours"}}})
	c, _ := connect(t, s.APIURL, githubtest.Token)
	if got, err := c.OwnRemarks(t.Context(), 1); !slices.Equal(got, []string{"ours"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCommitTouchesOnlyRegularFiles(t *testing.T) {
	s, _ := setUp(t)
	c, _ := connect(t, s.APIURL, githubtest.WriteToken)
	head := s.Head("topic")
	write := func([]byte) ([]byte, error) { return []byte("x"), nil }
	for path, want := range (header{"dir": "not a regular file", "f/below": "lies behind"}) {
		_, err := c.Commit(t.Context(), "topic", head, "message", []github.Edit{{Path: "fine", Apply: write}, {Path: path, Apply: write}})
		if !strings.Contains(fmt.Sprint(err), want) || s.Head("topic") != head {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
