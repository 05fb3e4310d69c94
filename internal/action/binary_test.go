//go:build unix

package action

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"toolhone/internal/github/githubtest"
	"toolhone/internal/model"
	"toolhone/internal/model/modeltest"
	"toolhone/internal/server/servertest"
)

// These tests drive the built binary through a real git repository, the fake GitHub,
// a scripted model and a server that runs as a process.

var binDir string

func TestMain(m *testing.M) {
	servertest.MainIfChild()
	defer func() { _ = os.RemoveAll(binDir) }()
	m.Run()
}

var binary = sync.OnceValues(func() (path string, err error) {
	if binDir, err = os.MkdirTemp("", "toolhone-bin-"); err != nil {
		return "", err
	}
	path = filepath.Join(binDir, "toolhone")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "toolhone/cmd/toolhone").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

const (
	modelKey  = "sk-scripted-0123456789"
	clearText = "Search the notes for a word."
	vagueText = "Works with notes."
)

// agent picks find_notes only if its description speaks of searching.
func agent(r modeltest.Request) modeltest.Reply {
	switch {
	case len(r.Results()) > 0:
		return modeltest.Say("Done.")
	case strings.Contains(r.Prompt(), "mention") && strings.Contains(r.Tool("find_notes").Description, "Search"):
		return modeltest.Use("find_notes", "{}")
	}
	return modeltest.Use("list_notes", "{}")
}

func toolList(find, list string) string {
	return fmt.Sprintf(`{
  "tools": [
    {
      "name": "find_notes",
      "description": %q
    },
    {
      "name": "list_notes",
      "description": %q
    }
  ]
}
`, find, list)
}

func suiteFile(t *testing.T) string {
	server := servertest.Server(t, servertest.Config{})
	settings, err := json.Marshal(map[string]any{"command": server.Command, "args": []string{"server.json"}, "env": server.Env, "reuse": true})
	must(t, err)
	return "suite: notes\nserver: " + string(settings) + `
scenarios:
  - {id: find-dentist, prompt: Which of mine mention the dentist?, expected_tool: find_notes}
  - {id: find-lisbon, prompt: Where do I mention Lisbon?, expected_tool: find_notes}
  - {id: find-boiler, prompt: Did I ever mention the boiler?, expected_tool: find_notes, holdout: true}
  - {id: list-all, prompt: Show me everything., expected_tool: list_notes}
`
}

// A project is a world with a server, its suite, a model and a cache.
type project struct {
	*world
	model *modeltest.Server
	cache string
}

func newProject(t *testing.T, base, head files) *project {
	return &project{open(t, githubtest.New(t), base, head), modeltest.New(t, agent, modeltest.Options{Key: modelKey}), t.TempDir()}
}

func clearProject(t *testing.T, head files) *project {
	t.Parallel()
	return newProject(t, files{"server.json": toolList(clearText, "List all notes."), "scenarios/notes.yaml": suiteFile(t)}, head)
}

// action runs the binary with the model's inputs, and then those given.
func (p *project) action(job *runnerJob, want int, inputs ...string) outcome {
	p.t.Helper()
	path, err := binary()
	must(p.t, err)
	for _, name := range model.KeyVars() {
		job = job.with(name, "")
	}
	return job.with(
		"INPUT_BASE_URL", p.model.URL, "INPUT_MODEL", "scripted", "INPUT_API_KEY", modelKey, "INPUT_CACHE_DIR", p.cache,
		"INPUT_PRICE_IN", "1", "INPUT_PRICE_OUT", "2", "INPUT_ROUNDS", "0", "INPUT_JOBS", "2",
	).with(inputs...).exec(want, path, "action")
}

func TestBinaryGatesAPullRequest(t *testing.T) {
	p := clearProject(t, files{"server.json": toolList(clearText, "List every note.")})
	o := p.action(p.pullJob(), 0)
	o.calm()
	equal(t, "harmless", o.outputs["verdict"]+" "+o.outputs["base-strict-success"]+" "+o.outputs["strict-success"], "pass 1 1")
	for output, want := range (vars{"json": "find-dentist", "html": "find-dentist", "junit": "find-dentist", "badge": "100%"}) {
		holds(t, take(o.outputs[output]), want)
	}
	first := p.comment()

	p.Push("topic", files{"server.json": toolList(vagueText, "List every note.")})
	job := p.pullJob()
	o = p.action(job, 1)
	equal(t, "harmful", o.outputs["verdict"]+" "+o.outputs["strict-success"], "regression 0.25")
	o.said("error", "file=scenarios/notes.yaml,line=4::find-dentist broke")
	equal(t, "comment", p.comment().ID, first.ID)
	holds(t, p.comment().Body, "find-dentist", "broke")
	holds(t, o.summary, "find-dentist")
	equal(t, "workspace", p.Git(job.env["GITHUB_WORKSPACE"], "status", "--short"), "")
	lacks(t, o.log+o.summary+p.comment().Body+take(o.outputs["json"]), modelKey)

	equal(t, "report-only", p.action(job, 0, "INPUT_REPORT_ONLY", "true").outputs["verdict"], "regression")
	queue := p.job("merge_group", map[string]any{"merge_group": vars{"base_sha": p.Head("main")}}, p.Checkout(p.Merge(p.pull), 1))
	equal(t, "merge queue", p.action(queue, 1).outputs["verdict"], "regression")
}

func TestBinaryPassesTheFirstSuite(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"server.json": toolList(vagueText, "List all notes.")}, files{"scenarios/notes.yaml": suiteFile(t)})
	o := p.action(p.pullJob(), 0)
	equal(t, "outputs", o.outputs["verdict"]+" "+o.outputs["strict-success"]+" "+o.outputs["base-strict-success"], "pass 0.25 ")
	holds(t, p.comment().Body, "25")
}

func TestBinaryWarmsTheCacheOnAPush(t *testing.T) {
	p := clearProject(t, files{"README.md": "Notes.\n"})
	p.action(p.job("push", vars{}, p.Checkout(p.Head("main"), 1)), 0)
	paid := p.model.Counts().Requests
	if paid == 0 {
		t.Fatal("the push asked no model")
	}
	o := p.action(p.pullJob(), 0, "INPUT_ROUNDS", "")
	equal(t, "cost and turns", o.outputs["cost"]+" "+o.outputs["live-turns"], "0 0")
	visible, _, _ := strings.Cut(p.comment().Body, "\n\n"+markerStart)
	lacks(t, visible, "\n")

	// A fork has no key: the cache answers for an invisible change, and nothing does for a visible one.
	p.pull.HeadRepository = "someone/notes"
	fork := []string{"INPUT_API_KEY", "", "INPUT_GITHUB_TOKEN", githubtest.ReadToken}
	equal(t, "fork", p.action(p.pullJob(), 0, fork...).outputs["verdict"], "pass")
	equal(t, "model requests", p.model.Counts().Requests, paid)
	p.Push("topic", files{"server.json": toolList(vagueText, "List all notes.")})
	o = p.action(p.pullJob(), 2, fork...)
	equal(t, "fork with a visible change", o.outputs["verdict"]+" "+o.outputs["strict-success"], "inconclusive ")
	holds(t, o.summary, "find_notes")
}

func TestBinarySuggestsAndCommits(t *testing.T) {
	p := clearProject(t, files{"server.json": toolList(vagueText, "List all notes.")})
	p.Push("main", files{"README.md": "Main has moved on.\n"})
	const better = "Search the text of each note."
	seed := filepath.Join(t.TempDir(), "seed.json")
	must(t, os.WriteFile(seed, []byte(`{"find_notes": "`+better+`"}`), 0o644))
	want := toolList(better, "List all notes.")

	o := p.action(p.pullJob(), 1, "INPUT_SEED", seed)
	equal(t, "suggestions", o.outputs["suggestions"], "1")
	equal(t, "accepted", p.remarks(1)[0].Accept(p.File("topic", "server.json")), want)
	p.Git(p.Checkout(p.Head("topic"), 1), "apply", o.outputs["patch"])
	t.Log(p.comment().Body)

	o = p.action(p.editJob(githubtest.Maintainer, func(body string) string { return toCRLF(tick(body)) }), 0, "INPUT_API_KEY", "")
	equal(t, "committed", p.File("topic", "server.json"), want)
	holds(t, p.comment().Body, "**Applied** in "+o.outputs["commit"])
	equal(t, "after the commit", p.action(p.pullJob(), 0).outputs["strict-success"], "1")
}

func TestBinaryGivesNoVerdict(t *testing.T) {
	p := clearProject(t, files{"server.json": `{"tools": [], "die": "::error::injected by the server"}`})
	o := p.action(p.pullJob(), 2)
	o.said("error", "injected by the server")
	equal(t, "commands", len(o.commands), 3) // two masks and the verdict
	holds(t, p.comment().Body, "injected by the server")

	p.ForcePush("topic", "main", files{"scenarios/notes.yaml": strings.Replace(suiteFile(t), "expected_tool: list_notes", "expected_tol: list_notes", 1)})
	job := p.pullJob()
	p.action(job, 0, "INPUT_NO_VERDICT", "pass").said("warning", "file=scenarios/notes.yaml,line=7::")
	p.action(job, 2, "INPUT_RUNS", "many").said("error", "the input runs")
	equal(t, "model requests", p.model.Counts().Requests, 0)
}

func TestEveryInputIsAFlagOrTheActionsOwn(t *testing.T) {
	path, err := binary()
	must(t, err)
	help, err := exec.Command(path, "check", "--help").Output()
	must(t, err)
	for name := range readMetadata(t).Inputs {
		if !slices.Contains([]string{"scenarios", "api-key", "github-token", "comment-key", "no-verdict"}, name) {
			holds(t, string(help), " --"+name+" ")
		}
	}
}
