package model

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"toolhone/internal/toolset"
)

// BenchmarkTurn is the client's own time for a trial's second turn with 14 tools (11 KB).
// The provider is a function that answers at once, so no socket is counted.
func BenchmarkTurn(b *testing.B) {
	const body = `{"choices":[{"message":{"tool_calls":[{"id":"c","function":{"name":"tool_1","arguments":"{\"path\":\"a.txt\"}"}}]}}],` +
		`"usage":{"prompt_tokens":2500,"completion_tokens":20}}`
	provider := transport(func(r *http.Request) (*http.Response, error) {
		_, err := io.Copy(io.Discard, r.Body)
		return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(body))}, err
	})
	r := ask("Read a.txt.", 0)
	r.Tools = nil
	for i := range 14 {
		property := `{"type":"string","description":"` + strings.Repeat("Where it is. ", 8) + `"}`
		r.Tools = append(r.Tools, toolset.Tool{
			Name: fmt.Sprint("tool_", i), Description: strings.Repeat("Reads a file. ", 25),
			Schema: []byte(`{"type":"object","properties":{"path":` + property + `,"from":` + property + `,"to":` + property + `}}`),
		})
	}
	client := func(b *testing.B, dir string) *Client {
		return open(b, Config{Model: "ollama:m", Transport: provider}, NewBudget(0, 1<<31-1), openCache(b, dir, CacheOptions{}))
	}
	r = then(r, mustTurn(b, client(b, ""), r))
	live := func(b *testing.B, c *Client) {
		b.ReportAllocs()
		for b.Loop() {
			r.Trial++
			mustTurn(b, c, r)
		}
	}
	b.Run("live", func(b *testing.B) { live(b, client(b, "")) })
	b.Run("live and saved", func(b *testing.B) { live(b, client(b, b.TempDir())) })
	b.Run("from disk", func(b *testing.B) {
		c := client(b, b.TempDir())
		mustTurn(b, c, r)
		b.ReportAllocs()
		for b.Loop() {
			clear(c.cache.used)
			mustTurn(b, c, r)
		}
	})
}
