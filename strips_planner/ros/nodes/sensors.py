"""The `sensors` node: a user's own predicates and functions, from poses and from any topic."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.qos import qos_profile_sensor_data

from strips_planner.files.yaml_reader import read_settings
from strips_planner.model.errors import InputError, within
from strips_planner.model.facts import Fact, show
from strips_planner.perception.declarations import Declarations, Reading
from strips_planner.perception.functions import Functions
from strips_planner.perception.predicates import Predicates
from strips_planner.perception.readings import Readings
from strips_planner.ros.conversions import fields
from strips_planner.ros.conversions.convert import from_stamp, from_text
from strips_planner.ros.managed import LATCHED, Managed
from strips_planner.ros.runtime import config
from strips_planner.ros.runtime.reporter import Reporter

_PERIOD = 0.1  # seconds between reports: less cuts the delay, and costs CPU


class SensorsNode(Managed):
    """One source for each predicate, so that a dead sensor does not hide the others."""

    def load(self) -> None:
        domain = config.domain(self)
        path = self.path("config", "A YAML file with the predicates to sense.")
        self._file = file = read_settings(path, Declarations)
        functions = Functions(Path(path).parent)
        with within(path):
            self._topics = {from_text(text): each for text, each in file.readings.items()}
            if both := file.predicates.keys() & {fact[0] for fact in self._topics}:
                raise InputError(f"'{min(both)}' is among both the predicates and the readings")
            self._predicates = Predicates(file, domain, functions)
            self._readings = Readings(self._topics, domain)
            self._measures = {
                fact: _measure(fact, each, functions, fact[0] in domain.functions)
                for fact, each in self._topics.items()
            }

    def start(self) -> None:
        self._reporters: dict[str, Reporter] = defaultdict(lambda: Reporter(self))
        self._told: set[str] = set()  # since the last tick
        self._sources = None
        if (file := self._file).objects:
            from strips_planner.ros.bridges.pose_sources import PoseSources  # noqa: PLC0415 (needs TF)

            self._sources = PoseSources(self, file, file.frame, self._predicates.update_poses)
        for fact, reading in self._topics.items():
            qos = LATCHED if reading.latched else qos_profile_sensor_data
            kind, measure = self._measures[fact]
            self.create_subscription(kind, reading.topic, partial(self._read, fact, measure), qos)
        self.create_timer(_PERIOD, self._report)

    def tick(self) -> None:
        for name in {*self._file.predicates, *[fact[0] for fact in self._topics]} - self._told:
            source = f"{self.get_name()}/{name}"
            self._reporters[source].announce(source, [name])
        self._told.clear()

    def faults(self) -> list[str]:
        faults = [*self._predicates.faults.values(), *self._readings.faults.values()]
        return faults + (self._sources.faults() if self._sources else [])

    def _read(self, fact: Fact, measure: Callable[[Any], object], message: Any) -> None:
        stamp = from_stamp(message.header.stamp) if hasattr(message, "header") else 0.0
        try:
            self._readings.read(fact, stamp or self.now(), measure(message))
        except InputError as error:
            self._readings.doubt(fact, str(error))

    def _report(self) -> None:
        if self._sources:
            self._sources.poll()
        name = self.get_name()
        for seen in (*self._predicates.observe(name), *self._readings.observe(name, self.now())):
            self._reporters[seen.source].report(seen)
            self._told |= seen.senses


def _measure(
    fact: Fact, reading: Reading, functions: Functions, is_value: bool
) -> tuple[Any, Callable[[Any], object]]:
    """The type of a reading's messages, and what to make of one."""
    with within(show(fact)):
        fields.topic(reading.topic)
        kind = fields.interface(reading.type, "msg")
        if reading.field is None:
            return kind, functions.find(reading.function or "")
        field = fields.Field(kind, reading.field)
        if is_value and field.holds not in (int, float):
            raise InputError(f"the field '{field.path}' is not a number")
        if reading.equals is None:
            if field.holds not in ((int, float) if reading.numeric or is_value else (bool,)):
                needs = {bool: "no threshold", str: "'equals'"}.get(field.holds, "a threshold")
                raise InputError(f"the field '{field.path}' needs {needs}")
            return kind, field.read
        wanted = field.parse(reading.equals)
        return kind, lambda message: fields.same(field.read(message), wanted)
