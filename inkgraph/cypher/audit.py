"""Compares what is stored with the counts and checksums that were recorded when it was written."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from inkgraph.cypher import documents, graphs, pages, postings, words
from inkgraph.cypher.writer import Writer
from inkgraph.graphs import POSTING
from inkgraph.types.documents import WRITTEN

PAGES_AT_ONCE = 10
KEYS_AT_ONCE = 250

_ALL_KEYS = "MATCH (key:InkgraphKey {archive: $archive}) WHERE key.hash IS NOT NULL RETURN key.hash"
_BLOCKS = f"""
{postings.KEYS}
RETURN hash, key.count,
    [(key)-[:HAS_POSTINGS]->(block) | [elementId(block), block.records, [block.first, block.last]]]
"""
_DELETE_BLOCKS = "UNWIND $ids AS id MATCH (block) WHERE elementId(block) = id DETACH DELETE block"
_RECOUNT = """
UNWIND $rows AS row
MATCH (key:InkgraphKey {archive: $archive, hash: row[0]})
SET key.count = row[1]
"""
_UNCLAIMED = f"{pages.ALL_PAGES} AND NOT page.id IN $ids REMOVE page:Page RETURN page.id"
_MISLINKED = f"""
{documents.ALL_DOCUMENTS} AND NOT coalesce(document.page_ids = COLLECT {{
    MATCH (document)-[:HAS_PAGE]->(page:InkgraphPage:Page) RETURN page.id ORDER BY page.number
}}, false)
RETURN document.path
"""
_PAGE_PARTS = f"""
{pages.PAGES}-[:HAS_INK]->(ink)
RETURN id, [ink.tones, ink.packed, ink.keys], ink.checksums, ink.signature,
    page.texts = COUNT {{ (page)-[:HAS_TEXT]->() }},
    page.points = COUNT {{ (page)-[:HAS_POINT]->() }}
        AND page.strokes = COUNT {{ (page)-[:HAS_STROKE]->() }}
        AND page.links = COUNT {{ (page)-[:{graphs.OWNED}]->()-[:{graphs.LINKS}]->() }}
        AND {words.INTACT}
"""


@dataclass
class Audit:
    faults: list[str] = field(default_factory=list)
    damaged: set[int] = field(default_factory=set)  # pages that their ink can restore
    lost: set[int] = field(default_factory=set)  # pages that only their file can restore
    strays: set[int] = field(default_factory=set)  # pages that have postings but no document


def audit(writer: Writer) -> Audit:
    """Mend what needs no extraction, and find the pages that do."""
    found = Audit()
    listed = writer.documents()
    ids = sorted({page_id for document in listed.values() for page_id in document.page_ids})
    if mislinked := [listed[path] for (path,) in writer.database.read(_MISLINKED, archive=writer.archive)]:
        found.faults += [f"{document.path}: not linked to all its pages" for document in mislinked]
        writer.publish(mislinked)
    if unclaimed := writer.lease.write(_UNCLAIMED, ids=ids):
        found.faults.append(f"half-written or abandoned pages: {len(unclaimed)}")
    if any(d.kind in WRITTEN for d in listed.values()) and words.create_index(
        writer.database, writer.archive
    ):
        found.faults.append("the index of words was missing")
    signatures = _audit_keys(writer, found)
    found.strays = signatures.keys() - ids
    if found.strays:
        found.faults.append(f"pages that have postings but no document: {len(found.strays)}")
    places = {id: (path, n) for path, d in reversed(listed.items()) for n, id in enumerate(d.page_ids, 1)}
    for page_id, fault, has_ink in _audit_pages(writer, ids, signatures):
        (found.damaged if has_ink else found.lost).add(page_id)
        path, number = places[page_id]
        found.faults.append(f"{path}, page {number}: {fault}")
    return found


def purge(writer: Writer, found: Audit) -> None:
    """Take the faulty pages that are gone from under every key, as their own lists of keys may be wrong."""
    shown = {page_id for document in writer.documents().values() for page_id in document.page_ids}
    if gone := sorted((found.damaged | found.lost | found.strays) - shown):
        postings.remove(writer.lease, _all_keys(writer), gone)


def _all_keys(writer: Writer) -> list[int]:
    return [key for (key,) in writer.database.read(_ALL_KEYS, archive=writer.archive)]


def _audit_keys(writer: Writer, found: Audit) -> Counter[int]:
    """Mend the keys, and return the signature of each page's postings."""
    signatures: Counter[int] = Counter()
    keys = _all_keys(writer)
    mended = sum(
        _mend_keys(writer, keys[start : start + KEYS_AT_ONCE], signatures)
        for start in range(0, len(keys), KEYS_AT_ONCE)
    )
    if mended:
        found.faults.append(f"path keys with a wrong count or a broken block: {mended}")
    return signatures


def _mend_keys(writer: Writer, keys: list[int], signatures: Counter[int]) -> int:
    """Delete broken blocks and correct counts. Returns how many keys needed it."""
    broken, recounted, page_ids, values = [], [], [], []
    for key, count, blocks in writer.database.read(_BLOCKS, archive=writer.archive, keys=keys):
        sound = {block: data for block, data, span in blocks if _is_block(data, span)}
        records = np.frombuffer(b"".join(sound.values()), POSTING)
        page_ids.append(records["page"])
        values.append(postings.signatures(key, records))
        if count != len(records) or len(sound) < len(blocks):
            broken += [block for block, _, _ in blocks if block not in sound]
            recounted.append([key, len(records)])
    if recounted:
        writer.lease.write(_DELETE_BLOCKS, ids=broken)
        writer.lease.write(_RECOUNT, rows=recounted)
        writer.lease.write(postings.DELETE_EMPTY, keys=keys)
    ids, rows = np.unique(np.concatenate(page_ids), return_inverse=True)
    sums = np.bincount(rows, np.concatenate(values)).astype(np.int64)
    signatures.update(dict(zip(ids.tolist(), sums.tolist(), strict=True)))
    return len(recounted)


def _is_block(data: object, span: object) -> bool:
    if not isinstance(data, bytes) or not data or len(data) % POSTING.itemsize:
        return False
    return bool(np.frombuffer(data, POSTING)["page"][[0, -1]].tolist() == span)


def _audit_pages(writer: Writer, ids: list[int], signatures: Counter[int]) -> Iterator[tuple[int, str, bool]]:
    """Each faulty page, its fault, and whether its ink and texts are whole."""
    for start in range(0, len(ids), PAGES_AT_ONCE):
        batch = ids[start : start + PAGES_AT_ONCE]
        rows = writer.database.read(_PAGE_PARTS, archive=writer.archive, ids=batch)
        for page_id in set(batch) - {row[0] for row in rows}:
            yield page_id, "the page or its ink is missing", False
        for page_id, arrays, recorded, signature, texts_whole, graphs_whole in rows:
            checksums = [zlib.crc32(array) if isinstance(array, bytes) else None for array in arrays]
            if not texts_whole or not recorded or checksums[0] != recorded[0]:
                yield page_id, "the ink or the text is damaged", False
            elif not graphs_whole or checksums != recorded:
                yield page_id, "the graphs are damaged", True
            elif signatures[page_id] != signature:
                yield page_id, "the postings are damaged", True
