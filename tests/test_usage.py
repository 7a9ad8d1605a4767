"""Arguments that make no sense are refused alike, before the archive or any file is looked at."""

import pytest
from PIL import Image

from inkgraph import Archive, Crop, InputError, Limits, UsageError
from inkgraph.jobs.examples import named
from inkgraph.types.discovery import Settings

MISTAKES = {
    "printable characters": lambda archive: Archive(""),
    "kind is 'plan'": lambda archive: archive.ingest("a.png", kind="plan"),
    "workers": lambda archive: archive.ingest("a.png", workers=-1),
    "k is 0": lambda archive: archive.query("a.png", k=0),
    "k is -1": lambda archive: archive.words("a.png", k=-1),
    "k is -2": lambda archive: archive.similar("a.png", k=-2),
    "k is -3": lambda archive: archive.library.preview(["a.png"], k=-3),
    "method is 'magic'": lambda archive: archive.query("a.png", method="magic"),
    "ignore text": lambda archive: archive.query("a.png", method="ilp", ignore_text=True),
    "no page 0": lambda archive: Limits(pages=[0, 1]),
    "No example": lambda archive: archive.count([]),
    "kind is 'tree'": lambda archive: archive.graph("a.png", kind="tree"),
    "kind is 'bush'": lambda archive: archive.word_graphs("a.png", kind="bush"),
    "not one of layout, content": lambda archive: archive.similar("a.png", "colour"),
    "search by layout": lambda archive: archive.similar("a.png", "content", boxes=[(0, 0, 1, 1)]),
    "median is 'mode'": lambda archive: archive.regroup(median="mode"),
    "least score": lambda archive: archive.duplicates(80),
    "over union": lambda archive: archive.evaluate("truth.csv", "a.png", iou=50),
    "least must": lambda archive: archive.discover(Settings(least=1)),
    "verdict is 'maybe'": lambda archive: archive.library.decide("a", Crop("a", 1, (0, 0, 1, 1)), "maybe"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_bad_argument_is_a_usage_error(archive, message):
    with pytest.raises(UsageError, match=message):
        MISTAKES[message](archive)


def test_a_legend_may_hold_what_systems_leave_in_folders(tmp_path):
    for name in "pump.png", "@eaDir/pump.png/thumb.png", "__MACOSX/._pump.png", "._pump.png":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (1, 1)).save(tmp_path / name)
    assert named(tmp_path, legend=True) == {"pump": [tmp_path / "pump.png"]}


@pytest.mark.parametrize("legend", [False, True])
def test_an_empty_name_is_not_the_working_directory(legend):
    with pytest.raises(InputError, match="the path is empty"):
        named("", legend)
