"""Handwritten words like a given one, pages like a given one, and what differs between two revisions."""

from base64 import b64encode
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from inkgraph import InkgraphError
from inkgraph.types.similarity import Change, SimilarPages
from inkgraph.web.models import Edges, PageBox, Picture, pictures
from inkgraph.web.symbols import Found
from inkgraph.web.tiles import png
from inkgraph.web.workbench import Bench

router = APIRouter(tags=["likeness"])

DIFFERENCE_SIDE = 3000  # pixels


class Word(BaseModel):
    example: PageBox | Picture
    k: int = Field(60, ge=1, le=10_000)
    documents: list[str] = []


class Likeness(BaseModel):
    """Give one of `page`, `file` and `sketch`."""

    page: int | None = Field(None, description="The id of a page of the archive.")
    file: Picture | None = Field(None, description="Its first page is used.")
    sketch: dict[str, Any] | None = Field(None, description="As in the sketch files of `inkgraph similar`.")
    by: Literal["layout", "content"] = "layout"
    boxes: list[Edges] = Field([], max_length=100, description="By layout: only these parts of the page.")
    k: int = Field(24, ge=1, le=10_000)


@dataclass
class Difference:
    changes: tuple[Change, ...]
    score: float
    data: str  # a PNG in base64: the later page, with additions in blue and removals in red


@router.post("/words")
def words(bench: Bench, asked: Word) -> Found:
    """The handwritten words most like an example."""
    sheet = asked.example.sheet(bench)
    example = asked.example.crop if isinstance(asked.example, PageBox) else sheet.pixels
    found = bench.archive.words(example, k=asked.k, documents=asked.documents)
    return Found(pictures([sheet], bench), [], found.hits, found.complete)


@router.post("/similar")
def similar(bench: Bench, asked: Likeness) -> SimilarPages:
    """Pages with the same layout, or other revisions of a drawing."""
    if asked.by == "content" and (asked.sketch is not None or asked.boxes):
        raise InkgraphError("A sketch and boxes are compared by layout only.")
    if asked.sketch is not None:
        return bench.archive.similar(asked.sketch, k=asked.k)
    if asked.file:
        with asked.file.file() as file, bench.files:
            return bench.archive.similar(file, asked.by, k=asked.k, page=1, boxes=asked.boxes)
    if asked.page is None:
        raise InkgraphError("Give a page, a file or a sketch.")
    place = bench.place(asked.page)
    with bench.files:
        return bench.archive.similar(
            place.document.path, asked.by, k=asked.k, page=place.number, boxes=asked.boxes
        )


@router.get("/difference")
def difference(bench: Bench, before: int, after: int) -> Difference:
    """What was added and removed between two pages, given by their ids."""
    old, new = bench.place(before), bench.place(after)
    with bench.files:
        found = bench.archive.diff(old.document.path, new.document.path, (old.number, new.number))
    picture = found.picture.convert("RGB")
    picture.thumbnail((DIFFERENCE_SIDE, DIFFERENCE_SIDE))
    return Difference(found.changes, found.score, b64encode(png(np.asarray(picture))).decode())
