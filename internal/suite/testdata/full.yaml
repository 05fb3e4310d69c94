# Every key of a suite, model-written.
suite: notes
description: Notes in a folder.
server:
  build: go build -o bin/notes ./cmd/notes
  command: bin/notes
  args: [--dir, "{{sandbox}}", --port, 8080, --version, 1.10]
  env: {TOKEN: "${TOKEN}", DEBUG: true}
  reuse: true
  url: "http://127.0.0.1:{{port}}/mcp"
  headers: {Authorization: "Bearer ${TOKEN}"}
  transport: sse
  timeout: 90s
setup: touch "{{sandbox}}/a"
fixtures: fixtures/
overrides: descriptions.json
recording: turns.jsonl
regenerate: gofmt -w .
max_iterations: 4
system: Notes are in {{sandbox}}.
execute: read-only
results:
  send: Sent {{sandbox}}/a.
  pay: {text: No funds, error: true}
  look: {zeta: [1, 2.50, null], alpha: "<b>", error: none}
optimize:
  freeze: [pay]
  style: Be brief.
  seeds: [.]
  max_length: 300
  max_growth: 10%
scenarios:
  - id: find
    prompt: >
      Which notes mention
      the café?
    expected_tool: [find_notes, search]
    expected_args:
      query: {$contains: café, $ignore_case: true}
      since: 2024-01-02
      country: no
      limit: 10
      owner: 9007199254740993
    helper_tools: [list_notes]
    forbidden_tools: pay
    max_calls: 2
    tags: [read]
  - id: copy
    prompt: Copy it.
    system: ""
    history:
      - user: I have a note.
      - {role: assistant, content: Good.}
    expected_calls:
      - read_note
      - tool: write_note
        args: {path: "{{sandbox}}/b"}
    ordered: true
    allow_error: true
    results: {write_note: Done.}
    holdout: true
    draft: true
  - id: chat
    prompt: Thanks.
    no_tool: true
