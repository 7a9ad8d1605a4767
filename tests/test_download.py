import hashlib
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from inkgraph.cypher.download import LOCK, VERSION, download
from inkgraph.errors import DatabaseError

JARS = {"a-1.jar": b"first" * 1000, "b-2.jar": b"second" * 1000}
SUMS = {name: hashlib.sha256(content).hexdigest() for name, content in JARS.items()}


@pytest.fixture
def repository(website):
    for name, content in JARS.items():
        (website.folder / name).write_bytes(content)
    return website


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix != ".lock"}


def test_a_second_run_needs_no_network(repository, tmp_path):
    download(repository.url, SUMS, tmp_path / "jars")
    repository.requests.clear()
    download(repository.url, SUMS, tmp_path / "jars")
    assert contents(tmp_path / "jars") == JARS
    assert repository.requests == []


@pytest.mark.parametrize(("served", "cause"), [(b"sec", "checksum is wrong"), (None, "404")])
def test_a_failed_download_says_what_to_do_and_resumes(repository, tmp_path, served, cause):
    jar, folder = repository.folder / "b-2.jar", tmp_path / "jars"
    jar.write_bytes(served) if served else jar.unlink()
    with pytest.raises(DatabaseError, match=rf"(?s)b-2\.jar.*{cause}.*again to resume"):
        download(repository.url, SUMS, folder)
    kept = contents(folder)
    assert kept.items() < JARS.items()

    jar.write_bytes(JARS["b-2.jar"])
    download(repository.url, SUMS, folder)
    assert contents(folder) == JARS


def test_only_a_damaged_jar_is_fetched_again(repository, tmp_path):
    folder = tmp_path / "jars"
    folder.mkdir()
    (folder / "a-1.jar").write_bytes(b"fir")
    (folder / "b-2.jar").write_bytes(JARS["b-2.jar"])
    download(repository.url, SUMS, folder)
    assert contents(folder) == JARS
    assert repository.requests == ["/a-1.jar"]


def test_a_broken_transfer_does_not_wait_for_one_that_has_stalled(tmp_path, monkeypatch):
    monkeypatch.setattr("inkgraph.cypher.download.PATIENCE", None)
    with socket.create_server(("127.0.0.1", 0)) as site, ThreadPoolExecutor() as thread:
        downloading = thread.submit(download, f"http://127.0.0.1:{site.getsockname()[1]}", SUMS, tmp_path)
        with site.accept()[0] as broken, site.accept()[0] as stalled:
            for transfer in broken, stalled:
                transfer.recv(4096)
                transfer.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\nhalf")
            broken.shutdown(socket.SHUT_WR)
            with pytest.raises(DatabaseError, match=r"(?s)Connection broken.*again to resume"):
                downloading.result(timeout=60)
    assert contents(tmp_path) == {}


def test_the_lock_is_for_this_version_and_its_jars_fit_in_one_folder():
    names = [line.rpartition("/")[2] for line in LOCK.read_text().splitlines()]
    assert f"neo4j-{VERSION}.jar" in names
    assert len(names) == len(set(names))
