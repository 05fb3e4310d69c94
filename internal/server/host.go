// Package server builds, starts, sandboxes and stops the MCP server under test.
// What the server does wrong in a call is a [toolset.Result], and the trial is scored.
// An error means that the harness broke, and nothing was measured.
// Real folders and secrets appear in nothing that a model sees.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"toolhone/internal/proc"
	"toolhone/internal/suite"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
)

// The limits on a server.
const (
	// DefaultTimeout limits one tool call where the suite sets no timeout.
	DefaultTimeout = 60 * time.Second
	// DefaultStartTimeout limits a setup, and a start through to the tool list. A launcher may have to download first.
	DefaultStartTimeout = 2 * time.Minute
	// MaxMessage limits one message from the server, in bytes.
	MaxMessage = 16 << 20
	// MaxText limits the text of one result as the model sees it, in bytes.
	MaxText = 50_000
)

// Options adjust how a suite's server is run.
type Options struct {
	// Root is where commands run, and where a relative command is found. Empty means the current folder.
	Root string
	// Setup replaces the suite's own setup.
	Setup string
	// Secrets are model keys. No variable that holds one reaches the server.
	Secrets []string
	// StartTimeout replaces DefaultStartTimeout.
	StartTimeout time.Duration
}

// A StartError says that the server could not be made ready.
type StartError struct {
	// File is the suite. Stage is "settings", "build", "setup" or "start".
	File, Stage string
	Err         error
}

func (e *StartError) Error() string {
	if e.File == "" {
		return e.Err.Error()
	}
	return e.File + ": " + e.Err.Error()
}

func (e *StartError) Unwrap() error { return e.Err }

// A Host is a built server, ready to be started for trials. It is safe for concurrent use.
type Host struct {
	suite *suite.Suite
	*settings
	setup setup
	tools toolset.Set
	// live holds the tools that really run, unless a scenario cans them.
	live map[string]bool
	// dialect is what worked at the first start.
	dialect dialect

	// temp holds every sandbox.
	temp  string
	count atomic.Int64
	idle  chan *instance

	// life ends at Close, and every process with it.
	life    context.Context
	end     context.CancelFunc
	mu      sync.Mutex
	work    sync.WaitGroup
	unwatch func()
}

// Open builds the server, starts it once and lists its tools. The context covers only that; the caller must Close the host.
func Open(ctx context.Context, s *suite.Suite, o Options) (*Host, error) {
	h := &Host{suite: s, settings: new(settings), idle: make(chan *instance, maxIdle), unwatch: func() {}}
	h.life, h.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := h.open(ctx, o); err != nil {
		h.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return h, nil
}

func (h *Host) open(ctx context.Context, o Options) (err error) {
	config := h.suite.Server
	reachable := config.Command != "" || config.URL != ""
	if config.Tools != "" {
		if h.tools, err = readTools(config.Tools); err != nil {
			return h.failed("settings", fmt.Errorf("server.tools: %w", err))
		}
		if !reachable || len(h.liveTools()) == 0 {
			return nil
		}
	} else if !reachable {
		return h.failed("settings", errors.New("no server is named; set server.command, server.url or server.tools"))
	}
	if err := h.configure(o); err != nil {
		return h.failed("settings", err)
	}
	h.unwatch = proc.Expect()
	if config.Build != "" {
		if err := proc.Shell(ctx, h.root, config.Build, h.scriptEnv(nil)); err != nil {
			return h.failed("build", fmt.Errorf("the build (%s) failed: %w", config.Build, err))
		}
	}
	return h.survey(ctx)
}

func (h *Host) configure(o Options) (err error) {
	if h.setup, err = findSetup(h.suite, o); err != nil {
		return err
	}
	if err := h.load(h.suite.Server, o, h.setup.text); err != nil {
		return err
	}
	if h.temp, err = os.MkdirTemp("", "toolhone-"); err != nil {
		return err
	}
	// Servers print resolved paths, so hand out no others.
	h.temp = resolved(h.temp)
	return nil
}

// sharedStart keeps apart the first starts of hosts that share a port or state, such as base and head.
// Their caller cannot, since it learns of that only from [Host.Serial].
var sharedStart sync.Mutex

// survey starts the server for the first time and reads its tools.
func (h *Host) survey(ctx context.Context) error {
	if h.sharing() != "" {
		sharedStart.Lock()
		defer sharedStart.Unlock()
	}
	in, err := h.newInstance(ctx, h.probe)
	if err != nil {
		return err
	}
	if h.suite.Server.Tools == "" {
		ctx, cancel := context.WithTimeout(ctx, h.startTimeout)
		defer cancel()
		tools, err := in.session.listTools(ctx)
		if err != nil {
			err = in.session.explain(fmt.Errorf("the server did not list its tools: %w", err))
			in.close()
			return h.failed("start", err)
		}
		h.tools = in.view.showTools(tools)
	}
	h.live = h.liveTools()
	h.release(in)
	return nil
}

func (h *Host) liveTools() map[string]bool {
	live := map[string]bool{}
	for _, t := range h.tools.Tools {
		_, canned := h.suite.Results[t.Name]
		if !canned && h.suite.Execute != suite.ExecuteNone && (h.suite.Execute != suite.ExecuteReadOnly || t.Annotations.ReadOnly) {
			live[t.Name] = true
		}
	}
	return live
}

func readTools(path string) (toolset.Set, error) {
	data, err := textfile.Read(path, MaxMessage)
	if err != nil {
		return toolset.Set{}, err
	}
	set, err := toolset.Parse(data)
	if err != nil {
		return set, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

// failed drops err's chain, which holds the secrets that the message is cleared of.
func (h *Host) failed(stage string, err error) error {
	return &StartError{File: h.suite.File, Stage: stage, Err: errors.New(h.redact(err.Error()))}
}

// Tools returns the tools as the server lists them, with no overrides.
func (h *Host) Tools() toolset.Set { return h.tools }

// Serial says why trials must run one at a time, and how to go faster. It is empty where they need not.
func (h *Host) Serial() (why string) {
	if len(h.live) == 0 {
		return ""
	}
	return h.sharing()
}

func (h *Host) sharing() string {
	switch {
	case h.setup.text != "" && h.command == "":
		return "every trial shares the server at server.url, and its setup resets it; to go faster, have the suite start a server for each trial with server.command and {{port}}"
	case h.setup.text != "" && !h.setup.sandboxed:
		return h.setup.name + " resets state that trials share; to go faster, keep that state in {{sandbox}}, in both the setup and the server's settings"
	case h.fixedPort():
		return "the server listens on a fixed port; to go faster, write {{port}} in server.url and in the server's arguments"
	}
	return ""
}

// spawn runs f in the background for Close to wait on. It reports false once the host is closed.
func (h *Host) spawn(f func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return false
	}
	h.work.Go(f)
	return true
}

// Close kills every process that the host started and removes the sandboxes.
func (h *Host) Close() {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.work.Wait()
	var closing sync.WaitGroup
	for in := h.takeIdle(); in != nil; in = h.takeIdle() {
		closing.Go(in.close)
	}
	closing.Wait()
	if h.temp != "" {
		_ = remove(h.temp)
	}
	h.unwatch()
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
