package patch

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"toolhone/internal/source"
	"toolhone/internal/toolset"
)

// Limits on builds: the search for a cause must not outlast the job that waits for it.
const (
	maxProbes = 16
	maxBuilds = 40
)

const gaveUp = "too many trial builds failed before this one was reached; apply the rest, then try it again"

// A verdict is what one build showed.
type verdict struct {
	// wrong has the changes whose own descriptions did not come out as intended.
	wrong map[*change]string
	// problem is any other failure, and strays are the differences that nobody asked for.
	problem string
	strays  []toolset.Change
}

func (v verdict) passed() bool { return len(v.wrong) == 0 && v.problem == "" }

// prove accepts as many of the pending changes as it can, on top of those accepted already.
func (m *maker) prove(ctx context.Context, pending []*change) error {
	for {
		if pending = slices.DeleteFunc(pending, func(c *change) bool { return !c.alive() }); len(pending) == 0 {
			return nil
		}
		if m.builds >= maxBuilds {
			for _, c := range pending {
				c.reject(gaveUp)
			}
			return nil
		}
		v, err := m.try(ctx, pending)
		if err != nil || v.passed() {
			return err
		}
		for c, why := range v.wrong {
			c.retry(why)
		}
		if len(v.wrong) > 0 {
			continue
		}
		switch again, err := m.checkBaseline(ctx); {
		case err != nil:
			return err
		case again:
		case len(pending) == 1:
			pending[0].retry(fmt.Sprintf("with the change at %s, %s", m.where(pending[0]), v.problem))
		default:
			first, second := divide(pending, v.suspects)
			if err := m.prove(ctx, first); err != nil {
				return err
			}
			pending = second
		}
	}
}

// retry moves on to the next way of writing the change, if there is one.
func (c *change) retry(reason string) {
	if len(c.ways) > 1 {
		c.ways = c.ways[1:]
	} else {
		c.reject(reason)
	}
}

func (m *maker) where(c *change) string {
	if c.site == nil {
		return m.jobs[c.items[0].job].OverridesFile
	}
	return c.site.String()
}

// divide splits a list into the innocent and the suspects, or else into halves.
func divide[T any](list []T, suspect func(T) bool) (first, second []T) {
	for _, x := range list {
		if suspect(x) {
			second = append(second, x)
		} else {
			first = append(first, x)
		}
	}
	if len(first) == 0 || len(second) == 0 {
		return slices.Clone(list[:len(list)/2]), slices.Clone(list[len(list)/2:])
	}
	return first, second
}

func (v verdict) suspects(c *change) bool {
	return c.site != nil && mentions(v.problem, c.site) || slices.ContainsFunc(c.items, func(it *item) bool {
		return slices.ContainsFunc(v.strays, func(d toolset.Change) bool { return d.Tool == it.Tool || strings.Contains(d.New, it.New) })
	})
}

func mentions(message string, site *source.Site) bool {
	return strings.Contains(message, path.Base(site.ID.Path))
}

// try builds the accepted and the pending changes together, and accepts the pending ones if all is as intended.
func (m *maker) try(ctx context.Context, pending []*change) (verdict, error) {
	all := slices.Concat(m.accepted, pending)
	b, err := m.build(ctx, all, proving)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{wrong: map[*change]string{}}
	for j := range m.jobs {
		if b.problems[j] != "" {
			return verdict{problem: b.problems[j]}, nil
		}
		if set, listed := b.sets[j]; listed {
			m.judge(&v, j, set, all)
		}
	}
	for _, c := range m.accepted {
		if v.wrong[c] != "" {
			delete(v.wrong, c)
			v.problem = fmt.Sprintf("the new text of %s is lost", c.items[0].Target)
		}
	}
	if len(v.strays) > 0 {
		v.problem = "more would change than was measured: " + describe(v.strays)
	}
	if v.passed() {
		m.accepted, m.files = all, b.files
	}
	return v, nil
}

// judge compares what job j listed with what the changes intend.
func (m *maker) judge(v *verdict, j int, got toolset.Set, changes []*change) {
	own, applied := toolset.Overrides{}, map[toolset.Edit]bool{}
	for _, c := range changes {
		for _, it := range c.items {
			if it.reason != "" {
				continue
			}
			if applied[it.Edit] = true; it.job != j {
				continue
			}
			own[it.Target] = it.New
			switch text, ok := got.Text(it.Target); {
			case !ok || text == it.New:
			case text == it.Old:
				v.wrong[c] = noEffectAt(m.where(c))
			default:
				v.wrong[c] = fmt.Sprintf("the server alters the text written at %s: %s", m.where(c), firstDifference(it.New, text))
			}
		}
	}
	// Another suite's edit shows here too if the two share a server.
	intended := toolset.Overrides{}
	for _, d := range toolset.Diff(m.jobs[j].Tools, got) {
		if d.Kind == toolset.Reworded && applied[d.Edit] {
			intended[d.Target] = d.New
		}
	}
	for _, d := range m.differences(j, m.jobs[j].Tools.Apply(intended.With(own)), got) {
		if _, judged := own[d.Target]; !judged || d.Kind != toolset.Reworded || len(v.wrong) == 0 {
			v.strays = append(v.strays, d)
		}
	}
}

func describe(differences []toolset.Change) string {
	var names []string
	for _, d := range differences {
		name := strings.TrimSpace(d.String() + " " + string(d.Kind))
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return some(names)
}

func firstDifference(want, got string) string {
	a, b := []rune(want), []rune(got)
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	n = max(0, n-10)
	return fmt.Sprintf("%q comes out as %q", string(a[n:min(len(a), n+40)]), string(b[n:min(len(b), n+40)]))
}
