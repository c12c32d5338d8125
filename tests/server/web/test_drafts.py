import time

from fuzzy_server.web.drafts import KEPT_DAYS, Draft, Drafts, Upload

DRAFT = Draft([("q", "some text")], Upload("a.txt", b"\0\xff"))


def test_only_a_draft_that_is_not_private_outlives_a_restart(tmp_path):
    drafts = Drafts(tmp_path / "accounts")
    keys = [drafts.keep("me", DRAFT._replace(private=private)) for private in (False, True)]
    assert [drafts.find("me", key) for key in keys] == [DRAFT, DRAFT._replace(private=True)]
    assert [drafts.find("you", key) for key in keys] == [None, None]
    assert [Drafts(tmp_path / "accounts").find("me", key) for key in keys] == [DRAFT, None]


def test_an_owners_oldest_drafts_give_way_and_all_expire(tmp_path, monkeypatch):
    drafts = Drafts(tmp_path / "accounts")
    yours = drafts.keep("you", DRAFT._replace(private=True))
    keys = [drafts.keep("me", Draft([("q", str(each))], private=True)) for each in range(102)]
    assert [key for key in keys if not drafts.find("me", key)] == keys[:2]
    assert drafts.find("you", yours)
    later = time.time() + KEPT_DAYS * 24 * 3600 + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not drafts.find("you", yours)
