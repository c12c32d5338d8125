"""The title, author and date in the properties of a PDF, DOCX or ODT."""

import io
import zipfile

import pytest

from fuzzy_documents.documents import Document
from fuzzy_documents.properties import with_properties
from fuzzy_documents.readers import read_content, read_file
from tests.harness import samples
from tests.harness.support import public_data

LINES = [
    "No. 10-96",
    "Tides of the",
    "Northern Sound",
    "ANN B. HALE1 and Bo van Dyck2",
    "By Homer",
    "This paper was left untitled by the Administrator, an anonymous Windows user.",
    "See doi:10.1371/journal.pone.0115884 for the harbour report.",
]


def pdf(title, author):
    about = f"{title}) /Author ({author}) /CreationDate (D:20210304101500Z"
    return samples.pdf("\n".join(LINES), title=about)


def docx(title, author):
    package = samples.docx("".join(map(samples.paragraph, LINES)), title=title)
    more = f"</title><creator>{author}</creator><created>2021-03-04T10:15:00Z</created>"
    with zipfile.ZipFile(io.BytesIO(package)) as file:
        members = {name: file.read(name).decode() for name in file.namelist()}
    return samples.zipped({name: text.replace("</title>", more) for name, text in members.items()})


def odt(title, author):
    about = (
        f"<document-meta><meta><title>{title}</title><initial-creator>{author}</initial-creator>"
        "<creation-date>2021-03-04T10:15:00</creation-date></meta></document-meta>"
    )
    return samples.odt("".join(f"<p>{line}</p>" for line in LINES), files={"meta.xml": about})


@pytest.fixture(params=[pdf, docx, odt])
def fields(request):
    return lambda *about: next(read_content(request.param(*about), "a")).all_fields()


@pytest.mark.parametrize(
    ("title", "author"),
    [
        ("Tides of the Northern Sound", "Ann Hale; Bo van Dyck"),
        ("10-96 Tides of the Northern Sound, revised", "Hale, Ann C."),
        ("Northern Sound", "Hale; Dyck"),
        ("Tides of the Northern Sound", "Homer"),
    ],
)
def test_a_title_and_author_that_the_text_prints_are_kept_and_the_date_is_not(
    fields, title, author
):
    assert fields(title, author) == {"title": title, "author": author}


@pytest.mark.parametrize(
    ("title", "author"),
    [
        ("paper.dvi", "Administrator"),
        ("untitled", "anonymous"),
        ("pone.0115884 1..14", "Windows User"),
        ("the harbour report.doc", "Ann Smith"),
        ("Minutes of the last meeting", "python-docx"),
        ("1", "-"),
    ],
)
def test_what_the_text_does_not_print_is_not_the_works(fields, title, author):
    assert fields(title, author) == {}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("journals/pdf/10.1371_journal.pone.0115884.pdf", set()),
        ("journals/pdf/10.3390_metabo4040932.pdf", {"title", "author"}),
    ],
)
def test_real_files(name, expected):
    assert next(read_file(public_data(name), name)).all_fields().keys() == expected


@pytest.mark.parametrize(
    ("title", "printed", "kept"),
    [
        ("Annual Report 2019", "Annual Report 2023", False),
        ("Annual Report 2019", "Annual Report\n2023", False),
        ("Board minutes 12 March 2019", "Board minutes 4 March 2023", False),
        ("Annual Report 2023", "Annual Report 2023", True),
        ("Annual Report 2023", "Annual Report", True),
        ("Annual Report", "Annual Report 2023", True),
        ("1984", "1984", True),
        ("1", "1", False),
    ],
)
def test_a_title_is_dropped_if_the_text_prints_it_with_other_numbers(title, printed, kept):
    document = with_properties(Document("a", f"{printed}\nIt rained on 7 days."), title, "")
    assert document.title == (title if kept else "")


@pytest.mark.parametrize(
    ("author", "printed", "kept"),
    [
        ("王小明", "作者：王小明", True),
        ("김철수", "김철수 지음", True),
        ("倉澤 望", "倉澤望", True),
        ("Ann Hale, 倉澤 望, 青木 修", "Ann Hale, 倉澤望, 青木修", True),
        ("bell hooks", "bell hooks", True),
        ("bell hooks", "The bell hooks on to the beam.", False),
        ("管理员", "请联系管理员修改密码", False),
    ],
)
def test_names_without_capitals_are_kept_where_they_stand_apart(author, printed, kept):
    document = with_properties(Document("a", f"{printed}\nIt rained."), "", author)
    assert document.fields.get("author") == (author if kept else None)
