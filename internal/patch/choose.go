package patch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"toolhone/internal/source"
	"toolhone/internal/toolset"
)

// settle picks a site for each open item and proves the changes, along with the entries for overrides files.
// Where the likeliest sites are likely enough it tries them first, which takes one build and not two.
func (m *maker) settle(ctx context.Context, entries []*change) error {
	items := m.open()
	sure, likely := m.confidence(items)
	if sure {
		return m.prove(ctx, append(entries, m.choose(items, nil)...))
	}
	if likely {
		changes := append(slices.Clone(entries), m.choose(items, nil)...)
		if !slices.ContainsFunc(items, func(it *item) bool { return it.reason != "" }) {
			if v, err := m.try(ctx, changes); err != nil || v.passed() {
				return err
			}
		}
		for _, it := range items {
			it.change, it.reason = nil, ""
		}
	}
	seen, err := m.probe(ctx, items)
	if err != nil {
		return err
	}
	return m.prove(ctx, append(entries, m.choose(m.open(), seen)...))
}

// confidence reports whether each item has one site to itself, or at least one that its names point to.
func (m *maker) confidence(items []*item) (sure, likely bool) {
	twins := make([]map[string]int, len(m.jobs))
	for j, job := range m.jobs {
		twins[j] = map[string]int{}
		for _, text := range texts(job.Tools) {
			twins[j][text]++
		}
	}
	sure, likely = true, true
	for _, it := range items {
		alone := len(it.sites) == 1 && it.sites[0].Whole() && twins[it.job][it.Old] == 1
		sure = sure && alone
		likely = likely && (alone || it.sites[0].Named && (it.Old == "" || len(it.sites) >= twins[it.job][it.Old]))
	}
	return sure, likely
}

// texts yields every description in the set.
func texts(s toolset.Set) func(func(toolset.Target, string) bool) {
	return func(yield func(toolset.Target, string) bool) {
		for _, t := range s.Tools {
			if !yield(toolset.Target{Tool: t.Name}, t.Description) {
				return
			}
			for _, p := range t.Params() {
				if !yield(toolset.Target{Tool: t.Name, Param: p.Path}, p.Description) {
					return
				}
			}
		}
	}
}

// choose gives each item its first site that can take the new text, or a reason.
// With the users that a probe saw, the site must also serve the item and nothing that should stay.
func (m *maker) choose(items []*item, seen users) []*change {
	var changes []*change
	for _, it := range items {
		reason := ""
		for _, site := range it.sites {
			if it.change != nil {
				break
			}
			if seen != nil && !slices.Contains(seen[site.ID], user{it.job, it.Target}) {
				continue
			}
			c, why := m.propose(it, site, seen[site.ID])
			if c != nil {
				why = m.place(c, &changes)
			}
			if reason == "" {
				reason = why
			}
		}
		if it.change == nil {
			if it.reason = reason; reason == "" {
				it.reason = unreached(it)
			}
		}
	}
	return changes
}

const notInSource = "its text is not in this repository's source; it may come from a dependency, a generated file, or code that builds it"

func unreached(it *item) string {
	if it.Old == "" {
		return "it has no description yet, and one added where it seems to be declared does not reach the tool list; write one in the source"
	}
	// A literal that only shares some words with the text is no place to send anyone.
	i := slices.IndexFunc(it.sites, func(s *source.Site) bool { return s.Whole() || s.Named })
	if i < 0 {
		return notInSource
	}
	return noEffectAt(it.sites[i].String())
}

func noEffectAt(place string) string {
	return fmt.Sprintf("a change at %s does not reach the tool list; check that the suite builds and runs this repository's code", place)
}

// propose makes the change that writes the item's text at the site, taking along the items of its other users.
func (m *maker) propose(it *item, site *source.Site, others []user) (*change, string) {
	ways, err := site.Rewrite(it.New)
	if err != nil {
		return nil, fmt.Sprintf("%s: %v", site, err)
	}
	c := &change{items: []*item{it}, site: site, ways: ways}
	var harmed []string
	for _, u := range others {
		if u.Target == it.Target {
			continue // this item, or the same tool as another suite sees it
		}
		switch twin := m.itemOf(u); {
		case twin != nil && twin.change == nil && twin.reason == "" && writesSame(twin, c):
			c.items = append(c.items, twin)
		case twin == nil && m.isAlias(it, u):
		case !slices.Contains(harmed, u.String()):
			harmed = append(harmed, u.String())
		}
	}
	if len(harmed) > 0 {
		return nil, fmt.Sprintf("%s also describes %s, which would change too; give %s a text of its own there", site, some(harmed), it.Target)
	}
	return c, ""
}

// itemOf finds the edit for a user, from its own job or else from one that may share its server.
func (m *maker) itemOf(u user) *item {
	old, _ := m.jobs[u.job].Tools.Text(u.Target)
	var found *item
	for _, it := range m.items {
		if it.Target == u.Target && it.Old == old && (found == nil || it.job == u.job) {
			found = it
		}
	}
	return found
}

func writesSame(it *item, c *change) bool {
	i := slices.IndexFunc(it.sites, func(s *source.Site) bool { return s.ID == c.site.ID })
	if i < 0 {
		// The search keeps only the likeliest sites of a very common text.
		return it.Old == c.items[0].Old && it.New == c.items[0].New
	}
	ways, err := it.sites[i].Rewrite(it.New)
	return err == nil && slices.Equal(ways[0], c.ways[0])
}

// isAlias reports whether the schema itself makes the user the same parameter as the item, through a $ref.
func (m *maker) isAlias(it *item, u user) bool {
	if u.Tool != it.Tool || u.Param == "" || it.Param == "" {
		return false
	}
	text, _ := m.jobs[u.job].Tools.Apply(toolset.Overrides{it.Target: it.New}).Text(u.Target)
	return text == it.New
}

// place adds c to the changes, or merges it into an equal one. It says why if neither can be done.
func (m *maker) place(c *change, changes *[]*change) string {
	home := c
	for _, other := range *changes {
		if other.site.ID == c.site.ID && slices.Equal(other.ways[0], c.ways[0]) {
			home = other
		} else if other.site.ID == c.site.ID || collide(other.ways[0], c.ways[0]) {
			first := other.items[0]
			return fmt.Sprintf("%s is already rewritten for %s in the suite %s; apply this patch, then measure again", c.site, first.Target, m.jobs[first.job].Suite)
		}
	}
	if home == c {
		*changes = append(*changes, c)
	} else {
		home.items = append(home.items, c.items...)
	}
	for _, it := range c.items {
		it.change = home
	}
	return ""
}

func collide(a, b []source.Splice) bool {
	return slices.ContainsFunc(a, func(s source.Splice) bool { return slices.ContainsFunc(b, s.Collides) })
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
