package textfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct{ data, want, err string }{
		"plain":     {data: "é\nb", want: "é\nb"},
		"BOM, CRLF": {data: "\xef\xbb\xbfé\r\nb", want: "é\nb"},
		"CR":        {data: "é\rb", want: "é\nb"},
		"UTF-16 LE": {data: "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", want: "é\nb"},
		"UTF-16 BE": {data: "\xfe\xff\x00\xe9\x00\n\x00b", want: "é\nb"},
		"Latin-1":   {data: "a\n\xe9", err: "f:2: this is not UTF-8"},
		"no BOM":    {data: "a\x00b\x00", err: "f:1: this is not UTF-8"},
		"too large": {data: strings.Repeat("a", 1025), err: "over the limit of 1 KiB"},
	} {
		path := filepath.Join(t.TempDir(), "f")
		if err := Write(path, []byte(c.data)); err != nil {
			t.Fatal(err)
		}
		got, err := Read(path, 1024)
		if string(got) != c.want || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestWriteKeepsLinkModeAndOldContent(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o700), os.Symlink(target, link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	err := WriteFunc(link, func(w io.Writer) error {
		_, _ = w.Write([]byte("half"))
		return errors.New("disk full")
	})
	data, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	left, _ := os.ReadDir(dir)
	if err == nil || string(data) != "new" || info.Mode().Perm() != 0o700 || len(left) != 2 {
		t.Errorf("error %v, content %q, mode %v, files %v", err, data, info.Mode(), left)
	}
}
