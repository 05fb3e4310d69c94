package server

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// emptyCursor stands for the cursor "", which is valid but which the SDK would leave out.
const emptyCursor = "\x00empty"

// A tap sits between the SDK and its transport and keeps each answer's bytes. The SDK's own
// decoding loses key order and large integers, drops tools and refuses unknown content.
// It follows one request at a time.
type tap struct {
	mcp.Connection
	transport mcp.Transport
	// keepLists lets the SDK read tool lists too.
	keepLists bool
	ended     atomic.Bool

	mu      sync.Mutex
	request *jsonrpc.Request
	result  json.RawMessage
	refused *jsonrpc.Error
	// version is the negotiated revision. Wrapping hides it from the SDK's HTTP transport.
	version string
}

func (t *tap) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	t.Connection = conn
	return t, nil
}

func (t *tap) Write(ctx context.Context, msg jsonrpc.Message) error {
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() {
		if req.Method == "tools/list" && gjson.GetBytes(req.Params, "cursor").Str == emptyCursor {
			req.Params, _ = sjson.SetBytes(req.Params, "cursor", "")
		}
		t.mu.Lock()
		t.request, t.result, t.refused = req, nil, nil
		t.mu.Unlock()
	}
	return t.Connection.Write(ctx, msg)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := t.Connection.Read(ctx)
	if err != nil {
		t.ended.Store(true)
	} else if reply, ok := msg.(*jsonrpc.Response); ok {
		t.keep(reply)
	}
	return msg, err
}

func (t *tap) keep(reply *jsonrpc.Response) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.request == nil || reply.ID != t.request.ID {
		return
	}
	if reply.Error != nil {
		errors.As(reply.Error, &t.refused)
		return
	}
	t.result = reply.Result
	switch method := t.request.Method; {
	case method == "initialize":
		t.version = gjson.GetBytes(reply.Result, "protocolVersion").Str
	case method == "tools/list" && !t.keepLists:
		reply.Result = json.RawMessage(`{"tools":[]}`)
	case method == "tools/call" && !asksForInput(reply.Result):
		reply.Result = json.RawMessage(`{"content":[]}`)
	}
}

func asksForInput(result []byte) bool {
	return gjson.GetBytes(result, "resultType").Str == "input_required"
}

// capture returns the raw result of the last request that send makes, or nil if none came.
func (t *tap) capture(send func() error) (json.RawMessage, error) {
	t.mu.Lock()
	t.request, t.refused = nil, nil
	t.mu.Unlock()
	err := send()
	t.mu.Lock()
	defer t.mu.Unlock()
	result := t.result
	t.request, t.result = nil, nil
	return result, err
}

func (t *tap) refusal() *jsonrpc.Error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.refused
}

func (t *tap) negotiated() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.version
}
