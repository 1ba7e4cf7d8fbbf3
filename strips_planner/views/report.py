"""The run report: one HTML page with its data, style and script inside it."""

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from strips_planner.views.recording import Recording
from strips_planner.views.report_data import report_data

_SCRIPTS = "dom", "replay", "timeline", "values", "order", "triangle", "lists", "main"


def report(recording: Recording, disturbances: Sequence[tuple[float, str]] = ()) -> str:
    """The page. Users' names reach it only as JSON, and its script writes them only as text."""
    data = json.dumps(report_data(recording, disturbances), separators=(",", ":"))
    script = "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    return Template(_read("report.html")).substitute(
        style=_read("report.css"),
        data=data.replace("<", "\\u003c"),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _read(name: str) -> str:
    return (files("strips_planner.views") / "page" / name).read_text("utf-8")
