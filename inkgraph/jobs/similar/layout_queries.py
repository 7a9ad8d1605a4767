"""The three kinds of layout query: a page, chosen parts of a page, and a sketch."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inkgraph.cypher import layout as stored
from inkgraph.cypher import pages
from inkgraph.cypher.connection import Database
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import InputError
from inkgraph.filenames import PathLike, canonical
from inkgraph.jobs.similar.derived import QueryPage, query_pages
from inkgraph.layout.distance import Measure
from inkgraph.layout.files import read_sketch, sketch_layout
from inkgraph.layout.given import page_layout, read_regions
from inkgraph.layout.graph import Layout, unpack, within
from inkgraph.layout.segment import segment
from inkgraph.sheet import Box, Sheet

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Query:
    name: str
    number: int
    layout: Layout
    measure: Measure
    page_id: int | None = None  # if the archive has the page


@dataclass(frozen=True)
class Request:
    """What the user asked for. A `source` is a file, a document of the archive, or a sketch's JSON."""

    source: PathLike | Mapping[str, Any]
    page: int | None = None
    boxes: Sequence[Box] = ()
    regions: PathLike | None = None
    weights: tuple[float, float] = (1, 1)

    def queries(self, database: Database, snapshot: Snapshot) -> Iterator[Query]:
        sketched = Measure(*self.weights, partial=True, sketched=True)
        if isinstance(self.source, Mapping):
            yield Query("sketch", 1, sketch_layout(self.source), sketched)
        elif (path := Path(self.source)).suffix.lower() == ".json":
            yield Query(path.stem, 1, read_sketch(path), sketched)
        else:
            measure = Measure(*self.weights, partial=bool(self.boxes))
            for page in query_pages(path, self.page, snapshot):
                layout = self._chosen(page, database) if self.boxes else self._whole(page, database)
                if not len(layout):
                    log.info(
                        "%s: page %d has no regions%s.", path, page.number, " in the boxes" * bool(self.boxes)
                    )
                yield Query(page.path.stem, page.number, layout, measure, page.stored and page.stored[1])

    def _whole(self, page: QueryPage, database: Database) -> Layout:
        if page.stored and not self.regions:
            snapshot, page_id = page.stored
            for packed, _ in stored.read(database, snapshot.archive, [page_id]).values():
                return unpack(packed)
        return page_layout(page.ink.tones, self._given(page, database))

    def _chosen(self, page: QueryPage, database: Database) -> Layout:
        """Given regions are taken whole. Otherwise the ink in the boxes is segmented by itself."""
        tones, size = page.ink.tones, np.tile(page.ink.tones.shape[::-1], 2)
        boxes = np.array([page.ink.placement.inverse().box(box) for box in self.boxes])
        if not np.isfinite(boxes).all():
            raise InputError(page.path, "a box has a coordinate that is not a finite number")
        if self._given(page, database):
            return within(self._whole(page, database), boxes / size)
        kept = np.zeros_like(tones)
        for x0, y0, x1, y1 in np.rint(boxes).clip(0, size).astype(int):
            kept[y0:y1, x0:x1] = tones[y0:y1, x0:x1]
        return segment(kept)

    def _given(self, page: QueryPage, database: Database) -> bytes | None:
        if self.regions:
            from inkgraph.ingest.outlines import RegionFolder

            if (file := RegionFolder(canonical(self.regions)).find(page.path)) is None:
                raise InputError(page.path, f"{self.regions} has no region file for it")
            return read_regions(file, page.path, page.number, Sheet(page.ink.tones, page.ink.placement))
        if page.stored:
            snapshot, page_id = page.stored
            return pages.regions(database, snapshot.archive, [page_id]).get(page_id)
        return None
