package servertest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func (s *server) call(id, name string, args gjson.Result) answer {
	i := slices.IndexFunc(s.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return refuse(id, -32602, "Unknown tool: "+name)
	}
	t := s.Tools[i]
	switch {
	case t.Result != nil:
		return reply(id, t.Result)
	case t.Do == "refuse":
		return refuse(id, -32602, t.Text)
	case t.Do == "hang":
		return nil
	case t.Do == "huge":
		return huge(id, cmp.Or(t.Size, 100_000_000))
	case t.Do == "crash":
		fmt.Fprintln(os.Stderr, os.ExpandEnv(s.fill(t.Text)))
		os.Exit(3)
	}
	text, err := s.text(t, args)
	if err != nil {
		text = err.Error()
	}
	return reply(id, object{"content": []object{{"type": "text", "text": text}}, "isError": err != nil || t.Do == "error"})
}

func (s *server) text(t Tool, args gjson.Result) (string, error) {
	switch path := args.Get("path").Str; t.Do {
	case "", "echo", "error":
		return cmp.Or(s.fill(t.Text), args.Raw), nil
	case "id":
		return rand.Text(), nil
	case "count":
		return fmt.Sprint(s.count.Add(1)), nil
	case "pid":
		return fmt.Sprint(os.Getpid()), nil
	case "env":
		return strings.Join(os.Environ(), "\n"), nil
	case "cwd":
		return os.Getwd()
	case "read":
		data, err := os.ReadFile(path)
		return string(data), err
	case "write":
		return "wrote " + path, os.WriteFile(path, []byte(args.Get("text").Str), 0o644)
	case "list":
		names, err := fs.Glob(os.DirFS(s.dir), "*")
		return strings.Join(names, " "), err
	}
	return "", fmt.Errorf("servertest has no behaviour %q", t.Do)
}

// huge streams its answer, so that the test's memory is the client's alone.
func huge(id string, size int) answer {
	return func(w io.Writer) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"`, id)
		chunk := strings.Repeat("x", 64<<10)
		for left := size; left > 0; left -= len(chunk) {
			if _, err := io.WriteString(w, chunk[:min(left, len(chunk))]); err != nil {
				return
			}
		}
		fmt.Fprint(w, `"}]}}`)
	}
}
