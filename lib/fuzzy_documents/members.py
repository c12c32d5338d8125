"""Chooses the members of an archive by the options that choose the files of a folder."""

import re
from collections.abc import Callable
from typing import NamedTuple

from fuzzy_documents.corpus import ReadingOptions
from fuzzy_documents.globs import file_chooser, glob_matcher, has_archive_ending

_HIDDEN = re.compile(r"(?:^|/)\.(?!\./)")


class MemberChoice(NamedTuple):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hidden: bool = False
    listed_as: str = ""  # the outermost archive's name for the globs, if that is not its origin

    def within(self, archive: str) -> Callable[[str], bool]:
        """Return a function that says whether to read a member of `archive`, given its path."""
        if not (self.include or self.exclude):
            return self._is_shown
        # An archive that `--include` names as a whole has its members included, as a folder does.
        is_whole = glob_matcher(self.include)(archive)
        is_chosen = file_chooser(("*", *self.include) if is_whole else self.include, self.exclude)
        # Globs take an archive for a folder by its ending, which this one may lack.
        marks = "#" if has_archive_ending(archive) else "#/"
        return lambda path: (
            self._is_shown(path) and all(is_chosen(archive + mark + path) for mark in marks)
        )

    def _is_shown(self, path: str) -> bool:
        return self.hidden or not _HIDDEN.search(path)


class ArchiveOptions(ReadingOptions, total=False):
    members: MemberChoice
