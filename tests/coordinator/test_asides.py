"""What a user sees of asides, through quotes, reuse and ranking."""

import pytest

from fuzzy_client import Client, InvalidInputError
from fuzzy_coordinator.commands import Coordinator
from fuzzy_documents.composer import Composer
from tests.harness.support import write_files

NOTE = "See the report of the inquiry into the wreck, which the board never published at all."


def tides():
    composer = Composer()
    composer.start_page("212")
    composer.write("The board was warned of the danger")
    composer.aside("marker", "3", "3")
    composer.write(" in 1902, and it paid 40 pounds to a well-")
    composer.end_line()
    composer.write("known keeper whose duty does not")
    composer.end_line()
    with composer.within("note", "3"):
        composer.write(NOTE + "\n")
    composer.aside("number", "212\n")
    composer.start_page("213")
    composer.aside("head", "THE LAW OF LIGHTS\n")
    composer.write("end merely because the board has failed to pay his wages.")
    return composer.document("tides")


@pytest.fixture(scope="module")
def client():
    with Client._around(Coordinator.in_memory([tides()]), None) as opened:
        yield opened


@pytest.mark.parametrize(
    ("quote", "verdict", "pages"),
    [
        ("whose duty does not end merely because the board", "verbatim", "212 213"),
        ("duty does not 212 THE LAW OF LIGHTS end merely because", "verbatim", "212 213"),
        (
            f"40 pounds to a well-known keeper whose duty does not {NOTE} 212 THE LAW OF LIGHTS "
            "end merely because the board has failed to pay",
            "verbatim",
            "212 213",
        ),
        ("was warned of the danger in 1902, and it paid", "verbatim", "212 212"),
        ("was warned of the danger3 in 1902, and it paid", "verbatim", "212 212"),
        ("it paid 40 pounds to a well-known keeper", "verbatim", "212 212"),
        ("the report of the inquiry into the wreck", "verbatim", "212 212"),
        ("the report of the inquest into the wreck, which", "altered", "212 212"),
        ("because the board has failed to pay his wages", "verbatim", "213 213"),
        ("was warned of the danger 4 in 1902, and it paid", "altered", "212 212"),
        ("of the danger in 1902, and it paid pounds to a", "altered", "212 212"),
        ("whose duty does not 214 end merely because the board", "altered", "212 213"),
    ],
)
def test_a_quote_may_drop_or_keep_an_aside_but_not_change_one(client, quote, verdict, pages):
    (answer,) = client.verify(quote)
    assert answer.verdict == verdict
    assert f"{answer.match.page_label} {answer.match.end_page_label}" == pages


def test_a_note_does_not_run_on_from_the_body(client):
    assert not list(client.search("his wages see the report", 1))
    assert not list(client.search("does not see the report", 1))


def test_reuse_flows_over_the_asides_of_both_texts(client):
    document = tides()
    passages = client.reuse(document.text, asides=document.asides)
    assert [document.text[each.start : each.end] for each in passages] == [
        document.text[:-1],
        NOTE[:-1],
    ]


def test_plain_text_keeps_its_furniture_for_search_only():
    pages = ["a duty of care to every", "vessel that passes the rock", "in fair weather or foul"]
    text = "".join(f"THE TIDES\n{page}\n{7 + n}\n\f" for n, page in enumerate(pages))
    with Client.from_texts(text) as plain:
        assert len(list(plain.search("every 7 the tides vessel", 1))) == 1
        (answer,) = plain.verify("a duty of care to every vessel that passes the rock")
        assert (answer.verdict, answer.match.page_label) == ("verbatim", "7")


def test_a_keyword_at_the_top_of_a_page_is_on_that_page():
    with Client.from_texts("one two\fthree four\flantern five") as plain:
        (hit,) = plain.rank("lantern")
    assert (hit.page, hit.snippet, hit.highlights) == (3, "lantern five", [(0, 7)])


def test_a_corpus_that_could_not_be_read_is_no_empty_answer(tmp_path):
    with Client.local(write_files(tmp_path, {"scan.pdf": b"%PDF-1.4 cut"})) as local:
        assert [each.source for each in local.status().skipped] == ["scan.pdf"]
        with pytest.raises(InvalidInputError, match=r"scan.pdf was skipped \(damaged"):
            list(local.verify("the lamp was lit at dusk"))
