"""Fetch Neo4j Community into the user's cache. It is GPL software, so it is not shipped with inkgraph."""

import hashlib
import os
from multiprocessing.pool import ThreadPool
from pathlib import Path, PurePosixPath

import requests
from filelock import FileLock
from jgo.constants import MAVEN_CENTRAL_URL
from platformdirs import user_cache_path
from requests.adapters import HTTPAdapter, Retry
from rich.console import Console
from rich.progress import track

from inkgraph.errors import DatabaseError

VERSION = "5.26.30"
LOCK = Path(__file__).with_name("neo4j.lock")  # lines of "SHA-256  path in a Maven repository"
THREADS = 8
RETRIES = Retry(total=3, connect=1, read=1, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504))
PATIENCE = 30  # seconds of silence from the repository


def neo4j_jars() -> Path:
    """The folder of Neo4j's jars, downloaded on first use."""
    sums = {path: digest for digest, path in map(str.split, LOCK.read_text("ascii").splitlines())}
    folder = user_cache_path("inkgraph") / f"neo4j-{VERSION}"
    download(os.environ.get("INKGRAPH_MAVEN_URL") or MAVEN_CENTRAL_URL, sums, folder)
    return folder


def download(repository: str, sums: dict[str, str], folder: Path) -> None:
    """Give `folder` every jar in `sums` that it lacks, or that a kill or a crash has left damaged."""
    if not _missing(sums, folder):
        return
    folder.mkdir(parents=True, exist_ok=True)
    # Unlike an executor, this pool does not keep an error or Ctrl-C waiting for the transfers under way.
    with FileLock(folder / "download.lock"), requests.Session() as web, ThreadPool(THREADS) as pool:
        web.mount(repository, HTTPAdapter(max_retries=RETRIES))
        jars = _missing(sums, folder)
        fetched = pool.imap_unordered(lambda path: (path, _fetch(web, repository, path, jars[path])), jars)
        console = Console(stderr=True)
        for path, content in track(fetched, f"Downloading Neo4j {VERSION}", len(jars), console=console):
            (folder / _name(path)).write_bytes(content)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _missing(sums: dict[str, str], folder: Path) -> dict[str, str]:
    return {path: digest for path, digest in sums.items() if not _intact(folder / _name(path), digest)}


def _intact(jar: Path, digest: str) -> bool:
    return jar.exists() and sha256(jar.read_bytes()) == digest


def _name(path: str) -> str:
    return PurePosixPath(path).name


def _fetch(web: requests.Session, repository: str, path: str, digest: str) -> bytes:
    try:
        response = web.get(f"{repository.rstrip('/')}/{path}", timeout=PATIENCE)
        response.raise_for_status()
    except requests.RequestException as error:
        raise _failure(path, str(error)) from error
    if sha256(response.content) != digest:
        raise _failure(path, "its checksum is wrong")
    return response.content


def _failure(path: str, cause: str) -> DatabaseError:
    return DatabaseError(
        f"Cannot download {_name(path)}, a part of Neo4j: {cause}\n"
        "Run the command again to resume. Behind a firewall, set HTTPS_PROXY, or INKGRAPH_MAVEN_URL to a "
        "mirror of Maven Central, or NEO4J_URI to a server of your own."
    )
