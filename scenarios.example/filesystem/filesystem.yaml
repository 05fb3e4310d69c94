# Model-written scenarios for the official filesystem server. Needs Node.js.
suite: filesystem
server:
  command: npx
  args: [-y, "@modelcontextprotocol/server-filesystem@2026.8.31", "{{sandbox}}"]
  reuse: true
fixtures: fixtures/
max_iterations: 3
scenarios:
  - id: read-text
    prompt: Show me what is written in {{sandbox}}/garden.txt.
    expected_tool: read_text_file
    expected_args: {path: "{{sandbox}}/garden.txt"}

  - id: last-lines
    prompt: Print the last 2 lines of {{sandbox}}/boiler.txt.
    expected_tool: read_text_file
    expected_args: {path: "{{sandbox}}/boiler.txt", tail: 2}

  - id: list-folder
    prompt: Which files are in the folder {{sandbox}}/reports?
    expected_tool: list_directory
    expected_args: {path: "{{sandbox}}/reports"}

  - id: new-file
    prompt: Save the text "buy compost" as {{sandbox}}/errand.txt.
    expected_tool: write_file
    expected_args: {path: "{{sandbox}}/errand.txt", content: {$contains: buy compost}}

  - id: rename
    prompt: Rename {{sandbox}}/garden.txt to {{sandbox}}/allotment.txt.
    expected_tool: move_file
    expected_args: {source: "{{sandbox}}/garden.txt", destination: "{{sandbox}}/allotment.txt"}

  - id: find-files
    prompt: Find all the .csv files under {{sandbox}}.
    expected_tool: search_files
    expected_args: {path: "{{sandbox}}", pattern: {$contains: csv}}

  - id: where-allowed
    prompt: Which folders are you allowed to use?
    expected_tool: list_allowed_directories

  - id: set-up-folder
    prompt: I need somewhere to keep receipts. Set up {{sandbox}}/receipts.
    expected_tool: create_directory
    expected_args: {path: "{{sandbox}}/receipts"}

  - id: every-level
    prompt: Map out {{sandbox}} for me, down to the deepest level.
    expected_tool: directory_tree
    expected_args: {path: "{{sandbox}}"}

  - id: open-text
    prompt: Open {{sandbox}}/reports/spring.csv and tell me what it says.
    expected_tool: read_text_file
    expected_args: {path: "{{sandbox}}/reports/spring.csv"}
    holdout: true

  - id: first-line
    prompt: Give me only the first 3 lines of {{sandbox}}/boiler.txt.
    expected_tool: read_text_file
    expected_args: {path: "{{sandbox}}/boiler.txt", head: 3}
    holdout: true

  - id: new-folder
    prompt: Make a folder at {{sandbox}}/photos.
    expected_tool: create_directory
    expected_args: {path: "{{sandbox}}/photos"}
    holdout: true

  - id: nested-layout
    prompt: Show the whole nested layout of {{sandbox}}/reports, subfolders included.
    expected_tool: directory_tree
    expected_args: {path: "{{sandbox}}/reports"}
    holdout: true

  - id: read-aloud
    prompt: Read {{sandbox}}/reports/old/winter.csv to me.
    expected_tool: read_text_file
    expected_args: {path: "{{sandbox}}/reports/old/winter.csv"}
    holdout: true

  - id: whats-inside
    prompt: What is inside {{sandbox}}/reports/old?
    expected_tool: list_directory
    expected_args: {path: "{{sandbox}}/reports/old"}
    holdout: true

  - id: relocate
    prompt: Put {{sandbox}}/boiler.txt at {{sandbox}}/reports/boiler.txt instead.
    expected_tool: move_file
    expected_args: {source: "{{sandbox}}/boiler.txt", destination: "{{sandbox}}/reports/boiler.txt"}
    holdout: true

  - id: locate-file
    prompt: Somewhere below {{sandbox}} there is a file with winter in its name. Where is it?
    expected_tool: search_files
    expected_args: {path: "{{sandbox}}", pattern: {$contains: winter}}
    holdout: true

  - id: jot-down
    prompt: Start a file {{sandbox}}/seeds.txt that says "sow beans".
    expected_tool: write_file
    expected_args: {path: "{{sandbox}}/seeds.txt", content: {$contains: sow beans}}
    holdout: true
