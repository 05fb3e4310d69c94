package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"toolhone/internal/proc"
)

// stdio is a connection over a child's pipes. Unlike the SDK's, it takes
// a line that is no message for a log line, and gives up on a child that does not read.
type stdio struct {
	session  *session
	from, to *os.File
	lines    *bufio.Reader
	queue    []jsonrpc.Message
	writing  sync.Mutex
}

func (s *session) startStdio(life context.Context, cmd *exec.Cmd) (mcp.Transport, error) {
	stdin, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	from, stdout, err := os.Pipe()
	if err != nil {
		to.Close()
		return nil, err
	}
	defer stdout.Close()
	c := &stdio{session: s, from: from, to: to, lines: bufio.NewReaderSize(from, 16<<10)}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &s.tail
	if s.process, err = proc.Start(life, cmd); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *stdio) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *stdio) SessionID() string                               { return "" }
func (c *stdio) Close() error                                    { return errors.Join(c.to.Close(), c.from.Close()) }

func (c *stdio) Write(ctx context.Context, msg jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(c.to.SetWriteDeadline(time.Now()), os.ErrNoDeadline) {
			c.session.process.Kill() // pipes on Windows have no deadlines
		}
	})
	_, err = c.to.Write(append(data, '\n'))
	if !stop() {
		// The message may have gone out, but the deadline would fail the next one.
		return ctx.Err()
	}
	return err
}

func (c *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for len(c.queue) == 0 {
		line, err := c.readLine()
		if c.queue = decodeLine(line); len(c.queue) == 0 {
			_, _ = c.session.tail.Write(line)
			if err != nil {
				return nil, err
			}
		}
	}
	msg := c.queue[0]
	c.queue[0], c.queue = nil, c.queue[1:]
	return msg, nil
}

// readLine holds no more than MaxMessage, however long the line is.
func (c *stdio) readLine() ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := c.lines.ReadSlice('\n')
		if size += len(part); size > MaxMessage {
			c.session.tooLarge.Store(true)
			return nil, errTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(parts, part), nil), err
		}
		parts = append(parts, bytes.Clone(part))
	}
}

// decodeLine returns the message or batch that a line holds, or nothing.
func decodeLine(line []byte) []jsonrpc.Message {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if bytes.HasPrefix(line, []byte("{")) {
		if msg, err := jsonrpc.DecodeMessage(line); err == nil {
			return []jsonrpc.Message{msg}
		}
	}
	var batch []jsonrpc.Message
	if bytes.HasPrefix(line, []byte("[")) && gjson.ValidBytes(line) {
		for _, item := range gjson.ParseBytes(line).Array() {
			if msg, err := jsonrpc.DecodeMessage([]byte(item.Raw)); err == nil {
				batch = append(batch, msg)
			}
		}
	}
	return batch
}
