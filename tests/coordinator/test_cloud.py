import os
from itertools import pairwise, product

import pytest
from playwright.sync_api import expect

from fuzzy_client import Client, InvalidInputError
from fuzzy_coordinator.topics import categories
from fuzzy_coordinator.topics.relevance import Relevance
from tests.harness import topics
from tests.harness.browser import chromium, follow, submit, web_server
from tests.harness.local_site import links, redirect, scripted
from tests.harness.support import EXAMPLES, client, public_data

needs_model = pytest.mark.skipif(
    not os.environ.get("FUZZY_TOPIC_MODEL") or not os.path.isdir(os.environ["FUZZY_TOPIC_MODEL"]),  # noqa: PTH112
    reason="set FUZZY_TOPIC_MODEL to a folder with the model",
)

# Written and labelled by a language model, since no public labels cover these two.
MODEL_LABELLED = {
    "food": [
        "Risotto is rice cooked slowly in broth with butter, onion and grated cheese.",
        "Kimchi is salted cabbage, fermented with chilli and garlic, and eaten at most meals.",
        "A croissant is a flaky pastry of layered dough, baked and served at breakfast.",
        "Hummus is a dip of mashed chickpeas, sesame paste, lemon juice and oil.",
        "Cheddar is a hard cheese from cow's milk, with a sharp flavour when it is aged.",
        "Pho is a soup of noodles, herbs and sliced beef in a spiced stock.",
        "The mango is a sweet tropical fruit, eaten ripe or made into chutney and juice.",
        "Espresso is strong coffee, brewed under pressure from finely ground roasted beans.",
        "A tamale is maize dough with a filling of meat or beans, steamed in a husk.",
        "Baklava is a dessert of thin pastry, chopped nuts and honey syrup.",
    ],
    "technology": [
        "Bluetooth is a wireless standard for exchanging data between nearby devices.",
        "A compiler translates source code into instructions that a processor can run.",
        "The transistor is a semiconductor that switches or amplifies signals in circuits.",
        "Linux is an open-source kernel that runs servers, phones and desktop computers.",
        "A solid-state drive stores files in flash memory chips and has no moving parts.",
        "A router forwards packets between networks, using tables of addresses.",
        "SQL is a language for querying and updating the tables of relational databases.",
        "Lidar measures distance with laser pulses, and is a sensor in autonomous vehicles.",
        "A web browser is an application that fetches pages and runs their scripts.",
        "A smartphone has a touch screen, a camera, a battery and downloadable apps.",
    ],
}


def test_a_term_is_found_behind_many_documents_that_have_its_words_apart():
    texts = {str(number): "house white" for number in range(250)}
    with Client.from_texts(texts | {"z": "the white house lawn"}) as local:
        assert local.cloud("white house").words == [("lawn", 1)]


def test_a_corpus_cloud_counts_the_words_around_the_term():
    far = "far " * 20
    texts = {
        "a": f"The gulls follow red boats. {'the ' * 10}{far}",
        "b": "A red boat, 7 gulls",
        "c": "boat red oar",
    }
    with Client.from_texts(texts) as local:
        cloud = local.cloud("red boat")
        assert cloud.words == [("gulls", 2), ("follow", 1)]
        assert {(each.source, each.occurrences) for each in cloud.sources} == {("a", 1), ("b", 1)}
        assert local.cloud("zebra").words == []


def test_relevance_rises_with_occurrences_and_falls_with_depth_and_rank():
    relevance = Relevance()
    weights, depths, ranks = (0, 10, 50, 150, 400, 3_000, 20_000), (0, 1, 4, 20), (0, 1, 10)
    scores = {key: relevance(*key) for key in product(weights, depths, ranks)}
    for depth, rank in product(depths, ranks):
        assert all(scores[a, depth, rank] < scores[b, depth, rank] for a, b in pairwise(weights))
    for weight in weights:
        assert all(scores[weight, a, 0] > scores[weight, b, 0] for a, b in pairwise(depths))
        assert all(scores[weight, 1, a] > scores[weight, 1, b] for a, b in pairwise(ranks))
    assert relevance(10**9, 99, 99) > 0


def test_relevance_agrees_with_values_computed_by_an_independent_library():
    # The expected values are those of scikit-fuzzy 0.5.
    expected = {
        (0, 0, 0): 35.206896552,
        (10, 1, 0): 45.686172874,
        (150, 4, 1): 55.811263,
        (3_000, 20, 10): 56.684408951,
        (10**9, 99, 99): 65.793103448,
    }
    assert {page: Relevance()(*page) for page in expected} == pytest.approx(expected, abs=1e-8)
    overlapping = """
        SET depth near 0 0 1 7
        SET rank top 0 0 0 4
        SET relevance low 0 0 33.3 61
        SET relevance high 40.2 80 100 100
        IF depth IS near AND rank IS top THEN relevance IS high
        IF depth IS near THEN relevance IS low
        IF rank IS top THEN relevance IS low
    """
    assert Relevance(overlapping)(0, 3, 2) == pytest.approx(46.265654227, abs=1e-8)


def test_rules_can_be_replaced():
    rules = "SET depth near 0 0 1 2\nSET relevance top 80 90 90 100\n"
    rules += "IF depth IS near THEN relevance IS top"
    assert Relevance(rules)(0, 0) == pytest.approx(90)
    with pytest.raises(InvalidInputError, match="none of the rules fires"):
        Relevance(rules)(0, 5)
    with pytest.raises(InvalidInputError, match="line 4"):
        Relevance(f"{rules}\nIF colour IS red THEN relevance IS top")
    again = f"{rules}\nSET depth near 0 0 5 9\nSET relevance top 0 10 10 20\n"
    assert Relevance(again + rules.splitlines()[-1])(0, 5) == pytest.approx(10)


SITE = {
    "/find?q=sea%20otter": links("/dull", "/fair", "/rich", "/extra", "/sea-otters"),
    "/sea-otters": "urchins " + links("/dull"),
    "/dull": links("/dull/1"),
    "/fair": "sea otter " + links("/fair/1"),
    "/rich": "<title>Sea otters</title><h1>Sea otter</h1>sea otter kelp kelp " * 2
    + links("/rich/1"),
    "/rich/1": "sea otters eat " * 40 + links("/rich/2", "/rich"),
}


@pytest.mark.parametrize(
    ("options", "later"),
    [
        ({}, ["/rich/1", "/rich/2", "/fair/1", "/dull/1"]),
        ({"strategy": "beam", "width": 1}, ["/rich/1", "/rich/2"]),
        ({"strategy": "beam", "width": 2}, ["/rich/1", "/fair/1", "/rich/2"]),
        ({"depth": 1}, []),
        ({"limit": 6}, ["/rich/1"]),
    ],
)
def test_a_focused_crawl_goes_on_from_the_most_relevant_pages(options, later):
    log = []
    with scripted(SITE, log) as site, Client.from_texts({}) as local:
        cloud = local.cloud(
            "sea otter", starts=site + "find?q={query}", branching=4, rate=0, **options
        )
    visited = [each.source.removeprefix(site[:-1]) for each in cloud.sources]
    assert visited == ["/find?q=sea%20otter", "/sea-otters", "/dull", "/fair", "/rich", *later]
    assert len(log) == len(set(log))
    assert "kelp" in dict(cloud.words)


def test_a_focused_crawl_prefers_a_named_address_and_says_why_a_page_is_left_out():
    pages = {
        "/": links("/home", "/data", "/dull", "/berry"),
        "/home": redirect("/"),
        "/data": lambda handler: handler.send(bytes(range(256)), Content_Type="application/x-db"),
        "/berry": "berry jam",
    }
    with scripted(pages) as site, Client.from_texts({}) as local:
        cloud = local.cloud("berry", starts=site, branching=3, rate=0)
    problems = {each.source.removeprefix(site): each.problem for each in cloud.sources}
    assert list(problems) == ["", "berry", "home", "data"]
    assert problems["home"] == f"the same page as {site}"
    assert "binary" in problems["data"]


def test_a_server_keeps_its_guard_for_a_cloud(server):
    log = []
    with scripted(SITE, log) as site:
        result = client("cloud", "otter", "--from", site, "--server", server.address)
    assert (result.returncode, log) == (2, [])
    assert "private address" in result.stderr


@needs_model
def test_categories_on_a_sample_of_public_labels(tmp_path):
    lines = public_data("topics/val.csv").read_text(encoding="utf-8").splitlines()
    (tmp_path / "sample.csv").write_text("\n".join(lines[-700:]), encoding="utf-8")
    right = [expected == ours for expected, ours in topics.judge(tmp_path / "sample.csv")]
    assert sum(right) >= 0.9 * len(right)


@needs_model
@pytest.mark.parametrize("name", MODEL_LABELLED)
def test_categories_on_model_labelled_examples(name):
    assert [topics.category_of(text) for text in MODEL_LABELLED[name]].count(name) >= 9


@needs_model
def test_own_categories_and_doubt():
    own = {"ships": "boats, sailing and the sea", "law": ["a contract", "rent and tenants"]}
    with Client.local(EXAMPLES) as local:
        assert local.cloud("tenant", categories=own).category == "law"
        assert local.cloud("schooner", categories=own).category == "ships"
    assert categories.categorize(["whereas", "however", "quite"])[0] == "unsure"


@pytest.mark.slow
def test_the_explore_tab(tmp_path):
    with (
        chromium() as browser,
        web_server(EXAMPLES, "--data-dir", tmp_path, "--allow-private-crawl") as server,
        scripted(SITE) as site,
    ):
        page = browser.new_page()
        page.goto(server.web)
        follow(page, "Explore")
        submit(page, "Explore", q="light", words="20")
        expect(page.locator(".cloud text")).to_have_count(20)
        with page.expect_navigation():
            page.locator(".cloud text").first.click()
        expect(page.locator("mark.match").first).to_have_text("harbour", ignore_case=True)
        follow(page, "the cloud")
        page.get_by_text("From the web instead").click()
        page.get_by_label("Strategy").select_option("beam")
        submit(page, "Explore", q="sea otter", starts=site + "find?q={query}")
        expect(page.locator(".cloud")).to_contain_text("kelp")
        expect(page.locator("table")).to_contain_text(f"{site}rich/1")
        submit(page, "Explore", starts=site + "missing")
        expect(page.locator(".empty")).to_contain_text("could be read")
