package source

import (
	"slices"
	"sort"
	"strings"

	"toolhone/internal/toolset"
)

// gramSize is the length of the fragments by which old texts are looked up.
const gramSize = 6

// A query holds the edits so that each text in a file costs one look-up, however many edits there are.
type query struct {
	edits []toolset.Edit
	// byGram has the old texts by each of their fragments, ignoring white space.
	byGram map[string][]*wanted
	// undescribed has the edits without an old text, by the name of their parameter or tool.
	undescribed map[string][]int
	// names has the folded names of all their tools and parameters.
	names map[string]bool
}

// A wanted is an old text and the edits that have it.
type wanted struct {
	text, squeezed string
	edits          []int
}

func newQuery(edits []toolset.Edit) *query {
	q := &query{edits: edits, byGram: map[string][]*wanted{}, undescribed: map[string][]int{}, names: map[string]bool{}}
	byText := map[string]*wanted{}
	for i, e := range edits {
		q.names[fold(e.Tool)], q.names[fold(lastKey(e.Target))] = true, true
		if e.Old == "" {
			q.undescribed[lastKey(e.Target)] = append(q.undescribed[lastKey(e.Target)], i)
			continue
		}
		w := byText[e.Old]
		if w == nil {
			w = &wanted{text: e.Old, squeezed: string(squeeze(make([]byte, 0, len(e.Old)), e.Old))}
			byText[e.Old] = w
			for at := range max(1, len(w.squeezed)-gramSize+1) {
				gram := w.squeezed[at:min(at+gramSize, len(w.squeezed))]
				if list := q.byGram[gram]; len(list) == 0 || list[len(list)-1] != w {
					q.byGram[gram] = append(list, w)
				}
			}
		}
		w.edits = append(w.edits, i)
	}
	return q
}

// lastKey is the name under which the target is declared.
func lastKey(t toolset.Target) string {
	if t.Param == "" {
		return t.Tool
	}
	return t.Param[strings.LastIndexByte(t.Param, '.')+1:]
}

// holding lists the old texts that hold the start of text.
func (q *query) holding(text string) []*wanted {
	return q.byGram[string(squeeze(make([]byte, 0, gramSize), text))]
}

// squeeze fills b to its capacity with the bytes of s that are not white space.
func squeeze(b []byte, s string) []byte {
	for i := 0; i < len(s) && len(b) < cap(b); i++ {
		if s[i] > ' ' {
			b = append(b, s[i])
		}
	}
	return b
}

// fold makes get_note, getNote and get-note the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// search reports each site in the file with the index of its edit.
func (q *query) search(f *file, report func(int, *Site)) {
	var names mentions
	add := func(edit, token int, s Site) {
		if names == nil {
			names = q.mentions(f)
		}
		s.file, s.ID.Path = f, f.path
		s.rank(names, q.edits[edit].Target, token)
		report(edit, &s)
	}
	for e := range f.exprs(func(text string) bool { return q.holding(text) != nil }) {
		for _, s := range e.slots() {
			q.match(f, e, s, func(w *wanted, m *fit) {
				for _, edit := range w.edits {
					add(edit, e.token, Site{ID: ID{offset: e.offset, part: trimmed(e.value, s.span)}, fit: m})
				}
			})
		}
	}
	if len(q.undescribed) == 0 || f.lang == yamlData {
		return
	}
	for i, t := range f.tokens {
		if t.kind == mark {
			continue
		}
		for _, edit := range q.undescribed[f.declaredName(i)] {
			describe := f.describeParam
			if q.edits[edit].Param == "" {
				describe = f.describeTool
			}
			if in := describe(i); in != nil {
				add(edit, i, Site{ID: ID{offset: in.offset, part: span{-1, -1}}, insertion: in})
			}
		}
	}
}

// declaredName is the name that token i would give a parameter or tool.
func (f *file) declaredName(i int) string {
	if f.kind(i) == quoted && f.isTag(i) {
		for _, p := range f.tagPairs(i) {
			if p.key == "json" {
				name, _, _ := strings.Cut(f.src[p.from+1:p.to-1], ",")
				return name
			}
		}
	}
	return f.name(i)
}

// match reports the old texts that the slot may give.
func (q *query) match(f *file, e *expr, s slot, report func(*wanted, *fit)) {
	value, longest := e.value[s.from:s.to], ""
	for part := range strings.SplitSeq(value, holeByte) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	candidates := q.holding(longest)
	if len(candidates) == 0 {
		return
	}
	// A scrap of text is in many descriptions by chance, and may be a key that the program depends on.
	prose := strings.Contains(strings.TrimSpace(value), " ")
	labelled := slices.Contains([]string{"description", "summary"}, strings.ToLower(f.name(e.token-2)))
	if len(longest) < len(value) && !labelled && (!prose || len(value) < 12) {
		return
	}
	squeezed := string(squeeze(make([]byte, 0, len(longest)), longest))
	for _, w := range candidates {
		if strings.Contains(w.squeezed, squeezed) {
			if m := fitSlot(e, s, w.text, labelled || prose && len(squeezed) >= 16); m != nil {
				report(w, m)
			}
		}
	}
}

// mentions lists the tokens at which each folded name stands.
type mentions map[string][]int

func (q *query) mentions(f *file) mentions {
	found := mentions{}
	for i, t := range f.tokens {
		if t.kind != mark && (t.end-t.start < 80 || f.lang == golang) {
			if name := fold(f.declaredName(i)); q.names[name] {
				found[name] = append(found[name], i)
			}
		}
	}
	return found
}

// far is the distance to a name that the file does not mention.
const far = 2000

// distance counts tokens to the nearest mention. Names mostly come first, so one that follows counts more.
func (m mentions) distance(name string, token int) int {
	at, d := m[fold(name)], far
	i := sort.SearchInts(at, token+1)
	if i > 0 {
		d = min(d, token-at[i-1])
	}
	if i < len(at) {
		d = min(d, 20+8*(at[i]-token))
	}
	return d
}

// rank tells twins apart by the names around them, and puts whole texts before parts.
func (s *Site) rank(names mentions, t toolset.Target, token int) {
	tool, key := names.distance(t.Tool, token), names.distance(lastKey(t), token)
	s.doubt = tool + 10*min(key, 100)
	s.Named = tool < far && key < 100
	if s.fit != nil && !s.Whole() {
		// The less of the text a site spells out, the less likely it is the place to change it.
		given := len(s.fit.old) - s.fit.source.to + s.fit.source.from
		s.doubt += 2*far + far*max(given, 0)/len(s.fit.old)
	}
	if s.file.lang.isData() {
		s.doubt += far / 4
	}
}
