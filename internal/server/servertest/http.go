package servertest

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"
)

// Handler serves c over HTTP, at any path, from the test's own process. Its tools must not crash.
func Handler(c Config) http.Handler { return &server{Config: c, dir: "."} }

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, want := range s.Headers {
		if r.Header.Get(name) != want {
			http.Error(w, "wrong "+name, http.StatusUnauthorized)
			return
		}
	}
	body, _ := io.ReadAll(r.Body)
	switch msg := gjson.ParseBytes(body); {
	case s.HTTP == "sse":
		s.serveSSE(w, r, msg)
	case r.Method == http.MethodDelete:
		s.log("DELETE")
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case s.missingHeader(r, msg) != "":
		http.Error(w, "wrong "+s.missingHeader(r, msg), http.StatusBadRequest)
	default:
		s.servePost(w, r, msg)
	}
}

// missingHeader names a header that the revision asks for and the request lacks.
func (s *server) missingHeader(r *http.Request, msg gjson.Result) string {
	method, name := msg.Get("method").Str, msg.Get("params.name").Str
	want := map[string]string{"Mcp-Protocol-Version": s.version(), "Mcp-Session-Id": "session"}
	if s.Protocol == stateless {
		want = map[string]string{"Mcp-Protocol-Version": stateless, "Mcp-Method": method, "Mcp-Name": name}
		for _, t := range s.Tools {
			for param, schema := range gjson.GetBytes(t.Schema, "properties").Map() {
				if header := schema.Get("x-mcp-header").Str; header != "" && t.Name == name {
					want["Mcp-Param-"+header] = msg.Get("params.arguments." + param).String()
				}
			}
		}
	} else if method == "initialize" {
		return ""
	}
	for header, value := range want {
		if r.Header.Get(header) != value {
			return header
		}
	}
	return ""
}

func (s *server) servePost(w http.ResponseWriter, r *http.Request, msg gjson.Result) {
	if msg.Get("method").Str == "initialize" {
		w.Header().Set("Mcp-Session-Id", "session")
	}
	switch write := s.handle(msg); {
	case !msg.Get("id").Exists() || !msg.Get("method").Exists():
		w.WriteHeader(http.StatusAccepted)
	case write == nil:
		<-r.Context().Done()
	case s.HTTP == "stream":
		w.Header().Set("Content-Type", "text/event-stream")
		event(w, "message", write)
	default:
		w.Header().Set("Content-Type", "application/json")
		write(w)
	}
}

func (s *server) serveSSE(w http.ResponseWriter, r *http.Request, msg gjson.Result) {
	if stream, ok := s.streams.Load(r.URL.Query().Get("session")); ok {
		if write := s.handle(msg); write != nil {
			stream.(chan answer) <- write
		}
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if r.Method != http.MethodGet {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	session, stream := rand.Text(), make(chan answer, 16)
	s.streams.Store(session, stream)
	defer s.streams.Delete(session)
	w.Header().Set("Content-Type", "text/event-stream")
	event(w, "endpoint", func(w io.Writer) { fmt.Fprint(w, "/messages?session=", session) })
	for {
		select {
		case write := <-stream:
			event(w, "message", write)
		case <-r.Context().Done():
			return
		}
	}
}

func event(w http.ResponseWriter, name string, write answer) {
	fmt.Fprintf(w, "event: %s\ndata: ", name)
	write(w)
	fmt.Fprint(w, "\n\n")
	_ = http.NewResponseController(w).Flush()
}
