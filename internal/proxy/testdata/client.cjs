// Tours server-everything with the official TypeScript client and prints what it saw. The arguments are the command.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const types = require("@modelcontextprotocol/sdk/types.js");

async function main([command, ...args]) {
  const client = new Client({ name: "tour", version: "1" }, { capabilities: { sampling: {}, roots: {} } });
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///tour-root" }] }));
  client.setRequestHandler(types.CreateMessageRequestSchema, () => ({
    role: "assistant", model: "none", content: { type: "text", text: "tour-sample" },
  }));
  await client.connect(new StdioClientTransport({ command, args }));
  const call = (name, values, options) => client.callTool({ name, arguments: values }, undefined, options);
  let progress = false;
  const seen = {
    instructions: client.getInstructions(),
    prompts: await client.listPrompts(),
    resources: await client.listResources(),
    tools: await client.listTools(),
    long: (await call("echo", { message: "x".repeat(1e6) })).content[0].text.length,
    structured: await call("get-structured-content", { location: "Chicago" }),
    image: await call("get-tiny-image", {}),
    sampling: await call("trigger-sampling-request", { prompt: "hi" }),
    roots: await call("get-roots-list", {}),
    slow: await call("trigger-long-running-operation", { duration: 1, steps: 4 }, { onprogress: () => (progress = true) }),
  };
  console.log(JSON.stringify({ ...seen, progress }));
  await client.close();
}

main(process.argv.slice(2));
