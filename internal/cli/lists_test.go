package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolhone/internal/model/modeltest"
)

// Servers that need credentials can be optimized from their saved tool lists alone.
func TestOptimizePublishedToolLists(t *testing.T) {
	lists, _ := filepath.Glob("../../../shared/data/tool-lists/*.json")
	if len(lists) == 0 {
		t.Skip("the published tool lists are not in ../shared/data")
	}
	const cue = " Choose it for zebras."
	for _, list := range lists {
		t.Run(filepath.Base(list), func(t *testing.T) {
			data, err := os.ReadFile(list)
			if err != nil {
				t.Fatal(err)
			}
			tool := gjson.GetBytes(data, "tools.1")
			dir, name := t.TempDir(), tool.Get("name").Str
			t.Chdir(dir)
			write(t, dir, "tools.json", string(data))
			write(t, dir, "seed.json", fmt.Sprintf(`{%q: %q}`, name, "Does the job."+cue))
			write(t, dir, "suite.yaml", fmt.Sprintf(`{suite: saved, server: {tools: tools.json}, scenarios: [
				{id: a, prompt: Go ahead, expected_tool: %s}, {id: b, prompt: Carry on, expected_tool: %[1]s, holdout: true}]}`, name))
			provider := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
				if len(r.Results()) == 0 && strings.HasSuffix(r.Tool(name).Description, cue) {
					return modeltest.Use(name, "{}")
				}
				return modeltest.Say("Done.")
			}, modeltest.Options{})
			var out, log strings.Builder
			status := Main(strings.Fields("optimize suite.yaml --json --no-cache --rounds 0 --seed seed.json -m scripted --base-url "+provider.URL), nil, &out, &log)
			doc := gjson.Parse(out.String())
			if status != 0 || doc.Get("suites.0.tuning.confirmation.change").Float() != 1 || doc.Get("patch.applied.#").Int() != 1 {
				t.Errorf("status %d: %s\n%s\n%s", status, &log, doc.Get("suites.0.tuning.attempts"), doc.Get("patch"))
			}
		})
	}
}
