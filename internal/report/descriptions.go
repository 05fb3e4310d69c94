package report

import (
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
	"toolhone/internal/toolset"
	"toolhone/internal/udiff"
)

// wordDiff shows old and new text as one. A brief view leaves out the middle of long unchanged stretches.
func (v *view) wordDiff(old, now string) doc.Text {
	if old != now && slices.Equal(strings.Fields(old), strings.Fields(now)) {
		return doc.Faint.Of("Only white space differs.")
	}
	var text doc.Text
	for _, span := range udiff.Words(old, now) {
		style := doc.Plain
		switch span.Op {
		case udiff.Delete:
			style = doc.Deleted
		case udiff.Insert:
			style = doc.Inserted
		default:
			if words := strings.SplitAfter(span.Text, " "); v.brief && len(words) > 40 {
				span.Text = strings.Join(words[:12], "") + "[…] " + strings.Join(words[len(words)-12:], "")
			}
		}
		if v.brief {
			span.Text = doc.Clip(span.Text, 2000)
		}
		// Spaces stay outside the marks, and one parts a deletion from what replaces it.
		core := strings.TrimSpace(span.Text)
		before, after, _ := strings.Cut(span.Text, core)
		if last := len(text) - 1; style == doc.Inserted && before == "" && last >= 0 && text[last].Style == doc.Deleted {
			before = " "
		}
		text = append(text, doc.T(before, style.Of(core), after)...)
	}
	return text
}

// toolChanges lists how head's tool list differs from base's.
func (v *view) toolChanges() doc.Section {
	var sec doc.Section
	n := 0
	for _, group := range v.groups {
		var list doc.List
		if i := slices.IndexFunc(group, func(s *result.Suite) bool { return len(s.ToolChanges) > 0 }); i >= 0 {
			for _, c := range group[i].ToolChanges {
				list = append(list, doc.Item{Text: v.toolChange(c)})
			}
		}
		n += len(list)
		sec.AddUnder(v.suiteName(group[0]), v.cut(list))
	}
	sec.Title, sec.Folded = count(n, "change")+" to the tool list", v.Verdict == result.Pass || n > 6
	return sec
}

func (v *view) toolChange(c toolset.Change) doc.Text {
	name := code(c.String())
	switch c.Kind {
	case toolset.Reordered:
		return doc.T("the tools are in a new order")
	case toolset.Instructions:
		return doc.T("the server's instructions changed: ", v.wordDiff(c.Old, c.New))
	case toolset.Reworded:
		return doc.T(name, " reworded: ", v.wordDiff(c.Old, c.New))
	case toolset.Added:
		if c.New != "" {
			return doc.T(name, " added: ", v.clip(c.New))
		}
	}
	return doc.T(name, " ", string(c.Kind))
}
