"""The size of a PDF page's unit, which PDFium ignores."""

import logging
import math
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pypdf import PdfReader

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It remarks on every flaw that it gets past.


def user_unit(path: Path, number: int) -> float:
    """Points in one unit of a page. Sheets over 200 inches long have more than 1."""
    status = path.stat()
    return _user_units(path, (status.st_ino, status.st_size, status.st_ctime_ns)).get(number, 1.0)


@lru_cache(maxsize=1)
def _user_units(path: Path, _version: tuple[int, ...]) -> dict[int, float]:
    with suppress(Exception), path.open("rb") as file:  # PDFium reads damaged files that pypdf does not.
        units = enumerate((float(page.user_unit) for page in PdfReader(file).pages), 1)
        return {number: unit for number, unit in units if 0 < unit < math.inf}
    return {}
