"""A replaced file keeps its catalogue rows when the added documents are in a bucket."""

from tests.coordinator.corpus.test_kept_rows import check_rows_are_kept


def test_rows_outlive_a_replacement(state):
    check_rows_are_kept(state)
