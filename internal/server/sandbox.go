package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// NeutralResult answers a call that is not executed and has no canned result.
// It gives the model no reason to try again.
const NeutralResult = "The call succeeded. There is no further output."

var errClosed = errors.New("the sandbox is closed")

// A Sandbox is one trial's folder and server. Its calls run one at a time.
type Sandbox struct {
	host   *Host
	canned map[string]suite.Canned
	// life ends with the trial.
	life context.Context
	end  context.CancelFunc

	once sync.Once
	// ready is closed once in or err is set, and gone once the instance is released.
	ready, gone chan struct{}
	in          *instance
	err         error

	mu    sync.Mutex
	fault toolset.Result
}

// Begin returns at once. The sandbox is prepared and the server started in the background,
// or only on demand where the scenario expects no call that really runs.
func (h *Host) Begin(ctx context.Context, sc suite.Scenario) *Sandbox {
	b := &Sandbox{host: h, canned: sc.Results, ready: make(chan struct{}), gone: make(chan struct{})}
	b.life, b.end = context.WithCancel(ctx)
	if slices.ContainsFunc(sc.Expect, func(e suite.Expect) bool { return slices.ContainsFunc(e.Tools, b.runs) }) {
		b.once.Do(b.start)
	}
	return b
}

func (b *Sandbox) runs(tool string) bool {
	_, canned := b.canned[tool]
	return b.host.live[tool] && !canned
}

func (b *Sandbox) start() {
	if !b.host.spawn(b.hold) {
		b.abandon()
	}
}

func (b *Sandbox) abandon() {
	b.err = errClosed
	close(b.ready)
	close(b.gone)
}

// hold owns the instance from its start to the end of the trial.
func (b *Sandbox) hold() {
	defer close(b.gone)
	defer context.AfterFunc(b.host.life, b.end)()
	b.in, b.err = b.host.acquire(b.life)
	close(b.ready)
	if b.err != nil {
		return
	}
	<-b.life.Done()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.host.release(b.in)
}

// Call runs a tool, waiting for the server to start if need be.
// After a fault, every call that would reach the server returns that fault.
func (b *Sandbox) Call(ctx context.Context, name string, args json.RawMessage) (toolset.Result, error) {
	if _, ok := b.host.tools.Tool(name); !ok {
		return toolset.Result{Text: "Unknown tool: " + name, IsError: true}, nil
	}
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	if args[0] != '{' || !gjson.ValidBytes(args) {
		return toolset.Result{Text: "The arguments are not a JSON object.", IsError: true}, nil
	}
	if !b.runs(name) {
		return b.cannedResult(name), nil
	}
	b.once.Do(b.start)
	select {
	case <-ctx.Done():
		return toolset.Result{}, ctx.Err()
	case <-b.ready:
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := cmp.Or(ctx.Err(), b.life.Err(), b.err); err != nil {
		return toolset.Result{}, err
	}
	if b.fault.Fault != "" {
		return b.fault, nil
	}
	return b.execute(ctx, name, args)
}

func (b *Sandbox) cannedResult(name string) toolset.Result {
	canned, ok := b.canned[name]
	if !ok {
		canned, ok = b.host.suite.Results[name]
	}
	if !ok {
		canned.Text = NeutralResult
	}
	return toolset.Result{Text: canned.Text, IsError: canned.IsError, Canned: true}
}

func (b *Sandbox) execute(ctx context.Context, name string, args json.RawMessage) (toolset.Result, error) {
	h, in := b.host, b.in
	if !in.used && in.session.dead() {
		return toolset.Result{}, h.failed("start", in.session.explain(errors.New("the server stopped before its first call")))
	}
	in.used = true
	callCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.life, cancel)()
	result, err := in.session.call(callCtx, name, in.view.realArgs(args), cmp.Or(h.suite.Server.Timeout, DefaultTimeout))
	if stopped := cmp.Or(ctx.Err(), b.life.Err(), h.life.Err()); stopped != nil {
		return toolset.Result{}, stopped
	}
	if err != nil {
		return toolset.Result{}, fmt.Errorf("calling %s: %s", name, h.redact(err.Error()))
	}
	result.Text, result.Fault = clip(in.view.show(result.Text)), in.view.show(result.Fault)
	b.fault = result
	return result, nil
}

// Close ends the trial. It waits for the clean-up only where the next trial needs the same state, port or process.
func (b *Sandbox) Close() {
	b.end()
	b.once.Do(b.abandon)
	if b.host.Serial() != "" || b.host.suite.Server.Reuse {
		<-b.gone
	}
}
