"""`add` and `remove`."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from fuzzy_engine.protocol.interface import Shards
from fuzzy_engine.protocol.jobs import Draft, InputFile, ReadUploads, Received
from fuzzy_engine.sources.corpus import reading_options
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers import MOST_FILE_BYTES
from fuzzy_engine.storage import added_format
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import Upload
from fuzzy_protos.results import Change
from fuzzy_server.corpus import planning
from fuzzy_server.corpus.added import Entries
from fuzzy_server.corpus.live import LiveCorpus, record_origins, storage_errors

# Uploads are stored and indexed in batches of at most about this much.
_BATCH_BYTES, _BATCH_FILES = 64 << 20, 2_000


def add(live: LiveCorpus, shards: Shards, uploads: Iterable[Upload]) -> Iterator[Change]:
    parts = iter(uploads)
    while True:
        with storage_errors(), contextlib.ExitStack() as scratch:
            batch = _receive(live, parts, scratch)
            if not batch:
                return
            changes = _store(live, _read(shards, batch))
        yield from changes


def remove(live: LiveCorpus, sources: Sequence[str], records: Collection[str]) -> list[Change]:
    """`records` are those of `sources` that the shards hold as records."""
    with live.writing(), contextlib.ExitStack() as scratch:
        entries, served = live.store.entries, live.listing.files
        sources = [each for name in sources for each in _expand(name, entries, served)]
        files = {name for name in sources if entries.get(name, served.get(name))}
        owners = {origin for name in records for origin in record_origins(name)} - files
        drafts = []
        for file in filter(None, map(entries.get, owners)):
            kept = (
                item
                for item in added_format.read_stored(Path(file.path), file.origin)
                if not (isinstance(item, Document) and item.source in records)
            )
            path = _scratch(live, scratch)
            drafts.append(Draft(str(path), added_format.write_stored(path, file.origin, kept)))
        # The served folder is never written to, so a note has to mask what is in it.
        masked = {
            name
            for name in {*files, *records}
            if name in served
            or any(each in served and each not in entries for each in record_origins(name))
        }
        for name in masked:
            path = _scratch(live, scratch)
            drafts.append(Draft(str(path), added_format.write_stored(path, name, (), removed=True)))
        if drafts or files:
            live.change(drafts, files - masked)
    found = {*files, *records}
    return [Change(name, "removed" if name in found else "missing") for name in sources]


def restore(live: LiveCorpus, sources: Sequence[str]) -> list[Change]:
    """Lift the notes that mask sources of the served folder."""
    with live.writing():
        masked = {name for name in sources if live.store.entries.get(name, True) is None}
        if masked:
            live.change([], masked)
    reason = "is not a removed source of the served folder"
    return [
        Change(name, "added") if name in masked else Change(name, "missing", reason=reason)
        for name in sources
    ]


def _expand(name: str, entries: Entries, served: Mapping[str, InputFile]) -> list[str]:
    """A folder's name stands for the files under it, as it does for `add`."""
    if name in entries or name in served or "#" in name or not name.strip("/"):
        return [name]
    name = name.removeprefix("./") or name  # as `add` names it
    folder = name.rstrip("/") + "/"
    inside = {each for each in (*entries, *served) if each.startswith(folder)}
    return sorted(each for each in inside if entries.get(each, True)) or [name]


def _scratch(live: LiveCorpus, scratch: contextlib.ExitStack) -> Path:
    path = live.store.scratch()
    scratch.callback(path.unlink, missing_ok=True)
    scratch.callback(path.with_suffix(".draft").unlink, missing_ok=True)
    return path


def _receive(
    live: LiveCorpus, parts: Iterator[Upload], scratch: contextlib.ExitStack
) -> dict[Received, int]:
    """The next batch of whole uploads, with their sizes. The last of one source wins."""
    batch: dict[str, tuple[Received, int]] = {}
    total = 0
    for first in parts:
        path = _scratch(live, scratch)
        with path.open("xb") as file:
            for part in chain([first], parts):
                if part.source != first.source:
                    break
                file.write(part.data)
                if file.tell() > MOST_FILE_BYTES:
                    raise InvalidInputError(f"{first.source} is over {MOST_FILE_BYTES:,} bytes")
                if not part.more:
                    break
            if part.more or part.source != first.source:
                raise InvalidInputError(f"the upload of {first.source} stopped before its end")
            received = Received(
                str(path),
                first.source,
                first.media_type,
                first.charset,
                **reading_options(vars(first)),
            )
            batch[first.source] = received, file.tell()
            total += file.tell()
        if total >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            break
    return dict(batch.values())


def _read(shards: Shards, batch: dict[Received, int]) -> list[Draft]:
    target = planning.pack_size(sum(batch.values()), shards.workers)
    groups = planning.split(list(batch), batch.__getitem__, target)
    jobs = [ReadUploads(tuple(group), sum(batch[each] for each in group)) for group in groups]
    drafts = {draft.header.origin: draft for result in shards.run(jobs) for draft in result}
    return [drafts[upload.origin] for upload in batch]


def _store(live: LiveCorpus, drafts: list[Draft]) -> list[Change]:
    # An upload with nothing readable in it must not replace one that had.
    readable = [draft for draft in drafts if draft.documents or not draft.skipped]
    origins = {draft.header.origin for draft in readable}
    changes = []
    with live.writing():
        entries = live.store.entries
        for _, header, documents, skipped, notice in drafts:
            if header.origin in origins:
                known = entries.get(header.origin, live.listing.files.get(header.origin))
                added = Change(header.origin, "added", documents, notice)
                changes.append(added._replace(outcome="replaced") if known else added)
            changes += [Change(source, "skipped", 0, reason) for source, reason in skipped]
        # Adding a file again brings back its records that were removed.
        notes = {name for name, file in entries.items() if not file and name not in origins}
        if readable:
            live.change(readable, [n for n in notes if origins.intersection(record_origins(n))])
    return changes
