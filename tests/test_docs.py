"""The examples in README.md and docs/, run as written in a folder of generated drawings.

test_schema_doc.py has those of schema.md.
"""

import io
import json
import re
import shlex
import shutil
import sys
import tomllib
from contextlib import chdir, suppress
from pathlib import Path

import pytest
import requests
from test_cli import COMMANDS, parse
from workbench import serving
from workspace import furnish

from inkgraph import Archive, InkgraphError

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
NOT_PROGRAMS = {"", "text", "json", "mermaid", "cypher"}

# These need a fixed port, a cluster or the server to themselves, so they are only parsed here.
# test_web_service.py, test_ingest.py and test_server.py run them.
ONLY_PARSED = {"serve", "--scheduler", "db"}


def blocks(page):
    return [(language, code) for language, code in BLOCK.findall(PAGES[page]) if language not in NOT_PROGRAMS]


@pytest.fixture(scope="module")
def furnished(database, tmp_path_factory):
    furnish(folder := tmp_path_factory.mktemp("docs"))
    yield folder
    for name in ("default", "demo"):
        with Archive(name) as archive, suppress(InkgraphError):
            archive.drop()


@pytest.fixture
def workspace(furnished):
    """The working directory, with `plans/` in the default archive. What a page adds is taken away again."""
    before = set(furnished.iterdir())
    with chdir(furnished), Archive() as archive:
        assert not archive.ingest("plans", workers=1).failed
        yield
        paths = [each.path for each in archive.documents()]
        if added := [path for path in paths if not Path(path).is_relative_to(Path("plans").resolve())]:
            archive.remove(added)
    for path in set(furnished.iterdir()) - before:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)))
def test_the_examples_work(page, workspace, cli, monkeypatch):
    names = {}
    for language, code in blocks(page):
        assert language in ("sh", "python")
        if language == "python":
            exec(compile(code, page, "exec"), names)
            assert all(names.get(answer, True) for answer in ("hits", "changes", "pairs", "symbols")), code
        else:
            for line in code.replace("\\\n", "").splitlines():
                shell(shlex.split(line, comments=True), cli, monkeypatch)
    with Archive() as archive:  # Cypher comes last, for it reads what the page's examples have stored.
        values = {"page_id": archive.pages("plan.pdf")[0].id, "strokes": [0, 1]}
        for language, statement in BLOCK.findall(PAGES[page]):
            assert language != "cypher" or archive.cypher(statement, values), statement


def shell(words, cli, monkeypatch):
    """Run inkgraph and curl. Of other programs, check that what they are given exists."""
    match words:
        case ["inkgraph", *arguments] if ONLY_PARSED & set(arguments):
            parse(arguments)
        case ["inkgraph", *arguments, "<", file]:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(file).read_bytes())))
            shell(["inkgraph", *arguments], cli, monkeypatch)
        case ["inkgraph", *arguments]:
            run = cli(*arguments)
            assert run.status == 0 and "No match" not in run.stderr, (words, run.stderr)
        case ["curl", address, "--json", body]:
            with serving("default") as (url, _):
                answer = requests.post(address.replace("localhost:8765", url), json=json.loads(body))
            assert answer.ok and answer.json()["results"], answer.text
        case ["docker", "compose", "-f", file, "run", "--rm", "inkgraph", *arguments]:
            assert (ROOT / file).is_file()
            parse(arguments)
        case ["python", script, *arguments]:
            source = (ROOT / script).read_text("utf-8")
            assert all(f'"{word}"' in source for word in arguments if word.startswith("--")), words
        case ["make", target]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        case ["pip" | "pipx", "install", requirement]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
            assert set(re.findall(r"[\[,](\w+)", requirement)) <= extras.keys()
        case [] | ["export", *_]:
            pass
        case _:
            pytest.fail(f"Nothing checks this example: {shlex.join(words)}")


@pytest.mark.parametrize("page", PAGES)
def test_no_example_is_outside_a_block_that_is_run(page):
    unrun = BLOCK.sub(lambda block: block[2] if block[1] in ("", "text") else "", PAGES[page])
    assert not re.findall(r"^ {4,}(?:inkgraph|python|curl|pip) .*", unrun, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        assert (folder / file).exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[Path(file).name or page], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("path", [path for path in COMMANDS if path], ids=" ".join)
def test_every_command_and_option_is_in_the_docs(path):
    """commands.md names each command's page. Its options are there, or among the shared ones."""
    row = re.search(rf"^\|.*`{path[0]}`.*\| \[.*\]\((\w+\.md)?.*\) \|$", PAGES["commands.md"], re.MULTILINE)
    assert row, "commands.md has no row for it"
    page = PAGES[row[1] or "commands.md"]
    assert " ".join(["inkgraph", *path]) in page
    words = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", page + PAGES["commands.md"]))
    options = [each.opts + each.secondary_opts for each in COMMANDS[path].params if each.opts[0][0] == "-"]
    assert not [names for names in options if words.isdisjoint(names)]
