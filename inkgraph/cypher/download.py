"""Fetch Neo4j Community into the user's cache. It is GPL software, so it is not shipped with inkgraph."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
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
RETRIES = Retry(total=3, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504))
PATIENCE = 30  # seconds of silence from the repository


def neo4j_jars() -> Path:
    """The folder of Neo4j's jars, downloaded on first use."""
    sums = {path: digest for digest, path in map(str.split, LOCK.read_text().splitlines())}
    folder = user_cache_path("inkgraph") / f"neo4j-{VERSION}"
    download(os.environ.get("INKGRAPH_MAVEN_URL") or MAVEN_CENTRAL_URL, sums, folder)
    return folder


def download(repository: str, sums: dict[str, str], folder: Path) -> None:
    """Give `folder` every jar in `sums` that it lacks.

    A jar gets its name only once its checksum is right, so whatever an interrupted run left is good.
    """
    if not _missing(sums, folder):
        return
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"), requests.Session() as web, ThreadPoolExecutor(THREADS) as pool:
        web.mount(repository, HTTPAdapter(max_retries=RETRIES))
        jars = _missing(sums, folder)
        fetched = pool.map(partial(_fetch, web, repository, folder), jars, jars.values())
        for _ in track(fetched, f"Downloading Neo4j {VERSION}", len(jars), console=Console(stderr=True)):
            pass


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _missing(sums: dict[str, str], folder: Path) -> dict[str, str]:
    return {path: digest for path, digest in sums.items() if not _target(folder, path).exists()}


def _target(folder: Path, path: str) -> Path:
    return folder / PurePosixPath(path).name


def _fetch(web: requests.Session, repository: str, folder: Path, path: str, digest: str) -> None:
    target = _target(folder, path)
    draft = target.with_suffix(".part")
    try:
        response = web.get(f"{repository.rstrip('/')}/{path}", timeout=PATIENCE)
        response.raise_for_status()
        draft.write_bytes(response.content)
        if sha256(draft) != digest:
            raise _failure(target, "its checksum is wrong")
        draft.replace(target)
    except OSError as error:  # the errors of requests are among these
        raise _failure(target, str(error)) from error
    finally:
        draft.unlink(missing_ok=True)


def _failure(jar: Path, cause: str) -> DatabaseError:
    return DatabaseError(
        f"Cannot download {jar.name}, a part of Neo4j: {cause}\n"
        "Run the command again to resume. Behind a firewall, set HTTPS_PROXY, or INKGRAPH_MAVEN_URL to a "
        "mirror of Maven Central, or NEO4J_URI to a server of your own."
    )
