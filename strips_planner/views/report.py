"""The run report: one HTML page with its data, style and script inside it."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from html import escape, unescape
from importlib.resources import files
from pathlib import Path
from string import Template

from strips_planner.views.recording import Recording
from strips_planner.views.report_data import Json, report_data, summary
from strips_planner.views.text import printable

_SCRIPTS = "dom", "replay", "timeline", "values", "order", "triangle", "lists", "main"
_SUMMARY = re.compile(r'<meta name="strips-planner-run" content="([^"]+)">')
_BRIEF = 300  # characters of a goal or a message in a summary
_HEAD = 16_384  # bytes, within which a summary ends


def report(recording: Recording, disturbances: Sequence[tuple[float, str]] = ()) -> str:
    about = {k: _brief(v) if isinstance(v, str) else v for k, v in summary(recording).items()}
    title = f"{about['goal']} · {about['status']} · {recording.date:%Y-%m-%d %H:%M}"
    data = report_data(recording, disturbances)
    fields = {"title": title, "summary": json.dumps(about), "connect": "'none'"}
    return page("report.html", _SCRIPTS, data, **fields)


def live_page() -> str:
    """The same page with no run in it. It asks its server for one, again and again."""
    fields = {"title": "Live", "summary": "", "connect": "'self'"}
    return page("report.html", (*_SCRIPTS, "live"), None, **fields)


def summary_of(file: Path) -> Json | None:
    """What a report says of itself in its head. Any other file says nothing."""
    try:
        with file.open("rb") as stream:
            found = _SUMMARY.search(stream.read(_HEAD).decode(errors="replace"))
        about = json.loads(unescape(found[1])) if found else None
    except (OSError, ValueError):
        return None
    return about if isinstance(about, dict) else None


def page(template: str, scripts: Sequence[str], data: object, **texts: str) -> str:
    """A page. Users' names reach it only escaped or as JSON, which its script writes as text."""
    script = "\n".join(_read(f"{name}.js") for name in scripts)
    return Template(_read(template)).substitute(
        {name: escape(text) for name, text in texts.items()},
        style=_read("report.css"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _brief(text: str) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= _BRIEF else f"{text[: _BRIEF - 1]}…"


@cache
def _read(name: str) -> str:
    return (files("strips_planner.views") / "page" / name).read_text("utf-8")
