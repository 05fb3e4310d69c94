package patch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/result"
	"toolhone/internal/toolset"
)

// planOverrides makes a change of each edit that goes to an overrides file.
func (m *maker) planOverrides() []*change {
	var changes []*change
	for _, it := range m.open() {
		name := m.jobs[it.job].OverridesFile
		if name == "" {
			continue
		}
		i := slices.IndexFunc(changes, func(c *change) bool { return m.where(c) == name && c.items[0].Target == it.Target })
		switch _, err := editOverrides(m.Root, name, toolset.Overrides{it.Target: it.New}); {
		case err != nil:
			it.reason = err.Error()
		case i < 0:
			it.change = &change{items: []*item{it}}
			changes = append(changes, it.change)
		case changes[i].items[0].New == it.New:
			it.change, changes[i].items = changes[i], append(changes[i].items, it)
		default:
			it.reason = fmt.Sprintf("the suite %s puts other text for it in %s; apply this patch, then measure again", m.jobs[changes[i].items[0].job].Suite, name)
		}
	}
	return changes
}

// editOverrides sets the entries in the named file, which need not exist, and leaves its other bytes alone.
func editOverrides(root, name string, entries toolset.Overrides) (result.FileChange, error) {
	before, err := readFile(root, name)
	if err != nil {
		return result.FileChange{}, err
	}
	text, hasBOM := strings.CutPrefix(string(before), "\uFEFF")
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	old, err := toolset.ParseFile(name, []byte(text))
	if err != nil || !gjson.Valid(text) || !gjson.Parse(text).IsObject() {
		return result.FileChange{}, fmt.Errorf("%s is not a plain JSON object of overrides in UTF-8; save it as one", name)
	}
	doc := newDocument(text)
	for _, at := range entries.Targets() {
		doc.setOverride(at, entries[at])
	}
	if now, err := toolset.ParseFile(name, []byte(doc.text)); err != nil || !maps.Equal(now.Overrides, old.Overrides.With(entries)) {
		return result.FileChange{}, fmt.Errorf(`%s cannot take this entry; put its entries under an "overrides" key`, name)
	}
	if hasBOM {
		doc.text = "\uFEFF" + doc.text
	}
	return result.FileChange{Path: name, Before: before, After: []byte(doc.text)}, nil
}

// A document is JSON text that is edited in its own layout. Its unit of indentation is empty if it is on one line.
type document struct {
	text, eol, unit string
}

func newDocument(text string) *document {
	d := &document{text: text, eol: "\n"}
	if strings.Contains(text, "\r\n") {
		d.eol = "\r\n"
	}
	if _, rest, several := strings.Cut(strings.TrimSpace(text), "\n"); several || !strings.Contains(text, `"`) {
		d.unit = cmp.Or(indentation(strings.TrimLeft(rest, "\r\n")), "  ")
	}
	return d
}

func (d *document) setOverride(at toolset.Target, text string) {
	tool := []string{at.Tool}
	if d.get("overrides").IsObject() {
		tool = []string{"overrides", at.Tool}
	}
	value, entry := string(toolset.Quote(text)), d.get(tool...)
	if at.Param == "" && !entry.IsObject() {
		d.set(value, tool...)
		return
	}
	if !entry.IsObject() {
		if d.set("{}", tool...); entry.Exists() {
			d.set(entry.Raw, append(tool, "description")...)
		}
	}
	if at.Param == "" {
		d.set(value, append(tool, "description")...)
		return
	}
	if !d.get(append(tool, "parameters")...).Exists() {
		d.set("{}", append(tool, "parameters")...)
	}
	d.set(value, append(tool, "parameters", at.Param)...)
}

// get finds the value under the keys. Its Index is its offset in the text.
func (d *document) get(keys ...string) gjson.Result {
	value := gjson.Parse(d.text)
	value.Raw = strings.TrimSpace(value.Raw)
	for _, key := range keys {
		var found gjson.Result
		value.ForEach(func(k, v gjson.Result) bool {
			if k.Str == key {
				found = v
			}
			return k.Str != key
		})
		value = found
	}
	return value
}

// set replaces the value under the keys, or adds it at the end of its object.
func (d *document) set(raw string, keys ...string) {
	if old := d.get(keys...); old.Exists() {
		d.text = d.text[:old.Index] + raw + d.text[old.Index+len(old.Raw):]
		return
	}
	object := d.get(keys[:len(keys)-1]...)
	member := string(toolset.Quote(keys[len(keys)-1])) + ": " + raw
	inside := strings.TrimRight(object.Raw[:len(object.Raw)-1], " \t\r\n")
	from, to := object.Index+len(inside), object.Index+len(inside)
	margin := indentation(d.text[strings.LastIndexByte(d.text[:object.Index], '\n')+1:])
	switch first := strings.IndexByte(inside, '"'); {
	case first >= 0 && strings.Contains(inside[:first], "\n"):
		member = "," + d.eol + inside[strings.LastIndexByte(inside[:first], '\n')+1:first] + member
	case first >= 0:
		member = ", " + member
	case d.unit != "":
		member, to = d.eol+margin+d.unit+member+d.eol+margin, object.Index+len(object.Raw)-1
	}
	d.text = d.text[:from] + member + d.text[to:]
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
