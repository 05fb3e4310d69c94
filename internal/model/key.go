package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
	"toolhone/internal/toolset"
)

// format versions the key, the stored turn and the request that a key stands for.
// Changing any of them needs a new number, and makes every cache and recording useless.
const format = 1

// A digest is the first 128 bits of a SHA-256 hash.
type digest [16]byte

func (d digest) String() string { return hex.EncodeToString(d[:]) }

func (d digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d *digest) UnmarshalText(text []byte) error {
	if len(text) != 2*len(d) {
		return errors.New("a key has 32 hexadecimal digits")
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// fields are hashed with their lengths, so that no two lists run together.
type fields []byte

func (f *fields) add(texts ...string) {
	for _, s := range texts {
		*f = append(binary.AppendUvarint(*f, uint64(len(s))), s...)
	}
}

func (f *fields) digest() digest {
	sum := sha256.Sum256(*f)
	return digest(sum[:len(digest{})])
}

// settings are all that a request holds besides messages and tools, and where it goes.
type settings struct {
	Model       string          `json:"model"`
	Endpoint    string          `json:"endpoint"`
	Temperature *float64        `json:"temperature,omitempty"`
	MaxTokens   int             `json:"max_tokens"`
	Extra       json.RawMessage `json:"extra,omitempty"`
}

func newSettings(c Config, r route) (settings, error) {
	s := settings{Model: r.id, Endpoint: r.address(), MaxTokens: c.MaxTokens}
	if isLoopback(r.url) {
		s.Endpoint = "loopback"
	}
	switch {
	case c.MaxTokens < 0:
		return s, fmt.Errorf("--max-tokens is %d; use 1 or more", c.MaxTokens)
	case c.MaxTokens == 0 && r.local:
		s.MaxTokens = 1024
	case c.MaxTokens == 0:
		s.MaxTokens = 4096
	}
	if t := c.Temperature; t != nil {
		if !isAmount(*t) {
			return s, fmt.Errorf("--temperature is %v; use 0 or more", *t)
		}
		s.Temperature = new(*t)
	}
	var err error
	s.Extra, err = checkExtra(c.Extra)
	return s, err
}

func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }

// checkExtra compacts the extra settings, and refuses those that would break the loop or the budget.
func checkExtra(extra json.RawMessage) (json.RawMessage, error) {
	if len(bytes.TrimSpace(extra)) == 0 {
		return nil, nil
	}
	compact, ok := compactObject(string(extra))
	if !ok {
		return nil, errors.New(`--extra is not a JSON object; write it like {"reasoning_effort":"low"}`)
	}
	for name := range gjson.ParseBytes(compact).ForEach {
		switch name.Str {
		case "max_tokens", "max_completion_tokens", "max_output_tokens":
			return nil, fmt.Errorf("--extra sets %q; use --max-tokens, which the budget relies on", name.Str)
		case "model", "temperature":
			return nil, fmt.Errorf("--extra sets %q; use --%s", name.Str, name.Str)
		case "messages", "input", "tools", "stream", "n":
			return nil, fmt.Errorf("--extra sets %q, which toolhone decides; remove it", name.Str)
		}
	}
	if string(compact) == "{}" {
		return nil, nil
	}
	return compact, nil
}

func (s settings) digest() digest {
	temperature := ""
	if s.Temperature != nil {
		temperature = formatFloat(*s.Temperature)
	}
	var f fields
	f.add(strconv.Itoa(format), s.Model, s.Endpoint, temperature, strconv.Itoa(s.MaxTokens), string(s.Extra))
	return f.digest()
}

func digestTools(tools []toolset.Tool) digest {
	f := make(fields, 0, toolset.Set{Tools: tools}.Size()+9*len(tools))
	for _, t := range tools {
		f.add(t.Name, t.Description, string(t.Schema))
	}
	return f.digest()
}

func turnKey(identity, tools digest, r chat.Request) digest {
	f := make(fields, 0, 1024)
	f.add(string(identity[:]), string(tools[:]), strconv.Itoa(r.Trial))
	for _, m := range r.Messages {
		f.add(string(m.Role), m.Text, m.CallID, string(m.Echo), strconv.Itoa(len(m.Calls)))
		for _, call := range m.Calls {
			f.add(call.ID, call.Name, string(call.Args))
		}
	}
	return f.digest()
}
