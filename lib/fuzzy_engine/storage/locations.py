"""Where indexes and stored data are kept."""

import hashlib
import json
import os
from pathlib import Path

from fuzzy_documents.bucket import Location
from fuzzy_documents.corpus import Corpus

_HOMES = {"XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share"}


def cache_root(data_dir: Location | None) -> Location:
    return data_dir.resolve() / "cache" if data_dir else _xdg("XDG_CACHE_HOME")


def data_folder(corpus: Corpus) -> Location:
    """Give the folder for a corpus's added documents, which cannot be rebuilt.

    Without `--data-dir`, each served folder has its own.
    """
    if corpus.data_dir:
        return corpus.data_dir.resolve() / "data"
    name = digest(str(corpus.path.resolve())) if corpus.path else "default"
    return _xdg("XDG_DATA_HOME") / name


def accounts_file(data_dir: Location | None) -> Path:
    """Give the path of the web page's accounts database.

    SQLite needs a disk, so for a bucket it is in a local folder named after the bucket's address.
    """
    if isinstance(data_dir, Path):
        return data_dir.resolve() / "data/accounts.sqlite"
    return _xdg("XDG_DATA_HOME") / (digest(str(data_dir)) if data_dir else "") / "accounts.sqlite"


def homes() -> dict[str, str]:
    """Give the environment variables that make another process use the same default folders."""
    return {name: str(_xdg(name).parent) for name in _HOMES}


def own_folders(corpus: Corpus) -> list[Location]:
    """List the cache and data folders, which are never indexed even if they lie in the corpus."""
    stored = data_folder(corpus)
    return [cache_root(corpus.data_dir), stored if corpus.data_dir else stored.parent]


def make_private(folder: Path) -> None:
    """Create `folder`, and any parents, so that only their owner can look inside."""
    for each in reversed((folder, *folder.parents)):
        if not each.is_dir():
            each.mkdir(0o700, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _xdg(variable: str) -> Path:
    root = Path(os.environ.get(variable, ""))
    return (root if root.is_absolute() else Path.home() / _HOMES[variable]) / "fuzzygrid"
