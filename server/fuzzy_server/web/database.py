"""A versioned SQLite file that only this user can read."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from fuzzy_core.errors import StorageError


class Database:
    def __init__(
        self,
        path: Path | None,
        contents: str,
        migrations: Sequence[str],
        functions: Sequence[Callable[..., str]] = (),
    ) -> None:
        """Open or create the database, and apply the `migrations` that it has not had yet.

        With no path, it is kept in memory. `contents` names it in errors. A migration may call
        any of `functions` by name.
        """
        self._path, self._contents = path, contents
        if path is None:
            self._memory = sqlite3.connect(":memory:", check_same_thread=False)
            self._lock = threading.Lock()
        else:
            try:
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
                path.touch(0o600)
            except OSError as error:
                raise StorageError(f"cannot open the {contents}: {error.strerror}") from error
        with self.transaction() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > len(migrations):
                raise StorageError(f"the {contents} were stored by a later release; upgrade")
            for function in functions:
                database.create_function(function.__name__, -1, function)
            for number, script in enumerate(migrations[version:], version + 1):
                database.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction. Whatever it deletes is overwritten, so that it leaves the disk."""
        try:
            with self._connection() as database, database:
                database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
                yield database
        except sqlite3.Error as error:
            raise StorageError(f"cannot use the {self._contents}: {error}") from error

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._path is None:
            with self._lock:
                yield self._memory
        else:
            with closing(sqlite3.connect(self._path, timeout=10)) as database:
                yield database
