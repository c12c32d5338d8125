"""A throwaway PostgreSQL with a `pg_trgm` index, reachable only through a private socket."""

import os
import pwd
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.corpus import Corpus
from benchmarks.measure import timed

if TYPE_CHECKING:
    from psycopg import Connection

ROW_WORDS = 30
PORT = 5432  # only names the socket file; fixed so that PGPORT cannot matter
SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    # Hold the table, the index build and exact bitmaps in memory, and never wait for the disk.
    "shared_buffers": "1GB",
    "maintenance_work_mem": "1GB",
    "work_mem": "256MB",
    "max_wal_size": "4GB",
    "fsync": "off",
    "autovacuum": "off",
    "jit": "off",
    # The planner prices `<%` like an integer comparison, and would often pass over the index.
    "enable_seqscan": "off",
    # Let it use the cores that the product uses.
    "max_parallel_workers_per_gather": os.cpu_count() or 1,
}


def programs() -> Path | None:
    """The folder of the server's programs: Debian's newest, or else the one on PATH."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(debian, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    return Path(initdb).resolve().parent if initdb else None


class TrigramIndex:
    """The corpus as rows of a table with a GIN index."""

    def __init__(self, connection: "Connection", corpus: Corpus) -> None:
        self._execute = connection.execute
        self._execute("CREATE EXTENSION pg_trgm")
        self._execute("CREATE TABLE passages (body text)")
        with connection.cursor().copy("COPY passages FROM STDIN") as copy:
            for row in corpus.rows(ROW_WORDS):
                copy.write_row([row])
        self.build_seconds, _ = timed(
            lambda: self._execute("CREATE INDEX ON passages USING gin (body gin_trgm_ops)")
        )
        self._execute("VACUUM ANALYZE passages")

    def count(self, phrase: str, threshold: float) -> int:
        """Fetch the matching rows."""
        self._execute(
            "SELECT set_config('pg_trgm.word_similarity_threshold', %s, false)", [str(threshold)]
        )
        query = "SELECT body FROM passages WHERE %s <%% body"
        # Unprepared, so that each phrase gets a plan of its own.
        return len(self._execute(query, [phrase], prepare=False).fetchall())


@contextmanager
def trigram_index(corpus: Corpus) -> Iterator[TrigramIndex]:
    import psycopg

    with (
        _cluster() as sockets,
        psycopg.connect(
            host=sockets, port=PORT, user="bench", dbname="postgres", autocommit=True
        ) as connection,
    ):
        yield TrigramIndex(connection, corpus)


@contextmanager
def _cluster() -> Iterator[str]:
    """Yield the socket's folder. Only its owner can enter, which makes `trust` safe."""
    binaries = programs()
    assert binaries
    user, group = _account()
    with tempfile.TemporaryDirectory(prefix="pg-") as folder:
        data = Path(folder, "data")

        def run(program: str, *arguments: str, check: bool = True) -> None:
            command = [binaries / program, "-D", data, *arguments]
            done = subprocess.run(
                command, cwd=folder, user=user, group=group, capture_output=True, text=True
            )
            if check and done.returncode:
                log = "".join(path.read_text() for path in Path(folder).glob("log"))
                raise RuntimeError(f"{program} failed:\n{done.stderr}{log}")

        if user is not None:
            shutil.chown(folder, user, group)
        run("initdb", "-U", "bench", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
        settings = SETTINGS | {"unix_socket_directories": folder}
        with (data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        try:
            run("pg_ctl", "start", "--wait", "--log=log")
            yield folder
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate", check=False)


def _account() -> tuple[int, int] | tuple[None, None]:
    """The user and group to switch to, if any: PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return None, None
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    return account.pw_uid, account.pw_gid
