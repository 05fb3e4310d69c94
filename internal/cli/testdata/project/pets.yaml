suite: pets
server:
  command: mcpserver
  args: [server.json, "{{sandbox}}"]
scenarios:
  - {id: find, prompt: Find the tabby, expected_tool: find_pets}
  - {id: feed, prompt: Feed the parrot, expected_tool: feed_pet}
  - {id: walk, prompt: Walk the terrier, expected_tool: walk_pet}
  - {id: walk-held, prompt: Walk my spaniel, expected_tool: walk_pet, holdout: true}
