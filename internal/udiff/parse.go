package udiff

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode"
)

const (
	devNull   = "/dev/null"
	gitHeader = "diff --git "
)

// A File is the part of a diff that changes one file.
type File struct {
	// Path is slash-separated, inside the repository and outside .git.
	Path             string
	Created, Deleted bool
	hunks            []hunk
}

// A hunk replaces the lines before, found at the 0-based line start, with after.
type hunk struct {
	start         int
	before, after []string
	// atEnd is set when no context follows the change, which ties it to the end of the file.
	atEnd bool
}

// Parse reads a diff in git's form. It refuses renames, mode changes, links, binary
// patches, a file named twice, and paths that [CheckPath] refuses.
func Parse(diff string) ([]File, error) {
	p := parser{lines: lines([]byte(diff))}
	var files []File
	seen := map[string]bool{}
	for p.at < len(p.lines) {
		if strings.TrimSpace(p.peek()) == "" {
			p.at++
			continue
		}
		f, err := p.file()
		if err == nil && seen[f.Path] {
			err = fmt.Errorf("%q is changed twice", f.Path)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the patch: %w", min(p.at+1, len(p.lines)), err)
		}
		seen[f.Path] = true
		files = append(files, f)
	}
	return files, nil
}

// CheckPath refuses a path that leaves the repository or enters .git, on any system.
func CheckPath(path string) error {
	slashed := strings.ReplaceAll(path, `\`, "/")
	if !fs.ValidPath(slashed) || path == "." || strings.Contains(path, "\x00") || len(path) > 1 && path[1] == ':' {
		return fmt.Errorf("the path %q is not inside the repository", path)
	}
	for part := range strings.SplitSeq(slashed, "/") {
		// Windows ignores a stream name and trailing dots and spaces; macOS ignores invisible characters.
		part, _, _ = strings.Cut(part, ":")
		part = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return unicode.ToLower(r)
		}, part)
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return fmt.Errorf("the path %q is inside .git", path)
		}
	}
	return nil
}

type parser struct {
	lines []string
	at    int
}

func (p *parser) peek() string {
	if p.at == len(p.lines) {
		return ""
	}
	return p.lines[p.at]
}

// take consumes the next line if it has the prefix, and returns the rest of it.
func (p *parser) take(prefix string) (string, bool) {
	rest, ok := strings.CutPrefix(p.peek(), prefix)
	if ok {
		p.at++
	}
	return strings.TrimRight(rest, "\t\r\n"), ok
}

func (p *parser) file() (File, error) {
	var f File
	names, ok := p.take(gitHeader)
	if !ok {
		return f, errors.New(`expected "diff --git"; only changes to the text of plain files are taken`)
	}
	half := len(names) / 2
	f.Path = strings.TrimPrefix(unquotePath(names[:half]), "a/")
	if half == 0 || names[half] != ' ' || unquotePath(names[:half]) != "a/"+f.Path || unquotePath(names[half+1:]) != "b/"+f.Path {
		return f, errors.New("the header must name one file, as a/PATH b/PATH")
	}
	if err := CheckPath(f.Path); err != nil {
		return f, err
	}
	from, to := "a/"+f.Path, "b/"+f.Path
	if _, f.Created = p.take("new file mode 100644"); f.Created {
		from = devNull
	} else if _, f.Deleted = p.take("deleted file mode 100"); f.Deleted {
		to = devNull
	}
	p.take("index ")
	minus, ok := p.take("--- ")
	if !ok && (f.Created || f.Deleted) {
		return f, nil // an empty file
	}
	if plus, both := p.take("+++ "); !ok || !both || unquotePath(minus) != from || unquotePath(plus) != to {
		return f, fmt.Errorf("expected the lines %q and %q; only changes to the text of plain files are taken", "--- "+from, "+++ "+to)
	}
	for len(f.hunks) == 0 || strings.HasPrefix(p.peek(), "@@") {
		h, err := p.hunk()
		if err != nil {
			return f, err
		}
		f.hunks = append(f.hunks, h)
	}
	return f, nil
}

func unquotePath(s string) string {
	if plain, err := strconv.Unquote(s); err == nil && s[0] == '"' {
		return plain
	}
	return s
}

func (p *parser) hunk() (hunk, error) {
	header, ok := p.take("@@ -")
	minus, rest, _ := strings.Cut(header, " +")
	plus, _, closed := strings.Cut(rest, " @@")
	start, olds, ok1 := parseRange(minus)
	_, news, ok2 := parseRange(plus)
	if !ok || !closed || !ok1 || !ok2 || olds+news == 0 {
		return hunk{}, errors.New(`expected a hunk like "@@ -1,3 +1,4 @@"`)
	}
	h := hunk{start: start}
	for len(h.before) < olds || len(h.after) < news {
		line := p.peek()
		if line == "\n" {
			line = " \n" // editors trim the space
		}
		if line == "" || !strings.ContainsAny(line[:1], " -+") {
			return h, errors.New("the hunk is shorter than its header says")
		}
		p.at++
		sign, text := line[0], strings.TrimSuffix(line[1:], "\n")
		if _, last := p.take(`\`); !last {
			text += "\n"
		}
		if sign != '+' {
			h.before = append(h.before, text)
		}
		if sign != '-' {
			h.after = append(h.after, text)
		}
		h.atEnd = sign != ' '
	}
	if len(h.before) != olds || len(h.after) != news {
		return h, errors.New("the hunk is longer than its header says")
	}
	return h, nil
}

// parseRange reads "3,4" or "3" as a 0-based start and a count.
func parseRange(s string) (start, count int, ok bool) {
	first, second, comma := strings.Cut(s, ",")
	if !comma {
		second = "1"
	}
	a, err1 := strconv.ParseUint(first, 10, 30)
	b, err2 := strconv.ParseUint(second, 10, 30)
	if start, count = int(a), int(b); count > 0 {
		start--
	}
	return start, count, err1 == nil && err2 == nil && start >= 0
}
