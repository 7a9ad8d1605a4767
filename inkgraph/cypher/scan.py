"""Read all the postings of some keys in order of page, in memory that does not grow with the archive."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.cypher.connection import Database
from inkgraph.cypher.postings import KEYS, records_of
from inkgraph.graphs import POSTING, Postings

POSTINGS_AT_ONCE = 50_000

_BLOCKS = f"""
{KEYS}-[:HAS_POSTINGS]->(block)
WITH key, collect(block) AS blocks
WITH toFloat(coalesce(key.count, 0)) / size(blocks) AS usual, blocks
UNWIND blocks AS block
WITH block, block.first AS first, block.last AS last, usual WHERE first <= $last AND last >= $first
RETURN collect(elementId(block)), collect(first), collect(last), collect(usual)
"""
# The id of a block that has been deleted may by now be another node's.
_RECORDS = """
UNWIND $ids AS id
MATCH (block) WHERE elementId(block) = id
MATCH (key)-[:HAS_POSTINGS]->(block) WHERE key.archive = $archive
WITH key.hash AS hash, block.records AS records WHERE records IS NOT NULL
RETURN collect(hash), collect(records)
"""


class _Part(NamedTuple):
    blocks: list[str]
    end: float  # the first page of any later block


def by_page(
    database: Database, archive: str, keys: Sequence[int], visible: NDArray[np.bool_]
) -> Iterator[Postings]:
    """The postings on the visible pages, in parts that each have all of their pages'.

    `visible` is by page id, and its last entry stands for all later ids. Each block is read once, and its
    records wait until their pages are whole.
    """
    hashes, records = np.empty(0, np.int64), np.empty(0, POSTING)
    for part in _parts(database, archive, keys, visible):
        ((owners, blocks),) = database.read(_RECORDS, archive=archive, ids=part.blocks)
        records = records_of([records.data, *blocks])
        owners = np.repeat(np.array(owners, np.int64), [len(block) // POSTING.itemsize for block in blocks])
        hashes, pages = np.concatenate([hashes, owners]), records["page"]
        seen, is_whole = visible.take(pages, mode="clip"), pages < part.end
        yield Postings(hashes[seen & is_whole], records.compress(seen & is_whole))
        hashes, records = hashes[seen & ~is_whole], records.compress(seen & ~is_whole)


def _parts(database: Database, archive: str, keys: Sequence[int], visible: NDArray[np.bool_]) -> list[_Part]:
    """The blocks that may have a visible page, in order of their first."""
    pages = np.flatnonzero(visible)
    span = {"first": int(pages.min(initial=len(visible))), "last": int(pages.max(initial=0))}
    ((ids, *columns),) = database.read(_BLOCKS, archive=archive, keys=list(keys), **span)
    first, last, size = map(np.array, columns)
    rows = np.flatnonzero(pages.searchsorted(first) < pages.searchsorted(last, "right"))
    rows = rows[np.argsort(first[rows], kind="stable")]
    cuts = np.flatnonzero(np.diff(np.cumsum(size[rows]) // POSTINGS_AT_ONCE)) + 1
    ends = [*first[rows[cuts]].tolist(), np.inf]
    return [
        _Part([ids[row] for row in np.sort(own)], end)
        for own, end in zip(np.split(rows, cuts), ends, strict=True)
    ]
