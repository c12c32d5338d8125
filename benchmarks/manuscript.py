"""Whether a manuscript's verdicts can be trusted: writes one that quotes real PDFs, and checks it.

Run `python -m benchmarks.manuscript [--seed N] [--keep DIR]`. It needs pandoc, pdftotext, and
Debian's bash-doc, debian-policy and r-doc-pdf. A third of the quotes are wrong in word, source
or page. The true words and printed pages come from pdftotext, not from fuzzygrid's own reader.
"""

import argparse
import gzip
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Book(NamedTuple):
    path: str
    name: str  # in the corpus
    authors: str  # as the text names them
    listed: str  # as a reference list names them
    year: str
    title: str
    url: str = ""


_R = "/usr/share/doc/r-doc-pdf/manual"
# Each is known by other evidence: its file's name in two styles, its own title, or a URL.
_BOOKS = [
    Book(
        "/usr/share/doc/bash-doc/bashref.pdf",
        "Ramey and Fox - 2022 - Bash Reference Manual.pdf",
        "Ramey and Fox",
        "Ramey, C., & Fox, B.",
        "2022",
        "Bash Reference Manual",
    ),
    Book(
        f"{_R}/R-intro.pdf",
        "venables2022.pdf",
        "Venables et al.",
        "Venables, W. N., Smith, D. M., & R Core Team",
        "2022",
        "An Introduction to R",
    ),
    Book(
        "/usr/share/doc/debian-policy/policy.pdf.gz",
        "policy.pdf",
        "Debian Project",
        "Debian Project",
        "2022",
        "Debian Policy Manual",
    ),
    *(
        Book(f"{_R}/{name}", name, team, team, year, title, f"https://example.org/{name}")
        for team in ["R Core Team"]
        for name, year, title in [
            ("R-data.pdf", "2022a", "R Data Import/Export"),
            ("R-lang.pdf", "2022b", "R Language Definition"),
        ]
    ),
]
_FAULTS = ("word", "source", "page")
_FORMS = ("inline", "inline", "block", "footnote")
_SENTENCE = re.compile(r"(?<=[a-z)]\. )[A-Z][a-z]*,?(?: [A-Za-z0-9(][\w’()/-]*[,;:]?){9,55}\.(?= )")
_FOLIO = re.compile(r"^\d+\b|\b\d+$")


class Passage(NamedTuple):
    book: Book
    page: int  # as printed
    text: str


class Case(NamedTuple):
    true: Passage
    written: Passage
    fault: str
    form: str


def printed_pages(pdf: Path) -> dict[int, list[str]]:
    """The lines of each page whose folio counts up with most others, less the first and last."""
    command = ["pdftotext", "-layout", str(pdf), "-"]
    text = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    pages = [[line.strip() for line in page.strip().splitlines()] for page in text.split("\f")]
    folios = [
        (index, int(number))
        for index, lines in enumerate(pages)
        for line in lines[:1] + lines[-1:]
        for number in _FOLIO.findall(line)
    ]
    [(offset, _)] = Counter(index - number for index, number in folios).most_common(1)
    return {number: pages[index][1:-1] for index, number in folios if index - number == offset}


def passages(corpus: Path) -> list[Passage]:
    """Sentences that occur once in the corpus, so that one source and one page are right."""
    pages = {
        (book, number): "\n".join(filter(None, lines))
        for book in _BOOKS
        for number, lines in printed_pages(corpus / book.name).items()
    }
    known = set(re.findall(r"[\w-]+", " ".join(pages.values())))

    def mend(broken: re.Match[str]) -> str:
        forms = (broken[1] + broken[2], f"{broken[1]}-{broken[2]}")
        usual = [form for form in forms if form in known]
        return usual[0] if len(usual) == 1 else "\0"  # its true spelling is not known

    # A wide gap is a table's, and no sentence runs over it.
    texts = {
        place: " ".join(re.sub(r" {4,}", "\0", re.sub(r"(\w+)-\n(\w+)", mend, text)).split())
        for place, text in pages.items()
    }
    everything = _letters("".join(texts.values()))
    return [
        Passage(*place, sentence)
        for place, text in texts.items()
        for sentence in _SENTENCE.findall(text)
        # A digit on the end of a word may be a note's marker.
        if not re.search(r"[a-z)]\d", sentence) and everything.count(_letters(sentence)) == 1
    ]


def make_cases(pool: list[Passage], count: int, chance: random.Random) -> list[Case]:
    faults = [_FAULTS[index % 3] if index < round(count / 3) else "" for index in range(count)]
    chance.shuffle(faults)
    chosen = chance.sample(pool, count)
    # Runs of quotes from one book, as in a real manuscript, give "ibid." its turn.
    chosen = [p for at in range(0, count, 10) for p in sorted(chosen[at : at + 10])]
    cases = []
    for true, fault in zip(chosen, faults, strict=True):
        written = true
        if fault == "word":
            written = true._replace(text=_misquoted(true.text, chance))
        elif fault == "source":
            written = true._replace(book=chance.choice([b for b in _BOOKS if b != true.book]))
        elif fault == "page":
            page = true.page + chance.choice([-10, -1, 1, 2, 10])
            written = true._replace(page=page if page > 0 else true.page + 1)
        cases.append(Case(true, written, fault, chance.choice(_FORMS)))
    return cases


def _misquoted(text: str, chance: random.Random) -> str:
    words = text.split()
    at = chance.randrange(1, len(words) - 1)
    other = chance.choice([w for w in ("never", "often", "some") if w != words[at].strip(",;:")])
    words[at : at + 1] = chance.choice([[], [other], [other, words[at]], ["not", words[at]]])
    return " ".join(words)


def manuscript(cases: list[Case], chance: random.Random) -> Iterator[str]:
    """Its paragraphs, in pandoc's Markdown."""
    noted: Book | None = None  # by the last citation, if that was a note
    for index, case in enumerate(cases):
        if index % 20 == 0:
            yield f"# Part {index // 20 + 1}"
        book, page, text = case.written
        words = re.sub(r"([^\w\s])", r"\\\1", text[:-1]).replace("_", r"\_").replace("\\’", "’")
        number, year = _BOOKS.index(book) + 1, book.year
        short = f"{book.authors}, *{book.title}*"
        note = chance.choice([f"{short} ({year[:4]}), {page}.", f"{short}, {page}."])
        note = f"Ibid., {page}." if noted == book else note
        lead, after = chance.choice(
            [
                ("The manual is plain", f" ({book.authors}, {year}, p. {page})"),
                ("One reads", f" ({book.authors} {year}, {page})"),
                ("The rule is this", f" ({book.authors} {year}: {page})"),
                ("It is put thus", f" ({short} {page})"),
                ("The wording matters", rf" \[{number}, p. {page}\]"),
                (f"As {book.authors} ({year}) put it", f" (p. {page})"),
                (f"{book.authors} ({year}, p. {page}) wrote", ""),
                *[("The point is made early", f"^[{note}]")] * 3,
            ]
        )
        by_note = after.startswith("^")
        noted = book if by_note else None
        if case.form == "block":
            yield from (f"{lead}:", f"> {words}.{after}")
        elif case.form == "inline":
            yield f"{lead}: “{words}" + (f".”{after}" if by_note else f"”{after}.") + " So it is."
        else:
            inner = f"{note[:-1]}: “{words}.”" if by_note else f"{lead}: “{words}”{after}."
            yield f"A detail is left to a note.^[{inner}]"
    yield "# References"
    for number, book in enumerate(_BOOKS, 1):
        yield f"{number}. {book.listed} ({book.year}). *{book.title}*. {book.url}"


def passes(answer: dict[str, Any]) -> bool:
    attributions = (answer["attribution"], answer["page_attribution"])
    return answer["verdict"] == "verbatim" and "elsewhere" not in attributions


def is_right(case: Case, answer: dict[str, Any]) -> bool:
    match, citation = answer["match"] or {}, answer["citation"] or {}
    return (
        answer["verdict"] == ("altered" if case.fault == "word" else "verbatim")
        and Path(match["source"]).name == case.true.book.name
        and match["page_label"] == str(case.true.page)
        and Path(citation.get("source", "")).name == case.written.book.name
        and answer["attribution"] == ("elsewhere" if case.fault == "source" else "claimed")
        and (
            case.fault == "source"
            or answer["page_attribution"] == ("elsewhere" if case.fault == "page" else "cited")
        )
    )


def report(cases: list[Case], answers: list[dict[str, Any]]) -> None:
    right, passed, matched = Counter[str](), 0, 0
    for case in cases:
        letters = _letters(case.written.text)
        answer = next((each for each in answers if letters in _letters(each["quote"])), None)
        matched += bool(answer)
        passed += bool(case.fault and (not answer or passes(answer)))
        if answer and is_right(case, answer):
            right.update([case.form, case.fault or "true", "all"])
        else:
            print(f"{case.form}, {case.fault or 'true'}, {case.true.book.name}, {case.true.page}:")
            print(f"  {case.true.text}\n  {json.dumps(answer, ensure_ascii=False)}")
    totals = Counter(kind for c in cases for kind in (c.form, c.fault or "true", "all"))
    for kind in (*dict.fromkeys(_FORMS), "true", *_FAULTS, "all"):
        print(f"{kind:10}{right[kind]:4} of {totals[kind]}")
    print(f"right verdict, source and printed page: {right['all'] / len(cases):.1%}")
    print(f"wrong quotes that pass or go unseen: {passed} of {len(cases) - totals['true']}")
    print(f"answers to what is no quote: {len(answers) - matched}")


def run(folder: Path, seed: int, count: int) -> None:
    corpus, docx = folder / "sources", folder / "manuscript.docx"
    corpus.mkdir(parents=True, exist_ok=True)
    for book in _BOOKS:
        data = Path(book.path).read_bytes()
        (corpus / book.name).write_bytes(gzip.decompress(data) if ".gz" in book.path else data)
    chance = random.Random(seed)
    cases = make_cases(passages(corpus), count, chance)
    markdown = "\n\n".join(manuscript(cases, chance)).encode()
    subprocess.run(["pandoc", "-f", "markdown-smart", "-o", docx], input=markdown, check=True)
    client = Path(sys.executable).with_name("fuzzy-client")
    command = [str(client), "verify", str(docx), "--extract", "--dir", str(corpus)]
    done = subprocess.run([*command, "--format", "jsonl"], stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        sys.exit(f"fuzzy-client gave no answers, and exit status {done.returncode}")
    report(cases, [json.loads(line) for line in done.stdout.splitlines()])


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--quotes", type=int, default=200)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the files in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(options.keep or Path(scratch), options.seed, options.quotes)


if __name__ == "__main__":
    main()
