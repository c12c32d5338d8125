"""Certificates that cannot work are refused, and idle callers take none of the page's threads."""

import datetime
import http.client
import logging
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa

from fuzzy_core.errors import InvalidInputError
from fuzzy_server.rpc.server import check_certificate
from fuzzy_server.web import server as web
from fuzzy_server.web.context import Site

KEYS = {
    "RSA": lambda: rsa.generate_private_key(65_537, 2_048),
    "P-256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "P-384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "P-521": lambda: ec.generate_private_key(ec.SECP521R1()),
    "secp256k1": lambda: ec.generate_private_key(ec.SECP256K1()),
    "Ed25519": ed25519.Ed25519PrivateKey.generate,
    "Ed448": ed448.Ed448PrivateKey.generate,
}


def write_certificate(folder, kind):
    key, name = KEYS[kind](), x509.Name.from_rfc4514_string("CN=localhost")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, None if kind.startswith("Ed") else hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, folder / "both.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + certificate.public_bytes(pem))
    return path


def works_with_grpc(pem):
    server = grpc.server(ThreadPoolExecutor(1))
    try:
        port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([(pem, pem)]))
    except RuntimeError:
        return False
    server.start()
    options = [("grpc.enable_http_proxy", 0), ("grpc.ssl_target_name_override", "localhost")]
    trust = grpc.ssl_channel_credentials(pem)
    with (
        grpc.secure_channel(f"127.0.0.1:{port}", trust, options) as channel,
        pytest.raises(grpc.RpcError) as failure,
    ):
        channel.unary_unary("/no/method")(b"", timeout=30)
    server.stop(0)
    return failure.value.code() == grpc.StatusCode.UNIMPLEMENTED


@pytest.mark.parametrize("kind", KEYS)
def test_a_certificate_is_accepted_only_if_it_works(tmp_path, kind):
    path, accepted = write_certificate(tmp_path, kind), False
    with suppress(InvalidInputError):
        check_certificate(SimpleNamespace(tls_cert=path, tls_key=path))
        accepted = True
    assert accepted == works_with_grpc(path.read_bytes()) == (kind in ("RSA", "P-256", "P-384"))


@pytest.fixture
def page(request, tmp_path, monkeypatch):
    def application(_environment, respond):
        respond("200 OK", [("Content-Length", "2")])
        return [b"ok"]

    monkeypatch.setattr(web, "create_app", lambda _site: application)
    path = write_certificate(tmp_path, "P-256")
    site = Site(None, None, None, open=True, port=0, loopback=True, host_names=frozenset())
    with closing(web.WebServer(site, "127.0.0.1", (path, path) if request.param else None)) as own:
        own._server.timeout = 600  # so that no thread is freed by waiting
        port = own._server.bind_addr[1]
        trust = ssl.create_default_context(cafile=path)

        def connect(*, secure=request.param):
            plain = socket.create_connection(("127.0.0.1", port), 10)
            return trust.wrap_socket(plain, server_hostname="localhost") if secure else plain

        yield connect


def answer(connection, request=b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"):
    connection.sendall(request)
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


@pytest.mark.parametrize("page", [True, False], indirect=True)
def test_silent_callers_hold_no_thread(page):
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(page(secure=False))
            stack.enter_context(page())
            halfway = stack.enter_context(page())
            halfway.sendall(b"GET / HTTP/1.1\r\nHo")
        assert answer(stack.enter_context(page())) == (200, b"ok")
        assert answer(halfway, b"st: localhost\r\n\r\n") == (200, b"ok")


@pytest.mark.parametrize("page", [True, False], indirect=True)
def test_a_connection_serves_several_requests_and_long_ones(page):
    long = b"GET / HTTP/1.1\r\nHost: localhost\r\nCookie: " + b"a" * 30_000 + b"\r\n\r\n"
    with page() as connection:
        assert answer(connection) == answer(connection, long) == answer(connection) == (200, b"ok")


@pytest.mark.parametrize("page", [True], indirect=True)
def test_plain_http_is_told_to_use_https_and_logs_nothing(page, caplog):
    with caplog.at_level(logging.INFO), page(secure=False) as plain:
        assert answer(plain) == (400, b"This port needs https://\n")
    assert not caplog.records
