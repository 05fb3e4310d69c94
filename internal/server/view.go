package server

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// RootPath is the one path that the model sees for the folder where commands run.
const RootPath = "/repo-root"

// A view turns real folders into fixed names and back, so that turns can be cached across runs and checkouts.
type view struct {
	// out is for what the server says, in for the model's arguments.
	out, in []rename
	redact  func(string) string
}

type rename struct{ from, to string }

func (h *Host) viewOf(dir string) view {
	v := view{redact: h.redact}
	v.hide(dir, suite.SandboxPath)
	v.hide(filepath.Dir(dir), "")
	if h.seesSandbox() {
		v.in = append(v.in, rename{suite.SandboxPath, filepath.ToSlash(dir)})
	}
	// A root such as / or /tmp holds paths that have nothing to do with the checkout.
	root := resolved(h.root)
	if filepath.Dir(root) != root && root != filepath.Dir(h.temp) && root != filepath.Clean(os.TempDir()) {
		v.hide(root, RootPath)
		v.hide(h.root, RootPath)
		v.in = append(v.in, rename{RootPath, filepath.ToSlash(root)})
	}
	return v
}

// seesSandbox is false for a server to which /sandbox means a folder of its own: one in a container, or elsewhere.
func (h *Host) seesSandbox() bool {
	if h.mentions(func(s string) bool { return replacePath(s, rename{suite.SandboxPath, ""}) != s }) {
		return false
	}
	return h.command != "" || h.suite.Fixtures != "" || h.setup.sandboxed ||
		h.mentions(func(s string) bool { return strings.Contains(s, suite.Placeholder) })
}

// hide covers the ways in which a path gets printed.
func (v *view) hide(path, shown string) {
	slashed := filepath.ToSlash(path)
	for _, form := range []string{path, slashed, jsonText(path), strings.ReplaceAll(slashed, " ", "%20"), strings.ReplaceAll(slashed, "/", `\/`)} {
		if r := (rename{form, shown}); !slices.Contains(v.out, r) {
			v.out = append(v.out, r)
		}
	}
}

// show turns the server's text into the model's.
func (v view) show(text string) string {
	for _, r := range v.out {
		text = replacePath(text, r)
	}
	return v.redact(text)
}

func (v view) showTools(set toolset.Set) toolset.Set {
	set.Instructions = v.show(set.Instructions)
	for i := range set.Tools {
		t := &set.Tools[i]
		t.Description, t.Schema = v.show(t.Description), mapStrings(t.Schema, v.show)
	}
	return set
}

func (v view) realArgs(args []byte) []byte {
	return mapStrings(args, func(text string) string {
		for _, r := range v.in {
			text = replacePath(text, r)
		}
		return text
	})
}

// replacePath renames a folder only where it starts a path: not in /sandboxes, /tmp/sandbox or https://sandbox.
func replacePath(text string, r rename) string {
	var b strings.Builder
	copied := 0
	for at := 0; ; {
		i := strings.Index(text[at:], r.from)
		if i < 0 {
			break
		}
		start := at + i
		at = start + len(r.from)
		if startsPath(text[:start]) && endsName(text[at:]) {
			b.WriteString(text[copied:start])
			b.WriteString(r.to)
			if r.to == "" && !strings.HasPrefix(text[at:], "/") {
				b.WriteByte('/')
			}
			copied = at
		}
	}
	if copied == 0 {
		return text
	}
	return b.String() + text[copied:]
}

func startsPath(before string) bool {
	last, size := utf8.DecodeLastRuneInString(before)
	if strings.HasSuffix(before[:len(before)-size], `\`) {
		return true // an escape such as \n, in JSON that is shown as text
	}
	return !inName(last) && last != '.' && last != '~' && (last != '/' || strings.HasSuffix(before, "//"))
}

func endsName(after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "."))
	return !inName(next)
}

// inName leaves out scripts that put no space between a word and a path.
func inName(r rune) bool {
	return r == '_' || r == '-' || unicode.IsDigit(r) || unicode.IsUpper(r) || unicode.IsLower(r)
}

// mapStrings applies f to every string of a valid JSON document and keeps all else as written.
func mapStrings(doc []byte, f func(string) string) []byte {
	var out []byte
	for {
		start := bytes.IndexByte(doc, '"')
		if start < 0 {
			return append(out, doc...)
		}
		end := start + 1
		for ; doc[end] != '"'; end++ {
			if doc[end] == '\\' {
				end++
			}
		}
		literal := doc[start : end+1]
		text := gjson.ParseBytes(literal).Str
		if mapped := f(text); mapped != text {
			literal = toolset.Quote(mapped)
		}
		out, doc = append(append(out, doc[:start]...), literal...), doc[end+1:]
	}
}

// jsonText is text as it stands inside a JSON string.
func jsonText(text string) string {
	quoted := toolset.Quote(text)
	return string(quoted[1 : len(quoted)-1])
}
