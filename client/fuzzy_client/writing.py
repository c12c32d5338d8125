"""The commands of the Python API that change a server's corpus."""

from contextlib import closing

from fuzzy_client.session import Globs, Session, StrPath, choose_files
from fuzzy_engine.sources.corpus import to_path
from fuzzy_formats.terminal import ProgressReport, no_progress
from fuzzy_protos.queries import (
    CrawlRequest,
    Removal,
)
from fuzzy_protos.results import (
    Change,
)


class WritingCommands(Session):
    def add(
        self,
        *paths: StrPath,
        include: Globs = (),
        exclude: Globs = (),
        hidden: bool = False,
        follow_links: bool = False,
        progress: ProgressReport = no_progress,
    ) -> list[Change]:
        """Upload files and folders. A file's source is its path as given, and replaces any other.

        Once this returns, what was added is searchable and safe on the server's disk.
        """
        from fuzzy_client.uploads import FileUploads

        choice = choose_files(include, exclude, hidden, follow_links)
        uploads = FileUploads(map(to_path, paths), choice, progress)
        return list(self._backend.add(uploads, self._deadline())) + uploads.skipped

    def add_content(self, source: str, content: str | bytes) -> list[Change]:
        """As `add`, for a file's content that is held in memory."""
        from fuzzy_client.uploads import content_parts

        return list(self._backend.add(content_parts(source, content), self._deadline()))

    def remove(self, *sources: str, undo: bool = False) -> list[Change]:
        """Remove sources, named as matches name them, or whole files of records or folders.

        With `undo`, bring back sources of the served folder that were removed.
        """
        return list(self._backend.remove(Removal(sources, undo), self._deadline()))

    def crawl(
        self,
        url: str,
        *,
        limit: int | None = None,
        rate: float | None = None,
        any_origin: bool = False,
        progress: ProgressReport = no_progress,
    ) -> list[Change]:
        """Have the server fetch up to `limit` pages (default 50) from `url` on, and add them.

        `rate` is the most requests a second to one host (default 10); 0 lifts the limit.
        """
        changes: list[Change] = []
        request = CrawlRequest(url, limit, rate, any_origin)
        with closing(self._backend.crawl(request, self._deadline())) as updates:
            for update in updates:
                progress("Crawling", update.done, update.total)
                changes += update.changes
        return changes
