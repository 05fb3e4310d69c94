"""Tours server-everything with the official Python client and prints what it saw. The arguments are the command."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters, types


async def roots(context):
    return types.ListRootsResult(roots=[types.Root(uri="file:///tour-root")])


async def sample(context, params):
    return types.CreateMessageResult(role="assistant", model="none", content=types.TextContent(type="text", text="tour-sample"))


async def main(command, *args):
    seen = {"progress": False}

    async def progress(*_):
        seen["progress"] = True

    server = StdioServerParameters(command=command, args=list(args))
    async with Client(server, list_roots_callback=roots, sampling_callback=sample) as client:
        call = client.call_tool
        seen |= {
            "instructions": client.instructions,
            "prompts": await client.list_prompts(),
            "resources": await client.list_resources(),
            "tools": await client.list_tools(),
            "long": len((await call("echo", {"message": "x" * 10**6})).content[0].text),
            "structured": await call("get-structured-content", {"location": "Chicago"}),
            "image": await call("get-tiny-image", {}),
            "sampling": await call("trigger-sampling-request", {"prompt": "hi"}),
            "roots": await call("get-roots-list", {}),
            "slow": await call("trigger-long-running-operation", {"duration": 1, "steps": 4}, progress_callback=progress),
        }
    print(json.dumps(seen, separators=(",", ":"), default=lambda model: model.model_dump(mode="json", by_alias=True)))


asyncio.run(main(*sys.argv[1:]))
