"""An archive over time: files that are added, changed, moved and deleted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import psutil
import pytest
from archives import contents, count_nodes, draw, statuses
from PIL import Image

from inkgraph import InputError


def names(archive):
    return [Path(document.path).name for document in archive.documents()]


def test_a_folder_as_users_keep_it(archive, cli, tmp_path):
    folder = tmp_path / "drive"
    draw(folder / "Plan 'A' \"1\" $x.PNG", 1)
    draw(folder / "図面" / "scan.TiFf", 2, 3)
    Image.new("L", (200, 100), 255).save(folder / "blank.png")
    whole = draw(folder / ".cache" / "thumb.png", 4).read_bytes()
    (folder / "truncated.png").write_bytes(whole[: len(whole) // 2])
    (folder / os.fsdecode(b"caf\xe9.png")).write_bytes(whole)
    for name in ("empty.pdf", "._scan.tiff", "notes.txt", "model.dwg"):
        (folder / name).touch()
    (folder / "図面" / "loop").symlink_to(folder)
    (folder / "alias").symlink_to(folder / "図面")
    (folder / "outside").symlink_to(draw(tmp_path / "elsewhere" / "far.png", 5).parent)
    (folder / "dead.png").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.png")

    run = cli("ingest", folder, folder / "図面", "--archive", archive.name)

    assert run.status == 3
    assert f"{folder}/empty.pdf: the file is empty" in run.stderr
    assert "save it as DXF" in run.stdout
    expected = {
        "unchanged": ["Plan 'A' \"1\" $x.PNG", "図面/scan.TiFf", "blank.png", "outside/far.png"],
        "failed": ["truncated.png", "empty.pdf", "dead.png", "caf\\xe9.png"],
        "skipped": [".cache", "._scan.tiff", "notes.txt", "model.dwg", "図面/loop", "alias", "pipe.png"],
    }
    assert statuses(archive.ingest(folder), folder) == {p: s for s, paths in expected.items() for p in paths}
    listed = cli("list", "--archive", archive.name, "--format", "json").json()
    assert [row["pages"] for row in listed] == [1, 1, 1, 2]
    assert len(archive.graph("blank.png")) == 0
    assert archive.check().faults == ()


def test_only_new_content_is_extracted(archive, tmp_path, monkeypatch):
    a, b, c = draw(tmp_path / "a.tif", 1, 2), draw(tmp_path / "b.tif", 3), draw(tmp_path / "c.tif", 4)
    draw(tmp_path / "d.tif", 4)
    report = archive.ingest(tmp_path)
    assert statuses(report, tmp_path) == {
        "a.tif": "added",
        "b.tif": "added",
        "c.tif": "added",
        "d.tif": "copied",
    }
    before, pages = contents(archive), {path: archive.pages(path) for path in (a, b, c)}
    assert archive.pages("d.tif") == pages[c]

    monkeypatch.setattr(sys, "executable", None)  # so no worker can start
    a.touch()
    assert len(archive.ingest(tmp_path).paths("unchanged")) == 4
    assert contents(archive) == before

    c.rename(tmp_path / "moved.tif")
    shutil.copy(a, tmp_path / "copy.tif")
    swapped = a.read_bytes(), b.read_bytes()
    b.write_bytes(swapped[0])
    a.write_bytes(swapped[1])
    assert statuses(archive.ingest(tmp_path), tmp_path) == {
        "a.tif": "replaced",
        "b.tif": "replaced",
        "copy.tif": "copied",
        "d.tif": "unchanged",
        "moved.tif": "moved",
    }
    assert [archive.pages(name) for name in names(archive)] == [pages[p] for p in (b, a, a, c, c)]

    archive.remove(b)
    assert archive.pages("copy.tif") == pages[a]
    assert archive.check().faults == ()


def test_a_changed_file_replaces_its_pages_unless_it_is_broken(archive, database, tmp_path):
    path = draw(tmp_path / "a.bmp", 1)
    archive.ingest(path)
    first, nodes, times = contents(archive), count_nodes(database), path.stat()

    draw(path, 2)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # the same size and date, as after `cp -p`
    assert archive.ingest(path).paths("replaced") == [str(path)]
    second = contents(archive)
    assert second != first

    path.write_bytes(b"BM")
    assert list(archive.ingest(path).failed) == [str(path)]
    assert contents(archive) == second

    archive.ingest(draw(path, 1))
    assert (contents(archive), count_nodes(database)) == (first, nodes)


def test_a_misnamed_copy_fails_alone(archive, tmp_path):
    shutil.copy(draw(tmp_path / "a.png", 1), tmp_path / "a.pdf")
    assert statuses(archive.ingest(tmp_path), tmp_path) == {"a.pdf": "failed", "a.png": "added"}


def test_a_file_that_changes_while_it_is_read_is_not_stored(archive, tmp_path):
    path = draw(tmp_path / "a.png", 1)
    report = archive.ingest(path, progress=lambda done, total: not done and draw(path, 2))
    assert "changed while" in report.failed[str(path)]
    assert archive.documents() == []


def test_prune_forgets_deleted_files_but_not_a_drive_that_is_away(archive, tmp_path):
    root, linked = tmp_path / "root", tmp_path / "linked"
    for path in (root / "a.png", root / "old" / "b.png", root / "nas" / "c.png", linked / "d.png"):
        draw(path, 1)
    (root / "link").symlink_to(linked)
    archive.ingest([root, draw(tmp_path / "root2" / "e.png", 1)])
    nas = "MATCH (d:Document {archive: $archive}) WHERE d.path ENDS WITH 'c.png' SET d.mount = $mount"
    archive.cypher(nas, {"mount": str(root / "nas")}, write=True)
    for folder in (root / "old", linked, tmp_path / "root2"):
        shutil.rmtree(folder)
    (root / "nas" / "c.png").unlink()

    archive.ingest(root)
    assert len(names(archive)) == 5
    assert statuses(archive.ingest(root, prune=True), root) == {
        "a.png": "unchanged",
        "old/b.png": "pruned",
        "nas/c.png": "kept",
        "link": "skipped",
        "link/d.png": "kept",
    }
    shutil.rmtree(root)
    with pytest.raises(InputError, match="no such file or folder"):
        archive.ingest(root, prune=True)
    root.mkdir()
    assert len(archive.ingest(root, prune=True).paths("kept")) == 3
    assert names(archive) == ["a.png", "d.png", "c.png", "e.png"]


def test_a_plain_script_needs_no_main_guard(archive, tmp_path):
    draw(tmp_path / "a.png", 1)
    script = tmp_path / "script.py"
    script.write_text(
        f"import inkgraph\nprint(inkgraph.Archive({archive.name!r}).ingest('a.png').paths('added'))"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == f"{[str(tmp_path / 'a.png')]}\n", done.stderr


def test_export_list_and_remove(archive, cli, tmp_path, monkeypatch):
    children = psutil.Process().children()
    archive.ingest([draw(tmp_path / "a.tif", 1, 2), draw(tmp_path / "sub" / "b.png", 3)])
    assert set(psutil.Process().children()) <= set(children)
    option = "--archive", archive.name

    for kind in ("attributed", "dual", "hierarchy"):
        graph = archive.graph("a.tif", 2, kind)
        export = "export", "a.tif", "--page", 2, "--graph", kind, *option
        assert nx.utils.graphs_equal(nx.parse_graphml(cli(*export).stdout, int), _with_defaults(graph))
        assert cli(*export, "-o", tmp_path / "out.gxl").status == 0
        gxl = ElementTree.parse(tmp_path / "out.gxl")
        assert [float(x.text) for x in gxl.findall("graph/node/attr[@name='x']/float")] == [
            x for _, x in graph.nodes(data="x")
        ]
        assert [(int(e.get("from")[1:]), int(e.get("to")[1:])) for e in gxl.iter("edge")] == list(graph.edges)

    monkeypatch.chdir(tmp_path)
    assert cli("remove", *option).status == 2
    assert cli("remove", "", *option).status == 2
    assert cli("remove", "sub", "missing.png", *option).status == 1
    assert cli("remove", "sub", *option, "--format", "json").json() == [{"document": f"{tmp_path}/sub/b.png"}]
    assert names(archive) == ["a.tif"]
    assert cli("remove", "--all", *option).status == 0
    assert "no archive named" in cli("list", *option).stderr


def _with_defaults(graph):
    graph.graph.update(node_default={}, edge_default={})
    return graph
