import numpy as np
import pytest

from inkgraph.errors import InputError
from inkgraph.layout.files import read_labels, read_sketch, sketch_layout


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffold/a.png,"Müller, Inc"\r\n,\r\n"b, c.png", "Müller, Inc",,\r\n',
        "old\\a.png;Müller, Inc\nb, c.png;MÜLLER, INC \n",
        "Letters\r\r./old/a.png\tMüller, Inc\ta note\rb, c.png\tMu\u0308ller, Inc",
    ],
)
def test_labels_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    assert read_labels(tmp_path / "labels.csv") == {"old/a.png": "Müller, Inc", "b, c.png": "Müller, Inc"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"bill,a.png\nbill,b.png", "line 2: .* first column"), ("a,b".encode("utf-16"), "UTF-8")],
)
def test_bad_labels_are_refused_with_their_cause(tmp_path, data, cause):
    (tmp_path / "labels.csv").write_bytes(data)
    with pytest.raises(InputError, match=f"labels.csv: .*{cause}"):
        read_labels(tmp_path / "labels.csv")


def test_a_sketch_may_be_in_any_letter_case_and_in_utf_16(tmp_path):
    text = '{"Width": 2, "HEIGHT": 4, "Regions": [{"Type": "Text ", "Box": [0, 0, 1, 1]}]}'
    (tmp_path / "sketch.json").write_text(text, "utf-16")
    plain = sketch_layout({"regions": [{"type": "text", "box": [0, 0, 0.5, 0.25]}]})
    assert np.array_equal(read_sketch(tmp_path / "sketch.json"), plain)
