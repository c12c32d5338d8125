"""Compiled kernels on disk. Numba's own files have no checksum, so it would run damaged code."""

import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import cpu_target
from xxhash import xxh3_64_hexdigest, xxh3_128_digest

from fuzzy_engine.kernels import ahead

_DIGEST_BYTES = 16


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A file for each signature, and no index. One that is unsound is compiled and saved again."""

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            saved = self._path(key).read_bytes()
            if saved[:_DIGEST_BYTES] == xxh3_128_digest(content := saved[_DIGEST_BYTES:]):
                identity, compiled = pickle.loads(content)
                if identity == self._identity(key):
                    return compiled
        return None

    def save(self, key: Any, compiled: Any) -> None:
        content = self._dump((self._identity(key), compiled))
        with self._open_for_write(self._path(key)) as file:
            file.write(xxh3_128_digest(content) + content)

    def _identity(self, key: Any) -> Any:
        return self._index_name, self._version, self._source_stamp, key

    def _path(self, key: Any) -> Path:
        name = xxh3_64_hexdigest(repr(self._identity(key)).encode())
        return Path(self._index_path).with_suffix(f".{name}.nbc")


class CheckedCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def holds(self, signature: Any) -> bool:
        key = self._index_key(signature, cpu_target.target_context.codegen())
        with suppress(OSError):
            return self._cache_file._path(key).exists()
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not self.holds(signature):
            ahead.before_compiling(self, signature)
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # on a full disk, the kernel still runs
            super().save_overload(signature, compiled)
