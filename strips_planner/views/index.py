"""The index of a folder of reports."""

from pathlib import Path

from strips_planner.files.outputs import FileType, Output, numbered
from strips_planner.model.errors import InputError
from strips_planner.views.report import page, summary_of
from strips_planner.views.report_data import Json

_INDEX = FileType("an index of reports", rb'(?s)<!doctype html>.*name="strips-planner-index"')


class Index:
    """`index.html`, which lists every report beside it. Someone else's file keeps that name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, Json | None] = {}

    def write(self) -> None:
        known, self._known = self._known, {}
        for file in self._folder.iterdir():
            if (about := known.get(file.name)) is None or about.get("status") == "unfinished":
                about = summary_of(file) if _may_be_report(file) else None
            self._known[file.name] = about
        rows = [about | {"file": name} for name, about in self._known.items() if about]
        rows.sort(key=lambda row: (str(row.get("date")), row["file"]), reverse=True)
        self._output().write(page("index.html", ("dom", "index"), rows))

    def _output(self) -> Output:
        names = numbered(self._folder / "index.html")
        while True:
            name = next(names)
            try:
                return Output(name, _INDEX)
            except InputError:
                if not name.exists():
                    raise


def _may_be_report(file: Path) -> bool:
    return file.suffix.lower() in (".html", ".htm", "") and file.is_file()
