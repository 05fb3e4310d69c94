package doc

import "testing"

// What the renderers do with hostile text is tested through whole reports, in package report.

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{Line("a\r\n\t  b\x1b\u202e\xff"), `a b\x1b\u202e` + "\uFFFD"},
		{Lines("a\r\n\tb\r👩\u200d💻\U000e0041"), "a\n\tb\\x0d👩\u200d💻\\U000e0041"},
		{Clip("héllo", 5), "héllo"}, {Clip("héllo", 3), "hé…"}, {Clip("héllo", 1), "…"},
		{Inline("find_notes is 2.5 - fine"), "find_notes is 2.5 - fine"},
		{Inline("1. _a_"), `1\. \_a\_`},
		{T("GH", Faint.Of("-1")).Markdown(), "GH-&#8203;1"},
		{T(Code.Of("a"), Code.Of("b"), " ", Code.Of("a|`")).Markdown(), "`ab` <code>a&#124;\\`</code>"},
		{T(Strong.Of("a:"), " b", Strong.Of("c.")).Markdown(), "**a:** b<b>c.</b>"},
		{Fence("d`iff", "````"), "`````diff\n````\n`````"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTerminal(t *testing.T) {
	table := Table{Head: []Text{T("name"), T("n")}, Rows: [][]Text{{T("語語語"), T(10)}, {T("e\u0301"), T(2)}}, Numeric: true}
	for _, c := range []struct {
		term  Terminal
		block Block
		want  string
	}{
		{Terminal{}, table, "name     n\n語語語  10\ne\u0301        2\n"},
		{Terminal{Width: 9}, List{{Text: T("one two three ::four")}}, "- one two\n  three\n  : :four\n"},
		{Terminal{Color: true}, T(Code.Of(" :"), ":error::#", Good.Of("#[x]")), " : :error::## [x]\n"},
		{Terminal{}, T(Deleted.Of("a"), Inserted.Of("b")), "[-a-]{+b+}\n"},
		{Terminal{Color: true, Width: 4}, T(Good.Of("aa bb"), "."), "\x1b[32maa\x1b[0m\n\x1b[32mbb\x1b[0m.\n"},
	} {
		if got := c.term.Section(Section{Blocks: []Block{c.block}}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
