package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolhone/internal/suite"
)

// The protocol revisions to open with. A server answers the first with any older one that it prefers.
const (
	handshakeVersion = "2025-11-25"
	statelessVersion = "2026-07-28"
)

// A dialect is one way to talk to a server.
type dialect struct {
	version string
	// sse picks the HTTP transport of 2024.
	sse bool
}

// A rebuff is a server's refusal of a dialect, after which another is worth a try.
type rebuff struct{ error }

// probe finds the server's dialect and remembers it. The handshake comes first, against the SDK's habit:
// old servers hang or die on server/discover, while new ones refuse initialize at once.
func (h *Host) probe(ctx context.Context, dir string) (*session, error) {
	dialects := []dialect{{version: handshakeVersion}, {version: statelessVersion}, {version: handshakeVersion, sse: true}}
	if transport := h.suite.Server.Transport; h.url == "" || transport == "http" {
		dialects = dialects[:2]
	} else if transport == "sse" {
		dialects = dialects[2:]
	}
	var first error
	for _, d := range dialects {
		s, err := h.connect(ctx, dir, d)
		if err == nil {
			h.dialect = d
			return s, nil
		}
		if first == nil {
			first = err
		}
		if !errors.As(err, new(rebuff)) {
			break
		}
	}
	return nil, first
}

// connect starts the server, if it is ours to start, and opens a session.
func (h *Host) connect(ctx context.Context, dir string, d dialect) (*session, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, h.startTimeout, fmt.Errorf("it did not answer within %v", h.startTimeout))
	defer cancel()
	s := new(session)
	var err error
	if h.url == "" {
		s.tap.transport, err = s.startStdio(h.life, h.serverCommand(strings.NewReplacer(suite.Placeholder, dir)))
	} else {
		s.tap.transport, err = s.startWeb(ctx, h, dir, d)
	}
	if err == nil {
		err = s.handshake(ctx, d)
	}
	if err == nil && s.tap.keepLists && h.hasHeaderParams() {
		_, err = s.listTools(ctx) // the SDK learns from the list which arguments go into headers
	}
	// A start that was called off may have half-cancelled the session, so no later trial gets it.
	if err = cmp.Or(err, context.Cause(ctx)); err == nil {
		return s, nil
	}
	s.close()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot find server.command %q (commands run in %s); install it or build it with server.build, and put its arguments in server.args", h.command, h.root)
	}
	if h.command == "" {
		return nil, fmt.Errorf("cannot connect to %s: %w", h.suite.Server.URL, err)
	}
	return nil, s.explain(fmt.Errorf("the server (%s) did not start: %w", h.command, err))
}

func (s *session) handshake(ctx context.Context, d dialect) (err error) {
	// No capabilities: offered roots, some servers would swap their folders for ours or list other tools.
	client := mcp.NewClient(&mcp.Implementation{Name: "toolhone", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	s.client, err = client.Connect(ctx, &s.tap, &mcp.ClientSessionOptions{ProtocolVersion: d.version})
	if err == nil {
		return nil
	}
	if s.refusal(err) != nil || s.web != nil && s.web.rebuffed() {
		return rebuff{s.cause(ctx, err)}
	}
	return s.cause(ctx, err)
}

func (h *Host) hasHeaderParams() bool {
	for _, t := range h.tools.Tools {
		if strings.Contains(string(t.Schema), `"x-mcp-header"`) {
			return true
		}
	}
	return false
}
