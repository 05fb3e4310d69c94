package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const maxErrorBody = 64 << 10

// A webClient carries one session's HTTP requests. It adds the suite's headers,
// bounds the answers, and keeps the last failure, which the SDK reduces to a few words.
type webClient struct {
	session   *session
	origin    *url.URL
	headers   http.Header
	transport *http.Transport
	last      atomic.Pointer[httpFailure]
	closed    atomic.Bool
}

type httpFailure struct {
	status  int
	refusal *jsonrpc.Error
}

func newWebClient(s *session, origin *url.URL) *webClient {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	return &webClient{session: s, origin: origin, headers: http.Header{}, transport: transport}
}

func (w *webClient) client() *http.Client { return &http.Client{Transport: w} }

func (w *webClient) RoundTrip(req *http.Request) (*http.Response, error) {
	if w.closed.Load() {
		return nil, errClosed
	}
	req = req.Clone(req.Context())
	// A redirect, or an SSE endpoint, may lead to a host that the credentials are not for.
	if req.URL.Scheme == w.origin.Scheme && req.URL.Host == w.origin.Host {
		maps.Copy(req.Header, w.headers)
	}
	if version := w.session.tap.negotiated(); version != "" {
		req.Header.Set("Mcp-Protocol-Version", version)
	}
	w.last.Store(nil)
	resp, err := w.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= 400 {
		w.noteFailure(resp)
	} else {
		stream := strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream")
		resp.Body = &boundedBody{ReadCloser: resp.Body, stream: stream, tooLarge: &w.session.tooLarge}
	}
	return resp, nil
}

func (w *webClient) noteFailure(resp *http.Response) {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	failure := &httpFailure{status: resp.StatusCode}
	msg, _ := jsonrpc.DecodeMessage(body)
	// Only an answer to the request itself is the server's verdict on it. A lost session has no id.
	if reply, ok := msg.(*jsonrpc.Response); ok && reply.ID.IsValid() && w.aboutRequest(failure) {
		errors.As(reply.Error, &failure.refusal)
	}
	w.last.Store(failure)
}

func (w *webClient) aboutRequest(f *httpFailure) bool {
	return f != nil && slices.Contains([]int{400, 404, 405, 406, 415, 422}, f.status)
}

// rebuffed reports whether the server refused the form of the last request.
func (w *webClient) rebuffed() bool { return w.aboutRequest(w.last.Load()) }

func (w *webClient) refusal() *jsonrpc.Error {
	if f := w.last.Load(); f != nil {
		return f.refusal
	}
	return nil
}

// failure describes the last request's HTTP error, if it had one.
func (w *webClient) failure() error {
	f := w.last.Load()
	if f == nil {
		return nil
	}
	hint := ""
	switch f.status {
	case http.StatusUnauthorized, http.StatusForbidden:
		hint = "; check the credentials in server.headers"
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		hint = "; check the path in server.url"
	}
	return fmt.Errorf("it answered HTTP %d %s%s", f.status, http.StatusText(f.status), hint)
}

func (w *webClient) close() {
	w.closed.Store(true)
	w.transport.CloseIdleConnections()
}

// boundedBody fails after MaxMessage bytes: of the body, or of one line in an event stream.
type boundedBody struct {
	io.ReadCloser
	stream   bool
	size     int
	tooLarge *atomic.Bool
}

func (b *boundedBody) Read(p []byte) (int, error) {
	if b.size > MaxMessage {
		b.tooLarge.Store(true)
		return 0, errTooLarge
	}
	n, err := b.ReadCloser.Read(p)
	b.size += n
	if i := bytes.LastIndexByte(p[:n], '\n'); b.stream && i >= 0 {
		b.size = n - i
	}
	return n, err
}
