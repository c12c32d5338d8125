"""The client against a real server: from a thin install, and without what Windows lacks.

`FUZZY_TEST_THIN` names an environment that has had `pip install ./client`, as `.ci/run` makes.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import samples
from tests.harness.server import Server, environment
from tests.harness.support import EXAMPLES, records

SENTENCE = "the keeper climbed the narrow stairs and lit the lamp before the boats came home"
ESSAY = f"She wrote that “{SENTENCE}” in her diary."
ESSAYS = {
    "essay.txt": ESSAY.encode("cp1252"),
    "essay.html": f"<p>{ESSAY}</p>".encode(),
    "essay.docx": samples.docx(samples.paragraph(ESSAY)),
    "essay.pdf": samples.pdf(f'She wrote "{SENTENCE}" once.'),
}


@pytest.fixture(scope="module")
def thin():
    if not (folder := os.environ.get("FUZZY_TEST_THIN")):
        pytest.skip("FUZZY_TEST_THIN names no thin install")
    return Path(folder)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "diary.txt").write_text(SENTENCE)
    with Server(folder, "--shards", "1") as server:
        yield server.address


@pytest.fixture(params=["thin", "windows"])
def system(request):
    return request.param


@pytest.fixture
def run(system, request, tmp_path):
    def run(program, *arguments):
        variables = environment()
        if system == "thin":
            variables.pop("PYTHONPATH", None)  # it could supply a package that the wheel lacks
            command = [request.getfixturevalue("thin") / "bin" / program]
        else:
            command = [sys.executable, Path(__file__).with_name("windows.py"), program]
        options = {"capture_output": True, "text": True, "cwd": tmp_path, "env": variables}
        return subprocess.run([*command, *arguments], timeout=120, **options)

    return run


@pytest.fixture
def ask(run, address):
    def ask(*arguments):
        result = run("fuzzy-client", *arguments, "--server", address, "--format", "jsonl")
        assert result.returncode == 0, result.stderr
        return records(result)

    return ask


def test_the_thin_install_is_at_most_60_mb(thin):
    (packages,) = thin.glob("lib/*/site-packages")
    assert sum(path.stat().st_size for path in packages.rglob("*") if path.is_file()) <= 60e6


def test_the_thin_install_has_no_part_of_the_server(thin):
    installed = {path.name for path in thin.glob("lib/*/site-packages/fuzzy_*")}
    assert "fuzzy_client" in installed
    assert not installed & {"fuzzy_actors", "fuzzy_server"}
    assert [path.name for path in thin.glob("bin/fuzzy-*")] == ["fuzzy-client"]


def test_it_knows_its_version(run):
    assert run("fuzzy-client", "--version").stdout[0].isdigit()


@pytest.mark.parametrize(
    "command", [("search", "narow stairs", "0.6"), ("rank", "lamps"), ("locate", "keeper")]
)
def test_it_searches_a_server(ask, command):
    assert "diary.txt" in str(ask(*command))


@pytest.mark.parametrize("name", ESSAYS)
def test_it_reads_an_essay(ask, run, address, system, name, tmp_path):
    (tmp_path / name).write_bytes(ESSAYS[name])
    if name.endswith(".pdf") and system == "thin":
        result = run("fuzzy-client", "reuse", name, "--server", address)
        assert (result.returncode, result.stderr[-16:]) == (2, '"./client[pdf]"\n')
        return
    assert [each["verdict"] for each in ask("verify", name, "--extract")] == ["verbatim"]
    assert "diary.txt" in str(ask("reuse", name))


def test_it_adds_and_removes(ask, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/tide.txt").write_text("a spring tide covered the causeway")
    ask("add", "notes", "--include", "*.txt")
    assert [each["source"] for each in ask("search", "covered the causeway", "1")] == [
        "notes/tide.txt"
    ]
    ask("remove", "notes/tide.txt")


@pytest.mark.parametrize(
    "command", [("search", "--dir", EXAMPLES, "harbor", "1"), ("cache", "clear")]
)
@pytest.mark.usefixtures("address")  # whose index is there to be cleared
def test_what_it_cannot_do_is_said_in_one_line(run, system, command):
    result = run("fuzzy-client", *command)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    advice = 'pip install "./client[local]"'
    assert line.endswith(advice) if system == "thin" else "on Windows" in line


@pytest.mark.parametrize("system", ["windows"])
def test_the_server_says_in_one_line_that_it_cannot_run_on_windows(run):
    result = run("fuzzy-server", EXAMPLES, "--port", "0")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert "on Windows" in line


@pytest.mark.parametrize("system", ["thin"])
def test_mcp_names_its_extra(run, address):
    result = run("fuzzy-client", "mcp", "--server", address)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.endswith('pip install "./client[mcp]"\n')
