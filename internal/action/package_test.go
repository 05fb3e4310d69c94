package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

const root = "../.."

type yamlStep struct {
	ID, If, Uses, Run string
	With, Env         map[string]any
}

type metadata struct {
	Inputs  map[string]struct{ Description, Default string }
	Outputs map[string]struct{ Description, Value string }
	Runs    struct{ Steps []yamlStep }
}

func readMetadata(t *testing.T) (m metadata) {
	data, err := os.ReadFile(filepath.Join(root, "action.yml"))
	must(t, err)
	must(t, yaml.Unmarshal(data, &m))
	return m
}

func TestEveryInputReachesTheBinaryAndNoShell(t *testing.T) {
	m := readMetadata(t)
	var env map[string]any
	for _, step := range m.Runs.Steps {
		lacks(t, step.Run, "${{")
		if step.ID == "run" {
			env = step.Env
		}
	}
	for name := range m.Inputs {
		got := Input(func(variable string) string { value, _ := env[variable].(string); return value }, name)
		equal(t, name, got, "${{ inputs."+name+" }}")
	}
	for name, output := range m.Outputs {
		equal(t, name, output.Value, "${{ steps.run.outputs."+name+" }}")
	}
}

func TestManualIsCurrent(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(root, "docs", "action.md"))
	must(t, err)
	manual, m := toLF(string(data)), readMetadata(t)
	holds(t, manual, Workflow("scenarios", "- uses: actions/setup-go@v6\n  with:\n    go-version-file: go.mod", "ANTHROPIC_API_KEY"))
	for name := range m.Inputs {
		holds(t, manual, "`"+name+"`")
	}
	for name := range m.Outputs {
		holds(t, manual, "`"+name+"`")
	}
}

func TestWorkflow(t *testing.T) {
	for _, setup := range []string{"- uses: actions/setup-node@v6\n  with:\n    node-version: 22\n", "\r\n      - uses: actions/setup-node@v6\r\n        with:\r\n          node-version: 22"} {
		var w struct {
			Jobs map[string]struct {
				If          string
				Permissions vars
				Steps       []yamlStep
			}
		}
		must(t, yaml.Unmarshal([]byte(Workflow(`my: "suites" #1`, setup, "OPENAI_API_KEY")), &w))
		check, apply := w.Jobs["toolhone"], w.Jobs["apply"]
		equal(t, "credentials", check.Steps[0].With["persist-credentials"], any(false))
		equal(t, "setup", check.Steps[1].With["node-version"], any(uint64(22)))
		equal(t, "scenarios", check.Steps[2].With["scenarios"], any(`my: "suites" #1`))
		holds(t, check.Steps[2].With["model"].(string), "openai:")
		equal(t, "key", check.Steps[2].Env["OPENAI_API_KEY"], any("${{ secrets.OPENAI_API_KEY }}"))
		equal(t, "the check's access", check.Permissions["contents"], "read")
		equal(t, "the apply job's steps and settings", len(apply.Steps)+len(apply.Steps[0].With)+len(apply.Steps[0].Env), 1)

		b := &box{Changes: 2}
		for _, text := range regexp.MustCompile(`comment\.body, '(.*?)'`).FindAllStringSubmatch(apply.If, -1) {
			holds(t, tick(b.line(""))+marker{Box: b}.String(), text[1])
		}
	}
}

func program(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

// actionlint reads only workflows. It checks action.yml as a local action that they use, and its steps as a job's.
func TestActionlint(t *testing.T) {
	t.Parallel()
	actionlint, dir := program(t, "actionlint"), t.TempDir()
	data, err := os.ReadFile(filepath.Join(root, "action.yml"))
	must(t, err)
	_, steps, _ := strings.Cut(toLF(string(data)), "\n  steps:\n")
	asJob := "on:\n  workflow_call:\n    inputs:\n"
	for name := range readMetadata(t).Inputs {
		asJob += "      " + name + ": {type: string}\n"
	}
	for path, text := range (vars{
		".git/HEAD": "", "action.yml": string(data),
		".github/workflows/keyed.yml": Workflow("scenarios", "- run: npm ci", "GROQ_API_KEY"),
		".github/workflows/bare.yml":  Workflow("", "", ""),
		".github/workflows/steps.yml": asJob + "jobs:\n  job:\n    runs-on: ubuntu-latest\n    steps:\n" + steps,
	}) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, path), []byte(strings.ReplaceAll(text, "OWNER/toolhone@REF", "./")), 0o644))
	}
	cmd := exec.Command(actionlint)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestShellcheck(t *testing.T) {
	t.Parallel()
	scripts, _ := filepath.Glob("scripts/*.sh")
	if out, err := exec.Command(program(t, "shellcheck"), scripts...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
