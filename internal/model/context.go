package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/toolset"
)

// An extent measures the text that every chat template shows the model.
// It leaves out the parts of a schema that some templates drop.
type extent struct{ words, bytes int }

func (e *extent) add(text string) {
	e.bytes += len(text)
	for range strings.FieldsSeq(text) {
		e.words++
	}
}

func (e *extent) addTool(t toolset.Tool) {
	e.add(t.Name)
	e.add(t.Description)
	for _, p := range parseObject(gjson.GetBytes(t.Schema, "properties")) {
		e.add(p.key)
		e.add(gjson.Get(p.raw, "description").Str)
	}
}

// checkContext notices a server that cut the prompt without saying so, as Ollama does, from the tokens that it read.
// Hosted providers refuse such a request instead.
func (c *Client) checkContext(ctx context.Context, q question, read int) *fault {
	if p := c.route.provider; read < 1024 || !c.Local() && p != compatible {
		return nil
	}
	sent := q.tools.text
	for _, m := range q.messages {
		sent.add(m.Text)
	}
	cut := read < sent.words*8/10 // A word is at least a token.
	if !cut && looksCut(read) {   // which can be chance
		if size := c.contextSize(ctx); size > 0 {
			cut = read >= size-1 || read == size/2+2
		} else {
			cut = read >= 2047 && read < likelyTokens(sent.bytes)
		}
	}
	if !cut {
		return nil
	}
	return &fault{
		kind: truncated,
		what: fmt.Sprintf("the server read only %d tokens of a longer prompt, so the model did not see all of it", read),
		fix:  "give it a larger context (Ollama: OLLAMA_CONTEXT_LENGTH or num_ctx; llama.cpp: --ctx-size; vLLM: --max-model-len)",
	}
}

// looksCut reports whether Ollama cuts prompts to n tokens in a context of a usual size.
// Older versions fill the context; newer ones keep half of it and two tokens more.
func looksCut(n int) bool {
	return slices.ContainsFunc([]int{n, n + 1, n - 2}, func(size int) bool { return size >= 1024 && size&(size-1) == 0 })
}

// contextSize asks Ollama what context it loaded the model with. Any other server gives 0.
func (c *Client) contextSize(ctx context.Context) int {
	res, _ := c.link.do(ctx, "../api/ps", nil) // No answer is an empty body.
	for _, m := range gjson.GetBytes(res.body, "models").Array() {
		if name := m.Get("name").Str; name == c.route.id || name == c.route.id+":latest" {
			return int(m.Get("context_length").Int())
		}
	}
	return 0
}
