"""The live page: the report's own page, fed by a read-only web server as the run goes."""

import json
import math
import socket
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address
from socketserver import TCPServer, ThreadingMixIn
from threading import BoundedSemaphore, Condition, Lock, Thread
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

from strips_planner.execution.events import Event
from strips_planner.execution.messages import Output
from strips_planner.execution.status import Status
from strips_planner.model.errors import InputError
from strips_planner.model.facts import show
from strips_planner.model.numbers import Values
from strips_planner.views.causes import Causes
from strips_planner.views.pacing import next_turn
from strips_planner.views.recording import Recorder, Recording
from strips_planner.views.report import live_page
from strips_planner.views.report_data import Json, report_data
from strips_planner.views.status import status_dict

_EVENTS = 50  # the latest ones, of whichever goal
_VALUES = 200
_READERS = 32  # connections at a time: any more are closed at once
_PATIENCE = 5.0  # seconds for the monitor's next snapshot, and for a browser to send or to read


class _Snapshot(NamedTuple):
    time: float
    status: Status
    faults: Sequence[str]
    performers: Sequence[str]
    events: Sequence[tuple[float, Event]]
    values: Values
    recording: Recording | None


class LivePage:
    """The server. The monitor's thread only hands over snapshots, and never waits for a reader."""

    def __init__(self, host: str, port: int) -> None:
        self.wanted = False
        """Whether a browser waits for the next `show`."""
        self._events: deque[tuple[float, Event]] = deque(maxlen=_EVENTS)
        self._ended: Recording | None = None
        self._snapshot: _Snapshot | None = None
        self._shown, self._making = Condition(), Lock()
        self._made: object = None
        self._version, self._run, self._next_run = "", "null", -math.inf
        try:
            self._server = _Server(host, port, self)
        except (OSError, OverflowError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"the live page cannot listen on {host}:{port}: {cause}") from None
        Thread(target=self._server.serve_forever, daemon=True).start()
        self.url = (
            f"http://{f'[{host}]' if ':' in host else host}:{self._server.server_address[1]}/"
        )

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def note(self, outputs: Iterable[Output], ended: Sequence[Recording]) -> None:
        """Take one decision's outputs, and the recordings of the goals that it ended."""
        self._events += [(time.time(), each) for each in outputs if isinstance(each, Event)]
        self._ended = ended[-1] if ended else self._ended

    def show(self, now: float, status: Status, faults: Sequence[str], recorder: Recorder) -> None:
        foremost, names = recorder.foremost(), [each.name for each in recorder.settings.performers]
        run = (
            list(self._events),
            recorder.world.values,
            foremost.snapshot() if foremost else self._ended,
        )
        with self._shown:
            self._snapshot, self.wanted = _Snapshot(now, status, faults, names, *run), False
            self._shown.notify_all()

    def feed(self, seen: str) -> str | None:
        """The next snapshot as JSON, without the run if its version is `seen`. None if late."""
        with self._shown:
            before, self.wanted = self._snapshot, True
            self._shown.wait_for(lambda: self._snapshot is not before, _PATIENCE)
            if (snapshot := self._snapshot) is before or snapshot is None:
                return None
        with self._making:
            self._make_run(snapshot.recording)
            version, run = self._version, self._run
        now = json.dumps(_present(snapshot) | {"version": version})
        return f'{{"now":{now},"run":{"null" if seen == version else run}}}'

    def _make_run(self, recording: Recording | None) -> None:
        if recording is None or (began := time.monotonic()) < self._next_run:
            return
        curves = [curve[-1:] for curve in recording.curves.observed.values()]
        if (made := (recording.goal_id, len(recording.moments), curves)) != self._made:
            data = report_data(recording, ()) | {"start": recording.moments[0].time}
            self._made, self._version, self._run = made, uuid4().hex, json.dumps(data)
            self._next_run = next_turn(began)


def _present(snapshot: _Snapshot) -> Json:
    causes = Causes()
    return status_dict(snapshot.status, {}) | {
        "time": snapshot.time,
        "faults": snapshot.faults,
        "performers": snapshot.performers,
        "events": [e.to_dict() | {"at": at, "cause": causes.of(e)} for at, e in snapshot.events],
        "values": [(show(term), n) for term, n in sorted(snapshot.values.items())[:_VALUES]],
        "moreValues": max(len(snapshot.values) - _VALUES, 0),
    }


class _Server(ThreadingMixIn, HTTPServer):
    daemon_threads = True

    def __init__(self, host: str, port: int, page: LivePage) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        if not host:
            raise OSError("'page_host' is empty")
        self._room = BoundedSemaphore(_READERS)
        super().__init__((host, port), partial(_Reader, page, {"localhost", host.lower()}))

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer would look its own name up, which can hang

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._room.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with suppress(OSError):  # the browser has gone
                super().finish_request(request, client_address)
        finally:
            self._room.release()


class _Reader(BaseHTTPRequestHandler):
    """One request. Only GET is served."""

    timeout = _PATIENCE

    def __init__(self, page: LivePage, names: set[str], *arguments: Any) -> None:
        self._page, self._names = page, names
        super().__init__(*arguments)

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if not self._is_addressed_to_us():
            self.send_error(HTTPStatus.FORBIDDEN, "Use an IP address, or the name in page_host")
        elif path == "/":
            self._send("text/html", live_page())
        elif path != "/feed":
            self.send_error(HTTPStatus.NOT_FOUND)
        elif feed := self._page.feed(parse_qs(query).get("seen", [""])[0]):
            self._send("application/json", feed)
        else:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, "The monitor is not active")

    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests out of the monitor's log."""

    def _is_addressed_to_us(self) -> bool:
        """Any web site can point its own name at this address, and would then read the page."""
        try:
            name = urlsplit(f"//{self.headers.get('Host', '')}").hostname or ""
            return name in self._names or bool(ip_address(name))
        except ValueError:
            return False

    def _send(self, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
