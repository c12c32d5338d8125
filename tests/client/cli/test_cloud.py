from xml.etree import ElementTree

import pytest

from tests.harness.support import EXAMPLES, client_process, on_terminal, records


@pytest.mark.parametrize("ending", ["png", "svg"])
@pytest.mark.slow
def test_the_same_input_gives_the_same_picture(tmp_path, ending):
    files = [tmp_path / f"{number}.{ending}" for number in range(2)]
    for file in files:
        assert client_process("cloud", "light", "--dir", EXAMPLES, "--out", file).returncode == 0
    assert files[0].read_bytes() == files[1].read_bytes()
    assert (
        files[0].read_bytes().startswith(b"\x89PNG")
        if ending == "png"
        else ElementTree.parse(files[0])
    )


def test_without_the_model_the_cloud_works_and_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("FUZZY_TOPIC_MODEL", str(tmp_path))
    result = client_process("cloud", "light", "--dir", EXAMPLES, "--format", "jsonl")
    (cloud,) = records(result)
    assert (result.returncode, cloud["words"][0][0], cloud["category"]) == (0, "harbour", None)
    assert "FUZZY_TOPIC_MODEL" in result.stderr or "[topics]" in result.stderr
    assert "█" in on_terminal("cloud", "light", "--dir", EXAMPLES)
