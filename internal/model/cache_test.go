package model

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"toolhone/internal/chat"
	"toolhone/internal/model/modeltest"
)

func entries(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "turns-v1", "*.json"))
	return paths
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestALaterRunOnAnotherPortIsFree(t *testing.T) {
	dir, first, second := t.TempDir(), serve(t, agent), serve(t, agent)
	live := converse(t, open(t, Config{BaseURL: first.URL}, nil, openCache(t, dir, CacheOptions{})), ask("hi", 0))
	b := NewBudget(0, 1)
	base := strings.Replace(second.URL, "127.0.0.1", "localhost", 1)
	cached := converse(t, open(t, Config{BaseURL: base, PriceIn: new(1.0), PriceOut: new(1.0)}, b, openCache(t, dir, CacheOptions{})), ask("hi", 0))
	if !reflect.DeepEqual(cached, live) {
		t.Errorf("cached %+v, live %+v", cached, live)
	}
	equal(t, "requests", second.Counts().Requests, 0)
	if u := b.Usage(); u.CachedTurns != 2 || u.LiveTurns != 0 || u.CostUSD != 0 || u.InputTokens == 0 {
		t.Errorf("usage %+v", u)
	}
}

func TestKeyCoversWhatIsSent(t *testing.T) {
	type change func(*Config, *chat.Request)
	key := func(edit change) digest {
		config := Config{Model: "m", BaseURL: "https://a.test/v1"}
		r := then(ask("hi", 0), chat.Reply{Message: chat.Message{Role: chat.Assistant, Calls: []chat.Call{{ID: "1", Name: "f", Args: []byte("{}")}}}})
		r.Tools = slices.Clone(r.Tools)
		edit(&config, &r)
		return turnKey(open(t, config, nil, nil).identity, digestTools(r.Tools), r)
	}
	plain := key(func(*Config, *chat.Request) {})
	seen := map[digest]string{plain: "nothing"}
	for name, edit := range map[string]change{
		"model":       func(c *Config, _ *chat.Request) { c.Model = "n" },
		"endpoint":    func(c *Config, _ *chat.Request) { c.BaseURL = "https://b.test/v1" },
		"temperature": func(c *Config, _ *chat.Request) { c.Temperature = new(0.0) },
		"cap":         func(c *Config, _ *chat.Request) { c.MaxTokens = 7 },
		"extra":       func(c *Config, _ *chat.Request) { c.Extra = []byte(`{"seed":1}`) },
		"trial":       func(_ *Config, r *chat.Request) { r.Trial++ },
		"role":        func(_ *Config, r *chat.Request) { r.Messages[0].Role = chat.System },
		"result":      func(_ *Config, r *chat.Request) { r.Messages[2].Text += "!" },
		"arguments":   func(_ *Config, r *chat.Request) { r.Messages[1].Calls[0].Args = []byte(`{"a":1}`) },
		"echo":        func(_ *Config, r *chat.Request) { r.Messages[1].Echo = []byte(`{}`) },
		"description": func(_ *Config, r *chat.Request) { r.Tools[0].Description += "!" },
		"schema":      func(_ *Config, r *chat.Request) { r.Tools[0].Schema = []byte(`{}`) },
		"boundary": func(_ *Config, r *chat.Request) {
			r.Tools[0].Name, r.Tools[0].Description = "find_note", "s"+r.Tools[0].Description
		},
	} {
		k := key(edit)
		if other, ok := seen[k]; ok {
			t.Errorf("changing %s gives the same key as changing %s", name, other)
		}
		seen[k] = name
	}
	equal(t, "key after changes that the model cannot see", key(func(c *Config, r *chat.Request) {
		c.APIKey, c.Jobs, c.PriceIn, c.PriceOut, c.Extra = "k", 3, new(1.0), new(1.0), []byte(" { } ")
		r.Tools[0].Annotations.ReadOnly = true
	}), plain)
}

func TestIdenticalRequestsAreSentOnce(t *testing.T) {
	s := modeltest.New(t, agent, modeltest.Options{Latency: 20 * time.Millisecond})
	b, cache := NewBudget(1, 0), openCache(t, "", CacheOptions{})
	var wg sync.WaitGroup
	for range 20 {
		c := open(t, Config{BaseURL: s.URL}, b, cache)
		wg.Go(func() {
			if _, err := c.Turn(t.Context(), ask("hi", 0)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	equal(t, "requests, live, cached", [3]int{s.Counts().Requests, b.Usage().LiveTurns, b.Usage().CachedTurns}, [3]int{1, 1, 19})
}

func TestAReplyOnItsWayIsStoredAfterItsCallerLeaves(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	left := make(chan struct{})
	s := serve(t, func(r modeltest.Request) modeltest.Reply {
		cancel()
		<-left
		return agent(r)
	})
	dir, b := t.TempDir(), NewBudget(1, 0)
	cache := openCache(t, dir, CacheOptions{})
	c := open(t, Config{BaseURL: s.URL}, b, cache)
	c.link.grace = time.Hour
	_, err := c.Turn(ctx, ask("hi", 0))
	close(left)
	wantError(t, err, context.Canceled)
	equal(t, "cached", mustTurn(t, c, ask("hi", 0)).Usage.CachedTurns, 1)
	equal(t, "close", cache.Close(), nil)
	equal(t, "entries, requests, live", [3]int{len(entries(dir)), s.Counts().Requests, b.Usage().LiveTurns}, [3]int{1, 1, 1})
}

func TestDamagedAndExpiredEntriesAreAskedAgain(t *testing.T) {
	for name, damage := range map[string]func(turn, []byte) []byte{
		"cut off":   func(_ turn, data []byte) []byte { return data[:len(data)/2] },
		"empty":     func(turn, []byte) []byte { return nil },
		"misplaced": func(e turn, _ []byte) []byte { e.Key[0]++; data, _ := json.Marshal(e); return data },
		// The file is new, as after a copy that resets times.
		"expired": func(e turn, _ []byte) []byte { e.Made -= 2 * 3600; data, _ := json.Marshal(e); return data },
	} {
		s, dir := serve(t, agent), t.TempDir()
		run := func() int {
			c := open(t, Config{BaseURL: s.URL}, nil, openCache(t, dir, CacheOptions{MaxAge: time.Hour}))
			return mustTurn(t, c, ask("hi", 0)).Usage.LiveTurns
		}
		run()
		data, _ := os.ReadFile(entries(dir)[0])
		e, _ := parseTurn(data)
		writeFile(t, entries(dir)[0], damage(e, data))
		equal(t, name+": live turns of two runs", [2]int{run(), run()}, [2]int{1, 0})
	}
}

func TestCloseDropsTheOldestAndOnlyItsOwnFiles(t *testing.T) {
	for want, o := range map[int]CacheOptions{3: {MaxBytes: 3 * block}, 5: {MaxAge: 9 * time.Hour}} {
		dir := t.TempDir()
		cache := openCache(t, dir, o)
		together(t, open(t, Config{BaseURL: serve(t, agent).URL}, nil, cache), 8)
		all := entries(dir)
		foreign, litter := filepath.Join(dir, "turns-v1", "notes.json"), filepath.Join(dir, "turns-v1", ".tmp-1")
		writeFile(t, foreign, nil)
		writeFile(t, litter, nil)
		for i, path := range append(slices.Clone(all), foreign, litter) {
			at := time.Now().Add(-2 * time.Hour * time.Duration(i))
			equal(t, "chtimes", os.Chtimes(path, at, at), nil)
		}
		equal(t, "close", cache.Close(), nil)
		equal(t, "left", fmt.Sprint(entries(dir)), fmt.Sprint(append(all[:want], foreign)))
		_, err := os.Stat(litter)
		wantError(t, err, os.ErrNotExist)
	}
}

func TestRunsShareAFolderWhilePruningIt(t *testing.T) {
	s, dir := serve(t, agent), t.TempDir()
	var wg sync.WaitGroup
	for range 4 {
		cache := openCache(t, dir, CacheOptions{MaxBytes: 10 * block})
		c := open(t, Config{BaseURL: s.URL, Warn: func(w string) { t.Error(w) }}, nil, cache)
		wg.Go(func() {
			for _, err := range append(together(t, c, 30), cache.Close()) {
				equal(t, "error", err, nil)
			}
		})
	}
	wg.Wait()
	equal(t, "within the limit", len(entries(dir)) <= 10, true)
	for _, path := range entries(dir) {
		data, _ := os.ReadFile(path)
		_, ok := parseTurn(data)
		equal(t, path+" is whole", ok, true)
	}
}

func TestAFailureToWriteWarnsOnceAndLosesNoTurn(t *testing.T) {
	s, dir := serve(t, agent), t.TempDir()
	blocker := filepath.Join(dir, "turns-v1")
	writeFile(t, blocker, nil)
	var warnings []string
	cache := openCache(t, dir, CacheOptions{})
	c := open(t, Config{BaseURL: s.URL, Warn: func(w string) { warnings = append(warnings, w) }}, nil, cache)
	converse(t, c, ask("hi", 0))
	converse(t, c, ask("hi", 0))
	equal(t, "requests", s.Counts().Requests, 2)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "--cache-dir") {
		t.Errorf("warnings %q", warnings)
	}
	equal(t, "close", cache.Close(), nil)
	_, err := OpenCache(blocker, CacheOptions{})
	wantError(t, err, nil, "not a folder")
}

func TestNoKeyIsStored(t *testing.T) {
	const key = "sk-0123456789abcdef"
	s := serve(t, func(r modeltest.Request) modeltest.Reply { return modeltest.Say(r.Header.Get("Authorization")) })
	dir := t.TempDir()
	mustTurn(t, open(t, Config{BaseURL: s.URL, APIKey: key}, nil, openCache(t, dir, CacheOptions{})), ask("hi", 0))
	data, _ := os.ReadFile(entries(dir)[0])
	if !strings.Contains(string(data), `"Bearer ***"`) {
		t.Errorf("stored %s", data)
	}
}
