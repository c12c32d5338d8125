"""Jobs whose process dies on one file, as it would if that file exhausted the memory."""

import os
import signal
from dataclasses import dataclass

from fuzzy_documents.input_files import InputFile
from fuzzy_engine.protocol.jobs import KILLS_WORKERS, BuildPack, ReadUploads, Received
from fuzzy_engine.storage.packs import read_contents


def _die_on(origins):
    if "deadly" in origins:
        os.kill(os.getpid(), signal.SIGKILL)


@dataclass(frozen=True)
class DeadlyBuild(BuildPack):
    def __call__(self):
        _die_on([file.origin for file in self.files if not self.skip])
        return super().__call__()


@dataclass(frozen=True)
class DeadlyUploads(ReadUploads):
    def __call__(self):
        _die_on([upload.origin for upload in self.uploads if not self.skip])
        return super().__call__()


def check_that_only_the_deadly_file_is_lost(shards, folder):

    names = ["a", "deadly", "z"]
    for name in names:
        (folder / name).write_text("red fox")
    files = tuple(InputFile(name, str(folder / name), 7, "stamp") for name in names)
    found = {}
    for path in shards.run([DeadlyBuild(str(folder / "1-0.pack"), "standard", 1 << 30, files)]):
        with (folder / path).open("rb") as file:
            contents = read_contents(file)
        found |= dict.fromkeys(contents.stamps, (contents.characters, list(contents.skipped)))
    assert found == {"a": (7, []), "deadly": (0, ["deadly"]), "z": (7, [])}

    uploads = tuple(Received(str(folder / name), name) for name in names[:2])
    drafts = [each for result in shards.run([DeadlyUploads(uploads, 1 << 30)]) for each in result]
    assert sorted((each.documents, each.skipped) for each in drafts) == [
        (0, (("deadly", KILLS_WORKERS),)),
        (1, ()),
    ]
