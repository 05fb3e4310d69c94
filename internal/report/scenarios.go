package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/suite"
)

// moved lists the shared scenarios that head does better or worse on, the worst first.
func (v *view) moved() doc.Section {
	var list doc.List
	for _, how := range []result.Status{result.Broke, result.Unconfirmed, result.Improved} {
		for _, sc := range v.withStatus(how) {
			item := doc.Item{Text: doc.T(code(sc.ID), v.where(sc.in), " ", movement(sc.Scenario))}
			if fell(how) {
				item.Detail = v.evidence(sc.Scenario)
			}
			list = append(list, item)
		}
	}
	list = v.cut(list)
	var noisy []doc.Text
	for _, sc := range v.withStatus(result.WithinNoise) {
		noisy = append(noisy, doc.T(code(sc.ID), v.where(sc.in), " ", tallies(sc.Scenario)))
	}
	sec := doc.Section{Title: "Scenarios that moved"}
	if len(list) == 0 {
		sec.Title, sec.Folded = count(len(noisy), "scenario")+" moved within noise", true
		for _, text := range noisy {
			list = append(list, doc.Item{Text: text})
		}
		list = v.cut(list)
	} else if len(noisy) > 0 {
		list = append(list, doc.Item{Text: doc.T("within noise: ", some(noisy, 4))})
	}
	sec.Add(list)
	return sec
}

// evidence sets the calls that head's failed trials made beside the call expected.
func (v *view) evidence(sc *result.Scenario) []doc.Text {
	lines := []doc.Text{doc.T("prompt: “", v.clip(sc.Definition.Prompt), "”"), doc.T("expected: ", v.expected(sc.Definition))}
	ways := failures(sc.Head)
	for _, way := range ways[:min(len(ways), 2)] {
		note := fmt.Sprintf(" (%d of %s", way.trials, count(sc.Head.Summary.Trials, "trial"))
		// Where the only fault is extra calls, arguments would bury it.
		if way.varied && way.wrong {
			note += ", arguments vary"
		}
		lines = append(lines, doc.T("called: ", v.called(way.calls, way.wrong), note, ")"))
	}
	return lines
}

// A failure is the failed trials that called the same tools in the same order. calls are the first one's.
type failure struct {
	calls  []score.Call
	trials int
	// varied means that their arguments differ; wrong that some trial missed the tool or its arguments.
	varied, wrong bool
}

// failures groups a sample's failed trials, the commonest first.
func failures(s result.Sample) []*failure {
	var ways []*failure
	for _, t := range trials(s) {
		if t.Score.Strict {
			continue
		}
		i := slices.IndexFunc(ways, func(w *failure) bool {
			return slices.EqualFunc(w.calls, t.Calls, func(a, b score.Call) bool {
				return a.Name == b.Name && a.IsError == b.IsError && a.Fault == b.Fault
			})
		})
		if i < 0 {
			i, ways = len(ways), append(ways, &failure{calls: t.Calls})
		}
		ways[i].trials++
		ways[i].wrong = ways[i].wrong || !t.Score.ArgsCorrect
		ways[i].varied = ways[i].varied || !slices.EqualFunc(ways[i].calls, t.Calls, func(a, b score.Call) bool { return arguments(a) == arguments(b) })
	}
	slices.SortStableFunc(ways, func(a, b *failure) int { return cmp.Compare(b.trials, a.trials) })
	return ways
}

func trials(s result.Sample) []score.Trial { return slices.Concat(s.Trials, s.Extra) }

func (v *view) expected(def suite.Scenario) doc.Text {
	var calls []doc.Text
	for _, e := range def.Expect {
		var args bytes.Buffer
		if len(e.Args) > 0 {
			enc := json.NewEncoder(&args)
			enc.SetEscapeHTML(false)
			if enc.Encode(e.Args) != nil {
				fmt.Fprint(&args, e.Args)
			}
		}
		var either []doc.Text
		for _, tool := range e.Tools {
			either = append(either, v.call(tool, strings.TrimSpace(args.String())))
		}
		calls = append(calls, doc.Join(either, " or "))
	}
	switch {
	case len(calls) == 0:
		return doc.T("no tool")
	case def.Ordered:
		return doc.Join(calls, ", then ")
	}
	return doc.Join(calls, " and ")
}

func (v *view) called(calls []score.Call, withArgs bool) doc.Text {
	var texts []doc.Text
	for i, c := range calls {
		if v.brief && i == 3 && len(calls) > 4 {
			texts = append(texts, doc.T(len(calls)-i, " more"))
			break
		}
		text := code(c.Name)
		if withArgs {
			text = v.call(c.Name, arguments(c))
		}
		switch {
		case c.Fault != "":
			text = doc.T(text, ", which failed: ", v.clip(c.Fault))
		case c.Malformed != "":
			text = doc.T(text, ", which is malformed")
		case c.IsError:
			text = doc.T(text, ", which was refused: “", doc.Clip(c.Result, 120), "”")
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		return doc.T("no tool")
	}
	return doc.Join(texts, ", then ")
}

func (v *view) call(tool, args string) doc.Text {
	if args == "" || args == "{}" {
		return code(tool)
	}
	if v.brief {
		args = doc.Clip(args, 140)
	}
	return doc.Code.Of(doc.Clip(tool, 120) + " " + args)
}

// arguments is what the model wrote, on one line. A saved run has them indented.
func arguments(c score.Call) string {
	var b bytes.Buffer
	if c.Malformed != "" || json.Compact(&b, c.Args) != nil {
		return cmp.Or(c.Malformed, string(c.Args))
	}
	return b.String()
}

// diagnosis says how head's trials failed.
func (v *view) diagnosis() doc.Section {
	sec := doc.Section{Title: "Why trials fail", Folded: v.compares() && !v.any(func(s *result.Suite) bool { return s.New })}
	for _, s := range v.entries {
		var list doc.List
		for _, f := range s.Diagnosis {
			list = append(list, doc.Item{Text: doc.T(doc.Strong.Of(count(f.Trials, "trial")+":"), " ", v.clip(cmp.Or(f.Text, string(f.Kind))), " (", v.names(f.Scenarios), ")")})
		}
		sec.AddUnder(v.entryName(s), v.cut(list))
	}
	return sec
}
