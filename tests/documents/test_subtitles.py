import pytest

from tests.harness.views import body_of, document_of

SRT = """1
00:00:01,000 --> 00:00:03,200 X1:40
{\\an8}<i>We left in</i>
1984

2
00:00:03,300 --> 00:00:05,900
NOTE that <font color="red">2 < 3</font>
"""
VTT = """WEBVTT
Kind: captions

STYLE
::cue { color: red }

NOTE a remark
on two lines

opening
00:01.000 --> 00:03.200 align:start
<v Hale>We<00:02.000><c.loud> left in</c>

00:03.200 --> 00:04.000
We left in
1984

00:04.000 --> 00:05.900
NOTE that&nbsp;2 < 3
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "source"), [("a.srt", SRT), ("a.vtt", VTT)], ids=["srt", "vtt"])
def test_only_what_is_said_is_body(name, source, line_end):
    text = source.replace("\n", line_end)
    document = document_of(text, name)
    assert (document.text, body_of(document)) == (text, "We left in 1984 NOTE that 2 < 3")


def test_a_comparison_is_no_tag():
    document = document_of("1\n00:01,000 --> 00:02,000\n<b>if</b> a<b and c>d\n", "a.srt")
    assert body_of(document) == "if a<b and c>d"
