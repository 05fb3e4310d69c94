package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// maxResumes limits the attempts in a row to pick a stream up again that bring nothing new.
	maxResumes   = 5
	defaultRetry = time.Second
	drainTime    = 100 * time.Millisecond
	farewellTime = 2 * time.Second
	maxErrorBody = 1 << 20
)

func newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute},
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if first := via[0].URL; req.URL.Scheme != first.Scheme || req.URL.Host != first.Host || len(via) >= 10 {
				return fmt.Errorf("it redirects to %s://%s, which the headers are not meant for; give the final address as --url", req.URL.Scheme, req.URL.Host)
			}
			return nil
		},
	}
}

func (b *bridge) request(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, b.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	resp, err := b.client.Do(req)
	if withURL := new(url.Error); errors.As(err, &withURL) {
		return nil, fmt.Errorf("cannot reach the server: %w", withURL.Err) // the URL may hold a key
	}
	return resp, err
}

func (b *bridge) post(ctx context.Context, x *exchange) error {
	header := b.postHeader(x)
	resp, err := b.request(ctx, http.MethodPost, header, x.body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 300 {
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
		if len(x.ids) > 0 && gjson.ValidBytes(body) && idKey(gjson.GetBytes(body, "id")) == idKey(x.ids[0]) {
			b.deliver(body)
			return nil
		}
		if resp.StatusCode == http.StatusNotFound && header.Get(sessionHeader) != "" {
			return errSessionLost
		}
		return errors.New(strings.TrimSpace("the server answered HTTP " + resp.Status + " " + gjson.GetBytes(body, "error.message").Str))
	}
	if x.method == "initialize" {
		b.mu.Lock()
		b.session = resp.Header.Get(sessionHeader)
		b.mu.Unlock()
	}
	if isStream(resp) && len(x.ids) > 0 {
		s := &stream{retry: defaultRetry, wanted: func() bool { return b.due(x) }}
		if b.readEvents(resp.Body, s); s.lastID != "" {
			b.resume(ctx, s)
		}
		// A connection can be used again only once its stream has ended.
		defer time.AfterFunc(drainTime, x.cancel).Stop()
		_, _ = io.Copy(io.Discard, resp.Body)
		return nil
	}
	if resp.StatusCode == http.StatusAccepted || isStream(resp) {
		return nil
	}
	body, err := io.ReadAll(resp.Body)
	if gjson.ValidBytes(body) && (len(x.ids) > 0 || gjson.GetBytes(body, "jsonrpc").Exists()) {
		b.deliver(body)
	} else if err == nil && len(x.ids) > 0 {
		return errors.New("the server's answer is not JSON; check --url")
	}
	return err
}

func isStream(resp *http.Response) bool {
	return resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream")
}

// A stream is a series of events that may span connections.
type stream struct {
	lastID string
	retry  time.Duration
	wanted func() bool
}

// listen carries the requests and notifications that the server sends of its own accord.
func (b *bridge) listen(ctx context.Context) {
	s := &stream{retry: defaultRetry, wanted: func() bool { return true }}
	if _, offered := b.get(ctx, s); offered {
		b.resume(ctx, s)
	}
}

// resume connects to a stream again for as long as it is wanted and offered.
func (b *bridge) resume(ctx context.Context, s *stream) {
	for misses := 0; misses < maxResumes && s.wanted(); misses++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.retry):
		}
		if alive, offered := b.get(ctx, s); !offered {
			return
		} else if alive {
			misses = -1
		}
	}
}

// get reads one connection of a stream. It was alive if it brought a new event or stayed open for a while.
func (b *bridge) get(ctx context.Context, s *stream) (alive, offered bool) {
	header, before, start := b.header(), s.lastID, time.Now()
	header.Set("Accept", "text/event-stream")
	if s.lastID != "" {
		header.Set("Last-Event-ID", s.lastID)
	}
	resp, err := b.request(ctx, http.MethodGet, header, nil)
	if err != nil {
		return false, true
	}
	defer resp.Body.Close()
	if !isStream(resp) {
		return false, resp.StatusCode >= 500 || resp.StatusCode == http.StatusConflict
	}
	b.readEvents(resp.Body, s)
	return s.lastID != before || time.Since(start) > defaultRetry, true
}

func (b *bridge) readEvents(body io.Reader, s *stream) {
	r := bufio.NewReader(body)
	var data []byte
	kind, id := "", s.lastID
	for s.wanted() {
		line, err := readLine(r)
		if err != nil {
			return
		}
		line = bytes.TrimRight(line, "\r\n")
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			data = append(append(data, value...), '\n')
		case "event":
			kind = string(value)
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				s.retry = time.Duration(ms) * time.Millisecond
			}
		}
		if len(line) == 0 {
			if kind == "" || kind == "message" {
				b.deliver(data)
			}
			data, kind, s.lastID = nil, "", id
		}
	}
}

// endSession tells the server that it can forget us.
func (b *bridge) endSession(ctx context.Context) {
	header := b.header()
	if header.Get(sessionHeader) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer cancel()
	if resp, err := b.request(ctx, http.MethodDelete, header, nil); err == nil {
		resp.Body.Close()
	}
}
