"""Searching an archive by layout, and its groups as pages come and go."""

import json
import shutil
from uuid import uuid4

import numpy as np
import pytest
from archives import count_nodes
from PIL import Image

from inkgraph import Archive, InputError
from inkgraph.jobs.similar import layout_index as index
from inkgraph.synthetic.forms import TEMPLATES, gedi, printed

GROUPS = """
MATCH (g:LayoutGroup {archive: $archive})-[:HAS_MEDIAN]->(m:Layout)
RETURN g.name AS name, COUNT { (:Page)-[:IN_GROUP]->(g) } AS pages, elementId(m) AS median,
    COLLECT { MATCH (m)-[:HAS_REGION]->(r:Region) RETURN r.weight } AS weights
"""
REGIONS = """
MATCH (:Document {archive: $archive})-[:HAS_PAGE]->()-[:HAS_LAYOUT]->()-[:HAS_REGION]->(r)
RETURN r.box AS box, r.text AS text, [(r)-[n:NEIGHBOUR]->() | n.below] AS below ORDER BY r.box[1]
"""


def write(path, kind, seed):
    """A page of a template, and its region file beside it."""
    random = np.random.default_rng(seed)
    boxes, text = TEMPLATES[kind].draw(random)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(printed(boxes, text, random)).save(path)
    path.with_suffix(".xml").write_text(gedi(boxes, text))
    return path


def sizes(archive):
    return {row["name"]: row["pages"] for row in archive.cypher(GROUPS)}


@pytest.fixture(scope="module")
def office(database, tmp_path_factory):
    """Four pages of each template in a folder of its own, segmented by inkgraph. Tests leave it as it is."""
    root = tmp_path_factory.mktemp("office")
    pages = [write(root / kind / f"{kind}{n}.png", kind, n) for kind in TEMPLATES for n in range(4)]
    with Archive(f"test-{uuid4().hex}") as archive:
        archive.ingest(pages, kind="layout", workers=1)
        yield archive, root


@pytest.mark.parametrize("kind", TEMPLATES)
def test_a_new_page_is_assigned_to_its_group_and_compared_with_that_alone(office, tmp_path, kind):
    archive, query = office[0], write(tmp_path / "new.png", kind, 99)
    (assigned,) = archive.assign(query)
    assert assigned.group == kind and assigned.score > assigned.next_score
    found, everything = archive.similar(query, k=4), archive.similar(query, k=4, exhaustive=True)
    assert [hit.group for hit in found.hits] == [kind] * 4
    assert (found.hits, found.compared, everything.compared) == (everything.hits, 4, 12)


def test_the_search_widens_until_it_has_k_results(office, cli):
    archive, root = office
    query = root / "book" / "book1.png"
    answer = cli(
        "similar", query, "--by", "layout", "-k", 6, "--archive", archive.name, "--format", "json"
    ).json()
    first, scores = answer["results"][0], [row["score"] for row in answer["results"]]
    assert answer["complete"] and [row["rank"] for row in answer["results"]] == [1, 2, 3, 4, 5, 6]
    assert scores == sorted(scores, reverse=True)
    assert (first["query"], first["query_page"], first["document"], first["page"]) == (
        "book1",
        1,
        str(query),
        1,
    )
    assert first["score"] == pytest.approx(1, abs=0.01) and first["box"] == pytest.approx([0, 0, 637, 825])
    assert len(archive.similar(query, k=100).hits) == 12


def test_a_sketch_of_boxes_finds_its_kind(office, tmp_path):
    regions = [{"type": "non-text", "box": [15, 20, 58, 70]}, {"type": "text", "box": [190, 210, 25, 90]}]
    sketch = {"width": 210, "height": 297, "regions": regions}
    (tmp_path / "sketch.json").write_text(json.dumps(sketch), encoding="utf-8-sig")
    hits = office[0].similar(tmp_path / "sketch.json", k=4).hits
    assert [hit.group for hit in hits] == ["invoice"] * 4
    assert office[0].similar(sketch, k=4).hits == hits


def test_chosen_regions_count_alone(office, tmp_path):
    archive, root = office
    with Image.open(root / "book/book0.png") as page, Image.open(root / "invoice/invoice2.png") as invoice:
        page.paste(invoice.crop((0, 0, 637, 206)))
        page.save(tmp_path / "mixed.png")
    whole, top = (
        archive.similar(tmp_path / "mixed.png", k=1, boxes=b).hits[0] for b in ([], [(0, 0, 637, 206)])
    )
    assert (whole.document, top.document) == (
        str(root / "book/book0.png"),
        str(root / "invoice/invoice2.png"),
    )
    assert archive.similar(tmp_path / "mixed.png", boxes=[(0, 0, 5, 5)]).hits == ()


@pytest.mark.parametrize(
    "text",
    ["{", "[]", '{"regions": []}', '{"regions": [{"box": [1, 2, 3]}]}',
     '{"regions": [{"box": [0, 0, 90, 90]}]}',
     '{"regions": [{"box": [0, 0, 1, NaN]}]}', '{"regions": [{"box": [0, 0, 1, 1], "type": "logo"}]}'],
)  # fmt: skip
def test_a_bad_sketch_is_named_and_the_other_queries_go_on(office, cli, tmp_path, text):
    (tmp_path / "bad.json").write_text(text)
    run = cli("similar", tmp_path / "bad.json", "book0.png", "--archive", office[0].name)
    assert run.status == 3 and "bad.json: " in run.stderr and "book0.png" in run.stdout


def test_given_regions_are_stored_and_follow_their_file(archive, tmp_path):
    page = write(tmp_path / "page.png", "book", 0)
    for boxes in [[0.1, 0.1, 0.9, 0.3], [0.1, 0.5, 0.9, 0.9]], [[0.2, 0.1, 0.8, 0.3], [0.2, 0.6, 0.8, 0.9]]:
        page.with_suffix(".xml").write_text(gedi(np.array(boxes), [1, 0]))
        archive.ingest(page, kind="layout", regions=tmp_path, workers=1)
        stored = archive.cypher(REGIONS)
        assert np.array([row["box"] for row in stored]) == pytest.approx(np.array(boxes), abs=0.003)
        assert [(row["text"], row["below"]) for row in stored] == [(1, [1]), (0, [0])]
    page.unlink()
    archive.cypher(
        "MATCH (:Page {archive: $archive})-->(:Layout)-->(r:Region {text: 1}) DETACH DELETE r", write=True
    )
    archive.cypher("MATCH (d:Document {archive: $archive}) SET d.extraction = -1", write=True)
    archive.check()
    assert archive.cypher(REGIONS) == stored


def test_groups_and_medians_follow_the_pages(archive, database, tmp_path, cli):
    nodes = count_nodes(database)
    pages = [
        write(tmp_path / kind / f"{kind}{n}.png", kind, n) for kind in ("book", "invoice") for n in range(3)
    ]
    run = cli(
        "ingest",
        tmp_path,
        "--kind",
        "layout",
        "--regions",
        tmp_path,
        "--workers",
        1,
        "--archive",
        archive.name,
    )
    before = {row["name"]: row for row in archive.cypher(GROUPS)}
    assert run.status == 0 and sizes(archive) == {"book": 3, "invoice": 3}

    archive.remove(pages[0])
    after = {row["name"]: row for row in archive.cypher(GROUPS)}
    assert after["invoice"] == before["invoice"] and after["book"]["pages"] == 2
    regions = [page.with_suffix(".xml").read_text().count("DL_ZONE") for page in pages[1:3]]
    assert sum(after["book"]["weights"]) == pytest.approx(np.mean(regions), abs=0.01)

    shutil.copytree(tmp_path / "invoice", tmp_path / "copies")
    archive.ingest(tmp_path / "copies", kind="layout", regions=tmp_path / "copies")
    assert sizes(archive) == {"book": 2, "invoice": 3, "copies": 3}
    assert {hit.document for hit in archive.similar(pages[3], k=2).hits} == {
        str(tmp_path / folder / "invoice0.png") for folder in ("invoice", "copies")
    }

    labels = tmp_path / "labels.csv"
    labels.write_text(
        "document,class\r\nbook1.png,=odd\r\ninvoice/invoice1.png,=odd\r\n", encoding="utf-8-sig"
    )
    run = cli("groups", "--labels", labels, "--median", "set", "--format", "csv", "--archive", archive.name)
    assert (
        sizes(archive) == {"=odd": 2, "book": 1, "invoice": 2, "copies": 3} and ",'=odd,label" in run.stdout
    )
    assert {weight for row in archive.cypher(GROUPS) for weight in row["weights"]} == {1}
    assert "no document for" not in run.stderr
    labels.write_text("document,class\nbook1.png,odd\nbook2,odd\nelsewhere.png,odd\n")
    run = cli("groups", "--labels", labels, "--archive", archive.name)
    assert run.status == 0 and "no document for 2 of the rows, such as book2." in " ".join(run.stderr.split())
    labels.write_text("elsewhere.png,odd\n")
    with pytest.raises(InputError, match="no row names a document"):
        archive.regroup(labels=labels)

    archive.regroup(folders=False)
    assert sizes(archive) == {"cluster-1": 3, "cluster-2": 2}
    archive.drop()
    assert count_nodes(database) == nodes


def test_drawings_get_layouts_when_first_searched_and_newcomers_join_a_cluster(
    archive, office, tmp_path, monkeypatch
):
    monkeypatch.setattr(index, "ALWAYS_AFRESH", 0)

    def draw(name, boxes):
        Image.fromarray(printed(np.array(boxes), [0, 0], np.random.default_rng(int(name)))).save(
            tmp_path / f"{name}.png"
        )

    stacked, abreast = (
        [[0.1, 0.1, 0.9, 0.4], [0.1, 0.6, 0.9, 0.9]],
        [[0.1, 0.1, 0.4, 0.9], [0.6, 0.1, 0.9, 0.9]],
    )
    for name, boxes in {"1": stacked, "2": stacked, "3": abreast, "4": abreast}.items():
        draw(name, boxes)
    archive.ingest(tmp_path, workers=1)
    assert archive.cypher(REGIONS) == []
    found = archive.similar(tmp_path / "3.png", k=50)
    assert [hit.document for hit in found.hits[:2]] == [str(tmp_path / "3.png"), str(tmp_path / "4.png")]
    assert len(found.hits) == 4  # and none of the other archive's
    draw("5", abreast)
    archive.ingest(tmp_path, workers=1)
    assert sizes(archive) == {"cluster-1": 2, "cluster-2": 3}
