"""The inverted index: each path key has blocks of packed `POSTING` records, in ascending order of page.

A block that is still small is its key's *tail*, and is topped up before another is begun.
A record never moves between blocks, so a reader that meets a commit halfway misses none.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from neo4j import ManagedTransaction
from numpy.typing import NDArray

from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.errors import DatabaseError
from inkgraph.graphs import POSTING, Postings

TAIL_BYTES = 2048
"""A tail is rewritten each time that it grows, so a larger one costs every ingest more."""

BLOCK_POSTINGS = 1024
"""Longer blocks are divided between pages, because Neo4j reads a list of integers in quadratic time."""

KEYS_AT_ONCE = 2000
POSTINGS_AT_ONCE = 100_000

KEYS = "UNWIND $keys AS hash MATCH (key:InkgraphKey {archive: $archive, hash: hash})"
BLOCKS = "[(key)-[:HAS_POSTINGS]->(block) | block.records]"

_COUNTS = f"{KEYS} RETURN collect([hash, key.count])"
_READ = f"{KEYS} RETURN collect([hash, {BLOCKS}])"
_TAILS = f"{KEYS}-[:TAIL]->(block) RETURN collect([hash, block.records])"
_BEGIN = """
UNWIND $rows AS row
MERGE (key:InkgraphKey {archive: $archive, hash: row.hash})
ON CREATE SET key:PathKey, key.count = 0
SET key.count = key.count + row.added
CREATE (key)-[:HAS_POSTINGS]->(block:Postings)
SET block = row.block
WITH key, block WHERE row.is_tail
CREATE (key)-[:TAIL]->(block)
"""
_TOP_UP = """
UNWIND $rows AS row
MATCH (key:InkgraphKey {archive: $archive, hash: row.hash})-[tail:TAIL]->(block)
SET key.count = key.count + row.added, block += row.block
WITH tail WHERE NOT row.is_tail
DELETE tail
"""
_HOLDING = f"""
{KEYS}-[:HAS_POSTINGS]->(block)
WITH block, block.first AS first, block.last AS last
WHERE any(id IN $ids WHERE first <= id <= last)
RETURN collect([elementId(block), block.records])
"""
_SHRINK = """
UNWIND $rows AS row
MATCH (block) WHERE elementId(block) = row.id
MATCH (key)-[:HAS_POSTINGS]->(block)
SET key.count = key.count - row.removed
FOREACH (_ IN CASE WHEN row.block IS NULL THEN [] ELSE [1] END | SET block += row.block)
WITH block WHERE row.block IS NULL
DETACH DELETE block
"""
DELETE_EMPTY = f"{KEYS} WHERE NOT (key)-[:HAS_POSTINGS]->() DETACH DELETE key"


def counts(database: Database, archive: str, keys: Sequence[int]) -> dict[int, int]:
    rows = database.read(_COUNTS, archive=archive, keys=list(map(int, keys)))[0][0]
    return {key: count for key, count in rows if count}


def read(database: Database, archive: str, keys: Sequence[int]) -> Iterator[tuple[int, NDArray[np.void]]]:
    """The records of each key, those of hidden pages included."""
    for key, blocks in database.read(_READ, archive=archive, keys=list(map(int, keys)))[0][0]:
        ordered = sorted(filter(None, blocks), key=lambda block: int.from_bytes(block[:4], "little"))
        yield key, records_of(ordered)


def append(lease: Lease, pages: dict[int, Postings]) -> None:
    """Add the postings of pages, given by ascending id, that are newer than all in the index."""
    keys = np.concatenate([postings.keys for postings in pages.values()])
    records = np.frombuffer(
        bytearray().join(postings.records.tobytes() for postings in pages.values()), POSTING
    )
    records["page"] = np.repeat(list(pages), [len(postings.keys) for postings in pages.values()])
    order = np.argsort(keys, kind="stable")
    unique, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    records = records.take(order)
    batch: dict[int, bytes] = {}
    first = 0
    for key, start, end in zip(unique.tolist(), starts.tolist(), (starts + sizes).tolist(), strict=True):
        batch[key] = records[start:end].tobytes()
        if len(batch) == KEYS_AT_ONCE or end - first >= POSTINGS_AT_ONCE or end == len(records):
            lease.writing(partial(_append, lease.archive, batch))
            batch, first = {}, end


def remove(lease: Lease, keys: Sequence[int], ids: Sequence[int]) -> None:
    """Take the postings of these pages from under these keys."""
    step = KEYS_AT_ONCE // 8  # whole blocks are read, and those of common keys are long
    for start in range(0, len(keys), step):
        lease.writing(partial(_remove, lease.archive, keys[start : start + step], ids))


def signatures(keys: NDArray[np.int64] | int, records: NDArray[np.void]) -> NDArray[np.int64]:
    """A positive number for each record. Their sum over a page changes if one is lost, doubled or altered."""
    octets = np.ascontiguousarray(records).view(np.uint8).reshape(-1, POSTING.itemsize)
    after_page = octets[:, POSTING["page"].itemsize :]
    return after_page.sum(axis=1, dtype=np.int64) + keys % 65521 + 1


def records_of(blocks: Iterable[bytes | memoryview]) -> NDArray[np.void]:
    """The records of some blocks, one after another."""
    try:
        return np.frombuffer(bytearray().join(blocks), POSTING)
    except (TypeError, ValueError) as error:
        raise DatabaseError("The index is damaged. `inkgraph check` repairs it.") from error


def _block(records: NDArray[np.void]) -> dict[str, Any]:
    """A block's properties: the records, and their pages and places again as lists that Cypher can read."""
    page, x, y = (records[field].astype(np.int64).tolist() for field in ("page", "x", "y"))
    return {"records": records.tobytes(), "first": page[0], "last": page[-1], "page": page, "x": x, "y": y}


def _divided(records: NDArray[np.void], held: int) -> list[NDArray[np.void]]:
    """Blocks of whole pages, of which the first has at least the `held` records of the old tail."""
    if len(records) <= BLOCK_POSTINGS:
        return [records]
    pages = records["page"]
    cuts = np.unique(pages.searchsorted(pages[held + BLOCK_POSTINGS :: BLOCK_POSTINGS]))
    return np.split(records, cuts[cuts > 0])


def _append(archive: str, batch: dict[int, bytes], tx: ManagedTransaction) -> None:
    tails = dict(tx.run(_TAILS, archive=archive, keys=list(batch)).value()[0])
    begun: list[dict[str, Any]] = []
    topped_up: list[dict[str, Any]] = []
    for key, added in batch.items():
        tail = tails.get(key, b"")
        held = len(tail) // POSTING.itemsize
        blocks = _divided(records_of([tail, added]), held)
        for records in blocks:
            is_tail = records is blocks[-1] and records.nbytes < TAIL_BYTES
            row = {"hash": key, "added": len(records) - held, "is_tail": is_tail, "block": _block(records)}
            (topped_up if held else begun).append(row)
            held = 0
    tx.run(_TOP_UP, archive=archive, rows=topped_up).consume()
    tx.run(_BEGIN, archive=archive, rows=begun).consume()


def _remove(archive: str, keys: Sequence[int], ids: Sequence[int], tx: ManagedTransaction) -> None:
    rows = []
    unwanted = np.array(sorted(ids))
    for block, data in tx.run(_HOLDING, archive=archive, keys=keys, ids=ids).value()[0]:
        records = records_of([data])
        gone = unwanted.take(unwanted.searchsorted(records["page"]), mode="clip") == records["page"]
        if gone.any():
            rest = None if gone.all() else _block(records.compress(~gone))
            rows.append({"id": block, "removed": int(gone.sum()), "block": rest})
    tx.run(_SHRINK, rows=rows).consume()
    tx.run(DELETE_EMPTY, archive=archive, keys=keys).consume()
