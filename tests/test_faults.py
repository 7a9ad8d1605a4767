"""Real kills and real damage. Afterwards the archive must equal one that was never disturbed."""

import os
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pytest
from archives import contents, draw, statuses, wait_until

from inkgraph import Archive, DatabaseError
from inkgraph.cypher.server import Server
from inkgraph.jobs.ingesting import tasks
from inkgraph.workers.worker import Failure, Worker

# Publishes after each document, and reports each page as it is staged.
INGEST = """
import sys, inkgraph, inkgraph.jobs.ingesting.pipeline
inkgraph.jobs.ingesting.pipeline.PUBLISH_EVERY = 0
inkgraph.cypher.connection.RETRY_TIME = 2
report = inkgraph.Archive(sys.argv[1]).ingest(sys.argv[2], progress=lambda done, _: print(done, flush=True))
sys.exit(len(report.failed))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawings")
    for number in range(8):
        draw(folder / f"{number}.tif", *range(3 * number, 3 * number + 3))
    return folder


@pytest.fixture(scope="module")
def undisturbed(database, folder):
    with Archive(f"undisturbed-{time.time_ns()}") as archive:
        archive.ingest(folder)
        return contents(archive)


def start_ingest(archive, folder):
    return subprocess.Popen([sys.executable, "-c", INGEST, archive.name, folder], stdout=subprocess.PIPE)


def await_pages(ingest, count):
    assert any(int(line) >= count for line in ingest.stdout)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_ingest_takes_its_workers_along_and_the_next_one_finishes(archive, folder, undisturbed):
    for pages in (2, 8):
        with start_ingest(archive, folder) as ingest:
            await_pages(ingest, pages)
            workers = psutil.Process(ingest.pid).children()
            ingest.kill()
        assert workers
        wait_until(lambda workers=workers: all(map(has_ended, workers)))
        assert contents(archive)[0].items() <= undisturbed[0].items()
    assert archive.ingest(folder).paths("unchanged")
    assert contents(archive) == undisturbed


def test_a_killed_server_loses_nothing(archive, folder, undisturbed):
    if "NEO4J_URI" in os.environ:
        pytest.skip("only the managed server can be killed")
    server = psutil.Process(Server().running().pid)
    with start_ingest(archive, folder) as ingest:
        await_pages(ingest, 8)
        server.kill()
        wait_until(lambda: has_ended(server))
        with Archive(archive.name) as restarted:
            assert not restarted.ingest(folder).failed
        ingest.communicate()
    assert contents(archive) == undisturbed


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs limits on another process")
def test_a_server_that_cannot_write_loses_nothing(archive, folder, undisturbed, monkeypatch):
    if "NEO4J_URI" in os.environ:
        pytest.skip("only the managed server can be starved of disk")
    server = psutil.Process(Server().running().pid)
    logs = Server().folder / "data" / "transactions" / "neo4j"

    def fill_disk(done, total):
        """There is room for the start of the next transaction, which stores the first page."""
        log = max(logs.glob("neostore.*"), key=os.path.getmtime)
        server.rlimit(psutil.RLIMIT_FSIZE, (log.stat().st_size + 500, psutil.RLIM_INFINITY))

    archive.ingest(folder / "0.tif")
    with monkeypatch.context() as patch:
        patch.setattr("inkgraph.cypher.connection.RETRY_TIME", 0)
        patch.setattr("inkgraph.cypher.lease.TERM", 3600)  # so that no renewal is the write that fails
        with Archive(archive.name) as starved, pytest.raises(DatabaseError, match="disk is full"):
            starved.ingest(folder, progress=fill_disk)
    assert has_ended(server)
    with Archive(archive.name) as restarted:
        # A command's lease would have ended with its process.
        restarted.cypher("MATCH (lease:InkgraphLease {archive: $archive}) DELETE lease", write=True)
        assert not restarted.ingest(folder).failed
    assert contents(archive) == undisturbed


def test_two_ingests_at_once(archive, folder, undisturbed):
    ingests = [start_ingest(archive, folder) for _ in range(2)]
    for ingest in ingests:
        ingest.communicate()
    assert [ingest.returncode for ingest in ingests] == [0, 0]
    assert contents(archive) == undisturbed


def crash_on_tiff(document, number):
    if document.path.endswith(".tif"):
        psutil.Process().kill()
    return tasks.extract_page(document, number)


def hang(*_):
    threading.Event().wait()


def test_a_worker_that_crashes_costs_one_file(archive, tmp_path, monkeypatch):
    bad, good = draw(tmp_path / "a.tif", 1, 2), draw(tmp_path / "b.png", 3)
    monkeypatch.setattr(tasks, "extract_page", crash_on_tiff)
    report = archive.ingest(tmp_path, workers=1)
    assert "page 1: its worker crashed" in report.failed[str(bad)]
    assert [document.path for document in archive.documents()] == [str(good)]
    assert archive.check().faults == ()


def test_a_page_that_hangs_fails_at_the_time_limit(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "extract_page", hang)
    (cause,) = archive.ingest(draw(tmp_path / "a.png", 1), time_limit=0.2).failed.values()
    assert "more than 0.2 s" in cause


def test_a_worker_outlives_a_hang_and_whatever_uses_its_standard_streams():
    worker = Worker()
    assert isinstance(worker.call(partial(time.sleep, 3600), 0.1), Failure)
    assert worker.call(partial(os.write, 1, b"noise"), 600) == 5
    assert worker.call(partial(os.read, 0, 1), 600) == b""
    worker.stop()


def test_a_dask_cluster_that_loses_a_worker(archive, folder, undisturbed):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = psutil.Process(min(client.run(os.getpid).values()))
        report = archive.ingest(
            folder, scheduler=cluster.scheduler_address, progress=lambda done, _: done == 8 and victim.kill()
        )
        wait_until(lambda: has_ended(victim))
    assert not report.failed
    assert contents(archive) == undisturbed


DAMAGE = {
    "0.tif": ("MATCH (p)-[:HAS_STROKE]->()-[r:DUAL]->() WITH r LIMIT 1 DELETE r", "rebuilt"),
    "1.tif": ("MATCH (p)-[:HAS_INK]->(ink) SET ink.packed = ink.tones", "rebuilt"),
    "2.tif": ("MATCH (k)-[:HAS_POSTINGS]->(b {page: [p.id]}) WITH b LIMIT 1 SET b.records = 'x'", "rebuilt"),
    "3.tif": (
        "MATCH (k)-[:HAS_POSTINGS]->(b {page: [p.id]}) WITH k, b LIMIT 1 DETACH DELETE k, b",
        "rebuilt",
    ),
    "4.tif": ("MATCH (p)-[:HAS_INK]->(ink) SET ink.tones = ink.packed", "added"),
    "5.tif": ("DETACH DELETE p", "added"),
    "6.tif": ("DELETE link WITH 1 AS _ MATCH (k:PathKey {archive: $archive}) SET k.count = 1", None),
}


def test_check_repairs_every_kind_of_damage(archive, cli, folder, undisturbed):
    archive.ingest(folder)
    page = "MATCH (d:Document {archive: $archive, path: $path})-[link:HAS_PAGE]->(p:Page {number: 2}) "
    for name, (statement, _) in DAMAGE.items():
        archive.cypher(page + statement, {"path": str(folder / name)}, write=True)

    report = archive.check()

    assert statuses(report, folder) == {name: status for name, (_, status) in DAMAGE.items() if status}
    assert all(any(name in fault for fault in report.faults) for name in DAMAGE)
    assert contents(archive) == undisturbed
    run = cli("check", "--archive", archive.name)
    assert (run.status, run.stderr) == (0, "The archive is sound.\n")


def test_check_names_a_document_that_nothing_can_restore(archive, cli, tmp_path):
    path = draw(tmp_path / "a.png", 1)
    archive.ingest(path)
    path.unlink()
    archive.cypher("MATCH (:Page {archive: $archive})-[:HAS_INK]->(ink) DETACH DELETE ink", write=True)
    run = cli("check", "--archive", archive.name)
    assert run.status == 3
    assert f"{path}: damaged and removed" in run.stderr
    assert contents(archive) == ({}, [], {}, [])
