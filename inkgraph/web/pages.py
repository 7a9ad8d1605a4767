"""The archive's pages, and pictures of them."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, HTTPException, Path, Query, Request, Response

from inkgraph import ACCEPTED, DOUBTFUL, Hit, InkgraphError
from inkgraph.exports import pictures
from inkgraph.sheet import Box, Placement
from inkgraph.web import tiles
from inkgraph.web.workbench import Bench, Workbench

router = APIRouter(tags=["pages"])

Layer = Literal["ink", "source"]
Index = Annotated[int, Path(ge=0, le=1 << 20)]
Coordinate = Annotated[float, Query(gt=-1e15, lt=1e15)]
PNG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/png": {}}}}}


@dataclass
class Listed:
    path: str
    digest: str
    page_ids: tuple[int, ...]


@dataclass
class Contents:
    name: str
    documents: list[Listed]
    accepted: float
    doubtful: float
    problem: str | None = None  # why there are no documents


@dataclass
class Layout:
    """A layer's pixels, and the placement that takes them to the source's units."""

    size: tuple[int, int]
    placement: Placement
    box: Box
    tile: int
    levels: int
    trouble: str | None


@router.get("/archive")
def contents(bench: Bench) -> Contents:
    """The documents with the ids of their pages, and the scores from which a hit is doubtful or accepted."""
    try:
        documents = [Listed(each.path, each.digest, each.page_ids) for each in bench.archive.documents()]
    except InkgraphError as error:
        return Contents(bench.archive.name, [], ACCEPTED, DOUBTFUL, str(error))
    return Contents(bench.archive.name, documents, ACCEPTED, DOUBTFUL)


@router.get("/documents")
def documents(bench: Bench, document: str) -> list[str]:
    """The paths that a file, a folder or a glob picks out."""
    return [each.path for each in bench.archive.documents(document)]


@router.post("/reconnect", status_code=204)
def reconnect(request: Request) -> None:
    """Connect to Neo4j again. The managed server is started if it was stopped."""
    request.app.state.workbench.reconnect()


@router.get("/pages/{id}/thumbnail", **PNG)
def thumbnail(bench: Bench, id: int) -> Response:
    return _picture(bench.thumbnail(bench.place(id)))


@router.get("/pages/{id}/crop", **PNG)
def crop(
    bench: Bench,
    id: int,
    x0: Coordinate,
    y0: Coordinate,
    x1: Coordinate,
    y1: Coordinate,
    angle: Coordinate = 0,
    mirrored: bool = False,
    example: str = "",
) -> Response:
    """A hit, turned to stand as its example does."""
    place = bench.place(id)
    hit = Hit(
        "", 1, place.document.path, place.number, (x0, y0, x1, y1), 1, angle, 1, mirrored, True, None, id
    )
    return _picture(np.asarray(pictures.crop(bench.ink_at(place), hit, bench.recall(example))))


@router.get("/pages/{id}/layers/{layer}")
def layout(bench: Bench, id: int, layer: Layer) -> Layout:
    """A page as the `ink` that was stored, or as its `source` file shows it.

    `trouble` says whether that file is `missing` or `changed`.
    """
    place, pyramid = bench.place(id), _pyramid(bench, id, layer)
    ink, (height, width) = bench.ink_at(place), pyramid.levels[0].shape[:2]
    placement = ink.placement.resized(width / ink.tones.shape[1], height / ink.tones.shape[0])
    box, trouble = placement.box((0, 0, width, height)), bench.archive.source_trouble(place.document.path)
    return Layout((width, height), placement, box, tiles.TILE, len(pyramid.levels), trouble)


@router.get("/pages/{id}/layers/{layer}/{level}/{column}/{row}", **PNG)
def tile(bench: Bench, id: int, layer: Layer, level: Index, column: Index, row: Index) -> Response:
    """One tile of the page, halved `level` times."""
    if (pixels := _pyramid(bench, id, layer).tile(level, column, row)) is None:
        raise HTTPException(404, "The page has no such tile.")
    return _picture(pixels)


def _pyramid(bench: Workbench, id: int, layer: Layer) -> tiles.Pyramid:
    return (bench.ink_tiles if layer == "ink" else bench.source_tiles)(bench.place(id))


def _picture(pixels: pictures.Pixels) -> Response:
    """Browsers may keep it. The page puts the file's digest in the address, for ids differ by database."""
    return Response(
        tiles.png(pixels), media_type="image/png", headers={"Cache-Control": "private, max-age=86400"}
    )
