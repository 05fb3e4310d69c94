// Package trial runs one agent loop: the model is given the tools and a prompt,
// its calls are run, and their results go back to it until it stops.
package trial

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"toolhone/internal/chat"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// excerptSize is how many bytes of a result or an answer are saved. The model is sent all of it.
const excerptSize = 1000

// A Sandbox runs tools for one trial. An error means that the harness broke, not the tool.
type Sandbox interface {
	Call(ctx context.Context, name string, args json.RawMessage) (toolset.Result, error)
}

// A Plan says what to try.
type Plan struct {
	Model    chat.Model
	Tools    toolset.Set
	Scenario suite.Scenario
	// Number tells repeats apart in the cache.
	Number   int
	MaxTurns int
	// StrictOnly ends the trial once strict success is lost, which leaves the other measures too low.
	StrictOnly bool
}

// Request is the plan's first turn.
func (p Plan) Request() chat.Request {
	r := chat.Request{Tools: p.Tools.Tools, Trial: p.Number}
	// Clients put a server's instructions into the system prompt.
	if system := strings.TrimSpace(p.Scenario.System + "\n\n" + p.Tools.Instructions); system != "" {
		r.Messages = append(r.Messages, chat.Message{Role: chat.System, Text: system})
	}
	for _, turn := range p.Scenario.History {
		r.Messages = append(r.Messages, chat.Message{Role: chat.Role(turn.Role), Text: turn.Text})
	}
	r.Messages = append(r.Messages, chat.Message{Role: chat.User, Text: p.Scenario.Prompt})
	return r
}

// Run makes one attempt. A wrong answer is a failed trial; an error means that nothing was measured.
// It asks for no turn that could not change the score.
func Run(ctx context.Context, p Plan, box Sandbox) (score.Trial, error) {
	t := score.Trial{Number: p.Number, Calls: []score.Call{}}
	request := p.Request()
	for turn := range p.MaxTurns {
		reply, err := p.Model.Turn(ctx, request)
		if err != nil {
			return score.Trial{}, err
		}
		t.Usage.Add(reply.Usage)
		if turn == 0 {
			t.PromptTokens = reply.Usage.InputTokens
		}
		t.Answer = excerpt(reply.Message.Text)
		request.Messages = append(request.Messages, reply.Message)
		faulted := false
		for _, call := range reply.Message.Calls {
			result, err := p.answer(ctx, box, call)
			if err != nil {
				return score.Trial{}, err
			}
			t.Calls = append(t.Calls, record(call, result))
			request.Messages = append(request.Messages, chat.Message{Role: chat.Tool, CallID: call.ID, Text: result.Text})
			if faulted = result.Fault != ""; faulted {
				break
			}
		}
		if len(reply.Message.Calls) == 0 || faulted || p.settled(t.Calls) {
			break
		}
	}
	t.Score = score.Judge(p.Scenario, t.Calls, p.Tools)
	return t, nil
}

func (p Plan) settled(calls []score.Call) bool {
	return score.Decided(p.Scenario, calls, p.Tools) || p.StrictOnly && score.Failed(p.Scenario, calls, p.Tools)
}

// answer runs a call. One that no client would pass on is refused here.
func (p Plan) answer(ctx context.Context, box Sandbox, call chat.Call) (toolset.Result, error) {
	if call.Malformed != "" {
		return toolset.Result{Text: "Error: the arguments are not a JSON object.", IsError: true}, nil
	}
	if _, ok := p.Tools.Tool(call.Name); !ok {
		return toolset.Result{Text: fmt.Sprintf("Error: there is no tool %q.", call.Name), IsError: true}, nil
	}
	return box.Call(ctx, call.Name, call.Args)
}

func record(call chat.Call, r toolset.Result) score.Call {
	sum := sha256.Sum256([]byte(r.Text))
	return score.Call{
		Name: call.Name, Args: call.Args, Malformed: excerpt(call.Malformed),
		Result: excerpt(r.Text), Digest: hex.EncodeToString(sum[:4]),
		IsError: r.IsError, Canned: r.Canned, Fault: r.Fault,
	}
}

func excerpt(text string) string {
	if len(text) <= excerptSize {
		return text
	}
	return strings.ToValidUTF8(text[:excerptSize], "") + "…"
}
