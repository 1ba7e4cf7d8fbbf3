from dataclasses import dataclass, field
from pathlib import Path

import pytest

from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.errors import InputError


@dataclass(frozen=True)
class Shelf:
    names: tuple[Name, ...]
    height: float = 1.0
    locked: bool = False
    model: Path | None = None
    counts: dict[Name, int] = field(default_factory=dict)


def read(tmp_path, text):
    (tmp_path / "shelf.yaml").write_bytes(text.encode())
    return read_settings(tmp_path / "shelf.yaml", Shelf)


def test_names_stay_names_whatever_yaml_would_make_of_them(tmp_path):
    shelf = read(tmp_path, "names: [on, No, 1, 010, null]\ncounts: {on: 3, 1: 010}")
    assert shelf == Shelf(("on", "no", "1", "010", "null"), counts={"on": 3, "1": 10})


def test_no_break_spaces_from_a_web_page_are_spaces(tmp_path):
    assert read(tmp_path, "names:\xa0[a]\ncounts:\n\xa0\xa0a: 1") == Shelf(("a",), counts={"a": 1})


def test_a_windows_file_reads_the_same_and_paths_are_relative_to_it(tmp_path):
    shelf = read(tmp_path, "\ufeffNames: [a]\r\nheight: 1e-3\r\nlocked: Yes\r\nmodel: m.urdf\r\n")
    assert shelf == Shelf(("a",), 0.001, True, tmp_path / "m.urdf")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("names: []\nhieght: 2", r":2:1: unknown key 'hieght'; did you mean 'height'"),
        ("names: []\nnames: [a]", r":2:1: 'names' is given twice"),
        ("height: 2", r"the key 'names' is missing"),
        ("names: []\nheight: 1,5", r":2:9: expected a number, found '1,5'"),
        ("names: []\nheight: nan", r"expected a number"),
        ("names: a", r"expected a list"),
        ("names: []\ncounts:\n\ta: 1", r":3:1: .*indent with spaces"),
        ("", r"the file is empty"),
        ("[" * 5000, r"nested too deeply"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
