"""Serves the web page on a port, with Cheroot."""

import logging
import socket
import ssl
import threading
from dataclasses import replace
from pathlib import Path

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from fuzzy_protos.errors import InvalidInputError
from fuzzy_server.web.app import LARGEST_FORM, create_app
from fuzzy_server.web.context import Site

log = logging.getLogger(__name__)

_THREADS = 16


class _QuietServer(wsgi.Server):
    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Browsers drop connections and refuse certificates all the time."""
        log.log(logging.ERROR if traceback else logging.DEBUG, "web: %s", msg, exc_info=traceback)


class _Tls(BuiltinSSLAdapter):
    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        """Leaves the handshake to a worker: here, one silent caller would stop all."""
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https", "HTTPS": "on"}


class WebServer:
    def __init__(self, site: Site, ip: str, certificate: tuple[Path, Path] | None = None) -> None:
        self._server = _QuietServer(
            (ip.strip("[]"), site.port),
            lambda *_: [],
            _THREADS,
            "fuzzygrid",
            request_queue_size=128,
        )
        self._server.max_request_header_size = 64 << 10
        self._server.max_request_body_size = 2 * LARGEST_FORM  # Flask refuses first, with a page
        if certificate:
            self._server.ssl_adapter = _Tls(*map(str, certificate))
        try:
            self._server.prepare()
        except OSError as error:
            raise InvalidInputError(
                f"cannot serve the web page on port {site.port}: it is in use"
            ) from error
        port = int(self._server.bind_addr[1])
        self._server.wsgi_app = create_app(replace(site, port=port, tls=bool(certificate)))
        self.address = f"{'https' if certificate else 'http'}://{ip}:{port}/"
        threading.Thread(target=self._server.serve, name="web", daemon=True).start()

    def close(self) -> None:
        self._server.stop()
