"""Finds the files of a corpus that lies in a bucket."""

import io
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from fuzzy_core.errors import InvalidInputError
from fuzzy_documents.bucket import Address, ChangedError, Found, Location, locate
from fuzzy_documents.corpus import Corpus
from fuzzy_documents.globs import file_chooser, glob_matcher
from fuzzy_documents.input_files import InputFile
from fuzzy_documents.listing import Listing


def list_objects(corpus: Corpus, own_folders: Collection[Location] = ()) -> Listing:
    """List the files of a corpus in a bucket, as `list_files` does for a folder.

    A prefix with no objects under it is an error, as a missing folder is.
    """
    root = corpus.path
    assert isinstance(root, Address)
    if not (objects := root.list()) and root.key:
        with suppress(FileNotFoundError):
            return Listing({root.name: _file(root.name, root.find())})
        raise InvalidInputError(f"there is no folder or file {root}")
    is_chosen, excluded = file_chooser(corpus.include, corpus.exclude), glob_matcher(corpus.exclude)
    own = {*own_folders, *([locate(corpus.metadata)] if corpus.metadata else ())}

    @cache
    def is_entered(folder: str) -> bool:
        parent = folder.rpartition("/")[0]
        return not folder or (
            is_entered(parent) and not (excluded(folder + "/") or root / folder in own)
        )

    listing = Listing()
    for each in objects:
        name = each.address.below(root)
        # Consoles mark a folder with an empty object, which is listed just like an empty file.
        if not (name and each.size and is_entered(name.rpartition("/")[0])) or each.address in own:
            continue
        if "/." in f"/{name}" and not corpus.hidden:
            continue
        if is_chosen(name):
            listing.files[name] = _file(name, each)
    return listing


def read_listed_object(file: InputFile, most: int) -> bytes | None:
    """Read the first `most` bytes of a listed object. None if it has changed or gone since."""
    address, start = locate(file.path), io.BytesIO()
    assert isinstance(address, Address)
    try:
        address.download(start, (0, min(most, file.size)), file.etag)
    except (FileNotFoundError, ChangedError):
        return None
    return start.getvalue()


def _file(name: str, found: Found) -> InputFile:
    stamp = f"{found.size}:{found.etag or found.modified}"
    return InputFile(name, str(found.address), found.size, stamp, etag=found.etag)
