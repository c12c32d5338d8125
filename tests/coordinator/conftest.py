import pytest

from tests.harness.support import EXAMPLES


@pytest.fixture(scope="module")
def examples():
    names = ["lease.txt", "letter.txt", "lighthouse-log.txt"]
    return {name: (EXAMPLES / name).read_text() for name in names}
