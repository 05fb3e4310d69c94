package servertest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

const stateless = "2026-07-28"

type server struct {
	Config
	dir          string
	count, pages atomic.Int64
	// streams holds the open SSE streams by session.
	streams sync.Map
}

type object = map[string]any

// An answer writes one JSON-RPC reply. Nil means silence.
type answer func(io.Writer)

func (s *server) serveStdio() error {
	in, out := bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)
	for {
		line, _ := in.ReadBytes('\n')
		if len(line) == 0 {
			return nil
		}
		if write := s.handle(gjson.ParseBytes(line)); write != nil {
			for _, noise := range s.Noise {
				fmt.Fprintln(out, noise)
			}
			write(out)
			fmt.Fprintln(out)
			if err := out.Flush(); err != nil {
				return err
			}
		}
	}
}

func (s *server) handle(msg gjson.Result) answer {
	id, method := msg.Get("id").Raw, msg.Get("method").Str
	s.log(method)
	modern := s.Protocol == stateless
	hello := object{"capabilities": object{"tools": object{}}, "instructions": s.fill(s.Instructions)}
	switch {
	case id == "" || method == "":
		return nil
	case modern && msg.Get(`params._meta.io\.modelcontextprotocol/protocolVersion`).Str != stateless:
		return refuse(id, -32602, "this server speaks only "+stateless)
	case method == "server/discover" && modern:
		hello["supportedVersions"] = []string{stateless}
		return reply(id, hello)
	case method == "server/discover" && s.Discover == "exit":
		os.Exit(1)
	case method == "server/discover" && s.Discover == "ignore":
		return nil
	case method == "initialize":
		hello["protocolVersion"], hello["serverInfo"] = s.version(), object{"name": "servertest", "version": "1"}
		return reply(id, hello)
	case method == "ping":
		return reply(id, object{})
	case method == "tools/list":
		return reply(id, s.page(msg.Get("params.cursor")))
	case method == "tools/call":
		return s.call(id, msg.Get("params.name").Str, msg.Get("params.arguments"))
	}
	return refuse(id, -32601, "Method not found")
}

func (s *server) version() string { return cmp.Or(s.Protocol, "2025-11-25") }

func (s *server) page(cursor gjson.Result) object {
	size := cmp.Or(s.PageSize, len(s.Tools))
	start, _ := strconv.Atoi(cursor.Str)
	if s.Cursor == "empty" && cursor.Raw == `""` {
		start = size
	}
	end := min(start+size, len(s.Tools))
	tools := []Tool{}
	for _, t := range s.Tools[start:end] {
		schema := strings.ReplaceAll(cmp.Or(string(t.Schema), `{"type":"object","properties":{}}`), suite.Placeholder, filepath.ToSlash(s.dir))
		tools = append(tools, Tool{Name: t.Name, Description: s.fill(t.Description), Schema: json.RawMessage(schema), Annotations: t.Annotations})
	}
	page := object{"tools": tools}
	if s.Protocol == stateless {
		page["ttlMs"], page["cacheScope"] = 60_000, "public"
	}
	switch {
	case s.Cursor == "stuck":
		page["nextCursor"] = "again"
	case s.Cursor == "endless":
		page["nextCursor"] = fmt.Sprint("page-", s.pages.Add(1))
	case s.Cursor == "empty" && start == 0, s.Cursor == "empty-end" && end == len(s.Tools):
		page["nextCursor"] = ""
	case end < len(s.Tools):
		page["nextCursor"] = strconv.Itoa(end)
	}
	return page
}

func (s *server) fill(text string) string { return strings.ReplaceAll(text, suite.Placeholder, s.dir) }

func (s *server) log(line string) {
	if s.Log == "" {
		return
	}
	if f, err := os.OpenFile(s.Log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644); err == nil {
		fmt.Fprintln(f, line)
		f.Close()
	}
}

func reply(id string, result any) answer {
	data, err := encode(result)
	if err != nil {
		return refuse(id, -32603, err.Error())
	}
	return func(w io.Writer) { fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, data) }
}

func refuse(id string, code int, message string) answer {
	return func(w io.Writer) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, toolset.Quote(message))
	}
}

func encode(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(b.Bytes()), err
}
