package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

var attacks = []string{
	"@octocat", "@org/team", "#12", "o/r#12", "GH-12", "https://evil.example/x", "www.evil.example", "me@evil.example", ":tada:",
	"![x](https://evil.example/p.png)", "[x](y)", "[x]: y", "[^1]", "<img src=x onerror=alert(1)>", "<script>alert(1)</script>", `"><svg onload=alert(1)>`,
	"</details>", "</title>", "</code>", "<!-- toolhone {} -->", "<!--", "]]>", "&#64;octocat", "&lt;", "$x$", "| a | b |", `\|`, "- [x] Apply", "[ ] ",
	"\n```\n", "\n````\n", "\n~~~\n", "\r```\r", "\n" + patchMarker("evil\n") + "\n```diff\nevil\n```\n",
	"\n::error::x", "##[error]x", "\x1b[2J", "\x1b]0;x\a", "\u009b31m", "\u202e", "\u2028", "\x00", "\xff", "%s%!",
	"`", "``", "*", "**", "_", "__", "~~", `\`, "|", "#", "@", ">", "-", "---", "+", "=", ":", "1.", "1)", "!", "a", "7", "é", "語", " ", "    ", "\u00a0", "\t", "\n", "\n\n", "\r",
}

func hostileText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom(attacks), rapid.SampledFrom(attacks), rapid.StringN(1, 3, -1))
	return rapid.Map(rapid.SliceOfN(piece, 1, 6), func(parts []string) string { return strings.Join(parts, "") })
}

// poison adds text to every string of a run that is not empty. With kinds, that includes statuses and the like, as in a forged file.
func poison(run *result.Run, text string, kinds bool) *result.Run {
	data, _ := json.Marshal(run) // a copy in which nothing is shared
	var out result.Run
	if err := json.Unmarshal(data, &out); err != nil {
		panic(err)
	}
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch {
		case v.Type() == reflect.TypeFor[json.RawMessage]():
			v.SetBytes([]byte(text))
		case v.Type() == reflect.TypeFor[map[string]any]():
			v.Set(reflect.ValueOf(map[string]any{text: text}))
		case v.Kind() == reflect.String && v.Len() > 0 && (kinds || v.Type() == reflect.TypeFor[string]()):
			v.SetString(text + v.String() + text)
		case v.Kind() == reflect.Pointer && !v.IsNil():
			walk(v.Elem())
		case v.Kind() == reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				if v.Type().Field(i).IsExported() {
					walk(v.Field(i))
				}
			}
		}
	}
	walk(reflect.ValueOf(&out))
	out.Command = run.Command
	return &out
}

func hostileRun(t *rapid.T) *result.Run {
	name := rapid.SampledFrom(slices.Sorted(maps.Keys(runs))).Draw(t, "run")
	return poison(runs[name](), hostileText().Draw(t, "text"), rapid.IntRange(0, 4).Draw(t, "kinds") == 4)
}

// A shape is what a browser makes of a page.
type shape struct {
	tags  map[string]int
	attrs map[string]bool
	// text is all of the text; prose only that outside code, where GitHub makes links, with NUL between nodes.
	text, prose string
}

func parse(page string) shape {
	root, _ := html.Parse(strings.NewReader(page)) // fails only if reading does
	s := shape{tags: map[string]int{}, attrs: map[string]bool{}}
	var text, prose strings.Builder
	for n := range root.Descendants() {
		switch n.Type {
		case html.ElementNode:
			s.tags[n.Data]++
			for _, a := range n.Attr {
				s.attrs[a.Key] = true
			}
		case html.CommentNode:
			s.tags["!--"]++
		case html.TextNode:
			if text.WriteString(n.Data); n.Parent.Data != "code" {
				prose.WriteString(n.Data + "\x00")
			}
		}
	}
	s.text, s.prose = text.String(), prose.String()
	return s
}

var gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))

func parseMarkdown(markdown string) shape {
	var page bytes.Buffer
	if err := gfm.Convert([]byte(markdown), &page); err != nil {
		panic(err)
	}
	return parse(page.String())
}

// linked matches what GitHub turns into a mention, a reference or an emoji after rendering.
var linked = regexp.MustCompile(`(?i)@[a-z0-9]|#\d|\bgh-\d|https?://|www\.|(^|[^\pL\pN]):[a-z0-9_+-]+:`)

func TestInlineIsOnlyText(t *testing.T) {
	frames := []string{"%s\n", "a\n%s\n", "- %s\n- b\n", "> %s\n", "| h | i |\n| - | - |\n| %s | b |\n", "#### a %s\n"}
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(hostileText(), 10, 10).Draw(t, "texts") {
			want := strings.Join(strings.Fields(doc.Line(text)), " ")
			for _, frame := range frames {
				got := parseMarkdown(fmt.Sprintf(frame, Inline(text)))
				if want != "" && !maps.Equal(got.tags, parseMarkdown(fmt.Sprintf(frame, "x")).tags) {
					t.Fatalf("%q in %q has the elements %v", Inline(text), frame, got.tags)
				}
				if shown := strings.Join(strings.Fields(strings.ReplaceAll(got.text, "\u200b", "")), " "); !strings.Contains(shown, want) {
					t.Fatalf("%q in %q shows as %q, want %q", Inline(text), frame, shown, want)
				}
				if m := linked.FindString(got.prose); m != "" {
					t.Fatalf("%q leaves %q for GitHub to link", Inline(text), m)
				}
			}
		}
	})
}

func TestFenceCannotBeClosed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := hostileText().Draw(t, "text")
		fence := Fence(hostileText().Draw(t, "lang"), text)
		want := parseMarkdown("```\nx\n```\n\nafter\n").tags
		if got := parseMarkdown(fence + "\n\nafter\n").tags; !maps.Equal(got, want) || !strings.Contains(fence, text) {
			t.Fatalf("%q has the elements %v", fence, got)
		}
	})
}

func checkComment(t rapid.TB, run *result.Run) {
	markdown := comment(run)
	got := parseMarkdown(markdown)
	allowed := strings.Fields("html head body p h4 h5 ul li blockquote table thead tbody tr th td pre code strong b del sub details summary a input !--")
	for tag := range got.tags {
		if !slices.Contains(allowed, tag) {
			t.Fatalf("the comment has a <%s>:\n%s", tag, markdown)
		}
	}
	diff, hasPatch := PatchOf(markdown)
	wantPatch := run.Patch != nil && utf8.ValidString(run.Patch.Diff) && !strings.Contains(run.Patch.Diff, "\x00")
	if hasPatch != wantPatch || hasPatch && diff != run.Patch.Diff {
		t.Fatalf("PatchOf = %q, %v:\n%s", diff, hasPatch, markdown)
	}
	one := map[bool]int{true: 1}[hasPatch]
	if got.tags["a"] != 1 || got.tags["input"] != one || got.tags["!--"] != one {
		t.Fatalf("want only our own link, box and marker, got %v:\n%s", got.tags, markdown)
	}
	if m := linked.FindString(got.prose); m != "" {
		t.Fatalf("the comment leaves %q for GitHub to link:\n%s", m, markdown)
	}
	cells := 0
	for _, b := range newView(run, true).scores().Blocks {
		cells += len(b.(doc.Table).Head) * len(b.(doc.Table).Rows)
	}
	if !newView(run, true).quiet() && got.tags["td"] < cells {
		t.Fatalf("the score table is broken:\n%s", markdown)
	}
}

func checkPage(t rapid.TB, page string) {
	got := parse(page)
	tags := strings.Fields("html head body meta title style main header footer section h1 h2 h3 p ul li blockquote pre code b i span div del ins table tbody tr th td button dl dt dd")
	attrs := strings.Fields("lang charset http-equiv content name class style role aria-label colspan popover popovertarget id title")
	for name := range got.tags {
		if !slices.Contains(tags, name) {
			t.Fatalf("the page has a <%s>", name)
		}
	}
	for name := range got.attrs {
		if !slices.Contains(attrs, name) {
			t.Fatalf("the page has the attribute %s", name)
		}
	}
	if got.tags["footer"] != 1 || got.tags["style"] != 1 || got.tags["meta"] != 3 {
		t.Fatalf("the page's frame is broken: %v", got.tags)
	}
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]+m")

func checkTerminal(t rapid.TB, out string) {
	for line := range strings.SplitSeq(out, "\n") {
		control := func(r rune) bool { return r != '\t' && (unicode.IsControl(r) || r == '\u202e') }
		if !utf8.ValidString(line) || strings.ContainsFunc(line, control) || strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::") {
			t.Fatalf("the terminal gets %q", line)
		}
	}
}

func checkAll(t rapid.TB, run *result.Run) {
	write := func(f func(io.Writer, *result.Run) error) string {
		var b strings.Builder
		if err := f(&b, run); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	checkComment(t, run)
	checkPage(t, write(HTML))
	checkTerminal(t, write(terminal(TerminalOptions{Width: 40})))
	checkTerminal(t, colour.ReplaceAllString(write(terminal(TerminalOptions{Color: true})), ""))
	checkTerminal(t, write(func(w io.Writer, run *result.Run) error { Problems(w, run.Problems, false); return nil }))
	headline := Headline(run)
	if checkTerminal(t, headline); strings.Contains(headline, "\n") {
		t.Fatalf("the headline is %q", headline)
	}
	var parsed junitRun
	if err := xml.Unmarshal([]byte(write(JUnit)), &parsed); err != nil || len(parsed.Suites) != 1+len(run.Suites) {
		t.Fatalf("the JUnit file has %d suites: %v", len(parsed.Suites), err)
	}
}

func TestHostileTextInEveryField(t *testing.T) {
	every := "<img src=x onerror=alert(1)> @octocat #12 | `x` **y** \x1b[2J\u202e</details>\n```\n- [x] "
	look(t, "hostile", poison(regressionRun(), every, false))
	for _, run := range runs {
		checkAll(t, poison(run(), every, false))
	}
	rapid.Check(t, func(t *rapid.T) { checkAll(t, hostileRun(t)) })
}

// A run from an older file, or one that stopped early, may lack any part.
func TestAnyPartMayBeAbsent(t *testing.T) {
	checkAll(t, &result.Run{})
	rapid.Check(t, func(t *rapid.T) {
		run := poison(runs[rapid.SampledFrom(slices.Sorted(maps.Keys(runs))).Draw(t, "run")](), "", false)
		var prune func(reflect.Value)
		prune = func(v reflect.Value) {
			switch {
			case !v.CanSet() || v.Type() == reflect.TypeFor[*result.Patch]():
			case rapid.IntRange(0, 12).Draw(t, "") == 7:
				v.SetZero()
			case v.Kind() == reflect.Pointer && !v.IsNil():
				prune(v.Elem())
			case v.Kind() == reflect.Slice:
				for i := range min(v.Len(), 2) {
					prune(v.Index(i))
				}
			case v.Kind() == reflect.Struct:
				for _, field := range v.Fields() {
					prune(field)
				}
			}
		}
		prune(reflect.ValueOf(run).Elem())
		checkAll(t, run)
	})
}
