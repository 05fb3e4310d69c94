# Model-written scenarios for the official sqlite server. Needs uv and Python.
suite: sqlite
server:
  command: uvx
  # This release does not start with version 2 of the MCP SDK.
  args: [--with, "mcp<2", mcp-server-sqlite@2025.4.25, --db-path, "{{sandbox}}/library.db"]
  reuse: true
fixtures: fixtures/
setup: >-
  cd "{{sandbox}}" &&
  python3 -c "import sqlite3; sqlite3.connect('library.db').executescript(open('library.sql').read())"
max_iterations: 3
scenarios:
  - id: count-rows
    prompt: How many rows are in the books table?
    expected_tool: read_query
    expected_args: {query: {$regex: "(?i)count.*books"}}

  - id: filter-rows
    prompt: Show the title of every row in books whose year is after 1850.
    expected_tool: read_query
    expected_args: {query: {$regex: "(?i)books.*185[01]"}}

  - id: insert-row
    prompt: Add a row to the books table with title "Walden" and year 1854.
    expected_tool: write_query
    expected_args: {query: {$regex: "(?i)insert.*walden"}}

  - id: delete-row
    prompt: Remove the row with id 2 from the loans table.
    expected_tool: write_query
    expected_args: {query: {$regex: "(?i)delete.*loans.*2"}}

  - id: new-table
    prompt: Make a table called shelves with an integer id and a text label.
    expected_tool: create_table
    expected_args: {query: {$regex: "(?i)shelves.*label"}}

  - id: which-tables
    prompt: Which tables does this database have?
    expected_tool: list_tables

  - id: which-columns
    prompt: Which columns does the loans table have?
    expected_tool: describe_table
    expected_args: {table_name: loans}

  - id: note-finding
    prompt: Note this finding in the memo, that older novels are borrowed for longer.
    expected_tool: append_insight

  - id: fix-value
    prompt: Dracula has the wrong year in books. It should be 1898.
    expected_tool: write_query
    expected_args: {query: {$regex: "(?i)update.*books.*1898"}}

  - id: largest-value
    prompt: What is the highest value of days in the loans table?
    expected_tool: read_query
    expected_args: {query: {$regex: "(?i)days.*loans"}}
    holdout: true

  - id: change-value
    prompt: In the loans table, set days to 21 for the row with id 1.
    expected_tool: write_query
    expected_args: {query: {$regex: "(?i)update.*loans.*21"}}
    holdout: true

  - id: table-structure
    prompt: Tell me the structure of the books table.
    expected_tool: describe_table
    expected_args: {table_name: books}
    holdout: true

  - id: another-table
    prompt: I need a new table named fines, with a column amount for real numbers.
    expected_tool: create_table
    expected_args: {query: {$regex: "(?i)fines.*amount"}}
    holdout: true

  - id: average-value
    prompt: On average, how many days do the loans last?
    expected_tool: read_query
    expected_args: {query: {$regex: "(?i)days.*loans"}}
    holdout: true

  - id: one-value
    prompt: Look up the year of Emma in books.
    expected_tool: read_query
    expected_args: {query: {$regex: "(?i)books.*emma"}}
    holdout: true

  - id: drop-old-rows
    prompt: Get rid of all books with a year before 1820.
    expected_tool: write_query
    expected_args: {query: {$regex: "(?i)delete.*books.*1820"}}
    holdout: true

  - id: what-is-stored
    prompt: I have never seen this database. What is kept in it?
    expected_tool: list_tables
    holdout: true

  - id: keep-conclusion
    prompt: Write down for the report that loans have doubled since spring.
    expected_tool: append_insight
    holdout: true
