"""The one font in which DXF and SVG text is drawn, so that a page is the same on every machine."""

from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont

FONT = Path(__file__).parent / "font" / "Roboto-Regular.ttf"
FAMILY = "Roboto"


def drawable(text: str) -> str:
    """The text with spaces for the letters that the font lacks. Its box for them would pass for a symbol."""
    return "".join(letter if letter in _advances() else " " for letter in text)


def width(text: str) -> float:
    """The text's width at a font size of 1."""
    return sum(_advances()[letter] for letter in drawable(text))


@cache
def _advances() -> dict[str, float]:
    with TTFont(FONT) as font:
        em = font["head"].unitsPerEm
        return {chr(code): font["hmtx"][glyph][0] / em for code, glyph in font.getBestCmap().items()}
