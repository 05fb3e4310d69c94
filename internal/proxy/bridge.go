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
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"toolhone/internal/toolset"
)

// lingerTime limits the wait for replies once the client has closed its end.
const lingerTime = time.Minute

var errSessionLost = errors.New("the server has ended the session; start the proxy again")

// A bridge carries a stdio client's messages to a streamable HTTP server.
type bridge struct {
	Options
	editor *editor
	client *http.Client
	stop   context.CancelCauseFunc
	// exchanges counts the requests whose replies are worth waiting for at the end.
	exchanges sync.WaitGroup
	writing   sync.Mutex

	mu               sync.Mutex
	session, version string
	stateless        bool
	// schemas holds the listed tools that want arguments in headers.
	schemas map[string][]byte
	// open holds the unanswered requests by id.
	open map[string]*exchange
}

// An exchange is one line from the client and the answers to it.
type exchange struct {
	body   []byte
	first  gjson.Result
	method string
	// ids are those of the line's requests.
	ids    []gjson.Result
	cancel context.CancelFunc
}

func serveURL(parent context.Context, o Options, e *editor, signals <-chan os.Signal) (int, error) {
	if u, err := url.Parse(o.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return failed, errors.New("--url is not an HTTP address; write it like https://example.com/mcp")
	}
	var err error
	if o.Headers, err = expandHeaders(o.Headers); err != nil {
		return failed, err
	}
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	b := &bridge{Options: o, editor: e, client: newClient(), stop: stop, schemas: map[string][]byte{}, open: map[string]*exchange{}}
	e.onTool = b.noteTool
	defer b.client.CloseIdleConnections()
	defer b.endSession(ctx)
	go b.readClient(ctx)
	var sig os.Signal
	select {
	case sig = <-signals:
	case <-ctx.Done():
		if cause := context.Cause(ctx); errors.Is(cause, errSessionLost) {
			return failed, cause
		} else if parent.Err() == nil {
			return 0, nil
		}
		select {
		case sig = <-signals:
		case <-time.After(signalLag):
			sig = syscall.SIGTERM
		}
	}
	stop(nil)
	number, _ := sig.(syscall.Signal)
	return 128 + int(number), nil
}

func (b *bridge) readClient(ctx context.Context) {
	defer b.stop(nil)
	r := bufio.NewReaderSize(b.Stdin, bufferSize)
	for err := error(nil); err == nil && ctx.Err() == nil; {
		var line []byte
		line, err = readLine(r)
		if line = bytes.TrimRight(line, "\r\n"); len(bytes.TrimSpace(line)) > 0 {
			b.send(ctx, bytes.Clone(line))
		}
	}
	defer time.AfterFunc(lingerTime, func() { b.stop(nil) }).Stop()
	b.exchanges.Wait()
}

// send posts one line. Requests overlap; the handshake and notifications keep their place in the order.
func (b *bridge) send(life context.Context, line []byte) {
	b.editor.fromClient(line)
	ctx, cancel := context.WithCancel(life)
	x := &exchange{body: line, first: gjson.ParseBytes(line), cancel: cancel}
	x.method = x.first.Get("method").Str
	b.mu.Lock()
	for _, msg := range messages(line) {
		if id := msg.Get("id"); idKey(id) != "" && msg.Get("method").Exists() {
			x.ids, b.open[idKey(id)] = append(x.ids, id), x
		}
	}
	b.stateless = b.stateless && x.method != "initialize" || x.first.Get(versionPath).Exists()
	stateless := b.stateless
	b.mu.Unlock()
	switch {
	case x.method == "notifications/cancelled":
		// Without sessions, hanging up is the only way to cancel.
		if !stateless {
			b.exchange(ctx, x)
		}
		cancel()
		if victim := b.take(x.first.Get("params.requestId")); victim != nil && len(victim.ids) == 1 {
			victim.cancel()
		}
	case x.method == "subscriptions/listen":
		go b.exchange(ctx, x)
	case len(x.ids) > 0 && x.method != "initialize":
		b.exchanges.Go(func() { b.exchange(ctx, x) })
	default:
		if b.exchange(ctx, x); x.method == "notifications/initialized" {
			go b.listen(life)
		}
	}
}

// exchange sees to it that each request gets a reply, so that the client never waits in vain.
func (b *bridge) exchange(ctx context.Context, x *exchange) {
	defer x.cancel()
	err := b.post(ctx, x)
	if ctx.Err() != nil || err == nil && !b.due(x) {
		return
	}
	if err == nil {
		err = errors.New("the server closed the connection without an answer")
	}
	if len(x.ids) == 0 {
		b.editor.warn("%v", err)
	}
	for _, id := range x.ids {
		if b.take(id) != nil {
			text := toolset.Quote("toolhone proxy: " + err.Error())
			b.deliver(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32000,"message":%s}}`, id.Raw, text))
		}
	}
	if errors.Is(err, errSessionLost) {
		b.stop(err)
	}
}

// take closes the request with this id, and returns its exchange if it was open.
func (b *bridge) take(id gjson.Result) *exchange {
	b.mu.Lock()
	defer b.mu.Unlock()
	x := b.open[idKey(id)]
	delete(b.open, idKey(id))
	return x
}

// due reports whether one of x's requests is still unanswered.
func (b *bridge) due(x *exchange) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range x.ids {
		if b.open[idKey(id)] == x {
			return true
		}
	}
	return false
}

// deliver gives the client one message, on one line. In JSON a line break is only ever white space.
func (b *bridge) deliver(data []byte) {
	if data = bytes.Trim(data, "\r\n"); len(data) == 0 {
		return
	}
	for i, c := range data {
		if c == '\n' || c == '\r' {
			data[i] = ' '
		}
	}
	b.writing.Lock()
	defer b.writing.Unlock()
	for _, msg := range messages(data) {
		if msg.Get("method").Exists() {
			continue
		}
		if x := b.take(msg.Get("id")); x != nil && x.method == "initialize" {
			b.mu.Lock()
			b.version = msg.Get("result.protocolVersion").Str
			b.mu.Unlock()
		}
	}
	if _, err := b.Stdout.Write(append(b.editor.fromServer(data), '\n')); err != nil {
		b.stop(io.EOF)
	}
}
