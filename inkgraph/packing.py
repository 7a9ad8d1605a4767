"""The bytes in which a page's ink and strokes are stored."""

import struct
from typing import NamedTuple

import cv2
import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Tracing
from inkgraph.tiles import Tiles, tiles_of

HEADER = struct.Struct("<III")  # strokes, then rows and bytes per row of the bitmap

# The columns of `PackedPage.strokes`.
SEGMENT, LINE, WIDTH, TONE, SOLID, COMPONENT, EXTENT, COLUMNS = 0, 4, 8, 9, 10, 11, 12, 13


class PackedPage(NamedTuple):
    """What verification reads of a page."""

    strokes: Floats  # (m, COLUMNS): ends, its line's ends, attributes, its component and that one's diagonal
    bits: NDArray[np.uint8]  # the ink, eight pixels a byte, the leftmost in the lowest bit
    tiles: Tiles

    @property
    def nbytes(self) -> int:
        return self.strokes.nbytes + self.bits.nbytes + self.tiles.pieces.nbytes


def pack_ink(tones: NDArray[np.uint8]) -> bytes:
    """The tones as a PNG."""
    options = [cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE]
    return cv2.imencode(".png", tones, options)[1].tobytes()


def unpack_ink(data: bytes) -> NDArray[np.uint8]:
    """The tones that `pack_ink` was given."""
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)


def stroke_table(tracing: Tracing) -> Floats:
    """The (m, COLUMNS) attributes of a tracing's strokes."""
    graph, component = tracing.graph, tracing.component
    ends = graph.points[graph.strokes]
    low = np.full((component.max(initial=0) + 1, 2), np.inf, np.float32)
    high = np.zeros_like(low)
    np.minimum.at(low, component, ends.min(axis=1))
    np.maximum.at(high, component, ends.max(axis=1))
    extent = np.hypot(*(high - low).T)[component]
    columns = [graph.segments, tracing.lines, graph.width, graph.tone, graph.solid, component, extent]
    return np.column_stack(columns).astype("<f4", order="C")


def packed_page(tracing: Tracing) -> PackedPage:
    """A tracing as verification reads it."""
    bits = np.packbits(tracing.ink.tones, axis=1, bitorder="little")
    return PackedPage(stroke_table(tracing), bits, tiles_of(tracing.graph.segments))


def pack_page(page: PackedPage) -> bytes:
    """The stroke table, by columns, and the bitmap."""
    header = HEADER.pack(len(page.strokes), *page.bits.shape)
    return isal_zlib.compress(header + page.strokes.T.tobytes() + page.bits.tobytes())


def unpack_page(data: bytes) -> PackedPage:
    """Make a stored page ready for verification."""
    raw = isal_zlib.decompress(data, bufsize=16 * len(data))
    count, rows, row_bytes = HEADER.unpack_from(raw)
    strokes = np.frombuffer(raw, "<f4", count * COLUMNS, HEADER.size).reshape(COLUMNS, count).T.copy()
    bits = np.frombuffer(raw, np.uint8, offset=HEADER.size + strokes.nbytes).reshape(rows, row_bytes)
    return PackedPage(strokes, bits.copy(), tiles_of(strokes[:, :4]))
