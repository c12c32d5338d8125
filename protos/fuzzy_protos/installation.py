"""Which distribution is installed, and how to get a part that it leaves out."""

import sys

_UNIX_MODULES = {"fcntl", "resource"}
# Each way to install, with what it is needed for and the modules that it adds to those above it.
_PARTS = (
    (
        '"./client[local]"',
        "searching without a server, or reading a Zstandard file,",
        "Bio Stemmer llvmlite numba numpy rapidfuzz xxhash zstandard",
    ),
    (
        ".",
        "a server, a crawl or a word cloud",
        """aiohttp argon2 cheroot flask flask_wtf grpc_health grpc_reflection matplotlib
        prometheus_client protego psutil ray rbloom skfuzzy watchfiles werkzeug wordcloud yarl""",
    ),
    ('".[topics]"', "a term's category", "huggingface_hub onnxruntime tokenizers"),
)


def explain_missing(error: ImportError) -> str | None:
    """One line that says what to do, or None if the error is not from a part that was left out."""
    if not isinstance(error, ModuleNotFoundError) or not error.name:
        return None
    module = error.name.partition(".")[0]
    # On Windows, the larger installs would only fail later, so they are not suggested.
    if sys.platform == "win32" and (module in _UNIX_MODULES or _part_with(module)):
        return (
            "this needs Linux or macOS (or WSL): on Windows, fuzzygrid can only call a server, "
            "and cannot index, serve, draw a cloud or read a Zstandard file"
        )
    if part := _part_with(module):
        target, purpose = part
        return f"{purpose} needs {module}: in fuzzygrid's source folder, run: pip install {target}"
    return None


def version() -> str:
    from importlib import metadata  # slow to import

    try:
        return metadata.version("fuzzygrid")
    except metadata.PackageNotFoundError:
        return metadata.version("fuzzygrid-client")


def _part_with(module: str) -> tuple[str, str] | None:
    for target, purpose, modules in _PARTS:
        if module in modules.split():
            return target, purpose
    return None
