"""What requests share: the archive, and pictures that are slow to make."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Condition, Lock
from typing import Annotated, Any, TypeVar, cast

from cachetools import LRUCache, cached
from fastapi import Depends, HTTPException, Request

from inkgraph import Archive, DatabaseError, InkgraphError
from inkgraph.filenames import PathLike
from inkgraph.graphs import Ink
from inkgraph.sheet import Pixels
from inkgraph.synthetic import SYMBOLS, example
from inkgraph.types.documents import Document
from inkgraph.web.tiles import Pyramid, thumbnail

MEGABYTE = 1 << 20
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Place:
    """A page of a document. Its id and the file's digest stand for what is drawn on it."""

    document: Document
    number: int
    id: int


class Workbench:
    def __init__(self, archive: str) -> None:
        self.archive = Archive(archive)
        self.files = Lock()
        """Held while a user's file is read, for PDFium cannot work in two threads."""
        self.long_searches = asyncio.Lock()
        """They take turns, which leaves a core for first hits and for tiles."""
        self.ink_at = _remembered(self._ink, 768 * MEGABYTE, lambda ink: ink.tones.nbytes)
        self.ink_tiles = _remembered(self._ink_tiles, 384 * MEGABYTE, lambda pyramid: pyramid.nbytes)
        self.source_tiles = _remembered(self._source_tiles, 512 * MEGABYTE, lambda pyramid: pyramid.nbytes)
        self.thumbnail = _remembered(self._thumbnail, 64 * MEGABYTE, lambda pixels: pixels.nbytes)
        self._examples: LRUCache[str, Pixels] = LRUCache(64 * MEGABYTE, lambda pixels: pixels.nbytes)
        self._examples_lock = Lock()

    def warm_up(self) -> None:
        """Load the compiled loops, so that the first search is as quick as the second."""
        with suppress(InkgraphError):
            self.archive.library.preview([example(SYMBOLS["pump"])], k=1)

    def reconnect(self) -> None:
        """Connect afresh, which starts the managed server if it was stopped."""
        stale, self.archive = self.archive, Archive(self.archive.name)
        stale.close()

    def place(self, page_id: int) -> Place:
        """A page that the archive has now. Nothing else is ever served."""
        for document in self.archive.documents():
            if page_id in document.page_ids:
                return Place(document, document.page_ids.index(page_id) + 1, page_id)
        raise HTTPException(404, "The archive no longer has this page. Reload to see what it has now.")

    def ink(self, document: PathLike, page: int) -> Ink:
        """`Archive.ink`, remembered."""
        for known in self.archive.documents():
            if known.path == document and page <= len(known.page_ids):
                return self.ink_at(Place(known, page, known.page_ids[page - 1]))
        return self.archive.ink(document, page)

    def remember(self, key: str, example: Pixels) -> None:
        """Keep an example at hand, so that the pictures of its hits can be cut to its outline."""
        with self._examples_lock, suppress(ValueError):  # too large to keep
            self._examples[key] = example

    def recall(self, key: str) -> Pixels | None:
        with self._examples_lock:
            return self._examples.get(key)

    def _ink(self, place: Place) -> Ink:
        return self.archive.ink(place.document.path, place.number)

    def _thumbnail(self, place: Place) -> Pixels:
        """Its ink is not remembered, or scrolling past sheets would push out those in use."""
        return thumbnail(self._ink(place).tones)

    def _ink_tiles(self, place: Place) -> Pyramid:
        return Pyramid.of_ink(self.ink_at(place).tones)

    def _source_tiles(self, place: Place) -> Pyramid:
        with self.files:
            return Pyramid(self.archive.source(place.document.path, place.number).pixels)


def _remembered(make: Function, capacity: int, size: Callable[[Any], int]) -> Function:
    """Cache by page. Requests that want the same page wait for one another, and a giant page fits alone."""
    cache: LRUCache[tuple[int, str], Any] = LRUCache(capacity, lambda value: min(size(value), capacity))
    remember: Any = cached(cache, key=lambda place: (place.id, place.document.digest), condition=Condition())
    return cast(Function, remember(make))


def _connected(request: Request) -> Workbench:
    workbench: Workbench = request.app.state.workbench
    try:
        workbench.archive.ping()
    except DatabaseError as error:
        raise HTTPException(503, str(error).splitlines()[0].rstrip(":")) from error
    return workbench


Bench = Annotated[Workbench, Depends(_connected)]
