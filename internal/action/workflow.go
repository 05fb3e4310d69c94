package action

import (
	"cmp"
	"encoding/json"
	"strings"

	"toolhone/internal/model"
)

// Workflow returns a workflow that checks pull requests and the merge queue, warms the cache
// on the default branch, and commits a patch when its box is ticked. setupSteps is a YAML list
// of steps that install the server's toolchain; keyVariable names the model's key and its secret.
func Workflow(scenarios, setupSteps, keyVariable string) string {
	path, _ := json.Marshal(cmp.Or(scenarios, "scenarios")) // a JSON string is a YAML string
	return strings.NewReplacer(
		"<SETUP>\n", indent(setupSteps, "      "),
		"<SCENARIOS>", string(path),
		"<MODEL>\n", indent(modelInputs(keyVariable), "          "),
		"<KEY>", cmp.Or(keyVariable, "TOOLHONE_API_KEY"),
	).Replace(workflow)
}

// modelInputs names the model, since a run with no key could not tell whose turns to look for in the cache.
func modelInputs(keyVariable string) string {
	name, ok := model.Default(func(variable string) string {
		if variable == keyVariable {
			return "set"
		}
		return ""
	})
	if !ok {
		return "# Name the model, and the address that the key is for:\n# model: MODEL\n# base-url: https://HOST/v1"
	}
	return "model: " + name
}

// indent moves a block of YAML to the given margin, wherever it stood.
func indent(block, margin string) string {
	var out strings.Builder
	old, known := "", false
	for line := range strings.Lines(strings.TrimRight(block, " \r\n")) {
		line = strings.TrimRight(line, "\r\n")
		text := strings.TrimLeft(line, " ")
		if text != "" && !known {
			old, known = strings.TrimSuffix(line, text), true
		}
		if text != "" {
			out.WriteString(margin + strings.TrimPrefix(line, old))
		}
		if known {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// Pushes are filtered by branch and not by "if": a job that is skipped on a pull request's
// commit would satisfy the required check.
const workflow = `name: toolhone

on:
  pull_request:
  merge_group:
  push:
    branches: [main, master] # your default branch: a push to it warms the cache
  issue_comment:
    types: [edited] # the "Apply" box

permissions: {}

jobs:
  toolhone:
    if: github.event_name != 'issue_comment'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    concurrency:
      group: ${{ github.workflow }}-check-${{ github.ref }}
      cancel-in-progress: ${{ github.event_name == 'pull_request' }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
<SETUP>
      - uses: OWNER/toolhone@REF
        with:
          scenarios: <SCENARIOS>
<MODEL>
        env:
          <KEY>: ${{ secrets.<KEY> }}

  # Commits the patch shown in the comment. It checks nothing out and has no model key.
  apply:
    if: >-
      github.event_name == 'issue_comment' && github.event.issue.pull_request &&
      contains(github.event.comment.body, '[x] **Apply') &&
      contains(github.event.comment.body, '<!-- toolhone')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    concurrency:
      group: ${{ github.workflow }}-apply-${{ github.event.comment.id }}
    steps:
      - uses: OWNER/toolhone@REF
`
