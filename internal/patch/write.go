package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"toolhone/internal/result"
	"toolhone/internal/textfile"
	"toolhone/internal/udiff"
)

// Write makes the patch's changes under root, replacing each file in one step.
// It writes nothing if any file is no longer as the patch found it.
func Write(root string, p *result.Patch) error {
	if p == nil {
		return nil
	}
	if len(p.Files) == 0 && p.Diff != "" {
		return errors.New("this patch has only its diff, as in a saved run; give that to git apply")
	}
	for _, f := range p.Files {
		now, err := readFile(root, f.Path)
		if err != nil {
			return fmt.Errorf("%w; nothing was written", err)
		}
		if !same(now, f.Before) {
			return fmt.Errorf("%s has changed since the patch was made, so nothing was written; run the command again", f.Path)
		}
	}
	for i, f := range p.Files {
		if err := writeFile(root, f.Path, f.After); err != nil {
			for _, done := range p.Files[:i] {
				err = errors.Join(err, writeFile(root, done.Path, done.Before))
			}
			return err
		}
	}
	return nil
}

// writeFile removes the file if data is nil.
func writeFile(root, name string, data []byte) error {
	path := filepath.Join(root, filepath.FromSlash(name))
	if data == nil {
		return os.Remove(path)
	}
	return textfile.Write(path, data)
}

var errNotPlain = errors.New("is a link or not a plain file, which a patch cannot change")

// readFile returns nil for a missing file. It follows no link, since one could lead out of the repository.
func readFile(root, name string) ([]byte, error) {
	if err := udiff.CheckPath(name); err != nil {
		return nil, err
	}
	path, parts := root, strings.Split(name, "/")
	for i, part := range parts {
		path = filepath.Join(path, part)
		info, err := os.Lstat(path)
		switch last := i == len(parts)-1; {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, err
		case last && !info.Mode().IsRegular(), !last && !info.IsDir():
			return nil, fmt.Errorf("%s %w", strings.Join(parts[:i+1], "/"), errNotPlain)
		}
	}
	return os.ReadFile(path)
}
