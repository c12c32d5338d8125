"""Stands for the Service: each new connection goes to the next ready pod, and stays with it."""

import asyncio
import itertools
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import closing, suppress


class Relay:
    """Forwards connections to pods, from a child process so that busy callers cannot slow it."""

    def __init__(self, host: str, target_port: str) -> None:
        command = [sys.executable, "-P", __file__, host, target_port]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self.address = f"{host}:{int(self._process.stdout.readline())}"

    def send_to(self, hosts: Iterable[str]) -> None:
        print(*hosts, file=self._process.stdin, flush=True)
        self._process.stdout.readline()

    def close(self) -> None:
        with self._process:
            self._process.kill()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while chunk := await reader.read(1 << 18):
            writer.write(chunk)
            await writer.drain()


def _serve(host: str, target_port: str) -> None:
    hosts, turns = [], itertools.count()

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            if ready := hosts:
                target = ready[next(turns) % len(ready)]
                answers, requests = await asyncio.open_connection(target, target_port)
                await asyncio.gather(_copy(reader, requests), _copy(answers, writer))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(connect, host, 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    print(server.sockets[0].getsockname()[1], flush=True)
    for line in sys.stdin:
        hosts = line.split()
        print(flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
