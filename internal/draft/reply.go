package draft

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/lint"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// draftKeys are those that a draft may set, besides its id. Any other is ignored.
var draftKeys = []string{"prompt", "expected_tool", "expected_args", "expected_calls", "ordered", "no_tool", "helper_tools", "forbidden_tools", "max_calls"}

// copiedRun is how many words in a row make a prompt a copy of a description.
const copiedRun = 7

// A draft is a scenario that passed the checks, with the JSON that it came as.
type draft struct {
	suite.Scenario
	source gjson.Result
}

// A batch collects the usable drafts of one or more replies.
type batch struct {
	tools toolset.Set
	// into is the suite being added to, and existing its scenarios. Both are nil for a new one.
	into     *suite.Suite
	existing []suite.Scenario
	drafts   []draft
	// results holds the drafter's canned results.
	results map[string]string
	dropped []string
}

func newBatch(tools toolset.Set, into *suite.Suite) *batch {
	b := &batch{tools: tools, into: into, results: map[string]string{}}
	if into != nil {
		b.existing = into.Scenarios
	}
	return b
}

// take adds what is usable in a reply, and notes why the rest is not.
func (b *batch) take(reply string) {
	items, results := extract(reply)
	if len(items) == 0 {
		b.dropped = append(b.dropped, `the reply has no JSON with a "scenarios" list`)
	}
	for name, result := range results.Map() {
		b.results[name] = result.String()
		if result.Type == gjson.JSON {
			b.results[name] = result.Get("@ugly").Raw
		}
	}
	_, most := wanted(b.tools, b.existing)
	for i, item := range items {
		if len(b.drafts) == most {
			b.dropped = append(b.dropped, fmt.Sprintf("%d more, over the limit of %d", len(items)-i, most))
			break
		}
		id := slug(item.Get("id").String())
		if sc, err := b.check(item); err != nil {
			b.dropped = append(b.dropped, cmp.Or(id, fmt.Sprintf("draft %d", i+1))+": "+err.Error())
		} else {
			sc.ID = b.freeID(cmp.Or(id, slug(strings.Join(sc.Tools(), " ")), "scenario"))
			b.drafts = append(b.drafts, draft{sc, item})
		}
	}
}

// extract finds the JSON in a reply, past any reasoning, prose or code fence.
// The last list wins, since talk may quote the brief. Of one that was cut off, the whole items count.
func extract(reply string) (items []gjson.Result, results gjson.Result) {
	if i := strings.LastIndex(reply, "</think>"); i >= 0 {
		reply = reply[i:]
	}
	const maxTries = 200
	for range maxTries {
		start := strings.IndexAny(reply, "{[")
		if start < 0 {
			break
		}
		reply = reply[start:]
		var whole json.RawMessage
		doc, skip := gjson.Parse(reply), 1
		if json.NewDecoder(strings.NewReader(reply)).Decode(&whole) == nil {
			doc, skip = gjson.ParseBytes(whole), len(whole)
		}
		list := doc
		if !doc.IsArray() {
			list = doc.Get("scenarios")
		}
		if list.Get("0.prompt").Exists() || list.Get("1.prompt").Exists() {
			items = list.Array()
			if found := doc.Get("results"); found.IsObject() && gjson.Valid(found.Raw) {
				results = found
			}
			skip = max(skip, list.Index+len(list.Raw))
		}
		reply = reply[min(skip, len(reply)):]
	}
	return items, results
}

// check puts a draft through the loader and the linter, then through the brief's own rules.
func (b *batch) check(item gjson.Result) (suite.Scenario, error) {
	if !item.IsObject() || !gjson.Valid(item.Raw) {
		return suite.Scenario{}, errors.New("it is cut off, or is not a JSON object")
	}
	doc := []byte(`{"server": {"command": "server"}, "scenarios": [{"id": "draft"`)
	for _, key := range draftKeys {
		if value := item.Get(key); value.Exists() {
			doc = fmt.Appendf(doc, ", %q: %s", key, value.Raw)
		}
	}
	s, err := suite.Parse("draft.json", append(doc, "}]}"...))
	if err == nil {
		err = lint.Errors(lint.Scenario(s.Scenarios[0], b.tools))
	}
	if problems, ok := errors.AsType[suite.Problems](err); ok {
		return suite.Scenario{}, errors.New(problems[0].Message)
	}
	return s.Scenarios[0], b.fair(s.Scenarios[0])
}

func (b *batch) fair(sc suite.Scenario) error {
	words := lint.Words(sc.Prompt)
	if slices.ContainsFunc(b.all(), func(other suite.Scenario) bool { return slices.Equal(lint.Words(other.Prompt), words) }) {
		return errors.New("another scenario has the same prompt")
	}
	if uncovered := lint.Uncovered(b.existing, b.tools); len(b.existing) > 0 &&
		!slices.ContainsFunc(sc.Tools(), func(name string) bool { return slices.Contains(uncovered, name) }) {
		return errors.New("it expects none of the tools that lack a scenario")
	}
	for _, name := range sc.Tools() {
		tool, _ := b.tools.Tool(name)
		compound := strings.ContainsAny(name, "_-.") || name[1:] != strings.ToLower(name[1:])
		switch {
		case score.IsDeprecated(tool):
			return fmt.Errorf("it expects %q, which is deprecated", name)
		case compound && strings.Contains(sc.Prompt, name):
			return fmt.Errorf("its prompt names the tool %q", name)
		case sharesRun(words, lint.Words(tool.Description)):
			return fmt.Errorf("its prompt copies the description of %q", name)
		}
	}
	return nil
}

func sharesRun(prompt, description []string) bool {
	joined := " " + strings.Join(description, " ") + " "
	for i := copiedRun; i <= len(prompt); i++ {
		if strings.Contains(joined, " "+strings.Join(prompt[i-copiedRun:i], " ")+" ") {
			return true
		}
	}
	return false
}

func (b *batch) all() []suite.Scenario {
	all := slices.Clone(b.existing)
	for _, d := range b.drafts {
		all = append(all, d.Scenario)
	}
	return all
}

func (b *batch) freeID(stem string) string {
	all, id := b.all(), stem
	for n := 2; slices.ContainsFunc(all, func(sc suite.Scenario) bool { return sc.ID == id }); n++ {
		id = fmt.Sprintf("%s-%d", stem, n)
	}
	return id
}

// mark holds out up to a third of the drafts, each of a tool that keeps another for the rewriter to learn from.
// A draft whose tool really runs allows an error, since its made-up values may not exist on the server.
func (b *batch) mark() {
	left, seen := len(b.drafts)/3, map[string]int{}
	for i := range b.drafts {
		d := &b.drafts[i]
		d.Draft = true
		for _, name := range d.Tools() {
			tool, _ := b.tools.Tool(name)
			d.AllowError = d.AllowError || tool.Annotations.ReadOnly && len(tool.Params()) > 0
		}
		key := strings.Join(d.Tools(), " ")
		if seen[key]++; seen[key]%2 == 0 && left > 0 {
			d.Holdout, left = true, left-1
		}
	}
}
