package model

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"toolhone/internal/chat"
	"toolhone/internal/model/modeltest"
)

// People's caches and recordings depend on these bytes. To change them, raise format.
func TestFormatIsPinned(t *testing.T) {
	var sent string
	s := serve(t, func(r modeltest.Request) modeltest.Reply {
		sent = string(r.Body)
		reply := agent(r)
		for i := range reply.Calls {
			reply.Calls[i].ID = "c1"
		}
		reply.InputTokens, reply.OutputTokens = 50, 7
		return reply
	})
	cache := newCache()
	c := open(t, Config{BaseURL: s.URL, Temperature: new(0.3), Extra: json.RawMessage(`{"seed": 1}`)}, nil, cache)
	converse(t, c, ask("hi", 2))
	equal(t, "request", sent, `{"model":"m","messages":[{"role":"user","content":"hi"},`+
		`{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"find_notes","arguments":"{\"zeta\":\"<a & b>\u2028é\"}"}}]},`+
		`{"role":"tool","content":"2 notes","tool_call_id":"c1"}],`+
		`"tools":[{"type":"function","function":{"name":"find_notes","description":"Finds <notes> & more.","parameters":`+string(noteTools[0].Schema)+`}}],`+
		`"max_tokens":1024,"temperature":0.3,"seed":1}`)

	clients, about, err := Replay("testdata/v1.jsonl", nil)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "about", about, "m, recorded 2026-12-25")
	if got, want := converse(t, clients[0], ask("hi", 2)), converse(t, c, ask("hi", 2)); !reflect.DeepEqual(got, want) {
		t.Errorf("replayed %+v, want %+v", got, want)
	}
	equal(t, "identity", clients[0].identity, c.identity)
}

func TestRecordingHoldsLiveAndCachedTurnsOfEveryModel(t *testing.T) {
	s, dir := serve(t, agent), t.TempDir()
	configs := []Config{{Model: "ollama:qwen3:8b", BaseURL: s.URL, MaxTokens: 300}, {Model: "other", BaseURL: s.URL + "?key=query-secret", APIKey: "sk-secret"}}
	earlier := open(t, configs[0], nil, openCache(t, dir, CacheOptions{}))
	converse(t, earlier, ask("used", 0))
	converse(t, earlier, ask("unused", 0))

	record := func() (path string, talks [][]chat.Message) {
		cache, path := openCache(t, dir, CacheOptions{}), filepath.Join(t.TempDir(), "turns.jsonl")
		var clients []*Client
		for _, config := range configs {
			c := open(t, config, nil, cache)
			c.Estimate(ask("unused", 0))
			clients, talks = append(clients, c), append(talks, converse(t, c, ask("used", 0)))
		}
		if err := cache.Record(path, clients...); err != nil {
			t.Fatal(err)
		}
		return path, talks
	}
	path, talks := record()
	again, _ := record()
	data, _ := os.ReadFile(path)
	second, _ := os.ReadFile(again)
	equal(t, "a second recording", string(second), string(data))
	equal(t, "holds a key", bytes.Contains(data, []byte("secret")), false)
	s.Close()

	// As a Windows checkout would leave it.
	if err := os.WriteFile(path, bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	b := NewBudget(0, 0)
	clients, about, err := Replay(path, b)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "about", strings.HasPrefix(about, "ollama:qwen3:8b and other, recorded "+time.Now().UTC().Format("2006")), true)
	for i, c := range clients {
		if got := converse(t, c, ask("used", 0)); !reflect.DeepEqual(got, talks[i]) {
			t.Errorf("%s replayed %+v, want %+v", c.Name(), got, talks[i])
		}
	}
	equal(t, "cached turns", b.Usage().CachedTurns, 4)
	equal(t, "provider", clients[0].Provider(), "ollama")
	equal(t, "estimate of a miss", clients[0].Estimate(ask("unused", 0)).LiveTurns, 1)
	_, err = clients[0].Turn(t.Context(), ask("unused", 0))
	wantError(t, err, chat.ErrOffline)
}

func TestBadRecordings(t *testing.T) {
	data, _ := os.ReadFile("testdata/v1.jsonl")
	good := string(data)
	for text, want := range map[string]string{
		"":                   ":1: this is not a toolhone recording",
		`{"format":1}`:       ":1: this is not a toolhone recording",
		good[:len(good)-20]:  ":3: this turn is damaged",
		good + "<<<<<<< a\n": ":4: this turn is damaged",
		strings.Replace(good, `recording":1`, `recording":9`, 1): "has format 9",
		strings.Replace(good, `2026-12-25`, `\u001b[2J`, 1):      "is not a date",
		strings.Split(good, "\n")[0]:                             "has 0 of its 2 turns",
	} {
		path := filepath.Join(t.TempDir(), "r.jsonl")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, _, err := Replay(path, nil)
		wantError(t, err, nil, path, want, "--record")
	}
	_, _, err := Replay("testdata/absent", nil)
	wantError(t, err, os.ErrNotExist)
	wantError(t, newCache().Record(filepath.Join(t.TempDir(), "r")), nil, "no model turns")
}
