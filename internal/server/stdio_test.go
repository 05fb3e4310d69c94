package server

import (
	"context"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A write that is called off spoils the pipe. If it reported success, the next call would look like a crash.
func TestCalledOffWriteIsAnError(t *testing.T) {
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	c := &stdio{from: from, to: to}
	defer c.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := c.Write(ctx, &jsonrpc.Request{Method: "notifications/initialized"}); err == nil {
		t.Error("want an error")
	}
}
