# Model-written scenarios for the server in server/.
suite: notes
server:
  build: go build -o bin/notes ./scenarios.example/notes/server
  command: bin/notes
  args: [--dir, "{{sandbox}}"]
fixtures: fixtures/
max_iterations: 3
# Replayed when no model or key is set.
recording: recording.jsonl
scenarios:
  - id: list-all
    prompt: List all my notes.
    expected_tool: list_notes

  - id: read-by-title
    prompt: Get the text of my note titled "groceries".
    expected_tool: read_note
    expected_args: {title: groceries}

  - id: show-a-note
    prompt: Show me the note "travel".
    expected_tool: read_note
    expected_args: {title: travel}

  - id: find-by-word
    prompt: Which of my notes mention "dentist"?
    expected_tool: find_notes
    expected_args: {query: dentist}

  - id: search-for-word
    prompt: Search my notes for "passport".
    expected_tool: find_notes
    expected_args: {query: passport}

  - id: new-note
    prompt: Create a note titled "ideas" with the text "paint the fence".
    expected_tool: write_note
    expected_args: {title: ideas, text: paint the fence}

  - id: add-a-line
    prompt: Add "eggs" to my note "groceries".
    expected_tool: append_note
    expected_args: {title: groceries, text: eggs}

  - id: add-at-the-end
    prompt: Put the text "book the hotel" at the end of the note "travel".
    expected_tool: append_note
    expected_args: {title: travel, text: book the hotel}

  # The rewriter never sees these, so they show whether new wording holds up.
  - id: note-contents
    prompt: Fetch the contents of the note "budget".
    expected_tool: read_note
    expected_args: {title: budget}
    holdout: true

  - id: notes-containing
    prompt: Look for notes that contain the word "lentils".
    expected_tool: find_notes
    expected_args: {query: lentils}
    holdout: true

  - id: one-more-line
    prompt: Add the line "call the plumber" to the note "errands".
    expected_tool: append_note
    expected_args: {title: errands, text: call the plumber}
    holdout: true

  - id: start-a-note
    prompt: Save a new note "gifts" that says "a scarf".
    expected_tool: write_note
    expected_args: {title: gifts, text: a scarf}
    holdout: true
