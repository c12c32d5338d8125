"""Where indexes and stored data are kept."""

import hashlib
import json
import os
from pathlib import Path

from fuzzy_protos.corpus import Corpus


def cache_root(data_dir: Path | None) -> Path:
    return data_dir.absolute() / "cache" if data_dir else _xdg("XDG_CACHE_HOME", ".cache")


def index_folder(corpus: Corpus) -> Path:
    """Each way of reading a folder has an index of its own."""
    assert corpus.path
    return cache_root(corpus.data_dir) / _digest(str(corpus.path.resolve()), corpus.analyzer)


def make_private(folder: Path) -> None:
    """Create `folder`, and any parents, so that only their owner can look inside."""
    for each in reversed((folder, *folder.parents)):
        if not each.is_dir():
            each.mkdir(0o700, exist_ok=True)
    folder.chmod(0o700)


def _xdg(variable: str, default: str) -> Path:
    root = Path(os.environ.get(variable, ""))
    return (root if root.is_absolute() else Path.home() / default) / "fuzzygrid"


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
