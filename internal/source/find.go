package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"toolhone/internal/toolset"
)

const (
	maxFileSize = 16 << 20
	// maxSites limits the candidates for one description.
	maxSites = 200
)

// Find lists, for each edit, the sites that may hold its old text, the likeliest first.
// Files are slash-separated paths under root. Docs, tests, snapshots, generated files and links are
// passed over. So are folders like dist/, unless no other code holds any of the descriptions.
func Find(ctx context.Context, root string, files []string, edits []toolset.Edit) ([][]*Site, error) {
	sites := make([][]*Site, len(edits))
	q := newQuery(edits)
	for _, want := range []role{written, compiled} {
		names := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return roleOf(name) != want })
		if err := q.searchFiles(ctx, root, names, sites); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(slices.Concat(sites...), func(s *Site) bool { return !s.file.lang.isData() && (s.Whole() || s.Named) }) {
			break
		}
	}
	for i := range sites {
		sites[i] = likeliest(sites[i])
	}
	return sites, nil
}

func likeliest(sites []*Site) []*Site {
	slices.SortFunc(sites, func(a, b *Site) int {
		return cmp.Or(a.doubt-b.doubt, strings.Compare(a.ID.Path, b.ID.Path), a.ID.offset-b.ID.offset, a.ID.part.from-b.ID.part.from, b.ID.part.to-a.ID.part.to)
	})
	return sites[:min(len(sites), maxSites)]
}

func (q *query) searchFiles(ctx context.Context, root string, names []string, sites [][]*Site) error {
	var (
		next atomic.Int64
		mu   sync.Mutex
	)
	group, ctx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			var buffer []token
			for i := int(next.Add(1)) - 1; i < len(names) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				src, err := readSource(filepath.Join(root, filepath.FromSlash(names[i])))
				if err != nil {
					return err
				}
				f := newFile(names[i], src, buffer)
				q.search(f, func(edit int, s *Site) {
					mu.Lock()
					defer mu.Unlock()
					sites[edit] = append(sites[edit], s)
				})
				buffer, f.tokens = f.tokens, nil
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// readSource returns nothing for a file that is gone or may not be patched.
func readSource(path string) (string, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return "", err
	}
	data, err := os.ReadFile(path)
	if src := string(data); utf8.Valid(data) && !isGenerated(src) {
		return src, err
	}
	return "", err
}
