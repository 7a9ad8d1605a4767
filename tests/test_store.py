"""The store by itself: pages that are extracted here, once, go straight to its writer."""

import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from archives import contents, count_nodes, picture, searchable, stored_keys, wait_until

from inkgraph import Archive, DatabaseError, InkgraphError, InputError
from inkgraph.cypher import graphs, lease, postings
from inkgraph.cypher.connection import Database
from inkgraph.cypher.writer import writing
from inkgraph.ingest.extract import SETTINGS, extract
from inkgraph.packing import unpack_ink
from inkgraph.sheet import Placement, Sheet, Text
from inkgraph.types.documents import Document

FAR_OFF = Placement(0.001, -0.001, 5e6, 7e6)
LEASE = "MATCH (lease:InkgraphLease {archive: $archive})"
TEXTS = (Text("P-101 'ü\" }) DETACH DELETE n //", (1.0, 2.0, 3.0, 4.0)), Text("泵", (5.0, 6.0, 7.0, 8.0)))


@cache
def page(seed):
    return extract(Sheet(picture(seed), FAR_OFF, TEXTS, "m"))


def store(database, archive, files):
    """Publish documents, given as {path: seeds}, in one step."""
    with writing(database, archive.name, create=True) as writer:
        writer.publish([stage(writer, path, seeds) for path, seeds in files.items()])


def stage(writer, path, seeds):
    ids = tuple(writer.stage(number, page(seed)) for number, seed in enumerate(seeds, 1))
    return Document(path, ids, str(seeds), (), "/", SETTINGS["version"])


def expected(*seeds):
    return [
        (
            p.packed,
            [(key, r.tobytes()[4:]) for key, r in zip(p.postings.keys, p.postings.records, strict=True)],
        )
        for p in map(page, seeds)
    ]


def keys_of(*seeds):
    return np.unique(np.concatenate([page(seed).postings.keys for seed in seeds]))


@pytest.mark.parametrize("chunk", [graphs.CHUNK, 7])
def test_the_graphs_are_stored_whole_and_in_source_units(database, archive, monkeypatch, chunk):
    monkeypatch.setattr(graphs, "CHUNK", chunk)
    store(database, archive, {"/a.dxf": [1]})
    made = page(1)
    attributed, dual, hierarchy = (archive.graph("a.dxf", kind=kind) for kind in graphs.VIEWS)

    places = [[node["x"], node["y"]] for node in hierarchy.nodes.values()]
    pixels = np.concatenate([made.graph.points, made.hierarchy.points])
    assert np.abs(places - made.placement.points(pixels)).max() < 0.01 * made.placement.sx
    assert len(attributed) == len(made.graph.points)
    lines = sorted((row, sorted(ends)) for *ends, row in attributed.edges(data="row"))
    assert lines == list(enumerate(np.sort(made.graph.strokes).tolist()))

    assert dual.number_of_edges() == len(made.dual.edges) > 0
    assert [dual.edges[edge]["ratio"] for edge in made.dual.edges] == pytest.approx(made.dual.ratio, abs=1e-3)
    for a, b, row in attributed.edges(data="row"):
        dx, dy = np.subtract(places[a], places[b])
        assert dual.nodes[row]["length"] == pytest.approx(np.hypot(dx, dy), abs=1e-4)
        assert abs(np.sin(np.radians(dual.nodes[row]["angle"]) - np.arctan2(dy, dx))) < 0.02

    simplifies = [[a, b] for a, b, type in hierarchy.edges(data="type") if type == "SIMPLIFIES"]
    assert sorted(simplifies) == sorted(made.hierarchy.simplifies.tolist()) != []


def test_ink_and_texts_come_back(database, archive):
    store(database, archive, {"/a.dxf": [1, 2]})
    ink = archive.ink("/a.dxf", 2)
    assert np.array_equal(ink.tones, unpack_ink(page(2).ink))
    assert ink.placement == page(2).placement
    assert archive.texts("a.dxf") == TEXTS
    assert [(p.number, p.units, p.size) for p in archive.pages("a.dxf")] == [
        (n, "m", page(n).size) for n in (1, 2)
    ]
    with pytest.raises(InputError, match="no page 3"):
        archive.ink("a.dxf", 3)


def test_postings_survive_any_run_of_additions_and_removals(database, archive, monkeypatch):
    monkeypatch.setattr(postings, "TAIL_BYTES", 200)
    monkeypatch.setattr(postings, "BLOCK_POSTINGS", 3)
    monkeypatch.setattr(postings, "KEYS_AT_ONCE", 240)
    random, held = np.random.default_rng(0), {}
    for _ in range(10):
        path = f"/{random.integers(6)}.tif"
        if path in held and random.random() < 0.4:
            assert archive.remove(path) == [path]
            del held[path]
        else:
            held[path] = random.integers(3, size=random.integers(1, 4)).tolist()
            store(database, archive, {path: held[path]})
        assert searchable(archive, keys_of(0, 1, 2)) == {p: expected(*seeds) for p, seeds in held.items()}
    keys = np.concatenate([page(seed).postings.keys for seeds in held.values() for seed in seeds])
    counts = archive._store.search(lambda index: index.counts([-1, *stored_keys(archive)]))
    assert counts == dict(zip(*np.unique(keys, return_counts=True), strict=True))
    assert archive.check().faults == ()


def test_small_ingests_do_not_fragment_the_index(database, archive):
    for number in range(3):
        store(database, archive, {f"/{number}.png": [1]})
    blocks = "MATCH (:PathKey {archive: $archive, count: 3})-->(b) RETURN DISTINCT size(b.page) AS n"
    assert archive.cypher(blocks) == [{"n": 3}]


def test_a_search_can_be_limited_to_some_documents(database, archive):
    store(database, archive, {"/x/a[1].tif": [1], "/x/y/b.tif": [2], "/xy/b.tif": [3]})

    def names(*patterns):
        return [document.path for document in archive.documents(patterns)]

    assert names("/x") == ["/x/a[1].tif", "/x/y/b.tif"]
    assert names("a[1].tif") == ["/x/a[1].tif"]
    assert names("y/*.tif") == ["/x/y/b.tif"]
    found = archive._store.search(lambda index: index.postings(keys_of(1, 2, 3)), "/xy")
    assert {int(p) for records in found.values() for p in records["page"]} == {archive.pages("/xy")[0].id}
    with pytest.raises(InputError, match="names 2 documents"):
        archive.ink("b.tif")
    with pytest.raises(InputError, match="no document"):
        archive.remove("b.tif")


def test_staged_pages_are_hidden_from_searches_and_from_cypher(database, archive, monkeypatch):
    monkeypatch.setattr("inkgraph.cypher.writer.HELD_POSTINGS", 0)
    store(database, archive, {"/a.png": [1]})
    with writing(database, archive.name) as writer:
        staged = stage(writer, "/a.png", [2])
        assert searchable(archive, keys_of(1, 2)) == {"/a.png": expected(1)}
        assert archive._store.search(lambda index: index.pages(staged.page_ids)) == []
        assert archive.cypher("MATCH (p:Page {archive: $archive}) RETURN count(p) AS n") == [{"n": 1}]


def test_a_search_starts_again_if_its_pages_are_deleted_under_it(database, archive):
    store(database, archive, {"/a.png": [1]})
    replacements = [{"/a.png": [2]}]

    def search(index):
        if replacements:
            store(database, archive, replacements.pop())
        return [stored.packed for stored in index.pages(list(index.places))]

    assert archive._store.search(search) == [page(2).packed]


def test_searches_beside_a_writer_see_one_whole_version(database, archive):
    versions = [[1, 2], [3, 1, 4]]
    store(database, archive, {"/a.tif": versions[0]})
    wholes, seen = [expected(*seeds) for seeds in versions], []

    def rewrite():
        for _ in range(3):
            with writing(database, archive.name) as writer:
                for seeds in versions * 2:
                    writer.publish([stage(writer, "/a.tif", seeds)])

    def look():
        seen.append(wholes.index(searchable(archive, keys_of(1, 2, 3, 4))["/a.tif"]))

    look()
    with ThreadPoolExecutor() as thread:
        rewriting = thread.submit(rewrite)
        while not rewriting.done():
            look()
    rewriting.result()
    look()
    assert (seen[0], seen[-1]) == (0, 1)


class Failing(Database):
    """A real connection that is cut for good after some number of transactions."""

    allowed = 0

    def writing(self, work):
        self.allowed -= 1
        if self.allowed < 0:
            raise DatabaseError("cut off")
        return super().writing(work)


def test_a_writer_can_stop_after_any_transaction(database, archive):
    old, new = {"/a.tif": [1]}, {"/a.tif": [2, 1]}
    store(database, archive, old)
    undisturbed, nodes = contents(archive), count_nodes(database)
    with Failing.connect() as failing:
        for allowed in itertools.count():
            failing.allowed = allowed
            try:
                store(failing, archive, new)
                break
            except DatabaseError:
                database.write(f"{LEASE} SET lease.expires = 0", archive=archive.name)
            assert searchable(archive, keys_of(1, 2))["/a.tif"] in (expected(1), expected(2, 1))
            store(database, archive, old)
            assert (contents(archive), count_nodes(database)) == (undisturbed, nodes)
    assert allowed > 8


def test_a_writer_stops_before_the_disk_is_full(database, archive, monkeypatch):
    if "NEO4J_URI" in os.environ:
        pytest.skip("only the managed server's disk is known")
    store(database, archive, {"/a.png": [1]})
    monkeypatch.setattr("inkgraph.cypher.writer.DISK_RESERVE", 2**60)
    with pytest.raises(DatabaseError, match="Make room"):
        store(database, archive, {"/a.png": [2]})
    assert searchable(archive, keys_of(1, 2)) == {"/a.png": expected(1)}
    assert archive.remove("/a.png") == ["/a.png"]


def test_a_silent_writer_elsewhere_is_waited_for_and_then_cannot_publish(
    database, archive, caplog, monkeypatch
):
    monkeypatch.setattr(lease, "TERM", 3600)  # so that it is not renewed
    store(database, archive, {"/a.png": [1]})
    caplog.set_level("INFO", "inkgraph")
    with ThreadPoolExecutor() as thread, writing(database, archive.name) as sleeper:
        archive.cypher(f"{LEASE} SET lease.host = 'far'", write=True)
        rival = thread.submit(store, database, archive, {"/b.png": [2]})
        wait_until(lambda: "on far" in caplog.text)
        archive.cypher(f"{LEASE} SET lease.expires = timestamp()", write=True)
        rival.result()
        with pytest.raises(DatabaseError, match="took over"):
            sleeper.publish([], ["/a.png"])
    assert [document.path for document in archive.documents()] == ["/a.png", "/b.png"]


def test_a_busy_writer_renews_its_lease(database, archive, monkeypatch):
    monkeypatch.setattr(lease, "TERM", 1)
    expiry = partial(archive.cypher, f"{LEASE} RETURN lease.expires AS at")
    with writing(database, archive.name, create=True):
        first = expiry()[0]["at"]
        wait_until(lambda: expiry()[0]["at"] > first + 300)


def test_other_archives_and_other_peoples_nodes_are_left_alone(database, archive):
    store(database, archive, {"/a.png": [1]})
    before, name = contents(archive), f"{archive.name}-other"
    database.write(
        """
        UNWIND [1, 2] AS twice
        CREATE (:Document {archive: $name, path: '/a.png'})-[:HAS_PAGE]->(:Page {archive: $name, id: 1})
            -[:HAS_POINT]->(:Point), (:PathKey {archive: $name, hash: $hash})
        """,
        name=name,
        hash=int(keys_of(1)[0]),
    )
    nodes = count_nodes(database)
    with Archive(name) as other:
        store(database, other, {"/a.png": [1, 2]})
        assert searchable(other, keys_of(1, 2)) == {"/a.png": expected(1, 2)}
        assert other.check().faults == ()
        note = "MATCH (p:InkgraphPage {archive: $archive, number: 1}) CREATE (p)-[:NOTE]->(:Note)"
        other.cypher(note, write=True)
        other.drop()
    assert contents(archive) == before
    assert count_nodes(database) == nodes + 1


def test_page_ids_are_never_reused(database, archive):
    store(database, archive, {"/a.png": [1]})
    (first,) = archive.pages("a.png")
    archive.drop()
    store(database, archive, {"/a.png": [1]})
    assert archive.pages("a.png")[0].id > first.id


def test_a_missing_archive_and_an_unknown_format_are_refused(database, archive, tmp_path):
    for action in (archive.documents, archive.check, archive.drop):
        with pytest.raises(InkgraphError, match=f"no archive named '{archive.name}'"):
            action()
    store(database, archive, {})
    archive.cypher("MATCH (a:InkgraphArchive {name: $archive}) SET a.format = 99", write=True)
    for action in (archive.documents, archive.check, lambda: archive.ingest(tmp_path)):
        with pytest.raises(InkgraphError, match="format version 99"):
            action()


def test_pages_of_another_version_are_rebuilt_from_their_ink(database, archive):
    with writing(database, archive.name, create=True) as writer:
        foreign = replace(page(2), ink=page(1).ink, size=page(1).size, placement=page(1).placement)
        old = Document("/gone.tif", (writer.stage(1, foreign),), "", (), "/", SETTINGS["version"] - 1)
        writer.publish([old, replace(old, path="/copy.tif")])
    with pytest.raises(InkgraphError, match="inkgraph check"):
        searchable(archive, [])
    assert archive.check().paths("rebuilt") == ["/copy.tif", "/gone.tif"]
    assert searchable(archive, stored_keys(archive)) == {"/copy.tif": expected(1), "/gone.tif": expected(1)}
    assert archive.texts("gone.tif") == TEXTS
