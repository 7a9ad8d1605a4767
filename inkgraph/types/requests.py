"""What users ask a search: the examples, and the limits."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgraph.errors import InputError, UsageError
from inkgraph.filenames import PathLike, listed
from inkgraph.graphs import BLACK, Ink
from inkgraph.sheet import WORKING, Box, Placement, Sheet


@dataclass(frozen=True)
class Crop:
    """An example that is a box on an ingested page, in source units."""

    document: PathLike
    page: int
    box: Box

    def __str__(self) -> str:
        return f"{self.document}:{self.page}:{','.join(f'{edge:g}' for edge in self.box)}"

    def cut_from(self, ink: Ink) -> Sheet:
        """The box's pixels, given its page."""
        edges = np.clip(ink.placement.inverse().box(self.box), 0, ink.tones.shape[::-1] * 2)
        left, top, right, bottom = np.nan_to_num(edges + np.array([0, 0, 0.999, 0.999])).astype(int).tolist()
        if left >= right or top >= bottom:
            raise InputError(str(self), "the box is not on the page")
        x0, y0 = ink.placement.points(np.array([[left, top]], float))[0].tolist()
        pixels = 255 - ink.tones[top:bottom, left:right] * np.uint8(255 // BLACK)
        return Sheet(pixels, Placement(ink.placement.sx, ink.placement.sy, x0, y0), units=WORKING)


Source: TypeAlias = PathLike | Crop | NDArray[np.uint8]
"""One example: a file, a box on a page, or grey or RGB pixels. A folder stands for the files in it."""

Examples: TypeAlias = Source | Iterable[Source] | Mapping[str, Source | Sequence[Source]]
"""Each source is a query of its own, named after it. A mapping gives the names, and each one's examples."""

InkOf: TypeAlias = Callable[[PathLike, int], Ink]
"""Gives the stored ink of a document's page."""


@dataclass(frozen=True)
class Limits:
    """Where and how a hit may lie. Ranges include their ends, and what is left out is not limited."""

    documents: PathLike | Sequence[PathLike] = ()  # files, folders or globs
    pages: Collection[int] | None = None  # numbers within each document, from 1
    area: Box | None = None  # holds the hit's centre
    scale: tuple[float, float] | None = None
    angle: tuple[float, float] | None = None  # counter-clockwise from the first to the second, in degrees
    mirrored: bool | None = None

    def __post_init__(self) -> None:
        """Corners and scales may come in either order. Documents are copied, for they are read often."""
        if self.pages and min(self.pages) < 1:
            raise UsageError(f"Pages count from 1, so there is no page {min(self.pages)}.")
        object.__setattr__(self, "documents", tuple(listed(self.documents)))
        if self.area is not None:
            object.__setattr__(self, "area", Placement().box(self.area))
        if self.scale is not None:
            object.__setattr__(self, "scale", (min(self.scale), max(self.scale)))

    @property
    def restrict_pose(self) -> bool:
        return any(limit is not None for limit in (self.area, self.scale, self.angle, self.mirrored))


NO_LIMITS = Limits()


def require_k(k: int | None) -> None:
    """Refuse a number of results that is less than one."""
    if k is not None and k < 1:
        raise UsageError(f"k is {k}, and it must be at least 1.")
