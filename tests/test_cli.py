"""What all commands have in common: help, errors, exit statuses and progress."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from queue import Queue

import pytest
from archives import draw
from typer.main import get_command

from inkgraph import Archive
from inkgraph.cli import app
from inkgraph.commands import progress
from inkgraph.commands.startup import COMPILING


def commands(command, *path):
    yield path, command
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, *path, name)


COMMANDS = dict(commands(get_command(app)))


def parse(arguments):
    """Raise unless a command takes these arguments. It is not run."""
    path = max((path for path in COMMANDS if tuple(arguments[: len(path)]) == path), key=len)
    assert not hasattr(COMMANDS[path], "commands"), f"{arguments} names no command"
    COMMANDS[path].make_context(path[-1], arguments[len(path) :])


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_help_has_an_example_and_explains_every_option(cli, path):
    run = cli(*path, "-h")
    assert run.status == 0
    example = shlex.split(re.search(r"Example:(.*?)\n\n", run.stdout, re.DOTALL)[1])
    assert example[: len(path) + 1] == ["inkgraph", *path]
    parse(example[1:])
    assert all(parameter.help for parameter in COMMANDS[path].params)
    assert not re.search(r"\w\.\.\.$", run.stdout, re.MULTILINE), "a command's summary is cut"


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "inkgraph", "query", "--help"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "neo4j", "numba", "PIL", "cv2", "rich"}


def test_the_version_is_printed(cli):
    assert re.fullmatch(r"inkgraph \d+\.\d+\S*\n", cli("--version").stdout)


@pytest.mark.parametrize(
    "line",
    [
        "list --archive ''",
        "ingest '' --prune",
        "query a.png --images ''",
        "query a.png --all -k 3",
        "words a.png --all -k 3",
        "query a.png --ignore-text --method regions",
        "count a.png --images pyproject.toml",
        "count a.png --scale -1,0",
        "count a.png --export a.xlsx",
        "similar a.png --box 1,2,3,nan",
        "diff a.png b.png --pages 0 1",
        "ingest a.png --regions outlines",
        "cypher ' '",
    ],
)
def test_wrong_usage_exits_with_2(cli, database, request, monkeypatch, line):
    monkeypatch.chdir(request.config.rootpath)
    run = cli(*shlex.split(line))
    assert (run.status, run.stdout) == (2, "") and "Error: " in run.stderr


def test_commands_show_places_alike_and_name_the_cause_of_a_failure(cli, archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    archive.ingest(draw(tmp_path / "plans" / "a.png", 0), workers=1)

    def run(line):
        return cli(*shlex.split(line), "--archive", archive.name)

    found = run("query --box a.png:1:40,50,230,250 -k 1").stdout.splitlines()[-1].split()
    assert found[2] == run("list").stdout.splitlines()[-1].split()[0] == str(Path("plans", "a.png"))
    assert run(f"count --box a.png:1:{found[4]} --format json").json()["totals"] == {"box": 1}
    assert run("diff a.png a.png --format csv").stdout.startswith("kind,x0_before,y0_before,")

    no_page = run("count plans/a.png --page 2-9")
    assert no_page.status == 1 and "no page 2: the longest document has 1 page" in no_page.stderr
    assert "Error: plans/a.png: " in run("export a.png -o plans/a.png/graph.gxl").stderr


def test_arguments_are_utf8_in_every_locale():
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    run = subprocess.run([sys.executable, "-m", "inkgraph", "план"], capture_output=True, env=ascii_locale)
    assert run.returncode == 2 and "'план'" in run.stderr.decode()


def test_a_fault_gives_a_traceback_only_on_request(cli, database, monkeypatch):
    monkeypatch.setattr(Archive, "documents", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli("list")
    monkeypatch.delenv("INKGRAPH_TRACEBACK")
    run = cli("list")
    assert run.status == 1 and "ZeroDivisionError" in run.stderr and "INKGRAPH_TRACEBACK" in run.stderr


def test_long_work_reports_to_a_log(monkeypatch):
    lines = Queue()
    monkeypatch.setattr(progress, "note", lines.put)
    monkeypatch.setattr(progress, "LOG_INTERVAL", 0.01)
    with progress.progress("Pages") as update:
        assert re.fullmatch(r"Pages: 0:\d\d:\d\d", lines.get(timeout=60))
        update(3, 1200)
        while not lines.get(timeout=60).startswith("Pages: 3 of 1,200 after 0:"):
            pass


def test_compiling_is_announced_once():
    script = (
        "from inkgraph.commands.startup import CompiledCommand; CompiledCommand('any').prepare()\n"
        "import numba; numba.njit(lambda: 1)(); numba.njit(lambda: 2)()"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
        == f"{COMPILING}\n"
    )
