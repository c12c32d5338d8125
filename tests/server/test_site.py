import json

import pytest

from fuzzy_documents.readers import limits
from fuzzy_server.site import main
from fuzzy_server.site.flags import parse_flags
from fuzzy_server.site.pages import read_pages
from tests.harness.local_site import local_site
from tests.harness.support import PUBLIC_DATA, public_data, run, write_files


def published(flag):
    cases = PUBLIC_DATA / "site-suite/cases.json"
    every = json.loads(cases.read_text()) if cases.exists() else [{"args": [flag], "expected": ""}]
    return [pytest.param(case, id=case["expected"]) for case in every if flag in case["args"]]


def assert_as_published(case, monkeypatch, out, *more, base=""):
    monkeypatch.chdir(public_data("site-suite"))
    arguments = [each.replace("{OUT}", str(out)).replace("{BASE}", base) for each in case["args"]]
    main._run(parse_flags([*arguments, *more]))
    expected = public_data(f"site-suite/{case['expected']}").read_bytes()
    assert out.read_bytes() == expected.replace(b"{BASE}", base.encode())


@pytest.mark.parametrize("threads", ["1", "5"])
@pytest.mark.parametrize("case", published("-path"))
def test_published_path_cases(case, threads, monkeypatch, tmp_path):
    assert_as_published(case, monkeypatch, tmp_path / "out.json", "-threads", threads)


def test_files_are_written_only_on_request_and_have_default_names(tmp_path):
    write_files(tmp_path, {"w/a.HTM": "<p>Red <b>fox</b>", "w/b.txt": "fox", "q": "FO 1\nfo\n\n7"})
    assert run("fuzzy-site", "-path", "w", "-query", "q", cwd=tmp_path).returncode == 0
    assert not list(tmp_path.glob("*.json"))
    run("fuzzy-site", "-index", "-path", "w", "-results", "-query", "q", cwd=tmp_path)
    index = json.loads((tmp_path / "index.json").read_text())
    assert index == {"fox": {"w/a.HTM": [2]}, "red": {"w/a.HTM": [1]}}
    results = json.loads((tmp_path / "results.json").read_text())
    assert results == [{"queries": "fo", "results": [{"where": "w/a.HTM", "count": 1, "index": 2}]}]


@pytest.mark.parametrize(
    ("flags", "threads"),
    [
        ("-exact", 1),
        ("-threads", 5),
        ("-threads 0", 5),
        ("-threads -2", 5),
        ("-threads x", 5),
        ("-threads 3", 3),
    ],
)
def test_the_number_of_threads(flags, threads):
    assert parse_flags(flags.split()).threads == threads


@pytest.mark.parametrize(
    "flags", [["-path"], ["-path", "absent"], ["-query", "absent"], ["-paht", "x"]]
)
def test_a_mistake_gets_one_line_and_exit_2(flags):
    result = run("fuzzy-site", *flags)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize("case", published("-url"))
@pytest.mark.slow
def test_published_url_cases(case, monkeypatch, tmp_path):
    # The pages link to outside sites, which a fault in the crawler must not reach.
    monkeypatch.setattr("fuzzy_coordinator.crawl.guard.is_public", lambda _address: False)
    with local_site(public_data("site-suite/html")) as base:
        assert_as_published(case, monkeypatch, tmp_path / "out.json", base=base)


@pytest.mark.parametrize("limit", ["-limit", "-limit 0", "-limit many", "-limit -3"])
def test_an_invalid_limit_means_50(limit):
    assert parse_flags([*limit.split(), "-port"]) == parse_flags(["-limit", "50", "-port", "8080"])


def test_a_page_that_is_slow_to_parse_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "most_seconds", lambda size: 0.2 if size > 5_000 else 30)
    write_files(tmp_path, {"deep.html": "<div>" * 600_000, "good.html": "<p>a red fox"})
    deep, good = sorted(read_pages(str(tmp_path), 1), key=lambda page: page.source)
    assert (deep.reason, good.text.strip()) == (
        "oversized: takes more than 0 s to read",
        "a red fox",
    )
