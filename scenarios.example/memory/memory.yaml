# Model-written scenarios for the official memory server. Needs Node.js.
suite: memory
server:
  command: npx
  args: [-y, "@modelcontextprotocol/server-memory@2026.8.31"]
  env: {MEMORY_FILE_PATH: "{{sandbox}}/memory.jsonl"}
  reuse: true
fixtures: fixtures/
max_iterations: 3
scenarios:
  - id: new-entity
    prompt: Remember a new service called Draco, which resizes images.
    expected_tool: create_entities
    expected_args: {entities: [{name: Draco}]}

  - id: new-fact
    prompt: You already know Vega. Add the fact that it holds 40 GB.
    expected_tool: add_observations
    expected_args: {observations: [{entityName: Vega}]}

  - id: new-link
    prompt: Record that Lyra depends on Vega.
    expected_tool: create_relations
    expected_args: {relations: [{from: Lyra, to: Vega}]}

  - id: keyword-search
    prompt: Search your memory for anything about invoices.
    expected_tool: search_nodes
    expected_args: {query: {$regex: "(?i)invoice"}}

  - id: look-up-by-name
    prompt: Show me what you have stored for the entities Orion and Lyra.
    expected_tool: open_nodes
    expected_args: {names: {$any_order: [Orion, Lyra]}}

  - id: everything
    prompt: Show me everything in your memory.
    expected_tool: read_graph

  - id: forget-entity
    prompt: Forget Lyra completely.
    expected_tool: delete_entities
    expected_args: {entityNames: [Lyra]}

  - id: forget-fact
    prompt: Remove the fact "written in Rust" from Orion, and keep the rest.
    expected_tool: delete_observations
    expected_args: {deletions: [{entityName: Orion, observations: [written in Rust]}]}

  - id: unlink
    prompt: Drop the "uses" connection that goes from Orion to Vega.
    expected_tool: delete_relations
    expected_args: {relations: [{from: Orion, to: Vega, relationType: uses}]}

  - id: another-fact
    prompt: Note on the existing entity Orion that it restarts on Sundays.
    expected_tool: add_observations
    expected_args: {observations: [{entityName: Orion}]}
    holdout: true

  - id: one-by-name
    prompt: Pull up the entry named Vega.
    expected_tool: open_nodes
    expected_args: {names: [Vega]}
    holdout: true

  - id: erase-entity
    prompt: Erase Orion from your memory.
    expected_tool: delete_entities
    expected_args: {entityNames: [Orion]}
    holdout: true

  - id: cut-link
    prompt: Orion no longer "uses" Vega. Remove that link, but keep them both.
    expected_tool: delete_relations
    expected_args: {relations: [{from: Orion, to: Vega, relationType: uses}]}
    holdout: true

  - id: another-entity
    prompt: We have a new queue named Hydra. Keep track of it.
    expected_tool: create_entities
    expected_args: {entities: [{name: Hydra}]}
    holdout: true

  - id: another-link
    prompt: Lyra now calls Orion. Save that connection.
    expected_tool: create_relations
    expected_args: {relations: [{from: Lyra, to: Orion}]}
    holdout: true

  - id: by-topic
    prompt: Do you know anything that has to do with Rust?
    expected_tool: search_nodes
    expected_args: {query: {$regex: "(?i)rust"}}
    holdout: true

  - id: outdated-fact
    prompt: Vega is not "backed up nightly" any more, so take that off its entry.
    expected_tool: delete_observations
    expected_args: {deletions: [{entityName: Vega, observations: [backed up nightly]}]}
    holdout: true

  - id: all-you-know
    prompt: Give me a full dump of what you remember.
    expected_tool: read_graph
    holdout: true
