"""How well `cloud` does: its category on labelled texts, and its crawl on a manual.

python -m benchmarks.topics category FILE.csv     rows of a DBpedia class number and an abstract
python -m benchmarks.topics crawl FOLDER TERM...  a site with an index.html
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from yarl import URL

from benchmarks.report import Table, share
from fuzzy_coordinator.crawl.fetcher import Rules
from fuzzy_coordinator.crawl.loop import BreadthFirst, Frontier, crawl
from fuzzy_coordinator.topics.frontier import Focused
from fuzzy_core.analysis.term import Term
from fuzzy_core.deadline import Deadline
from fuzzy_core.queries import CloudRequest
from tests.harness.local_site import local_site
from tests.harness.topics import CLASSES, STANDARD, judge

FETCHES, MANY = 100, 5


def category_table(path: Path) -> Table:
    pairs = list(judge(path))
    groups = {
        name: [each for each in pairs if each[0] == name] for name in sorted(set(CLASSES.values()))
    }
    rows = [
        [
            name,
            share(sum(a == b for a, b in own), len(own)),
            str(sum(b == "unsure" for _, b in own)),
        ]
        for name, own in (groups | {"all": pairs}).items()
    ]
    return Table("Category", ["Category", "Right", "Unsure"], rows)


def rich_pages(frontier: Frontier, term: str) -> int:
    """Counted apart from the product: the very word, in any case, in a page's text."""
    # A manual links to outside sites, which a benchmark must not even look up.
    rules = Rules(rate=0, may_connect="127.0.0.1".__eq__, may_ask="127.0.0.1".__eq__)
    pages = (visit.page for visit in crawl(frontier, rules, Deadline()) if visit.page)
    outlines = (page.outline(with_text=True) for page in pages)
    word = re.compile(rf"(?i)(?<![^\W_]){re.escape(term)}(?![^\W_])")
    return sum(len(word.findall(each.text)) >= MANY for each in outlines if each)


def crawl_table(folder: Path, terms: Iterable[str]) -> Table:
    rows = []
    with local_site(folder) as site:
        start = URL(f"{site}index.html")
        for term in terms:
            frontiers: list[Frontier] = [BreadthFirst(start, FETCHES)]
            for strategy in ("best-first", "beam"):
                request = CloudRequest(term, strategy=strategy, limit=FETCHES, branching=10)
                frontiers.append(Focused([start], Term(term, STANDARD), request))
            rows.append([term, *(rich_pages(frontier, term) for frontier in frontiers)])
    rows.append(["all", *map(sum, list(zip(*rows, strict=True))[1:])])
    title = f"Pages with {MANY} or more occurrences, in {FETCHES} fetches"
    return Table(
        title, ["Term", "Breadth-first", "Best-first", "Beam"], [list(map(str, r)) for r in rows]
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["category", file]:
            print(category_table(Path(file)))
        case ["crawl", site_folder, *asked] if asked:
            print(crawl_table(Path(site_folder), asked))
        case _:
            sys.exit(__doc__)
