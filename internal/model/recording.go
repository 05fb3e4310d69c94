package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"toolhone/internal/textfile"
)

// A recording is a header line, then one turn a line in key order.
type header struct {
	Format int        `json:"toolhone_recording"`
	Date   string     `json:"recorded"`
	Turns  int        `json:"turns"`
	Models []recorded `json:"models"`
}

type recorded struct {
	Name     string `json:"name"`
	Provider string `json:"provider"`
	Local    bool   `json:"local,omitempty"`
	settings
}

// Record writes every turn that this run used, live or cached, for [Replay].
// Its date is that of the newest turn, so recording the same turns again changes nothing.
func (c *Cache) Record(path string, clients ...*Client) error {
	c.mu.Lock()
	turns := slices.Collect(maps.Values(c.used))
	c.mu.Unlock()
	if len(turns) == 0 || len(clients) == 0 {
		return fmt.Errorf("%s is left as it was: this run used no model turns to record", path)
	}
	slices.SortFunc(turns, func(a, b turn) int { return bytes.Compare(a.Key[:], b.Key[:]) })
	newest := slices.MaxFunc(turns, func(a, b turn) int { return cmp.Compare(a.Made, b.Made) })
	h := header{Format: format, Date: time.Unix(newest.Made, 0).UTC().Format(time.DateOnly), Turns: len(turns)}
	for _, client := range clients {
		h.Models = append(h.Models, recorded{client.name, client.Provider(), client.Local(), client.settings})
	}
	data, err := marshalLine(h)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, t := range turns {
		t.Made = 0
		line, err := marshalLine(t)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		data = append(data, line...)
	}
	return textfile.Write(path, data)
}

// Replay returns offline clients that answer from a recording, in the order given to [Cache.Record],
// and words for it such as "qwen3:8b, recorded 2026-12-25".
func Replay(path string, b *Budget) (clients []*Client, about string, err error) {
	h, cache, err := readRecording(path)
	if err != nil {
		return nil, "", err
	}
	b = cmp.Or(b, NewBudget(math.Inf(1), 0))
	var names []string
	for _, m := range h.Models {
		p, _ := providerNamed(m.Provider)
		clients = append(clients, &Client{
			name: m.Name, route: route{provider: p, id: m.Model, local: m.Local}, settings: m.settings, identity: m.digest(),
			offline: true, budget: b, cache: cache, meter: &meter{local: true},
		})
		if !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return clients, strings.Join(names, " and ") + ", recorded " + h.Date, nil
}

func readRecording(path string) (h header, cache *Cache, err error) {
	const fix = "record it again with --record"
	data, err := textfile.Read(path, 64<<20)
	if err != nil {
		return h, nil, fmt.Errorf("reading the recording: %w", err)
	}
	lines := bytes.Split(bytes.TrimSpace(data), []byte("\n"))
	if json.Unmarshal(lines[0], &h) != nil || h.Format == 0 || h.Format == format && len(h.Models) == 0 {
		return h, nil, fmt.Errorf("%s:1: this is not a toolhone recording; %s", path, fix)
	}
	if h.Format != format {
		return h, nil, fmt.Errorf("%s:1: the recording has format %d and this toolhone reads format %d; %s", path, h.Format, format, fix)
	}
	made, err := time.Parse(time.DateOnly, h.Date)
	if err != nil {
		return h, nil, fmt.Errorf("%s:1: %q is not a date; %s", path, h.Date, fix)
	}
	cache = newCache()
	for i, line := range lines[1:] {
		t, ok := parseTurn(line)
		if !ok {
			return h, nil, fmt.Errorf("%s:%d: this turn is damaged; %s", path, i+2, fix)
		}
		t.Made = made.Unix()
		cache.used[t.Key] = t
	}
	if len(cache.used) != h.Turns {
		return h, nil, fmt.Errorf("%s: the recording has %d of its %d turns; %s", path, len(cache.used), h.Turns, fix)
	}
	return h, cache, nil
}
