package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"
)

const (
	// grace is how long a request that has been sent may still finish after its caller has left.
	grace = 3 * time.Second
	// maxReply is far more than any reply cap allows.
	maxReply = 16 << 20
)

// A link carries single requests to one endpoint.
type link struct {
	options        []option.RequestOption
	timeout, grace time.Duration
	secrets        []string
}

// A response is what came back, read to its end.
type response struct {
	status int
	header http.Header
	body   []byte
}

func newLink(c Config, r route, s settings) *link {
	l := &link{grace: grace, timeout: 2*time.Minute + time.Duration(s.MaxTokens)*20*time.Millisecond}
	if r.local {
		l.timeout = 15 * time.Minute
	}
	l.options = []option.RequestOption{
		option.WithBaseURL(r.address() + "/"),
		option.WithMaxRetries(0),
		option.WithHeader("User-Agent", "toolhone"),
		option.WithMiddleware(limitReply),
		option.WithHTTPClient(&http.Client{
			Transport:     cmp.Or(c.Transport, newTransport()),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}),
	}
	if r.key != "" && r.provider.name == "azure" {
		l.options = append(l.options, option.WithHeader("Api-Key", r.key))
	} else if r.key != "" {
		l.options = append(l.options, option.WithAPIKey(r.key))
	}
	l.secrets = append(Secrets(c.Getenv), r.key)
	for name, values := range r.url.Query() {
		l.options = append(l.options, option.WithQuery(name, values[0]))
		if name != "api-version" {
			l.secrets = append(l.secrets, values[0])
		}
	}
	slices.SortFunc(l.secrets, func(a, b string) int { return len(b) - len(a) }) // One may hold another.
	return l
}

func newTransport() http.RoundTripper {
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	t := standard.Clone()
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 256, 256
	return t
}

// limitReply bounds what the SDK reads of an error, too.
func limitReply(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err == nil {
		res.Body = http.MaxBytesReader(nil, res.Body, maxReply)
	}
	return res, err
}

// do sends one request; a nil body makes it a GET. An error means that no whole response came.
func (l *link) do(caller context.Context, path string, body []byte) (response, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(caller), l.timeout)
	defer cancel()
	defer context.AfterFunc(caller, func() { time.AfterFunc(l.grace, cancel) })()

	// openai.NewClient would add OpenAI's key and headers from the environment, whatever the host.
	var sdk openai.Client
	var res *http.Response
	var err error
	if body == nil {
		err = sdk.Get(ctx, path, nil, &res, l.options...)
	} else {
		err = sdk.Post(ctx, path, body, &res, l.options...)
	}
	if res == nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // without the URL
		}
		return response{}, err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	if err != nil && res.StatusCode < 400 {
		return response{}, fmt.Errorf("reading the reply: %w", err)
	}
	for _, secret := range l.secrets {
		// A short key is a placeholder such as "ollama", which a model may well say.
		if len(secret) >= 16 && bytes.Contains(data, []byte(secret)) {
			data = bytes.ReplaceAll(data, []byte(secret), []byte("***"))
		}
	}
	return response{res.StatusCode, res.Header, bytes.ToValidUTF8(data, []byte("\uFFFD"))}, nil
}

// clean makes a provider's words fit to show: no keys, no control characters, one short line.
func (l *link) clean(text string) string {
	for _, secret := range l.secrets {
		if len(secret) >= 4 {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if len(text) > 400 {
		text = strings.ToValidUTF8(text[:400], "") + "…"
	}
	return strings.TrimSuffix(text, ".")
}
