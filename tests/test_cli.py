import subprocess
import sys

import pytest
from typer.main import get_command

from inkgraph.cli import app


def commands(command, *path):
    yield path
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, *path, name)


@pytest.mark.parametrize("path", list(commands(get_command(app))), ids=" ".join)
def test_every_help_has_an_example(cli, path):
    run = cli(*path, "--help")
    assert run.status == 0
    assert " ".join(["inkgraph", *path]) in " ".join(run.stdout.partition("Example")[2].split())


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "inkgraph", "--help"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "neo4j", "numba", "PIL", "cv2", "rich"}
