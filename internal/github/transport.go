package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxAttempts = 4
	// maxWait bounds the waiting for one request: a runner's minutes are paid for.
	maxWait        = 3 * time.Minute
	requestTimeout = time.Minute
	maxAnswer      = 160 << 20 // GitHub's largest blob, in base64
)

// transport signs requests and repeats those that are worth repeating.
// go-github's own handling misses status 429 and most secondary limits.
type transport struct {
	host, token string
	sleep       func(context.Context, time.Duration) error
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	var waited time.Duration
	for attempt := 1; ; attempt++ {
		resp, body, err := t.send(req)
		wait, again := time.Second<<(attempt-1), repeatable(req)
		if err == nil && resp.StatusCode < http.StatusInternalServerError {
			wait, again = rateLimit(resp, body, attempt)
		}
		if waited += wait; !again || attempt == maxAttempts || waited > maxWait {
			if err == nil {
				// Seeing this at 0, go-github would refuse the next request without sending it.
				resp.Header.Del("X-RateLimit-Remaining")
				resp.Header.Del("X-RateLimit-Reset")
			}
			return resp, err
		}
		if err := t.sleep(req.Context(), wait); err != nil {
			return nil, err
		}
	}
}

// send makes one attempt and reads the whole answer, so that a cut-off one counts as a failure.
func (t *transport) send(original *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(original.Context(), requestTimeout)
	defer cancel()
	req := original.Clone(ctx)
	if original.GetBody != nil {
		var err error
		if req.Body, err = original.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if t.token != "" && req.URL.Host == t.host { // not after a redirect to elsewhere
		req.Header.Set("Authorization", "Bearer "+t.token)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	_ = resp.Body.Close()
	if err != nil {
		return nil, nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, body, nil
}

// repeatable reports whether doing the request twice is harmless.
// A comment or a review may have been made although its answer was lost.
func repeatable(req *http.Request) bool {
	path := req.URL.Path
	return req.Method != http.MethodPost || !strings.HasSuffix(path, "/comments") && !strings.HasSuffix(path, "/reviews")
}

// rateLimit reports whether the answer is a rate limit, and how long GitHub asks to wait.
func rateLimit(resp *http.Response, body []byte, attempt int) (time.Duration, bool) {
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && resp.Header.Get("X-RateLimit-Remaining") == "0" {
		now, err := http.ParseTime(resp.Header.Get("Date")) // GitHub's clock, not the runner's
		if err != nil {
			now = time.Now()
		}
		return min(max(time.Unix(reset, 0).Sub(now), 0), time.Hour) + time.Second, true
	}
	return time.Minute << (attempt - 1), resp.StatusCode == http.StatusTooManyRequests || mentionsRateLimit(string(body))
}

func mentionsRateLimit(text string) bool {
	return strings.Contains(strings.ToLower(text), "rate limit")
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
