"""A web site on loopback, to crawl."""

import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def send(self, body: str | bytes = b"", status: int = 200, **headers: str) -> None:
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content_Type": "text/html"} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def handle(self) -> None:
        with suppress(ConnectionError, ssl.SSLError):  # a crawler drops what it does not want
            super().handle()

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def local_site(
    content: Path | Callable[[Handler], object],
    ip: str = "127.0.0.1",
    tls: ssl.SSLContext | None = None,
) -> Iterator[str]:
    """Serves a folder, or whatever a function sends. Yields the address, which ends in "/"."""
    if isinstance(content, Path):
        handler = partial(Handler, directory=str(content))
    else:
        handler = type("Scripted", (Handler,), {"do_GET": content, "do_POST": content})
    with _Server((ip, 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://{ip}:{server.server_port}/"
        finally:
            server.shutdown()


def links(*targets):
    return "".join(f'<a href="{target}">link</a> ' for target in targets)


def scripted(pages, log=None, ip="127.0.0.1"):
    """Serve `pages`, which maps each path to a body, or to a function that sends the reply."""

    def answer(handler):
        if log is not None:
            log.append(handler.path)
        page = pages.get(handler.path)
        return page(handler) if callable(page) else handler.send(page or "", 200 if page else 404)

    return local_site(answer, ip)


def redirect(target):
    return lambda handler: handler.send(status=302, Location=target)
