"""How much one file may ask for. Each limit lies above what real archives hold."""

MAX_PIXELS = 700_000_000
"""In a page of an image or a scan. At 600 dpi, A0 has 558 million and 36 x 48 inches 622."""

MAX_PAGES = 10_000
"""In one file."""

MAX_MARKUP_BYTES = 500_000_000
"""In a DXF or SVG file, which is parsed whole."""

MAX_SHAPES = 2_000_000
"""On a vector page, counting each use of a block or symbol again."""

MAX_NESTING = 64
"""DXF blocks within blocks."""

MAX_FORM_DEPTH = 40
"""PDF forms within forms. PDFium leaves deeper ones empty, and does not say so."""

MAX_ELEMENT_DEPTH = 256
"""SVG elements within elements, following `use`."""


class Refusal(Exception):
    """Why a reader cannot use its file. The package adds the file's name."""


def check(amount: float, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` that is past its limit."""
    if amount > limit:
        raise Refusal(f"past the limit of {limit:,} {what}")


def check_page(number: int, pages: int) -> None:
    """Refuse a page that the file does not have."""
    if not 1 <= number <= pages:
        raise Refusal(f"it has no page {number}")
