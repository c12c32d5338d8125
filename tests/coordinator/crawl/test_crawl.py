import gzip
import random
import time
from contextlib import closing

import pytest
from yarl import URL

from fuzzy_client import Client
from fuzzy_coordinator.crawl import fetcher
from fuzzy_coordinator.crawl.guard import is_public
from fuzzy_coordinator.crawl.loop import BreadthFirst, crawl
from fuzzy_coordinator.crawl.pages import resolve
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import DeadlineError
from fuzzy_documents.readers import limits
from tests.harness.local_site import links, redirect, scripted
from tests.harness.server import Server
from tests.harness.support import client, records, sources

LOOPBACK = fetcher.Rules(rate=0, may_connect="127.0.0.1".__eq__)


def visit(start, limit=50, rules=LOOPBACK, **options):
    """By path, in order: the problem, or "" for a page that was fetched."""
    with closing(crawl(BreadthFirst(URL(start), limit, **options), rules, Deadline())) as visits:
        return {each.url.path: each.problem for each in visits}


def test_the_order_is_breadth_first_however_pages_arrive():
    def slowly(page):
        return lambda handler: (time.sleep(random.random() / 50), handler.send(page))

    pages = {f"/{n}": slowly(links(f"{3 * n + 1}#a", 3 * n + 2, 0, 3 * n + 3)) for n in range(60)}
    with scripted(pages) as site:
        for _ in range(3):
            assert list(visit(f"{site}0", 30)) == [f"/{n}" for n in range(30)]


@pytest.mark.slow
def test_bad_pages_are_reported_and_stop_nothing(monkeypatch):
    monkeypatch.setattr(fetcher, "PAGE_SECONDS", 1)
    monkeypatch.setattr(fetcher, "PAGE_BYTES", 1 << 20)
    asked = []

    def unending(chunk, pause):
        def answer(handler):
            handler.send_response(200)
            handler.send_header("Content-Type", "text/html")
            handler.end_headers()
            for _ in range(100):
                handler.wfile.write(chunk)
                time.sleep(pause)

        return answer

    def busy_once(handler):
        asked.append(time.time())
        handler.send("ready", 200 if len(asked) > 1 else 429, Retry_After="1")

    pages = {
        "/loop": redirect("/loop"),
        "/endless": unending(bytes(1 << 20), 0),
        "/bomb": lambda h: h.send(gzip.compress(bytes(50 << 20)), Content_Encoding="gzip"),
        "/stall": lambda _: time.sleep(3),
        "/drip": unending(b"x", 0.05),
        "/busy": busy_once,
        "/odd": lambda handler: handler.send(
            status=503, Retry_After=f"Mon, 01 Jan {'9' * 20} 00:00 GMT"
        ),
        "/broken": lambda handler: handler.send(status=500),
        "/picture": lambda handler: handler.send(Content_Type="image/png"),
        "/good": "words",
    }
    with scripted(pages | {"/": links(*pages, "mailto:a@b", "http://[", "javascript:0")}) as site:
        found = visit(site)
    causes = ["", "redirects", "oversized", "oversized", "1 s", "1 s", "", "503", "500", "png", ""]
    assert list(found) == ["/", *pages]
    for problem, cause in zip(found.values(), causes, strict=True):
        assert cause in problem if cause else not problem
    assert len(asked) == 2


@pytest.mark.slow
def test_it_waits_as_long_as_the_rate_and_retry_after_ask(monkeypatch):
    waits, sleep = [], fetcher.asyncio.sleep
    monkeypatch.setattr(
        fetcher.asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(seconds)
    )
    statuses = iter([503, 200])
    with scripted({"/": lambda h: h.send("x", next(statuses), Retry_After="2")}) as site:
        assert visit(site, rules=fetcher.Rules(1, LOOPBACK.may_connect)) == {"/": ""}
    assert 0 < waits[0] <= 1 < max(waits) <= 2


NESTED = "<div>" * 600_000  # minutes to parse


def test_a_page_that_is_slow_to_parse_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "FREE_SECONDS", 2)
    pages = {"/": links("deep", "good"), "/deep": NESTED, "/good": links("last"), "/last": "words"}
    with scripted(pages) as site:
        found = visit(site)
    assert found == dict.fromkeys(pages, "") | {"/deep": "oversized: takes more than 2 s to read"}


def test_the_parse_of_a_page_ends_with_its_call():
    with scripted({"/": NESTED}) as site, pytest.raises(DeadlineError):
        next(crawl(BreadthFirst(URL(site), 50), LOOPBACK, Deadline(0.5)))


def test_a_host_that_asks_for_a_long_rest_gets_it():
    log = []
    pages = {f"/{n}": lambda handler: handler.send(status=429, Retry_After="600") for n in range(9)}
    with scripted(pages | {"/": links(*pages)}, log) as site:
        found = visit(site, rules=fetcher.Rules(3, LOOPBACK.may_connect))
    assert (len(found), log) == (10, ["/robots.txt", "/", "/0"])


def test_a_long_crawl_delay_is_not_cut_short():
    log = []
    with scripted({"/robots.txt": "User-agent: *\nCrawl-delay: 600", "/": "words"}, log) as site:
        assert "long rest" in visit(site)["/"]
    assert log == ["/robots.txt"]


def test_a_date_without_a_zone_is_in_utc(monkeypatch):
    date = time.asctime(time.gmtime(time.time() + 600))
    try:
        with (
            monkeypatch.context() as patch,
            scripted({"/": lambda h: h.send(status=429, Retry_After=date)}, log := []) as site,
        ):
            patch.setenv("TZ", "EAST-9")
            time.tzset()
            visit(site)
    finally:
        time.tzset()
    assert log == ["/robots.txt", "/"]


def test_https_to_a_plain_port_does_not_blame_a_certificate():
    with scripted({}) as site:
        assert "handshake" in visit(site.replace("http", "https"))["/"]


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("sub\\page#part", "/a/sub/page"),
        ("?u=a%2Fb%3Ac", "/a/b?u=a%2Fb%3Ac"),
        ("/r\udce9sum\udce9", "/r%E9sum%E9"),
        ("HTTP://user:secret@SITE:80", "/"),
        ("#part", "/a/b?q"),
    ],
)
def test_links_resolve_as_in_a_browser(reference, expected):
    assert str(resolve(URL("http://site/a/b?q"), reference)) == f"http://site{expected}"


def test_robots_txt_applies_to_links_and_to_redirects():
    log = []
    pages = {
        "/robots.txt": "User-agent: fuzzygrid\nDisallow: /private",
        "/": links("private/a", "sly", "open"),
        "/sly": redirect("/private/b"),
        "/open": "words",
    }
    with scripted(pages, log) as site:
        assert ["robots" in problem for problem in visit(site).values()] == [
            False,
            True,
            True,
            False,
        ]
    assert sorted(log) == ["/", "/open", "/robots.txt", "/sly"]
    with scripted({"/robots.txt": lambda handler: handler.send(status=500), "/": "words"}) as site:
        assert "robots.txt" in visit(site)["/"]
    with scripted({"/robots.txt": lambda h: h.send("User-agent: *\nDisallow: /", 203)}) as site:
        assert "robots.txt" in visit(site)["/"]


def test_it_keeps_to_its_origin_and_checks_every_address_that_it_connects_to():
    log = []
    with (
        scripted({"/b": "words"}) as other,
        scripted({"/c": "secret"}, log, "127.0.0.2") as private,
    ):
        pages = {"/": links(f"{other}b", "away", "sly"), "/away": redirect(f"{other}b")}
        with scripted(pages | {"/sly": redirect(f"{private}c")}) as site:
            assert list(visit(site).values()) == ["", *["it redirects out of the crawl"] * 2]
            found = visit(site, any_origin=True)
            assert (found["/b"], "private address" in found["/sly"]) == ("", True)
            by_name = site.replace("127.0.0.1", "localhost")
            assert "private address" in visit(by_name, rules=fetcher.Rules())["/"]
    assert log == []


def test_which_addresses_are_public():
    private = "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 192.168.0.1 224.0.0.1 :: ::1"
    private += " fe80::1%eth0 fd00::1 fec0::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(is_public, private.split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]))


def test_a_server_refuses_private_addresses_by_default(server):
    log = []
    with scripted({"/": "words"}, log) as site:
        result = client("crawl", site, "--server", server.address)
    assert (result.returncode, log) == (2, [])
    assert "--allow-private-crawl" in result.stderr


@pytest.mark.slow
def test_crawled_pages_are_stored_and_replaced(tmp_path, caplog):
    russian = "<p>рыжая лиса".encode("koi8-r")
    pages = {
        "/": '<base href="/deep/">' + links("old", "ru", "notes.txt"),
        "/deep/old": redirect("/new"),
        "/new": "<title>New</title>red fox",
        "/deep/ru": lambda handler: handler.send(russian, Content_Type="text/html; charset=koi8-r"),
        "/deep/notes.txt": lambda handler: handler.send("a <red> fox", Content_Type="text/plain"),
    }
    flags = "--allow-private-crawl", "--data-dir", tmp_path
    with scripted(pages) as site, Server(*flags) as server, Client(server.address) as connected:
        result = client("crawl", site, "--server", server.address, "--format", "jsonl")
        assert [change["outcome"] for change in records(result)] == ["added"] * 4
        assert "cut off" not in result.stderr
        assert sources(connected, "red fox") == [f"{site}deep/notes.txt", f"{site}new"]
        assert sources(connected, "рыжая лиса") == [f"{site}deep/ru"]
        pages["/new"] = "blue jay"
        assert [change.outcome for change in connected.crawl(site, limit=2)] == ["replaced"] * 2
        assert "cut off at its limit of 2;" in caplog.text
        assert sources(connected, "blue jay") == [f"{site}new"]
        pages |= {"/new": lambda h: h.send(status=301, Location="/newer"), "/newer": "blue jay"}
        connected.crawl(f"{site}new")
        assert sources(connected, "blue jay") == [f"{site}newer"]
    assert len(list((tmp_path / "data/documents").iterdir())) == 4
