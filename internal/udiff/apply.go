package udiff

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Apply returns the file's new content, which is nil only if the file is deleted.
// Every line of context must match. A hunk may have moved, if it fits in one place only.
func (f File) Apply(before []byte) ([]byte, error) {
	if f.Created && len(before) > 0 {
		return nil, fmt.Errorf("%s: the patch creates this file, but it exists", f.Path)
	}
	old := lines(before)
	var out []string
	at, shift := 0, 0
	for _, h := range f.hunks {
		start, err := h.locate(old, at, h.start+shift)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w; make the patch again", f.Path, h.start+1, err)
		}
		out = append(append(out, old[at:start]...), h.after...)
		at, shift = start+len(h.before), start-h.start
	}
	after := strings.Join(append(out, old[at:]...), "")
	switch {
	case !f.Deleted:
		return append([]byte{}, after...), nil
	case after != "":
		return nil, fmt.Errorf("%s: the patch deletes this file, but it has changed; make the patch again", f.Path)
	}
	return nil, nil
}

// locate finds the hunk in old[from:], trying the line want first.
func (h hunk) locate(old []string, from, want int) (int, error) {
	fits := func(i int) bool {
		end := i + len(h.before)
		return i >= from && end <= len(old) && (!h.atEnd || end == len(old)) &&
			(len(h.before) > 0 || len(old) == 0) && slices.Equal(old[i:end], h.before)
	}
	if fits(want) {
		return want, nil
	}
	var places []int
	for i := from; i <= len(old); i++ {
		if fits(i) {
			places = append(places, i)
		}
	}
	switch len(places) {
	case 0:
		return 0, errChanged
	case 1:
		return places[0], nil
	}
	return 0, fmt.Errorf("the lines to change have moved, and now fit in %d places", len(places))
}

var errChanged = errors.New("the lines to change are no longer as the patch expects")
