"""What users ask a search: the examples, and the limits."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkgraph.filenames import PathLike
from inkgraph.sheet import Box


@dataclass(frozen=True)
class Crop:
    """An example that is a box on an ingested page, in source units."""

    document: PathLike
    page: int
    box: Box


Source: TypeAlias = PathLike | Crop | NDArray[np.uint8]
"""One example: a file, a box on a page, or grey or RGB pixels. A folder stands for the files in it."""

Examples: TypeAlias = Source | Iterable[Source] | Mapping[str, Source | Sequence[Source]]
"""Each source is a query of its own, named after it. A mapping gives the names, and each one's examples."""


@dataclass(frozen=True)
class Limits:
    """Where and how a hit may lie. Ranges include their ends, and what is left out is not limited."""

    documents: PathLike | Sequence[PathLike] = ()  # files, folders or globs
    pages: Collection[int] | None = None  # numbers within each document, from 1
    area: Box | None = None  # holds the hit's centre
    scale: tuple[float, float] | None = None
    angle: tuple[float, float] | None = None  # counter-clockwise from the first to the second, in degrees
    mirrored: bool | None = None

    @property
    def restrict_pose(self) -> bool:
        return any(limit is not None for limit in (self.area, self.scale, self.angle, self.mirrored))
