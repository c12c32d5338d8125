"""A page does what it showed, after Back and after the corpus has changed behind it."""

import io
import json
import zipfile
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from fuzzy_core.deadline import Deadline
from fuzzy_core.fields import Fields
from fuzzy_core.queries import MetadataRow, Removal, StatusRequest, Upload
from tests.harness import samples
from tests.harness.browser import follow, submit
from tests.harness.local_site import links, scripted
from tests.harness.support import write_files
from tests.server.web.in_process import serving
from tests.server.web.test_forms import CORPUS, FIFTY, FOX, check, choose, download, tally

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with serving(write_files(tmp_path_factory.mktemp("back") / "corpus", CORPUS)) as served:
        yield served


@pytest.fixture(params=[True, False], ids=["scripts", "no scripts"])
def either_page(browser, request):
    with browser.new_context(java_script_enabled=request.param) as context:
        yield context.new_page()


def add(web, source, text, **options):
    list(web.coordinator.add([Upload(source, text.encode(), **options)], Deadline()))


def remove(web, source):
    list(web.coordinator.remove(Removal([source]), Deadline()))


def documents(web, start):
    lists = web.coordinator.list_documents(StatusRequest(), Deadline())
    found = {each.source: each.fields for listed in lists for each in listed.documents}
    return {source: fields for source, fields in found.items() if source.startswith(start)}


def ask_to_remove(page, web, *sources):
    chosen = urlencode([("chosen", json.dumps(each)) for each in sources])
    page.goto(f"{web.address}corpus/remove?{chosen}")


def test_removing_a_home_page_twice_keeps_the_rest_of_its_site(page, web):
    web.sign_in(page)
    page.goto(f"{web.address}corpus")
    with scripted({"/": links("a", "b"), "/a": links("b"), "/b": links("a")}) as site:
        submit(page, "Crawl", url=site)
        expect(page.locator(".badge")).to_have_text("finished", timeout=60_000)
    with page.context.new_page() as left_open:
        for each in (left_open, page):
            ask_to_remove(each, web, site)
            expect(each.locator("h1")).to_have_text("Remove 1 document?")
        submit(page, "Remove")
        submit(left_open, "Remove")
        assert list(documents(web, site)) == [f"{site}a", f"{site}b"]
        assert (tally(page), tally(left_open)) == (["1 removed"], ["1 missing"])
    page.go_back()
    expect(page.locator("h1")).to_have_text("Nothing to remove")
    expect(page.locator("td")).to_have_text([site, "missing"])


def test_what_changed_after_the_question_is_not_removed(page, web):
    rows = '{"id": 1, "text": "%s"}\n{"id": 2, "text": "two"}'
    same = "late/same [1]\n.txt"
    for source, text in (("late/a.txt", "old"), ("late/r.jsonl", rows % "old"), (same, "same")):
        add(web, source, text)
    web.sign_in(page)
    ask_to_remove(page, web, "late/a.txt", "late/r.jsonl#1", same)
    add(web, "late/a.txt", "someone's new work")
    add(web, "late/r.jsonl", rows % "new")
    submit(page, "Remove")
    assert tally(page) == ["1 removed", "2 skipped"]
    ask_to_remove(page, web, "late/r.jsonl#1", "late/r.jsonl", "late")  # only one is a document
    expect(page.locator("h1")).to_have_text("Remove 1 document?")
    submit(page, "Remove")
    assert list(documents(web, "late")) == ["late/a.txt", "late/r.jsonl#2"]


def test_an_upload_without_replace_spares_a_file_that_arrived_meanwhile(page, web, monkeypatch):
    run = web.coordinator.shards.run

    def overtaken(jobs):
        monkeypatch.undo()
        add(web, "race.txt", "the first to arrive")
        return run(jobs)

    web.sign_in(page)
    page.goto(f"{web.address}corpus")
    choose(page, {"race.txt": b"the second"})
    monkeypatch.setattr(web.coordinator.shards, "run", overtaken)
    submit(page, "Upload")
    assert tally(page) == ["1 skipped"]
    assert web.client.read("race.txt").text == "the first to arrive"


def test_a_replaced_file_keeps_its_catalogue_row(page, web):
    add(web, "shut.txt", "old", metadata=[MetadataRow("shut.txt", Fields(access="closed"))])
    web.sign_in(page)
    page.goto(f"{web.address}corpus")
    choose(page, {"shut.txt": b"new"})
    page.get_by_label("Replace").check()
    submit(page, "Upload")
    assert documents(web, "shut") == {"shut.txt": {"access": "closed"}}
    expect(page.locator("table")).to_contain_text("replaced: keeps these fields")


def test_a_private_search_stays_private_after_the_box_is_unticked(either_page, web):
    account = web.sign_in(page := either_page)
    page.goto(f"{web.address}?mode=keywords")
    page.get_by_label("Private").check()
    submit(page, "Search", q="pump")
    page.get_by_label("Private").uncheck()
    submit(page, "Search", q="fox")
    page.wait_for_url("**seen=*")
    page.go_back()
    expect(page.locator("#q")).to_have_value("pump")
    assert web.history(account) == ["fox"]
    expect(page.get_by_label("Private")).to_be_checked()
    for way_on in ("pump.txt", "Passage", "Explore"):
        page.get_by_label("Private").uncheck()
        follow(page, way_on)
        page.go_back()
    assert web.history(account) == ["fox"]


def test_other_views_of_a_private_text_are_private(either_page, web):
    account = web.sign_in(page := either_page)
    page.goto(f"{web.address}quotes")
    page.get_by_label("Private").check()
    submit(page, "Check", q=f"a confidential numbat\n{FIFTY * 2}")
    page.goto(page.url.replace("private=1", ""))
    for button in ("Next →", "← Previous"):
        page.get_by_label("Private").uncheck()
        submit(page, button)
    page.get_by_label("Private").uncheck()
    follow(page, "Reuse")
    assert web.history(account) == []
    assert b"confidential" not in web.on_disk()


def test_after_back_the_reports_are_of_the_manuscript_on_the_screen(either_page, web, tmp_path):
    page = either_page
    page.goto(f"{web.address}quotes")
    for name in ("Abel", "Bruno"):
        prose = f"The keeper {name} says that “{FOX}” at dusk, and then he goes home."
        # On Back, a browser puts a chosen file back in the form only if it is on disk.
        (path := tmp_path / f"{name}.docx").write_bytes(samples.docx(samples.paragraph(prose)))
        page.locator("[type=file]").set_input_files(path)
        submit(page, "Check")
    page.go_back()
    expect(page.locator(".attached")).to_contain_text("Abel.docx")
    with zipfile.ZipFile(io.BytesIO(download(page, "Word report"))) as copy:
        assert b"keeper Abel" in b"".join(map(copy.read, copy.namelist()))
    assert b"Abel" in download(page, "HTML report")
    submit(page, "Problems 0")
    expect(page.locator(".attached")).to_contain_text("Abel.docx")
    check(page, web, FOX)
    page.locator("#q").fill("a text that was never checked")
    assert FOX in download(page, "Download CSV").decode()


WREN = "a small brown wren sang from the top of the frozen hedge beside our gate all morning"


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("", {"q": WREN}),
        ("", {"q": WREN, "threshold": 0.9}),
        ("", {"q": "wren", "mode": "keywords"}),
        ("quotes", {"q": WREN}),
        ("reuse", {"q": WREN, "min_words": 8}),
        ("explore", {"q": "wren"}),
        ("explore/uses", {"q": "wren", "word": "brown"}),
    ],
)
def test_a_download_is_refused_once_its_results_have_changed(page, web, path, fields):
    add(web, "wren.txt", WREN)
    page.goto(f"{web.address}{path}?{urlencode(fields)}")
    add(web, "wren.txt", WREN)  # a change that leaves the results as they are
    assert len(download(page, "Download CSV").splitlines()) > 1
    remove(web, "wren.txt")
    with page.expect_response(lambda answer: ".csv" in answer.url) as answered:
        page.get_by_text("Download CSV").click()
    assert answered.value.status == 409
    expect(page.get_by_role("alert")).to_contain_text("The corpus has changed")
