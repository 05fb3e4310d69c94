package patch

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"toolhone/internal/source"
	"toolhone/internal/toolset"
)

// A user is a description that a site feeds. Its Target is empty for the server's instructions.
type user struct {
	job int
	toolset.Target
}

// elsewhere stands as a user's Param for a part of the schema that is no parameter's description.
const elsewhere = "\x00"

func (u user) String() string {
	if u.Param == elsewhere {
		return u.Tool + "'s schema"
	}
	if u.Tool == "" {
		return "the server's instructions"
	}
	return u.Target.String()
}

type users map[source.ID][]user

// A marker is these letters around a site's number.
const markerOpen, markerClose = "Zqx", "xqZ"

// A prober learns which sites feed which descriptions, by building a copy with a marker in each.
type prober struct {
	*maker
	sites []*source.Site
	marks [][]source.Splice
	seen  users
	// failed says why a site could not be probed.
	failed map[source.ID]string
}

func (m *maker) probe(ctx context.Context, items []*item) (users, error) {
	p := &prober{maker: m, seen: users{}, failed: map[source.ID]string{}}
	all := p.number(items)
	if err := p.run(ctx, all); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.sites, p.hides) {
		if err := p.run(ctx, slices.DeleteFunc(all, func(n int) bool { return p.sites[n].Adds() })); err != nil {
			return nil, err
		}
	}
	for _, it := range p.unreached() {
		if i := slices.IndexFunc(it.sites, func(s *source.Site) bool { return p.failed[s.ID] != "" }); i >= 0 {
			it.reason = p.failed[it.sites[i].ID]
		}
	}
	return p.seen, nil
}

// number gives each site a marker: first every item's likeliest, then their second, and so on.
func (p *prober) number(items []*item) []int {
	known, byPath := map[source.ID]bool{}, map[string][]source.Splice{}
	var all []int
	for rank := 0; len(items) > 0; rank++ {
		items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return len(it.sites) <= rank })
		for _, it := range items {
			site := it.sites[rank]
			if known[site.ID] {
				continue
			}
			known[site.ID] = true
			mark := site.Mark(markerOpen + strconv.Itoa(len(all)) + markerClose)
			if mark != nil && !collide(mark, byPath[site.ID.Path]) {
				byPath[site.ID.Path] = append(byPath[site.ID.Path], mark...)
				all, p.sites, p.marks = append(all, len(all)), append(p.sites, site), append(p.marks, mark)
			}
		}
	}
	return all
}

// unreached lists the open items that none of their own sites has been seen to feed.
func (p *prober) unreached() []*item {
	return slices.DeleteFunc(p.open(), func(it *item) bool {
		return slices.ContainsFunc(it.sites, func(s *source.Site) bool { return slices.Contains(p.seen[s.ID], user{it.job, it.Target}) })
	})
}

// needed keeps the numbers of the sites that could still tell something new.
func (p *prober) needed(numbers []int) []int {
	wanted := map[source.ID]bool{}
	for _, it := range p.unreached() {
		for _, s := range it.sites {
			wanted[s.ID] = p.seen[s.ID] == nil
		}
	}
	return slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return !wanted[p.sites[n].ID] })
}

// hides reports whether the site added a description on top of one that exists, and so hid that one's markers.
func (p *prober) hides(s *source.Site) bool {
	return s.Adds() && slices.ContainsFunc(p.seen[s.ID], func(u user) bool {
		old, _ := p.jobs[u.job].Tools.Text(u.Target)
		return old != ""
	})
}

// run probes the sites with these numbers. If their markers break the server, it splits them to find the cause.
func (p *prober) run(ctx context.Context, numbers []int) error {
	if numbers = p.needed(numbers); len(numbers) == 0 {
		return nil
	}
	if p.builds >= maxProbes {
		for _, n := range numbers {
			p.failed[p.sites[n].ID] = gaveUp
		}
		return nil
	}
	var changes []*change
	for _, n := range numbers {
		changes = append(changes, &change{site: p.sites[n], ways: [][]source.Splice{p.marks[n]}})
	}
	b, err := p.build(ctx, changes, probing)
	if err != nil {
		return err
	}
	problem := p.read(b)
	if problem == "" {
		return nil
	}
	if again, err := p.checkBaseline(ctx); err != nil || again {
		if err != nil {
			return err
		}
		return p.run(ctx, numbers)
	}
	if len(numbers) == 1 {
		site := p.sites[numbers[0]]
		p.failed[site.ID] = fmt.Sprintf("with a change at %s, %s", site, problem)
		return nil
	}
	quoted := p.markers(problem)
	first, second := divide(p.needed(numbers), func(n int) bool {
		return slices.Contains(quoted, p.sites[n].ID) || len(quoted) == 0 && mentions(problem, p.sites[n])
	})
	if err := p.run(ctx, first); err != nil {
		return err
	}
	return p.run(ctx, second)
}

// read notes where the markers came out, or says what else they did.
func (p *prober) read(b built) string {
	for j := range p.jobs {
		if b.problems[j] != "" {
			return b.problems[j]
		}
	}
	for j, set := range b.sets {
		p.note(user{job: j}, set.Instructions)
		for at, text := range texts(set) {
			p.note(user{job: j, Target: at}, text)
		}
		for _, tool := range set.Tools {
			for _, id := range p.markers(string(tool.Schema)) {
				if !slices.ContainsFunc(p.seen[id], func(u user) bool { return u.job == j && u.Tool == tool.Name && u.Param != "" }) {
					p.seen[id] = append(p.seen[id], user{j, toolset.Target{Tool: tool.Name, Param: elsewhere}})
				}
			}
		}
	}
	for _, it := range p.unreached() {
		if _, ok := b.sets[it.job].Text(it.Target); !ok {
			return it.String() + " disappears"
		}
	}
	return ""
}

func (p *prober) note(u user, text string) {
	for _, id := range p.markers(text) {
		p.seen[id] = append(p.seen[id], u)
	}
}

// markers lists the sites whose markers the text holds.
func (p *prober) markers(text string) []source.ID {
	var ids []source.ID
	for _, rest := range strings.Split(text, markerOpen)[1:] {
		digits, _, _ := strings.Cut(rest, markerClose)
		if n, err := strconv.Atoi(digits); err == nil && n >= 0 && n < len(p.sites) {
			ids = append(ids, p.sites[n].ID)
		}
	}
	return ids
}
