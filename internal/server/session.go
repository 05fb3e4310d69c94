package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"toolhone/internal/proc"
	"toolhone/internal/toolset"
)

const (
	maxPages = 1000
	// exitGrace is how long a server that dropped its connection gets to exit, and so to say why.
	exitGrace = 2 * time.Second
)

var errTooLarge = fmt.Errorf("the server sent a message of more than %d MiB", MaxMessage>>20)

// A session is a connection to a server, and its process if we started it.
type session struct {
	client  *mcp.ClientSession
	tap     tap
	process *proc.Process
	tail    proc.Tail
	// web is nil on stdio.
	web *webClient
	// tooLarge is set by the transports, whose errors the SDK does not pass on intact.
	tooLarge atomic.Bool
	// spoiled says that a call ended without an answer, so the server's state is unknown.
	spoiled bool
	// closePort frees the port that the server was given.
	closePort func()
}

// listTools reads every page. A cursor that comes round again ends the list, and a tool counts once.
func (s *session) listTools(ctx context.Context) (toolset.Set, error) {
	set := toolset.Set{Instructions: s.client.InitializeResult().Instructions}
	names, cursors := map[string]bool{}, map[string]bool{}
	params := &mcp.ListToolsParams{}
	for range maxPages {
		raw, err := s.tap.capture(func() error { _, err := s.client.ListTools(ctx, params); return err })
		if refused := s.refusal(err) != nil; refused && params.Cursor == emptyCursor {
			return set, nil // this server meant "no more" by its empty cursor
		} else if raw == nil {
			return set, s.cause(ctx, err)
		}
		page, err := toolset.Parse(raw)
		if err != nil {
			return set, err
		}
		before := len(set.Tools)
		for _, t := range page.Tools {
			if !names[t.Name] {
				names[t.Name], set.Tools = true, append(set.Tools, t)
			}
		}
		next := gjson.GetBytes(raw, "nextCursor")
		if next.Type != gjson.String || cursors[next.Str] || len(page.Tools) > 0 && len(set.Tools) == before {
			return set, nil
		}
		if cursors[next.Str], params.Cursor = true, next.Str; next.Str == "" {
			params.Cursor = emptyCursor
		}
	}
	return set, fmt.Errorf("the list has more than %d pages; leave nextCursor out of the last one", maxPages)
}

// call runs one tool. It returns an error only where the fault may not be the server's.
func (s *session) call(parent context.Context, name string, args json.RawMessage, limit time.Duration) (toolset.Result, error) {
	ctx, cancel := context.WithTimeout(parent, limit)
	defer cancel()
	raw, err := s.tap.capture(func() error {
		_, err := s.client.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args})
		return err
	})
	if refusal := s.refusal(err); refusal != nil {
		text := fmt.Sprintf("MCP error %d: %s %s", refusal.Code, refusal.Message, refusal.Data)
		return toolset.Result{Text: strings.TrimSpace(text), IsError: true}, nil
	}
	if raw != nil && asksForInput(raw) && ctx.Err() == nil {
		return toolset.Result{Text: "The tool needs input from the user or the client, and none can be given.", IsError: true}, nil
	} else if raw != nil && err == nil {
		return render(raw), nil
	}
	s.spoiled = true
	switch {
	case parent.Err() != nil:
		return toolset.Result{}, parent.Err()
	case s.tooLarge.Load():
		return fault(fmt.Sprintf("%s answered with more than %d MiB", name, MaxMessage>>20)), nil
	case ctx.Err() != nil && !s.exited():
		return fault(fmt.Sprintf("%s gave no answer within %v (server.timeout)", name, limit)), nil
	case s.process == nil:
		return toolset.Result{}, s.cause(ctx, err) // a server elsewhere, or the way to it, is down
	case s.web != nil && s.web.failure() != nil:
		return fault(s.explain(fmt.Errorf("%s failed: %w", name, s.web.failure())).Error()), nil
	}
	return fault(s.explain(fmt.Errorf("%s crashed the server: %w", name, s.cause(parent, err))).Error()), nil
}

// fault keeps the logs, which differ from run to run, out of the text for the model.
func fault(why string) toolset.Result {
	return toolset.Result{Text: "The tool failed and gave no result.", IsError: true, Fault: why}
}

// refusal returns the JSON-RPC error with which the server answered, if it did.
func (s *session) refusal(err error) *jsonrpc.Error {
	if err == nil {
		return nil
	}
	if refusal := s.tap.refusal(); refusal != nil || s.web == nil {
		return refusal
	}
	return s.web.refusal()
}

// cause puts a failed request in plain words.
func (s *session) cause(ctx context.Context, err error) error {
	switch refusal := s.refusal(err); {
	case refusal != nil:
		return fmt.Errorf("it answered with error %d: %s", refusal.Code, refusal.Message)
	case s.tooLarge.Load():
		return errTooLarge
	case s.web != nil && s.web.failure() != nil:
		return s.web.failure()
	case s.process != nil && s.waitExit(ctx):
		if err := s.process.Wait(); err != nil {
			return fmt.Errorf("it exited (%w)", err)
		}
		return errors.New("it exited (exit status 0)")
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return errors.New("its answer was empty")
	}
	if withURL := new(url.Error); errors.As(err, &withURL) {
		return withURL.Err // the URL may hold a key
	}
	return err
}

func (s *session) waitExit(ctx context.Context) bool {
	select {
	case <-s.process.Done():
	case <-ctx.Done():
	case <-time.After(exitGrace):
	}
	return s.exited()
}

func (s *session) exited() bool {
	if s.process == nil {
		return false
	}
	select {
	case <-s.process.Done():
		return true
	default:
		return false
	}
}

func (s *session) dead() bool { return s.spoiled || s.tap.ended.Load() || s.exited() }

// explain adds the server's last lines to err.
func (s *session) explain(err error) error { return s.tail.Explain(err) }

// close kills: a polite stop can take seconds, and the sandbox is thrown away.
func (s *session) close() {
	if s.process != nil {
		s.process.Close()
		if s.web != nil {
			s.web.close()
		}
	}
	if s.client != nil {
		_ = s.client.Close()
	}
	if s.tap.Connection != nil {
		_ = s.tap.Close()
	}
	if s.web != nil {
		s.web.close()
	}
	if s.closePort != nil {
		s.closePort()
	}
}
