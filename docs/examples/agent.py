"""Joins a meeting, says hello, and prints what it hears until the meeting closes: python agent.py <link>"""

import asyncio
import os
import sys
from urllib.parse import urljoin

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main(link: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['EARSHOT_AGENT_KEY']}"}
    async with (
        httpx.AsyncClient(headers=headers) as http,
        streamable_http_client(urljoin(link, "/mcp"), http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        await session.initialize()

        async def call(tool: str, **arguments: object) -> dict:
            result = await session.call_tool(tool, arguments)
            if result.isError:
                raise RuntimeError(result.content[0].text)
            return result.structuredContent

        view = await call("meeting_join", link=link, name="Python")
        seat = view["seat"]
        if view["status"] == "seated":
            await call("meeting_send", seat=seat, text="Hello from Python.")
        while view["hasMore"] or (view["meeting"]["status"] != "closed" and view["status"] in ("seated", "knocking")):
            view = await call("meeting_wait", seat=seat, after=view["after"])
            for message in view["messages"]:
                print(f"{message['from']}: {message['text']}", flush=True)


asyncio.run(main(sys.argv[1]))
