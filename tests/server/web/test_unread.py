"""An empty answer says so if part of the corpus could not be read."""

import pytest
from playwright.sync_api import expect

from fuzzy_core.deadline import Deadline
from fuzzy_core.queries import Removal
from tests.harness.support import write_files
from tests.server.web.in_process import serving

pytestmark = pytest.mark.slow

ABSENT = "quartz+jackdaws+vex+my+big+sphinx+while+zebras+doze+by+murky+pools"
EMPTY = [
    f"?q={ABSENT}",
    f"?q={ABSENT}&threshold=0.9",
    f"?q={ABSENT}&mode=keywords",
    f"quotes?q={ABSENT}",
    f"reuse?q={ABSENT}&min_words=8",
    "explore?q=jackdaws",
    "explore/uses?q=jackdaws&word=sphinx",
]


def test_an_empty_answer_is_incomplete_until_everything_is_read(page, tmp_path):
    files = {"fox.txt": "the red fox ran", "bad.jsonl": '{"text": "fine"}\n' + "{broken\n" * 1_200}
    with serving(write_files(tmp_path / "corpus", files)) as web:
        for address in EMPTY:
            page.goto(web.address + address)
            alert = page.get_by_role("alert")
            expect(alert).to_contain_text("incomplete. 1,200 files or records could not be read")
            expect(page.locator(".empty")).to_have_count(0)
        alert.get_by_role("link").click()
        expect(page.locator(".figures")).to_contain_text("1,200")
        assert (
            "incomplete: 1,200" in page.request.get(f"{web.address}quotes.html?q={ABSENT}").text()
        )
        for address in ("?q=fox&mode=keywords", "quotes?q=the+red+fox+ran"):
            page.goto(web.address + address)
            expect(alert).to_have_count(0)
        list(web.coordinator.remove(Removal(["bad.jsonl"]), Deadline()))
        for address in EMPTY:
            assert page.goto(web.address + address).ok
            expect(alert).to_have_count(0)
        page.goto(web.address + EMPTY[1])
        expect(page.locator(".empty")).to_contain_text("No passage scores 0.9")
