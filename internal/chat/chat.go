// Package chat is the vocabulary of a model turn, free of any vendor's types.
package chat

import (
	"context"
	"encoding/json"
	"errors"

	"toolhone/internal/toolset"
)

// A Model takes one turn. A wrong or malformed answer is a [Reply]; an error means nothing was measured.
type Model interface {
	Turn(context.Context, Request) (Reply, error)
}

// Errors that mean no later turn can succeed. Any other error loses only its own turn.
var (
	// ErrBudget means that the turn could have gone over the run's ceiling.
	ErrBudget = errors.New("the budget is spent")
	// ErrFatal is a bad key, a spent quota, a request that the provider will never take, or an outage.
	ErrFatal = errors.New("the model cannot be used")
	// ErrOffline means that the turn is not stored and there is no model to ask.
	ErrOffline = errors.New("no model to ask")
)

// Stops reports whether err is one of the errors that end a run.
func Stops(err error) bool {
	return errors.Is(err, ErrBudget) || errors.Is(err, ErrFatal) || errors.Is(err, ErrOffline) || errors.Is(err, context.Canceled)
}

// A Role says whose message it is.
type Role string

// The roles.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// A Request is everything the model is sent.
type Request struct {
	Messages []Message
	Tools    []toolset.Tool
	// Trial tells repeats of one request apart in the cache. It is not sent.
	Trial int
}

// A Message is one entry of a conversation.
type Message struct {
	Role  Role   `json:"role"`
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// CallID names the call that a Tool message answers.
	CallID string `json:"call_id,omitempty"`
	// Echo is what the provider needs back on the next turn, such as reasoning or signatures.
	Echo json.RawMessage `json:"echo,omitempty"`
}

// A Call is the model's request to run a tool, under the server's own name for it.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is always a JSON object.
	Args json.RawMessage `json:"args"`
	// Malformed holds what the model wrote, if that was no JSON object. Args is then {}.
	Malformed string `json:"malformed,omitempty"`
}

// A Reply is the model's turn.
type Reply struct {
	Message Message
	Usage   Usage
}

// Usage counts turns. Tokens count every turn; cost counts only the live ones.
type Usage struct {
	LiveTurns    int     `json:"live_turns"`
	CachedTurns  int     `json:"cached_turns"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
	// Unpriced means that some live turn had no known price, so CostUSD is too low.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Add adds v to u.
func (u *Usage) Add(v Usage) {
	u.LiveTurns += v.LiveTurns
	u.CachedTurns += v.CachedTurns
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.CostUSD += v.CostUSD
	u.Unpriced = u.Unpriced || v.Unpriced
}
