import csv
import io
import os
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from inkgraph.commands.options import Format
from inkgraph.commands.output import note, print_rows


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t1", "\r1", " =1+1", "\n=1+1"])
def test_csv_cells_that_a_spreadsheet_would_run_stay_text(capsys, text):
    print_rows([{text: text, "x": -1.5, "name": 'a, "b"'}], Format.CSV)
    assert list(csv.reader(io.StringIO(capsys.readouterr().out, newline=""))) == [
        [f"'{text}", "x", "name"],
        [f"'{text}", "-1.5", 'a, "b"'],
    ]


def test_markup_and_control_characters_are_shown_not_obeyed(capsys):
    name = "[red]plan[/b] :smile: \x1b[2J\u202e.pdf"
    print_rows([{name: name}], Format.TABLE)
    note(name)
    shown = capsys.readouterr()
    assert (shown.out + shown.err).count(r"[red]plan[/b] :smile: \x1b[2J\u202e.pdf") == 3


def test_a_table_keeps_each_row_on_one_line(capsys):
    path = "/plans/first floor" * 20
    print_rows([{"document": path, "page": 7}], Format.TABLE)
    assert capsys.readouterr().out.splitlines()[-1].rsplit(maxsplit=1) == [path, "7"]


def test_columns_line_up_whatever_the_letters(capsys):
    print_rows([{"tag": "図面", "n": 7}, {"tag": "a\nb c", "n": 1200}], Format.TABLE)
    assert capsys.readouterr().out.splitlines() == [
        "tag        n",
        "──────  ────",
        "図面       7",
        r"a\nb c  1200",
    ]


@pytest.mark.parametrize("format", Format)
def test_a_reader_that_leaves_early_does_not_stop_the_command(format):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w", encoding="utf-8") as pipe, redirect_stdout(pipe):
        print_rows([{"n": n} for n in range(5000)], format)
        assert os.path.samestat(os.fstat(writer), Path(os.devnull).stat())
