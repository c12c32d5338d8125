"""Fetches many pages at a time, obeying robots.txt and limits on rate, size and time."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import aiohttp
from protego import Protego
from yarl import URL

from fuzzy_coordinator.crawl.guard import PrivateAddressError, guarded_sockets, is_public
from fuzzy_coordinator.crawl.pages import Page, resolve

T = TypeVar("T")

AGENT = "fuzzygrid"
DEFAULT_RATE = 10.0
PAGE_SECONDS, PAGE_BYTES = 30.0, 20 << 20
_CONNECTIONS = 24
_ROBOTS_BYTES = 512 << 10
_MOST_REDIRECTS, _MOST_TRIES = 10, 3
_LONGEST_WAIT_SECONDS = 60.0
_REDIRECTS = (301, 302, 303, 307, 308)


class FetchError(Exception):
    """Raised when a page cannot be fetched. The message gives the reason."""

    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(reason)
        self.status = status


def _readable(media_type: str) -> bool:
    code = media_type in ("text/css", "text/javascript", "application/javascript")
    return not code and not media_type.startswith(("image/", "video/", "audio/", "font/"))


@dataclass(frozen=True)
class Rules:
    rate: float = DEFAULT_RATE  # requests a second to one host; 0 is no limit
    may_connect: Callable[[str], bool] = is_public  # given an IP address
    may_ask: Callable[[str], bool] = bool  # given a host, before it is even looked up
    wanted: Callable[[str], bool] = _readable  # given a media type


@dataclass
class _Host:
    turn: asyncio.Lock
    last: float = 0.0  # when the latest request began
    paused_until: float = 0.0
    delay: float = 0.0  # the seconds between requests that its robots.txt asks for


class Fetcher:
    """Fetches web pages concurrently. It has its own event loop, so ordinary threads can call
    it."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._hosts: dict[str | None, _Host] = defaultdict(lambda: _Host(asyncio.Lock()))
        self._robots: dict[URL, asyncio.Task[Protego]] = {}
        self._slots = asyncio.Semaphore(_CONNECTIONS)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="fetcher", daemon=True)
        self._thread.start()
        self._session = self._submit(self._open()).result()

    def fetch(self, url: URL, objection: Callable[[URL], str]) -> Future[Page]:
        """Start fetching a page, and return a future that gives it or raises `FetchError`.

        A redirect is followed unless `objection` returns a reason against its target.
        """
        return self._submit(self._follow(url, objection))

    def close(self) -> None:
        self._submit(self._shut()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _open(self) -> aiohttp.ClientSession:
        sockets = guarded_sockets(self._rules.may_connect)
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=sockets),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": AGENT},
        )

    async def _shut(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, *self._robots.values(), return_exceptions=True)
        await self._session.close()

    async def _follow(self, url: URL, objection: Callable[[URL], str] | None) -> Page:
        """Fetch a page, following redirects and checking robots.txt at each step.

        `objection` is None when fetching a robots.txt itself, which is always allowed.
        """
        moved = None
        for _ in range(_MOST_REDIRECTS + 1):
            if not self._rules.may_ask(url.host or ""):
                raise FetchError("its host is not allowed")
            if objection and not (await self._robots_for(url)).can_fetch(str(url), AGENT):
                raise FetchError("robots.txt forbids it")
            found = await self._request(url, robots=objection is None)
            if isinstance(found, Page):
                return replace(found, moved=bool(moved))
            url, permanent = found
            moved = permanent if moved is None else moved
            if objection and (reason := objection(url)):
                raise FetchError(reason)
        raise FetchError("too many redirects")

    async def _robots_for(self, url: URL) -> Protego:
        origin = url.origin()
        if origin not in self._robots:
            self._robots[origin] = asyncio.create_task(self._read_robots(origin))
        return await asyncio.shield(self._robots[origin])

    async def _read_robots(self, origin: URL) -> Protego:
        try:
            data = (await self._follow(origin / "robots.txt", None)).data
        except FetchError as error:
            # RFC 9309: a missing robots.txt allows everything, and a failing one forbids
            # everything.
            if error.status >= 500 or error.status == 429:
                raise FetchError(f"its robots.txt gives {error}") from error
            if error.__cause__:
                raise
            data = b""
        robots = Protego.parse(data.decode("utf-8-sig", "replace"))
        self._hosts[origin.host].delay = robots.crawl_delay(AGENT) or 0
        return robots

    async def _request(self, url: URL, *, robots: bool) -> Page | tuple[URL, bool]:
        """Request one URL, retrying if the server asks us to wait.

        Returns the page, or a redirect's target and whether the redirect is permanent.
        """
        host = self._hosts[url.host]
        for tries_left in reversed(range(_MOST_TRIES)):
            try:
                async with self._slots:
                    await self._await_turn(host)
                    async with (
                        asyncio.timeout(PAGE_SECONDS),
                        self._session.get(url, allow_redirects=False) as response,
                    ):
                        if (wait := _retry_after(response)) is not None:
                            host.paused_until = max(host.paused_until, time.monotonic() + wait)
                        if wait is None or wait > _LONGEST_WAIT_SECONDS or not tries_left:
                            return await self._read(url, response, robots=robots)
            except FetchError:
                raise
            except Exception as error:  # whatever one page does, the crawl goes on
                raise FetchError(_describe(error)) from error
        raise AssertionError("the last try returns or raises")

    async def _await_turn(self, host: _Host) -> None:
        interval = max(1 / self._rules.rate if self._rules.rate else 0, host.delay)
        async with host.turn:
            while (wait := max(host.last + interval, host.paused_until) - time.monotonic()) > 0:
                if wait > _LONGEST_WAIT_SECONDS:
                    raise FetchError("its host has asked for a long rest", 429)
                await asyncio.sleep(wait)
            host.last = time.monotonic()

    async def _read(
        self, url: URL, response: aiohttp.ClientResponse, *, robots: bool
    ) -> Page | tuple[URL, bool]:
        if response.status in _REDIRECTS:
            if target := resolve(url, response.headers.get("Location", "missing:")):
                return target, response.status in (301, 308)
            raise FetchError("it redirects to something that is not a web address")
        if response.status not in (200, 203):  # 203 comes from a proxy that edits pages
            raise FetchError(f"HTTP status {response.status}", response.status)
        if not robots and not self._rules.wanted(response.content_type):
            raise FetchError(f"its type is {response.content_type[:80]}")
        data, most = bytearray(), _ROBOTS_BYTES if robots else PAGE_BYTES
        while len(data) <= most and (chunk := await response.content.read(1 << 16)):
            data += chunk
        if not robots and len(data) > most:
            raise FetchError(f"oversized: the limit for a page is {most >> 20} MiB")
        return Page(url, response.content_type, response.charset or "", bytes(data))


def _retry_after(response: aiohttp.ClientResponse) -> float | None:
    """Return how many seconds the server asks us to wait before retrying, or None."""
    text = response.headers.get("Retry-After", "").strip()
    if response.status not in (429, 503):
        return None
    try:
        if text.isdigit():
            return float(text)
        date = parsedate_to_datetime(text)  # one of HTTP's forms names no zone, and means UTC
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 1.0 if response.status == 429 else None


def _describe(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"no complete answer within {PAGE_SECONDS:g} s"
    if isinstance(error, aiohttp.ClientConnectorError):
        if isinstance(error.os_error, PrivateAddressError) or "private address" in str(error):
            return "a private address; fuzzy-server fetches those only with --allow-private-crawl"
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            return "its TLS certificate is not trusted"
        if isinstance(error, aiohttp.ClientSSLError):
            return "the TLS handshake failed; it may speak only http://"
        return (
            "no such host"
            if isinstance(error, aiohttp.ClientConnectorDNSError)
            else "cannot connect"
        )
    return "the answer was cut short or malformed"
