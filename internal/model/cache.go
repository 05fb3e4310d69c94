package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"toolhone/internal/chat"
)

// CacheOptions bound the cache on disk.
type CacheOptions struct {
	// MaxBytes is the size that Close prunes to; 0 is 256 MiB.
	MaxBytes int64
	// MaxAge is how long a turn is good for after the model made it; 0 is 30 days.
	MaxAge time.Duration
}

// A Cache stores model turns. Any number of clients and processes may share one folder.
type Cache struct {
	disk *disk // nil if turns are kept in memory only

	mu sync.Mutex
	// used holds every turn of this run, so an answer cannot change or expire in the middle of it.
	used    map[digest]turn
	flights map[digest]*flight
}

// A turn is a stored reply: a file in the cache, or a line of a recording.
type turn struct {
	Key     digest       `json:"key"`
	Made    int64        `json:"made,omitempty"` // Unix time
	Message chat.Message `json:"message"`
	In      int          `json:"in"`
	Out     int          `json:"out"`
}

func (t turn) reply(u chat.Usage) chat.Reply {
	u.InputTokens, u.OutputTokens = t.In, t.Out
	m := t.Message
	m.Calls = slices.Clone(m.Calls) // The caller may edit them.
	return chat.Reply{Message: m, Usage: u}
}

func parseTurn(data []byte) (t turn, ok bool) {
	err := json.Unmarshal(data, &t)
	return t, err == nil && t.Message.Role == chat.Assistant
}

// A flight is a request that one caller is sending for all who want it.
type flight struct {
	key  digest
	done chan struct{}
}

func newCache() *Cache {
	return &Cache{used: map[digest]turn{}, flights: map[digest]*flight{}}
}

// OpenCache opens the cache in dir, which is made when first written to. With dir "", turns last for this run only.
func OpenCache(dir string, o CacheOptions) (*Cache, error) {
	if o.MaxBytes < 0 || o.MaxAge < 0 {
		return nil, fmt.Errorf("the cache's limits are %d bytes and %v; neither may be negative", o.MaxBytes, o.MaxAge)
	}
	c := newCache()
	if dir == "" {
		return c, nil
	}
	var err error
	if c.disk, err = openDisk(dir, cmp.Or(o.MaxBytes, 256<<20), cmp.Or(o.MaxAge, 30*24*time.Hour)); err != nil {
		return nil, err
	}
	return c, nil
}

// Close waits briefly for replies that are on their way, then drops expired turns and the oldest ones over the size limit.
func (c *Cache) Close() error {
	deadline := time.After(grace + time.Second)
	for f := c.anyFlight(); f != nil; {
		select {
		case <-f.done:
			f = c.anyFlight()
		case <-deadline:
			f = nil
		}
	}
	if c.disk == nil {
		return nil
	}
	return c.disk.prune()
}

func (c *Cache) anyFlight() *flight {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.flights {
		return f
	}
	return nil
}

// peek finds a turn without counting it as used.
func (c *Cache) peek(k digest) (turn, bool) {
	c.mu.Lock()
	t, ok := c.used[k]
	c.mu.Unlock()
	if ok || c.disk == nil {
		return t, ok
	}
	return c.disk.read(k)
}

func (c *Cache) get(k digest) (turn, bool) {
	t, ok := c.peek(k)
	if ok {
		t = c.use(t)
	}
	return t, ok
}

// use returns this run's turn for t's key, which is t unless another came first.
func (c *Cache) use(t turn) turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first, ok := c.used[t.Key]; ok {
		return first
	}
	c.used[t.Key] = t
	return t
}

// put returns the turn exactly as a later run will read it. After an error it is still kept for this run.
func (c *Cache) put(k digest, t turn) (turn, error) {
	t.Key, t.Made = k, time.Now().Unix()
	data, err := marshalLine(t)
	if err != nil {
		return c.use(t), err
	}
	if stored, ok := parseTurn(data); ok {
		t = stored
	}
	t = c.use(t)
	if c.disk == nil {
		return t, nil
	}
	return t, c.disk.write(k, data)
}

// join returns the flight for k, and whether the caller is the one to send it and then call leave.
func (c *Cache) join(k digest) (f *flight, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f, ok := c.flights[k]; ok {
		return f, false
	}
	f = &flight{key: k, done: make(chan struct{})}
	if _, landed := c.used[k]; landed {
		close(f.done)
		return f, false
	}
	c.flights[k] = f
	return f, true
}

func (c *Cache) leave(f *flight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.flights, f.key)
	close(f.done)
}
