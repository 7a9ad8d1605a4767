"""Keeps an archive's layouts, groups and medians up to date with its pages."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import count, islice
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgraph.cypher import layout as stored
from inkgraph.cypher import pages, schema
from inkgraph.cypher.connection import Database
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.cypher.writer import Writer
from inkgraph.errors import InputError, require_one_of
from inkgraph.filenames import PathLike, canonical
from inkgraph.jobs.similar.derived import derive
from inkgraph.jobs.similar.indexes import changing
from inkgraph.jobs.store import Store
from inkgraph.layout import graph
from inkgraph.layout.distance import similarities
from inkgraph.layout.files import read_labels
from inkgraph.layout.given import page_layout
from inkgraph.layout.graph import Layout, Layouts
from inkgraph.layout.groups import Grouping, cluster, folder_names
from inkgraph.layout.medians import SIZES, median
from inkgraph.packing import unpack_ink
from inkgraph.types.documents import Document, Progress
from inkgraph.workers.pools import Pool

log = logging.getLogger(__name__)

VERSION = "1"
"""Changes whenever the layouts or medians made from the same ink would."""

NEIGHBOURS = 3  # edges stored for each region. The distance uses them all, from the regions' positions.
STORED_AT_ONCE = 50
ALWAYS_AFRESH = 200  # so few pages are clustered again after every change
DRIFT = 1.5  # and more, when their number has grown or shrunk by this factor
CLUSTER_SAMPLE = 600  # clustering takes time in the square of this. Other pages join the nearest median.

Members = dict[str, tuple[str, list[int]]]  # each group's source and pages, by its name


def is_current(database: Database, snapshot: Snapshot) -> bool:
    return stored.state(database, snapshot.archive)[0] == f"{VERSION} {snapshot.state.revision}"


def regroup(
    store: Store, labels: PathLike | None, folders: bool | None, kind: str | None, progress: Progress | None
) -> None:
    """Change the settings for groups, and make them all again. Giving `folders` forgets the labels."""
    if kind is not None:
        require_one_of("median", kind, ("set", *SIZES))
    with changing(store, progress) as writer:
        grouping = _grouping(writer)
        grouping = replace(grouping, clustered=0, median=kind or grouping.median)
        if folders is not None:
            grouping = replace(grouping, labels={}, folders=folders)
        if labels is not None:
            grouping = replace(grouping, labels=read_labels(canonical(labels)))
            _check_labels(labels, grouping, writer.documents())
        stored.set_state(writer.lease, None, json.dumps(asdict(grouping)))
        writer.lease.write(schema.REVISE)


def _check_labels(file: PathLike, grouping: Grouping, documents: Iterable[str]) -> None:
    """Refuse labels that name no document, and tell of single rows that name none."""
    unused = grouping.unused(documents)
    if len(unused) == len(grouping.labels):
        raise InputError(file, "no row names a document of the archive and, after a comma, its group")
    first = next(iter(grouping.labels))
    if strays := [name for name in unused if name != first or PurePath(name).suffix]:  # a header is none
        log.warning(
            "%s: the archive has no document for %d of the rows, such as %s. They apply to later ingests.",
            file,
            len(strays),
            strays[0],
        )


def refresh(writer: Writer, pool: Pool, progress: Progress | None) -> bool:
    """Give a layout to every page that lacks one, and a new median to every group whose pages have changed.

    Returns whether every page has a layout now.
    """
    missing = stored.missing(writer.lease, VERSION)
    given = pages.regions(writer.database, writer.archive, missing)
    results = iter(derive(writer, pool, missing, lambda id: partial(_stored_form, given.get(id)), progress))
    made: set[int] = set()
    while batch := dict(islice(results, STORED_AT_ONCE)):
        stored.create(writer.lease, [form | {"page": page_id} for page_id, form in batch.items()])
        made |= batch.keys()
    failed = set(missing) - made
    grouping = _Groups(writer, _grouping(writer), made, failed).update()
    stamp = None if failed else f"{VERSION} {schema.require(writer.database, writer.archive).revision}"
    stored.set_state(writer.lease, stamp, json.dumps(asdict(grouping)))
    return not failed


class _Groups:
    """One update of the groups."""

    def __init__(self, writer: Writer, grouping: Grouping, made: set[int], failed: set[int]) -> None:
        self._writer = writer
        self._grouping = grouping
        self._version = f"{VERSION} {grouping.median}"
        self._stored = {group.name: group for group in stored.groups(writer.database, writer.archive)}
        self._made, self._failed = made, failed

    def update(self) -> Grouping:
        members, loose = self._named(self._writer.documents().values())
        members |= self._clustered(loose, members)
        for name, (source, ids) in members.items():
            if not self._stands(name, source, ids):
                form = _graph(median(self._layouts(ids), self._grouping.median), self._version)
                stored.put_group(self._writer.lease, name, source, ids, form)
        stored.delete_groups(self._writer.lease, sorted(self._stored.keys() - members.keys()))
        return self._grouping

    def _stands(self, name: str, source: str, ids: list[int]) -> bool:
        old = self._stored.get(name)
        same = old is not None and (old.source, old.page_ids, old.version) == (source, ids, self._version)
        return same and self._made.isdisjoint(ids)

    def _named(self, documents: Iterable[Document]) -> tuple[Members, list[int]]:
        """The groups that labels and folders make, and the pages that are in none."""
        documents = list(documents)
        foldered = [d.path for d in documents if d.kind == "layout" and self._grouping.folders]
        folders, held, sources = folder_names(foldered), defaultdict(set), {}
        for document in documents:
            label = self._grouping.label(document.path)
            name = label or folders.get(document.path, "")
            held[name].update(set(document.page_ids) - self._failed)
            sources[name] = "label" if label else "folder"
        loose = held.pop("", set()).difference(*held.values())
        return {name: (sources[name], sorted(ids)) for name, ids in held.items() if ids}, sorted(loose)

    def _clustered(self, loose: list[int], taken: Members) -> Members:
        """Pages keep their clusters, unless so much has changed that all are clustered afresh."""
        present, before = set(loose), self._grouping.clustered
        old = [g for g in self._stored.values() if g.source == "cluster" and g.name not in taken]
        clusters = {g.name: ids for g in old if (ids := [id for id in g.page_ids if id in present])}
        changed = sorted(id for g in old for id in g.page_ids) != loose or not before
        steady = clusters and len(loose) > ALWAYS_AFRESH and before / DRIFT < len(loose) < before * DRIFT
        if changed and not steady:
            sample = sorted(np.random.default_rng(0).permutation(loose)[:CLUSTER_SAMPLE].tolist())
            names = (name for number in count(1) if (name := f"cluster-{number}") not in taken)
            clusters = {next(names): [sample[row] for row in rows] for rows in cluster(self._layouts(sample))}
            self._grouping = replace(self._grouping, clustered=len(loose))
        self._join(clusters, sorted(present.difference(*clusters.values())))
        return {name: ("cluster", sorted(ids)) for name, ids in clusters.items()}

    def _join(self, clusters: Mapping[str, list[int]], newcomers: list[int]) -> None:
        if newcomers:
            medians = Layouts.of([self._median(name, ids) for name, ids in clusters.items()])
            members = list(clusters.values())
            for page_id, layout in zip(newcomers, self._layouts(newcomers), strict=True):
                members[similarities(layout, medians).argmax()].append(page_id)

    def _median(self, name: str, ids: list[int]) -> Layout:
        if self._stands(name, "cluster", ids) and (packed := self._stored[name].median) is not None:
            return graph.unpack(packed)
        return median(self._layouts(ids), self._grouping.median)

    def _layouts(self, ids: Sequence[int]) -> list[Layout]:
        found = stored.read(self._writer.database, self._writer.archive, ids)
        return [graph.unpack(found[page_id][0]) for page_id in ids]


def _grouping(writer: Writer) -> Grouping:
    return Grouping(**json.loads(stored.state(writer.database, writer.archive)[1] or "{}"))


def _stored_form(given: bytes | None, tones: bytes) -> stored.Graph:
    return _graph(page_layout(unpack_ink(tones), given), VERSION)


def _graph(layout: Layout, version: str) -> stored.Graph:
    edges = graph.nearest_edges(layout, NEIGHBOURS)
    regions = graph.node_memberships(layout) | {
        "box": graph.boxes_of(layout),
        "weight": layout[:, graph.WEIGHT],
    }
    links = _rows(graph.edge_memberships(layout, edges))
    return {
        "layout": {"packed": graph.pack(layout), "regions": len(layout), "version": version},
        "regions": _rows(regions),
        "edges": [[*ends, link] for ends, link in zip(edges.tolist(), links, strict=True)],
    }


def _rows(columns: Mapping[str, NDArray[np.floating]]) -> list[dict[str, Any]]:
    values = [column.astype(float).round(3).tolist() for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
