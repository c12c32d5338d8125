import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.harness.server import Server
from tests.harness.support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["README.md", "docs/guide.md"])
def test_the_commands_run_as_shown(name, monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    lines = [line for block in blocks(ROOT / name, "sh") for line in block.splitlines()]
    with ExitStack() as stack:
        for program, *arguments in (shlex.split(line, comments=True) for line in lines):
            if program == "fuzzy-server":  # on free ports
                server = Server(*(each.replace("8080", "0") for each in arguments))
                monkeypatch.setenv("FUZZY_SERVER", stack.enter_context(server).address)
            elif program in ("fuzzy-client", "python"):
                result = run(program, *arguments)
                # The examples have misquotes in them, on purpose.
                checks = arguments[0] == "verify" or program == "python"
                assert result.stdout, (arguments, result.stderr)
                assert result.returncode in ((0, 1) if checks else (0,)), result.stderr
                assert "Traceback" not in result.stderr
            else:  # these set up, or would run the tests again
                assert program in ("scripts/demo", "scripts/test", ".")


@pytest.mark.slow
def test_the_python_examples_run():
    for code in (block for page in PAGES for block in blocks(page, "python")):
        assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "code", page.read_text(), flags=re.DOTALL)
    for path, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", prose)
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]
