package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolhone/internal/proc"
	"toolhone/internal/suite"
)

// startWeb returns a transport to the suite's URL, first starting the server there if the suite says how.
func (s *session) startWeb(ctx context.Context, h *Host, dir string, d dialect) (_ mcp.Transport, err error) {
	var port string
	if strings.Contains(h.url, portPlaceholder) {
		if port, err = reservePort(); err != nil {
			return nil, err
		}
		s.closePort = func() { ports.Delete(port) }
	}
	fill := strings.NewReplacer(suite.Placeholder, dir, portPlaceholder, port)
	endpoint, err := url.Parse(fill.Replace(h.url))
	if err != nil {
		return nil, err
	}
	if h.command != "" {
		if err := s.startListener(ctx, h, fill, endpoint); err != nil {
			return nil, err
		}
	}
	s.web = newWebClient(s, endpoint)
	for name, value := range h.headers {
		s.web.headers.Set(name, fill.Replace(value))
	}
	// The SDK's own limit lies above ours, so that ours is the one reported.
	if d.sse {
		return &mcp.SSEClientTransport{Endpoint: endpoint.String(), HTTPClient: s.web.client(), MaxEventSize: 2 * MaxMessage}, nil
	}
	s.tap.keepLists = d.version >= statelessVersion
	return &mcp.StreamableClientTransport{
		Endpoint: endpoint.String(), HTTPClient: s.web.client(), MaxEventSize: 2 * MaxMessage, MaxRetries: 1, DisableStandaloneSSE: true,
	}, nil
}

// startListener starts an HTTP server and waits until it accepts connections.
func (s *session) startListener(ctx context.Context, h *Host, fill *strings.Replacer, endpoint *url.URL) (err error) {
	address := net.JoinHostPort(endpoint.Hostname(), cmp.Or(endpoint.Port(), endpoint.Scheme))
	// The last trial's server may take a moment to let go of the port.
	for patience := time.Now().Add(exitGrace); h.fixedPort() && listening(ctx, address); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(patience) {
			return fmt.Errorf("another program is listening on %s, and would be measured in its place; stop it, or use {{port}}", address)
		}
	}
	cmd := h.serverCommand(fill)
	cmd.Stdout, cmd.Stderr = &s.tail, &s.tail
	if s.process, err = proc.Start(h.life, cmd); err != nil {
		return err
	}
	for pause := 2 * time.Millisecond; !listening(ctx, address); pause = min(2*pause, 25*time.Millisecond) {
		select {
		case <-s.process.Done():
			return s.cause(ctx, errors.New("it exited"))
		case <-ctx.Done():
			return fmt.Errorf("nothing was listening on %s after %v; check that server.url and the server agree on the port", address, h.startTimeout)
		case <-time.After(pause):
		}
	}
	return nil
}

func listening(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	if err != nil {
		return false
	}
	defer conn.Close()
	// Dialling a free local port can connect a socket to itself.
	return conn.LocalAddr().String() != conn.RemoteAddr().String()
}

// ports holds the ports given to servers. The system would hand one out again before its server has bound it.
var ports sync.Map

func reservePort() (string, error) {
	for range 100 {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		port := strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
		l.Close()
		if _, taken := ports.LoadOrStore(port, true); !taken {
			return port, nil
		}
	}
	return "", errors.New("no free port was found")
}
