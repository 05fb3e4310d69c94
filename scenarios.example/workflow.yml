# Copy this to .github/workflows/toolhone.yml, and set your own scenarios, toolchain and key.
name: toolhone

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
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: OWNER/toolhone@REF
        with:
          scenarios: "scenarios.example/notes"
          model: anthropic:claude-haiku-4-5
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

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
