"""Deletes objects from a bucket, and tries again later if the bucket refuses."""

from collections.abc import Iterable

from fuzzy_core.display import counted
from fuzzy_core.results import Notice
from fuzzy_documents.bucket import Address, BucketError, delete_all


class Garbage:
    """A list of objects that are waiting to be deleted from a bucket.

    A failed delete raises nothing. It is reported in `notices` until a later attempt succeeds.
    """

    def __init__(self, folder: Address) -> None:
        self.notices: list[Notice] = []
        self._folder = folder
        self._addresses: set[Address] = set()

    def add(self, addresses: Iterable[Address]) -> None:
        self._addresses.update(addresses)

    def delete(self) -> None:
        try:
            delete_all(self._addresses)
        except BucketError as error:
            text = (
                f"still holds {counted(len(self._addresses), 'object')} that may have removed or "
                f"replaced text ({error}); allow deletes there, and they will be tried again"
            )
            self.notices = [Notice(str(self._folder), text)]
        else:
            self._addresses.clear()
            self.notices = []
