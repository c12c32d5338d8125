from unittest import mock
from xml.etree import ElementTree

import pytest

from fuzzy_core.results import Cloud, CloudSource, WordCount
from tests.harness.support import EXAMPLES, client, client_process, on_terminal, records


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


def shown(words, *arguments, problem=""):
    """The command's result, if the cloud has these words."""
    sources = [CloudSource("a", 1, 0, 1), CloudSource("b", 0, 1, 0, problem)]
    cloud = Cloud([WordCount(word, 1) for word in words], None, None, sources)
    with mock.patch("fuzzy_client.cli.commands.cloud.open_client") as opened:
        opened().__enter__().cloud.return_value = cloud
        return client("cloud", "term", *arguments)


def test_a_png_has_no_boxes_for_letters_that_its_font_lacks(tmp_path):
    with mock.patch("fuzzy_client.exports.pictures.save") as save:
        assert "leaves out 1 word," in shown(["свет", "京"], "--out", tmp_path / "a.png").stderr
        assert shown(["京"], "--out", tmp_path / "a.png").returncode == 2
        assert not shown(["京"], "--out", tmp_path / "a.svg").stderr
    assert [call.args[0] for call in save.call_args_list] == [[("свет", 1)], [("京", 1)]]


def test_a_term_with_no_telling_neighbours_is_not_called_absent():
    assert "was found" in shown([]).stderr


def test_a_pipe_is_told_why_a_page_was_not_read():
    assert "skipped b: HTTP status 404" in shown(["kelp"], problem="HTTP status 404").stderr
