package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// Observed is a scenario with its trials.
type Observed struct {
	Scenario suite.Scenario
	Trials   []Trial
}

// A cause is a finding before it is counted.
type cause struct {
	kind                    Fault
	expected, called, param string
}

// Diagnose explains the failed trials from their calls, the most frequent finding first.
// One trial can add to several findings, but only once to each. No finding holds an argument's value.
func Diagnose(observed []Observed, tools toolset.Set) []Finding {
	found, retired := map[cause]Finding{}, map[string]bool{}
	isRetired := func(name string) bool {
		if _, known := retired[name]; !known {
			tool, _ := tools.Tool(name)
			retired[name] = IsDeprecated(tool)
		}
		return retired[name]
	}
	for _, o := range observed {
		for _, trial := range o.Trials {
			d := diagnosis{attempt: attempt{o.Scenario, trial.Calls, tools}, retired: isRetired}
			for _, c := range d.run() {
				f, ok := found[c]
				if !ok {
					f = Finding{Kind: c.kind, Expected: c.expected, Called: c.called, Param: c.param, Text: c.String()}
				}
				f.Trials++
				if n := len(f.Scenarios); n == 0 || f.Scenarios[n-1] != o.Scenario.ID {
					f.Scenarios = append(f.Scenarios, o.Scenario.ID)
				}
				found[c] = f
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Trials, a.Trials), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Expected, b.Expected))
	})
}

// A diagnosis works out why one trial failed.
type diagnosis struct {
	attempt
	retired func(tool string) bool
	// meant holds, for each expected call, the call that was the model's try at it.
	meant  []int
	causes []cause
}

func (d *diagnosis) add(c cause) {
	if !slices.Contains(d.causes, c) {
		d.causes = append(d.causes, c)
	}
}

func (d *diagnosis) run() []cause {
	s := Judge(d.Scenario, d.calls, d.tools)
	if s.Strict {
		return nil
	}
	d.assign()
	if d.Ordered && !s.ArgsCorrect {
		d.order()
	}
	for want, call := range d.meant {
		if call == none {
			d.missed(want)
		} else if !d.correct(want, call) {
			d.badArguments(want, call)
		}
	}
	for i, c := range d.calls {
		if c.Fault != "" {
			d.add(cause{kind: ToolFault, called: c.Name})
		}
		switch {
		case slices.Contains(d.meant, i):
		case len(d.Expect) == 0:
			d.add(cause{kind: Unwanted, called: c.Name})
		case slices.Contains(d.Forbidden, c.Name):
			d.add(cause{kind: Unwanted, expected: d.preferred(0), called: c.Name})
		case d.spare() < 0 && !d.helper(c.Name):
			d.extra(i)
		}
	}
	return d.causes
}

func (d *diagnosis) preferred(want int) string {
	if tools := d.Expect[want].Tools; len(tools) > 0 {
		return tools[0]
	}
	return ""
}

// assign pairs the correct calls first, then those that at least name the right tool.
func (d *diagnosis) assign() {
	if d.meant = d.pair(d.correct); complete(d.meant) {
		return
	}
	d.meant = pair(len(d.Expect), len(d.calls), d.correct)
	rest := pair(len(d.Expect), len(d.calls), func(want, call int) bool {
		return d.meant[want] == none && !slices.Contains(d.meant, call) && d.named(want, call)
	})
	for want, call := range rest {
		d.meant[want] = max(d.meant[want], call)
	}
}

func (d *diagnosis) order() {
	for want := 1; want < len(d.meant); want++ {
		if first, then := d.meant[want-1], d.meant[want]; then != none && then < first {
			d.add(cause{kind: WrongOrder, expected: d.calls[first].Name, called: d.calls[then].Name})
		}
	}
}

// missed blames the call that stood in for an expected one: a deprecated tool, or else the last,
// since earlier ones tend to be looking around.
func (d *diagnosis) missed(want int) {
	found := cause{kind: NoCall, expected: d.preferred(want)}
	pick := none
	for i, c := range d.calls {
		if slices.Contains(d.meant, i) || d.helper(c.Name) || found.kind == Deprecated || slices.Contains(d.Tools(), c.Name) {
			continue
		}
		pick, found.kind, found.called = i, WrongTool, c.Name
		if d.retired(c.Name) {
			found.kind = Deprecated
		}
	}
	d.meant[want] = pick
	d.add(found)
}

func (d *diagnosis) badArguments(want, call int) {
	c := d.calls[call]
	if path, wrong := mismatch(d.Expect[want].Args, c, d.tools); c.Malformed != "" {
		d.add(cause{kind: WrongArg, expected: c.Name})
	} else if wrong {
		d.add(cause{kind: WrongArg, expected: c.Name, param: path})
	} else if c.Fault == "" {
		d.add(cause{kind: RefusedArg, expected: c.Name, param: d.blamed(c)})
	}
}

// blamed returns the parameter that the server's error names, if it names just one.
func (d *diagnosis) blamed(c Call) string {
	words := strings.FieldsFunc(c.Result, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	tool, _ := d.tools.Tool(c.Name)
	named := slices.DeleteFunc(tool.Params(), func(p toolset.Param) bool {
		return !slices.Contains(words, p.Path[strings.LastIndex(p.Path, ".")+1:])
	})
	if len(named) != 1 {
		return ""
	}
	return named[0].Path
}

// extra explains a call over the limit, by the expected call that follows it or else the one before.
func (d *diagnosis) extra(call int) {
	name := d.calls[call].Name
	next, last := none, none
	for want, at := range d.meant {
		switch {
		case d.named(want, call) && at > call && !d.correct(want, call):
			d.badArguments(want, call) // a first try that had to be made again
			return
		case at == none:
		case d.calls[at].Name == name:
			d.add(cause{kind: Repeated, expected: d.preferred(want), called: name})
			return
		case at > call && (next == none || at < d.meant[next]):
			next = want
		case at < call && (last == none || at > d.meant[last]):
			last = want
		}
	}
	switch {
	case next == none && last == none:
		d.add(cause{kind: ExtraBefore, expected: d.preferred(0), called: name})
	case d.retired(name):
		d.add(cause{kind: Deprecated, expected: d.preferred(max(next, last)), called: name})
	case next != none:
		d.add(cause{kind: ExtraBefore, expected: d.preferred(next), called: name})
	default:
		d.add(cause{kind: ExtraAfter, expected: d.preferred(last), called: name})
	}
}

func (c cause) String() string {
	switch c.kind {
	case WrongTool:
		return fmt.Sprintf("called %s in place of %s", c.called, c.expected)
	case Deprecated:
		return fmt.Sprintf("called the deprecated %s in place of %s", c.called, c.expected)
	case ExtraBefore:
		return fmt.Sprintf("made an extra call to %s before %s", c.called, c.expected)
	case ExtraAfter:
		return fmt.Sprintf("made an extra call to %s after %s", c.called, c.expected)
	case Repeated:
		return fmt.Sprintf("called %s more often than needed", c.called)
	case WrongArg:
		if c.param == "" {
			return fmt.Sprintf("gave %s arguments that were no JSON object", c.expected)
		}
		return fmt.Sprintf("gave %s a wrong or missing %s", c.expected, c.param)
	case RefusedArg:
		if c.param == "" {
			return fmt.Sprintf("called %s in a way that the server refused", c.expected)
		}
		return fmt.Sprintf("called %s, and the server refused its %s", c.expected, c.param)
	case NoCall:
		return fmt.Sprintf("never called %s", c.expected)
	case Unwanted:
		if c.expected == "" {
			return fmt.Sprintf("called %s where no tool was needed", c.called)
		}
		return fmt.Sprintf("called the forbidden %s", c.called)
	case WrongOrder:
		return fmt.Sprintf("called %s before %s, not after it", c.called, c.expected)
	default:
		return fmt.Sprintf("%s hung, crashed the server or answered too much", c.called)
	}
}
