"""Draws a word cloud. The same words always give the same picture."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fuzzy_client.files.saving import save_file
from fuzzy_core.results import WordCount

WIDTH, HEIGHT = 1_000, 560
ENDINGS = (".png", ".svg")
_INKS = ("#2b5d8c", "#1e2429", "#b3541e", "#2f7a56")


def font_path() -> str:
    """Give the path of the cloud's font: Matplotlib's DejaVu Sans, which has Greek and Cyrillic."""
    import matplotlib

    return str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))


def drawable(words: Sequence[WordCount], path: Path) -> list[WordCount]:
    """Keep the words that can be drawn in a picture of `path`'s type.

    A PNG would show boxes for letters that the font lacks. An SVG's viewer has other fonts.
    """
    if path.suffix.lower() == ".svg":
        return list(words)
    from matplotlib.ft2font import FT2Font

    letters = FT2Font(font_path()).get_charmap()
    return [each for each in words if all(ord(letter) in letters for letter in each.word)]


def save(words: Sequence[WordCount], path: Path) -> None:
    """Draw the words as a cloud, and save it as SVG or PNG according to the path's ending."""
    if path.suffix.lower() == ".svg":
        # An embedded font would carry the time of day. The fallback is narrower, so it fits too.
        drawn = _arrange(words).to_svg().replace("'DejaVu Sans'", "'DejaVu Sans',sans-serif", 1)
        save_file(path, drawn.encode())
    else:
        _arrange(words, scale=2).to_image().save(picture := io.BytesIO(), "PNG")
        save_file(path, picture.getvalue())


def layout(words: Sequence[WordCount]) -> list[tuple[str, int, str, str]]:
    """Arrange a cloud for a page to draw, giving each word, its count, font size and transform."""
    counts, drawn = dict(words), ElementTree.fromstring(_arrange(words).to_svg())
    return [
        (node.text, counts[node.text], node.attrib["font-size"], node.attrib["transform"])
        for node in drawn.iterfind("{*}text")
        if node.text
    ]


def _arrange(words: Sequence[WordCount], scale: int = 1) -> Any:
    from wordcloud import WordCloud

    inks = {each.word: _INKS[place % len(_INKS)] for place, each in enumerate(words)}
    cloud = WordCloud(
        font_path(),
        WIDTH,
        HEIGHT,
        margin=18,
        prefer_horizontal=1,
        scale=scale,
        color_func=lambda word, **_: inks[word],
        max_words=len(words),
        random_state=1,
        background_color="white",
        # Fewer words can be larger and still all fit.
        max_font_size=min(int(950 / len(words) ** 0.5), 130),
        relative_scaling=0.6,
    )
    return cloud.generate_from_frequencies(dict(words))
