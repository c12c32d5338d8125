"""A real S3 server, moto's, in a process of its own that ends with this one."""

import json
import logging
import os
import secrets
import socket
import struct
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Self

_SLOW_DOWN = b"<Error><Code>SlowDown</Code><Message>Reduce your request rate.</Message></Error>"
_DENIED = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"
_MISMATCH = b"<Error><Code>PreconditionFailed</Code></Error>"


class BucketServer:
    """Listens on `host`. `enter` is the command that enters the network namespace that has it."""

    def __init__(self, host: str = "127.0.0.1", enter: Sequence[str] = ()) -> None:
        command = [*enter, sys.executable, "-P", __file__, host]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self._lock = threading.Lock()
        self.endpoint = f"http://{host}:{self._tell('listen')}"
        # With an address and keys, no client looks for a metadata service.
        self.environment = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": "key-for-tests",
            "AWS_SECRET_ACCESS_KEY": "secret-for-tests",
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
            "NO_PROXY": host,
            "no_proxy": host,
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def new_bucket(self, objects: Mapping[str, str] | None = None) -> str:
        """Make a bucket that holds these files, and return its `s3://` address."""
        name = f"bucket-{secrets.token_hex(4)}"
        self._tell("create", name, dict(objects or {}))
        return f"s3://{name}"

    def take_away(self, *, silently: bool = False) -> None:
        """Make the server refuse connections or, if `silently`, accept and never answer them."""
        self._tell("stall" if silently else "stop")

    def bring_back(self) -> None:
        """End an outage. The server keeps its address and its data."""
        self._tell("listen")

    @contextmanager
    def away(self, *, silently: bool = False) -> Iterator[None]:
        self.take_away(silently=silently)
        try:
            yield
        finally:
            self.bring_back()

    def throttle(self, every: int) -> None:
        """Answer one in `every` requests with 503; 0 is none."""
        self._tell("throttle", every)

    def ignore_conditions(self, ignoring: bool) -> None:
        """Make the server ignore the conditions on a put, as older S3 servers do."""
        self._tell("ignore", ["HTTP_IF_MATCH", "HTTP_IF_NONE_MATCH"] * ignoring)

    @contextmanager
    def faulty(self, *faults: str) -> Iterator[None]:
        """Make the server misbehave in some of these ways:

        "no deletes": every delete is denied.
        "no quoted etags": an If-Match with quotation marks never holds.
        "bare etags ignored": an If-Match without them always does.
        "reset before put", "reset after put": the next put of a manifest gets no answer.
        """
        self._tell("misbehave", faults)
        try:
            yield
        finally:
            left = self._tell("misbehave", [])
        assert not any(each.startswith("reset") for each in left), "no manifest was put"

    def requests(self) -> Counter[str]:
        """Count the requests of each kind (GET, PUT, throttled...) since the last count."""
        return Counter(self._tell("count"))

    def close(self) -> None:
        with self._process:
            self._process.kill()

    def _tell(self, *command: object):
        with self._lock:
            print(json.dumps(command), file=self._process.stdin, flush=True)
            return json.loads(self._process.stdout.readline())


class _Proxy:
    """Passes requests on to moto, counting them and adding the chosen faults."""

    def __init__(self, host):
        from moto.moto_server.werkzeug_app import create_backend_app

        self._moto = create_backend_app("s3")
        self._host, self._port, self._server = host, 0, None
        self._every, self._number, self._counts = 0, 0, Counter()
        self._stalled, self._ignored = None, []
        self._faults = set()
        self._turn = threading.Lock()  # moto does not make a conditional put atomic

    def __call__(self, environ, respond):
        if stalled := self._stalled:
            stalled.wait()
        for header in self._ignored:
            environ.pop(header, None)
        with self._turn:
            self._number += 1
            kind = "LIST" if "list-type" in environ["QUERY_STRING"] else environ["REQUEST_METHOD"]
            refused = stalled or (self._every and self._number % self._every == 0)
            self._counts["throttled" if refused else kind] += 1
            if not refused:
                return self._answer(environ, respond)
        respond("503 Slow Down", [("Content-Type", "application/xml")])
        return [_SLOW_DOWN]

    def _answer(self, environ, respond):
        method, condition = environ["REQUEST_METHOD"], environ.get("HTTP_IF_MATCH", "")
        deleting = method == "DELETE" or (method == "POST" and "delete" in environ["QUERY_STRING"])
        if deleting and "no deletes" in self._faults:
            respond("403 Forbidden", [("Content-Type", "application/xml")])
            return [_DENIED]
        if '"' in condition and "no quoted etags" in self._faults:
            respond("412 Precondition Failed", [("Content-Type", "application/xml")])
            return [_MISMATCH]
        if '"' not in condition and "bare etags ignored" in self._faults:
            environ.pop("HTTP_IF_MATCH", None)
        resets = {each for each in self._faults if each.startswith("reset")}
        if not (resets and method == "PUT" and environ["PATH_INFO"].endswith("/manifest")):
            return self._moto(environ, respond)
        self._faults -= resets
        if "reset after put" in resets:
            list(self._moto(environ, lambda *_: None))
        connection = environ["werkzeug.socket"]
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(connection.detach())  # a reset, where `shutdown` would be an orderly end
        raise ConnectionResetError

    def misbehave(self, faults):
        before, self._faults = self._faults, set(faults)
        return list(before)

    def listen(self):
        from werkzeug.serving import make_server

        if stalled := self._stalled:
            self._stalled = None
            stalled.set()
        if not self._server:
            self._server = make_server(self._host, self._port, self, threaded=True)
            self._port = self._server.port
            threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self._port

    def stop(self):
        if server := self._server:
            self._server = None
            server.shutdown()
            server.server_close()

    def stall(self):
        self._stalled = self._stalled or threading.Event()

    def throttle(self, every):
        self._every = every

    def ignore(self, headers):
        self._ignored = headers

    def count(self):
        with self._turn:
            counts, self._counts = self._counts, Counter()
        return counts

    def create(self, name, objects):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.s3.models import s3_backends

        backend = s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
        backend.create_bucket(name, "us-east-1")
        for key, text in objects.items():
            backend.put_object(name, key, text.encode())


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    proxy = _Proxy(sys.argv[1])
    for method, *arguments in map(json.loads, sys.stdin):
        print(json.dumps(getattr(proxy, method)(*arguments)), flush=True)
