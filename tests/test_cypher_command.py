import io
import json
import signal
import subprocess
import sys

import pytest

CREATE = "CREATE p = (a:Memo {of: $archive, ink: $ink})<-[:CITES {n: 1}]-(:Memo {of: $archive}) RETURN p"
PATH = "MATCH p = (a:Memo {of: $archive})<-[r]-() RETURN p, a, r"


@pytest.fixture
def cypher(cli, archive):
    yield lambda *arguments: cli("cypher", *arguments, "--archive", archive.name)
    archive.cypher("MATCH (m:Memo {of: $archive}) DETACH DELETE m", write=True)


@pytest.mark.parametrize(
    "statement",
    ["CREATE (:Memo {of: $archive})", "CALL () { CREATE (:Memo {of: $archive}) } IN TRANSACTIONS"],
)
def test_changes_need_write(cypher, statement):
    refused = cypher(statement)
    assert refused.status == 1
    assert "--write" in refused.stderr
    assert "nodes created: 1" in cypher(statement, "--write").stderr
    assert cypher("MATCH (m:Memo {of: $archive}) RETURN count(m) AS n", "--format", "json").json() == [
        {"n": 1}
    ]


def test_graphs_read_like_cypher_in_a_table_and_are_whole_in_json(cypher, archive):
    archive.cypher(CREATE, {"ink": b"abc"}, write=True)
    of = f'of: "{archive.name}"'
    assert f"(:Memo {{ink: <3 bytes>, {of}}})<-[:CITES {{n: 1}}]-(:Memo {{{of}}})" in cypher(PATH).stdout

    [row] = cypher(PATH, "--format", "json").json()
    assert row["a"]["labels"] == ["Memo"]
    assert row["a"]["properties"] == {"ink": "YWJj", "of": archive.name}
    assert row["r"]["end"] == row["a"]["id"]
    assert row["p"]["relationships"] == [row["r"]]


def test_json_is_strict_for_every_type(cypher):
    statement = "RETURN [0.0 / 0, 1.0 / 0] AS odd, date('2020-02-03') AS day, point({x: 1, y: 2}) AS at"
    assert cypher(statement, "--format", "json").json() == [
        {"odd": [None, None], "day": "2020-02-03", "at": {"srid": 7203, "coordinates": [1, 2]}}
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        ('"3"', "3"),
        ("[1, true]", [1, True]),
        ("007", "007"),
        ("NaN", "NaN"),
        ("a='}) //", "a='}) //"),
    ],
)
def test_parameters_are_json_or_else_text(cypher, text, value):
    assert cypher("RETURN $v AS v", "--param", f"v={text}", "--format", "json").json() == [{"v": value}]


def test_a_statement_saved_on_windows_can_be_piped_in(cypher, monkeypatch):
    saved = "// greeting\r\nRETURN 'Grüß' AS word;\r\n".encode("utf-8-sig")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert json.loads(cypher("--format", "json").stdout) == [{"word": "Grüß"}]


def test_an_empty_answer_keeps_its_header_and_points_out_a_misspelling(cypher):
    run = cypher("MATCH (p:Paeg) RETURN p AS page", "--format", "csv")
    assert (run.status, run.stdout) == (0, "page\r\n")
    assert "Paeg" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["RETRUN 1"], 1, "RETRUN"),
        (["RETURN $n", "--param", "n"], 2, "NAME=VALUE"),
        (["RETURN $n", "--param", f"n={2**70}"], 1, "64-bit"),
        (
            ["UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b)", "--timeout", "0.1"],
            1,
            "--timeout",
        ),
    ],
)
def test_mistakes_are_explained(cypher, arguments, status, message):
    run = cypher(*arguments)
    assert (run.status, run.stdout) == (status, "")
    assert message in run.stderr


@pytest.mark.parametrize("options", [[], ["--write"]])
def test_ctrl_c_stops_a_statement_that_would_never_end(archive, options):
    endless = (
        f"UNWIND range(1, 9999999) AS a UNWIND range(1, 9999999) AS b RETURN sum(a % b) // {archive.name}"
    )
    running = "SHOW TRANSACTIONS WHERE currentQuery ENDS WITH $archive"
    # A shell starts background jobs with Ctrl-C ignored, and Python would leave it so.
    start = (
        "import signal, inkgraph.cli as c; signal.signal(signal.SIGINT, signal.default_int_handler); c.main()"
    )
    process = subprocess.Popen([sys.executable, "-c", start, "cypher", endless, "--timeout", "120", *options])
    while not archive.cypher(running):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(timeout=0.1)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=100) == 130
