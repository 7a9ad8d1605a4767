"""Search for symbols, keep them, decide on their hits, and export the count."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, TypeVar

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from inkgraph import ACCEPTED, Hit, Limits
from inkgraph.exports.pictures import colour_of
from inkgraph.types.library import Mark, Symbol, Verdict
from inkgraph.web.models import Examples, PageBox, Picture, pictures, sheets
from inkgraph.web.workbench import Bench, Workbench

router = APIRouter(tags=["symbols"])

Documents = Annotated[
    list[str], Query(default_factory=list, description="Only these files, folders or globs.")
]
Result = TypeVar("Result")

MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "pdf": "application/pdf", "html": "text/html"}


class Search(BaseModel):
    examples: Examples
    unlike: Examples = []
    k: int | None = Field(20, ge=1, le=10_000, description="So many of the best; null for all, doubtful too.")
    documents: list[str] = []


@dataclass
class Found:
    examples: list[Picture]
    unlike: list[Picture]
    results: tuple[Hit, ...]
    complete: bool


class NewSymbol(BaseModel):
    name: str
    examples: Examples
    unlike: Examples = []
    threshold: float = ACCEPTED


class Change(BaseModel):
    name: str | None = None
    examples: Examples | None = None
    unlike: Examples | None = None
    threshold: float | None = None


@dataclass
class Kept:
    name: str
    examples: list[Picture]
    unlike: list[Picture]
    threshold: float
    colour: str  # of its marks, here and in exports


class Decided(PageBox):
    verdict: Verdict | None = Field(description="Null takes back an earlier decision.")


@dataclass
class Counted:
    totals: dict[str, int]
    marks: tuple[Mark, ...]
    lapsed: dict[str, list[PageBox]]


@router.post("/search")
async def search(bench: Bench, request: Request, asked: Search) -> Found:
    """Find one symbol, from boxes on pages or from pictures. Nothing is kept."""

    def work() -> Found:
        examples, unlike = sheets(asked.examples, bench), sheets(asked.unlike, bench)
        found = bench.archive.library.preview(
            examples, unlike=unlike, k=asked.k, limits=Limits(asked.documents)
        )
        return Found(pictures(examples, bench), pictures(unlike, bench), found.hits, found.complete)

    return await (run_in_threadpool(work) if asked.k else _in_turn(bench, request, work))


@router.get("/symbols")
def symbols(bench: Bench) -> list[Kept]:
    """The kept symbols, oldest first."""
    kept = bench.archive.library.symbols()
    names = [symbol.name for symbol in kept]
    return [_kept(symbol, bench, f"#{bytes(colour_of(symbol.name, names)).hex()}") for symbol in kept]


@router.post("/symbols", status_code=204)
def add(bench: Bench, new: NewSymbol) -> None:
    """Keep a symbol under a name that no other has."""
    examples, unlike = sheets(new.examples, bench), sheets(new.unlike, bench)
    bench.archive.library.add(new.name, examples, unlike=unlike, threshold=new.threshold)


@router.patch("/symbols", status_code=204)
def change(bench: Bench, name: str, change: Change) -> None:
    """Replace the parts of a symbol that are given."""
    examples, unlike = (
        None if each is None else sheets(each, bench) for each in (change.examples, change.unlike)
    )
    bench.archive.library.change(
        name, rename=change.name, examples=examples, unlike=unlike, threshold=change.threshold
    )


@router.delete("/symbols", status_code=204)
def remove(bench: Bench, name: str) -> None:
    """Forget a symbol and its decisions."""
    bench.archive.library.remove(name)


@router.put("/decisions", status_code=204)
def decide(bench: Bench, name: str, decided: Decided) -> None:
    """Say whether the named symbol is in a box."""
    bench.archive.library.decide(name, decided.crop, decided.verdict)


@router.get("/count")
async def count(bench: Bench, request: Request, document: Documents) -> Counted:
    """Every kept symbol's hits with the decisions applied, and the decisions that revisions overtook."""
    review = await _in_turn(bench, request, lambda: bench.archive.library.count(Limits(document)))
    lapsed: dict[str, list[PageBox]] = {}
    for each in review.lapsed:
        lapsed.setdefault(each.symbol, []).append(
            PageBox(document=each.document, page=each.page, box=each.box)
        )
    return Counted(review.totals, review.marks, lapsed)


@router.get("/export", response_class=Response)
def export(bench: Bench, format: Literal["csv", "json", "pdf", "html"], document: Documents) -> Response:
    """The count as a file."""
    review = bench.archive.library.count(Limits(document))
    with TemporaryDirectory() as folder, bench.files if format == "pdf" else nullcontext():
        bench.archive.report(file := Path(folder, f"count.{format}"), review)
        headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
        return Response(file.read_bytes(), media_type=MEDIA_TYPES[format], headers=headers)


async def _in_turn(bench: Workbench, request: Request, work: Callable[[], Result]) -> Result:
    """Run a long search after those before it, unless its client has moved on by then."""
    async with bench.long_searches:
        if await request.is_disconnected():
            raise HTTPException(499)
        return await run_in_threadpool(work)


def _kept(symbol: Symbol, bench: Workbench, colour: str) -> Kept:
    return Kept(
        symbol.name,
        pictures(symbol.examples, bench),
        pictures(symbol.unlike, bench),
        symbol.threshold,
        colour,
    )
