"""Small drawings to ingest, and a way to compare archives that ignores the ids of their pages."""

import time

import numpy as np
from PIL import Image

from inkgraph.synthetic import Drawing, Pose, generate_symbols

SYMBOLS = generate_symbols(60)


def picture(seed):
    drawing = Drawing(500, 300)
    for place in range(2):
        drawing.plant(SYMBOLS[(2 * seed + place) % 60], Pose(130 + 240 * place, 150, angle=17.0 * seed))
    return drawing.pixels


def draw(path, *seeds):
    """Save a page for each seed. The same seeds give the same bytes."""
    first, *rest = (Image.fromarray(picture(seed)) for seed in seeds)
    path.parent.mkdir(parents=True, exist_ok=True)
    first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))
    return path


def statuses(report, folder):
    return {o.path.removeprefix(f"{folder}/"): str(o.status) for o in report.outcomes}


def wait_until(condition):
    """The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def count_nodes(database):
    return database.read("MATCH (n:!InkgraphCounter) RETURN count(n)")[0][0]


def stored_keys(archive):
    return archive.cypher("MATCH (k:PathKey {archive: $archive}) RETURN collect(k.hash) AS keys")[0]["keys"]


def searchable(archive, keys):
    """What a search would see under these keys: by document, each page's packed strokes and postings."""

    def read(index):
        postings = {page_id: [] for page_id in index.places}
        for key, records in sorted(index.postings(keys).items()):
            assert np.all(np.diff(records["page"].astype(int)) >= 0)
            for record in records:
                postings[record["page"]].append((key, record.tobytes()[4:]))
        packed = {page.id: page.packed for page in index.pages(list(index.places))}
        return {
            path: [(packed[page_id], postings[page_id]) for page_id in document.page_ids]
            for path, document in index.documents.items()
        }

    return archive._store.search(read)


def contents(archive):
    """All that is stored, hidden pages and their postings included."""
    keys = stored_keys(archive)
    pages = archive.cypher(
        """
        MATCH (p:InkgraphPage {archive: $archive})
        WITH COLLECT { MATCH (d:Document)-[:HAS_PAGE]->(p:Page) RETURN d.path ORDER BY d.path } AS paths, p
        RETURN paths, p.number, COUNT { (p)-->() } AS nodes, COUNT { (p)-->()-->() } AS links
        ORDER BY paths, p.number
        """
    )
    return (
        searchable(archive, keys),
        pages,
        archive._store.search(lambda index: index.counts(keys)),
        sorted(keys),
    )
