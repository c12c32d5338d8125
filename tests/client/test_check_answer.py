import subprocess
import sys

import pytest

from fuzzy_client import FuzzyError, check_answer

CHUNKS = {
    "log": "I set it down: the harbour light was out before the storm reached the island.",
    "survey": "The lantern is dry; we found no sign of damage by wind or sea.",
}
LIGHT = "the harbour light was out before the storm"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f'He wrote "{LIGHT}" [log].', "claimed"),
        (f"He wrote “{LIGHT}.”[1]", "claimed"),
        (f'He wrote "{LIGHT}" [survey].', "elsewhere"),
        (f'He wrote "{LIGHT}" [2].', "elsewhere"),
        (f'He wrote "{LIGHT}" [2][1].', "claimed"),
        (f'He wrote "{LIGHT}" [1-2].', "claimed"),
        (f'He wrote "{LIGHT}" [7].', "unknown_source"),
        (f'He wrote "{LIGHT}" (source: Log).', "claimed"),
        (f'He wrote "{LIGHT}"【survey†L3】.', "elsewhere"),
        (f'He wrote "{LIGHT}" that night [^2].', "elsewhere"),
        (f'According to [survey], "{LIGHT}".', "elsewhere"),
        (f"He wrote:\n\n> {LIGHT} [2]\n", "elsewhere"),
        (f'He wrote "{LIGHT}" (oddly). The lamp was dry [2].', ""),
        (f'It was dry [2]. He wrote "{LIGHT}".', ""),
    ],
)
def test_a_marker_is_checked(answer, expected):
    (check,) = check_answer(answer, CHUNKS)
    assert (check.verdict, check.match.source, check.attribution) == ("verbatim", "log", expected)


def test_titles_and_scare_quotes_are_left_out():
    answer = f'In "The Keeper\'s Log" the "facts" differ. He wrote "{LIGHT}" [1], and "sunk" [2].'
    assert [check.quote for check in check_answer(answer, CHUNKS)] == [LIGHT, "sunk"]


def test_an_answer_that_is_cut_off_in_a_quote_does_not_pass():
    (check,) = check_answer('He wrote "the harbour light was never', CHUNKS)
    assert (check.verdict, check.error) == ("error", "the quotation has no closing mark")


@pytest.mark.parametrize("arguments", [(None, CHUNKS), ("x", ["a"]), ("x", {"a": b"a"})])
def test_wrong_types_are_refused(arguments):
    with pytest.raises(FuzzyError):
        check_answer(*arguments)


def test_it_needs_no_compiled_library_beyond_the_thin_install():
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["numba", "ray", "numpy", "rapidfuzz", "xxhash", "grpc"]))
from fuzzy_client import check_answer
(check,) = check_answer('"the harbour light was not out before the storm"', {CHUNKS!r})
print(check.changes[0].kind)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "negation\n"
