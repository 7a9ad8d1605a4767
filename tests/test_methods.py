"""Each of the published matchers, from the command line to the strokes in Neo4j."""

from uuid import uuid4

import numpy as np
import pytest
from PIL import Image

from inkgraph.archive import Archive
from inkgraph.errors import InkgraphError
from inkgraph.matching.methods import Method, ilp, product_graph, verifier
from inkgraph.synthetic import SYMBOLS, Drawing, Pose, example
from inkgraph.types.requests import Limits

WANTED = "bed"
OTHER_NAMES = "sofa", "hob", "pump"
POSES = [Pose(150, 150), Pose(420, 160, angle=35, scale=1.3), Pose(700, 150, angle=200, mirrored=True)]
STROKES = """
MATCH (:Page {archive: $archive, id: $page})-[:HAS_STROKE]->(s) WHERE s.row IN $rows
RETURN s.row AS row, [s.x, s.y] AS middle
"""
BUCKETS = "MATCH (b:PathBucket {archive: $archive}) RETURN count(b) AS n, sum(COUNT { (b)<--() }) AS links"


def sheet(path, poses=POSES):
    """The wanted symbol in each pose, above three others. Returns the true boxes."""
    drawing = Drawing(850, 560)
    for place, name in enumerate(OTHER_NAMES):
        drawing.plant(SYMBOLS[name], Pose(150 + 270 * place, 420, angle=20 * place))
    boxes = [drawing.plant(SYMBOLS[WANTED], pose).box for pose in poses]
    Image.fromarray(drawing.pixels).save(path)
    return boxes


@pytest.fixture(scope="module")
def plan(database, tmp_path_factory):
    """An archive of one sheet, the example's file, and the true boxes."""
    folder = tmp_path_factory.mktemp("methods")
    boxes = sheet(folder / "plan.png")
    Image.fromarray(example(SYMBOLS[WANTED])).save(folder / "wanted.png")
    with Archive(f"test-{uuid4().hex}") as archive:
        archive.ingest(folder / "plan.png", workers=1)
        yield archive, folder / "wanted.png", boxes
        archive.drop()


@pytest.fixture(autouse=True)
def patient_solvers(monkeypatch):
    """Their limits are in clock time, which a busy machine would use up."""
    for module in ilp, product_graph:
        monkeypatch.setattr(module, "SECONDS", 600)


@pytest.mark.parametrize("method", Method)
def test_every_pose_is_found_and_explained(method, plan, cli):
    archive, file, boxes = plan
    options = "--archive", archive.name, "--method", method, "--explain", "--all", "--format", "json"
    answer = cli("query", file, *options).json()
    hits = sorted(answer["results"], key=lambda hit: hit["box"])
    assert answer["complete"]
    assert np.array([hit["box"] for hit in hits]) == pytest.approx(np.array(boxes), abs=5)
    for hit, pose in zip(hits, POSES, strict=True):
        assert hit["mirrored"] == pose.mirrored
        assert abs((hit["angle"] - pose.angle + 180) % 360 - 180) < 3
        assert hit["scale"] == pytest.approx(pose.scale, rel=0.05)
        stored = {
            r["row"]: r["middle"]
            for r in archive.cypher(STROKES, {"page": hit["page_id"], "rows": hit["strokes"]})
        }
        assert sorted(stored) == hit["strokes"] and len(hit["pairs"]) > 1
        for pair in hit["pairs"]:
            middles = np.reshape(pair["segments"], (-1, 2, 2)).mean(axis=1)
            assert middles == pytest.approx(np.array([stored[row] for row in pair["strokes"]]), abs=0.2)
        strokes = {tuple(segment) for pair in hit["pairs"] for segment in pair["segments"]}
        assert length(list(strokes)) == pytest.approx(length(hit["example"]), rel=0.2)


def length(segments):
    x0, y0, x1, y1 = np.transpose(segments)
    return np.hypot(x1 - x0, y1 - y0).sum()


def test_explain_draws_each_hit_and_lists_its_strokes(plan, cli, tmp_path):
    archive, file, _ = plan
    run = cli(
        "query",
        file,
        "--archive",
        archive.name,
        "-k",
        2,
        "--explain",
        "--images",
        tmp_path,
        "--format",
        "csv",
    )
    assert run.stdout.splitlines()[0].endswith("page_id,strokes")
    pictures = sorted(tmp_path.glob("explain-*"))
    assert [path.name for path in pictures] == ["explain-001-wanted-0001.png", "explain-001-wanted-0002.png"]
    left, right = np.hsplit(np.asarray(Image.open(pictures[0])), 2)
    assert all(np.count_nonzero(np.ptp(half, axis=2) > 80) > 2000 for half in (left, right))


@pytest.mark.parametrize("method", ["paths", "dual-walks"])
def test_limits_hold(method, plan):
    archive, file, _ = plan
    (hit,) = archive.query(file, k=None, method=method, limits=Limits(scale=(1.2, 1.5))).hits
    assert hit.angle == pytest.approx(35, abs=3)


@pytest.mark.parametrize(
    ("module", "limit", "value"), [(ilp, "SECONDS", 1e-7), (verifier, "MOST_STROKES", 3)]
)
def test_a_limit_makes_the_result_incomplete(module, limit, value, plan, monkeypatch, caplog):
    archive, file, _ = plan
    monkeypatch.setattr(module, limit, value)
    assert not archive.query(file, k=None, method="ilp").complete
    assert "ran out of time or met too many strokes" in caplog.text


def test_wrong_options_are_refused(plan, cli):
    archive, file, _ = plan
    assert cli("query", file, "--method", "magic").status == 2
    with pytest.raises(InkgraphError, match="not one of default, paths"):
        archive.query(file, method="magic")
    with pytest.raises(InkgraphError, match="Only the default method"):
        archive.query(file, method="regions", ignore_text=True)
    with pytest.raises(InkgraphError, match="counter-examples"):
        archive.query(file, method="regions", unlike=file)


def test_path_buckets_follow_the_archive(archive, plan, tmp_path):
    def found():
        return len(archive.query(plan[1], k=None, method="paths").hits)

    sheet(tmp_path / "a.png")
    sheet(tmp_path / "b.png", POSES[:1])
    archive.ingest(tmp_path, workers=1)
    assert archive.cypher(BUCKETS)[0]["n"] == 0
    assert found() == 4
    whole = archive.cypher(BUCKETS)[0]
    assert whole["links"] > whole["n"] > 0

    archive.cypher("MATCH (b:PathBucket {archive: $archive}) WITH b LIMIT 20 DETACH DELETE b", write=True)
    assert found() == 4
    assert archive.cypher(BUCKETS)[0] == whole

    archive.remove(tmp_path / "a.png")
    left = archive.cypher(BUCKETS)[0]
    assert 0 < left["n"] == left["links"] < whole["n"]
    assert found() == 1
    archive.drop()
    assert archive.cypher(BUCKETS)[0]["n"] == 0
