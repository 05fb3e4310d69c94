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

func (u user) String() string {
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
	known, byPath := map[source.ID]bool{}, map[string][]source.Splice{}
	var all []int
	for _, it := range items {
		for _, site := range it.sites {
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
	if err := p.run(ctx, all); err != nil {
		return nil, err
	}
	for _, it := range m.open() {
		reached := slices.ContainsFunc(it.sites, func(s *source.Site) bool { return slices.Contains(p.seen[s.ID], user{it.job, it.Target}) })
		if i := slices.IndexFunc(it.sites, func(s *source.Site) bool { return p.failed[s.ID] != "" }); i >= 0 && !reached {
			it.reason = p.failed[it.sites[i].ID]
		}
	}
	return p.seen, nil
}

// run probes the sites with these numbers. If their markers break the server, it splits them to find the cause.
func (p *prober) run(ctx context.Context, numbers []int) error {
	if len(numbers) == 0 || len(p.open()) == 0 {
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
	first, second := divide(numbers, func(n int) bool { return mentions(problem, p.sites[n]) })
	if err := p.run(ctx, first); err != nil {
		return err
	}
	return p.run(ctx, second)
}

// read notes where the markers came out, or says what else they did.
func (p *prober) read(b built) string {
	for j, set := range b.sets {
		if b.problems[j] != "" {
			return b.problems[j]
		}
		for _, d := range toolset.Diff(p.jobs[j].Tools, set) {
			if d.Kind == toolset.Removed {
				return d.String() + " disappears"
			}
		}
	}
	for j, set := range b.sets {
		p.note(user{job: j}, set.Instructions)
		for at, text := range texts(set) {
			p.note(user{j, at}, text)
		}
	}
	return ""
}

func (p *prober) note(u user, text string) {
	for _, rest := range strings.Split(text, markerOpen)[1:] {
		digits, _, _ := strings.Cut(rest, markerClose)
		if n, err := strconv.Atoi(digits); err == nil && n >= 0 && n < len(p.sites) {
			p.seen[p.sites[n].ID] = append(p.seen[p.sites[n].ID], u)
		}
	}
}
