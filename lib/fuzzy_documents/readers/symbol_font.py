"""Converts text in the Symbol font to the Greek letters and signs that it shows."""

import re

_LOW = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
)
_HIGH = (
    "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_PRIVATE = 0xF000  # Word also stores a symbol font's characters from here on
_SHOWN = {
    base + code: character
    for base in (0, _PRIVATE)
    for code, character in (*enumerate(_LOW, 0x20), *enumerate(_HIGH, 0xA1))
}
_FIELD = re.compile(r'\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,4})\b(?:.*\\f\s*"?([^"\\]*))?', re.I)


def as_shown(text: str, font: str) -> str:
    return text.translate(_SHOWN) if is_symbol(font) else text


def is_symbol(font: str) -> bool:
    return font.strip("'\" ").lower() in ("symbol", "symbolmt", "symbol mt")


def field_symbol(instruction: str, font: str) -> str:
    """Return the character that a Word SYMBOL field shows, or "" for any other field."""
    if not (found := _FIELD.match(instruction)):
        return ""
    code = int(found[1], 16 if "x" in found[1].lower() else 10)
    return as_shown(chr(code).encode(errors="replace").decode(), found[2] or font)
