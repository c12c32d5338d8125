"""Runs the tools on the official SDK, which keeps standard output for the protocol."""

import argparse
import inspect
import logging
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from fuzzy_client import Client, FuzzyError, UnavailableError
from fuzzy_client.cli.mcp.bounds import compact, shortened
from fuzzy_client.cli.mcp.reading import INSTRUCTIONS, Tools
from fuzzy_client.cli.options import new_client
from fuzzy_core.installation import version
from fuzzy_core.results import Record

log = logging.getLogger(__name__)

_READ_ONLY = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


def serve(arguments: argparse.Namespace) -> None:
    """Serve the tools over standard input and output, until the input ends."""
    opening = _Opening(arguments)

    @asynccontextmanager
    async def lifespan(_server: object) -> AsyncIterator[None]:
        opening.start()  # by now, a child process would not inherit the protocol's streams
        yield

    server = _StrictServer(
        "fuzzygrid",
        instructions=INSTRUCTIONS,
        version=version(),
        log_level="WARNING",
        lifespan=lifespan,
    )
    for tool in Tools(opening.client, arguments.source, arguments.where).offered():
        server.add_tool(
            _answering(tool),
            description=inspect.getdoc(tool),
            annotations=_READ_ONLY,
            structured_output=False,
        )
    try:
        server.run("stdio")
    finally:
        opening.close()


class _StrictServer(MCPServer):
    """An MCP server that refuses unknown arguments, which the SDK would silently ignore."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := arguments.keys() - known):
                takes = ", ".join(known) or "none"
                raise ToolError(f"{name} has no argument {min(unknown)!r:.100}; it takes {takes}")
        return await super().call_tool(name, arguments, context)


class _Opening:
    """Opens the client, in the background if it must index, so that the handshake need not wait."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments, self._opened = arguments, Future[Client]()
        slow = arguments.dir and (":/" in arguments.dir or Path(arguments.dir).exists())
        if arguments.server or not slow:
            # This is quick, and a mistake in the options then ends the command.
            self._opened.set_result(new_client(arguments))

    def start(self) -> None:
        if not self._opened.done():
            threading.Thread(target=self._open, daemon=True).start()

    def client(self) -> Client:
        if not wait([self._opened], self._arguments.timeout).done:
            raise UnavailableError("the folder is still being indexed; try again shortly")
        return self._opened.result()

    def close(self) -> None:
        if self._opened.done() and not self._opened.exception():
            self._opened.result().close()

    def _open(self) -> None:
        try:
            self._opened.set_result(new_client(self._arguments))
        except Exception as error:  # every call reports it
            log.error("%s", error)
            self._opened.set_exception(error)


def _answering(tool: Callable[..., Record]) -> Callable[..., CallToolResult]:
    """Wrap a tool so that it answers in compact JSON, and reports failures as tool errors."""

    @wraps(tool)
    def call(**arguments: Any) -> CallToolResult:
        try:
            answer = tool(**arguments)
        except (FuzzyError, OSError) as error:
            raise ToolError(shortened(str(error))) from error
        # The SDK's own text would be indented, which a model pays for.
        text = TextContent(type="text", text=compact(answer))
        return CallToolResult(content=[text], structured_content=answer)

    return call
