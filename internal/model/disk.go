package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"toolhone/internal/textfile"
)

// A disk keeps one file per turn. Files appear whole or not at all, so runs need no lock.
type disk struct {
	dir      string
	maxBytes int64
	maxAge   time.Duration
	ignore   sync.Once
}

// block is what a file is taken to occupy at least.
const block = 4096

func openDisk(dir string, maxBytes int64, maxAge time.Duration) (*disk, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name one with --cache-dir, or use --no-cache", dir)
	}
	abs, err := filepath.Abs(filepath.Join(dir, fmt.Sprintf("turns-v%d", format)))
	return &disk{dir: abs, maxBytes: maxBytes, maxAge: maxAge}, err
}

func (d *disk) path(k digest) string { return filepath.Join(d.dir, k.String()+".json") }

// read takes a damaged or expired entry for a missing one.
// Age comes from the entry, since copying a folder may reset file times.
func (d *disk) read(k digest) (turn, bool) {
	data, err := os.ReadFile(d.path(k))
	if err != nil {
		return turn{}, false
	}
	t, ok := parseTurn(data)
	return t, ok && t.Key == k && time.Since(time.Unix(t.Made, 0)).Abs() <= d.maxAge
}

func (d *disk) write(k digest, data []byte) error {
	d.ignore.Do(func() {
		_ = textfile.Write(filepath.Join(d.dir, ".gitignore"), []byte("*\n")) // If this fails, so does the next line.
	})
	return textfile.Write(d.path(k), data)
}

// prune removes only files that it knows to be the cache's own.
func (d *disk) prune() error {
	entries, _ := os.ReadDir(d.dir) // A folder that cannot be read holds nothing of ours.
	var turns []fs.FileInfo
	var doomed []string
	for _, e := range entries {
		info, err := e.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		stem, isJSON := strings.CutSuffix(e.Name(), ".json")
		if isJSON && new(digest).UnmarshalText([]byte(stem)) == nil {
			turns = append(turns, info)
		} else if strings.HasPrefix(e.Name(), ".tmp-") && time.Since(info.ModTime()) > time.Hour {
			doomed = append(doomed, e.Name()) // left by a killed run
		}
	}
	slices.SortFunc(turns, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, info := range turns {
		size += max(info.Size(), block)
		if size > d.maxBytes || time.Since(info.ModTime()) > d.maxAge {
			doomed = append(doomed, info.Name())
		}
	}
	for _, name := range doomed {
		if err := os.Remove(filepath.Join(d.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("pruning the cache: %w; check --cache-dir", err)
		}
	}
	return nil
}
