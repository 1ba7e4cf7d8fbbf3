"""Publishing what a source senses."""

import math
from collections.abc import Iterable
from dataclasses import replace

from rclpy.node import Node

import strips_planner.msg as msg
from strips_planner.model.world import Observation
from strips_planner.ros.conversions.convert import to_observation

_PERIOD = 0.15  # seconds between observations with no news: less is fresher, for more traffic


class Reporter:
    """A publisher of `observations`: news at once, and the same again only now and then."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(msg.Observation, "observations", 10)
        self._latest = Observation("", -math.inf)

    @property
    def silent(self) -> bool:
        return not self._latest.source

    def announce(self, source: str, predicates: Iterable[str]) -> None:
        """Tell what the source senses, so that nothing is done on a guess before it can report."""
        announcement = Observation(source, 0.0, announces=frozenset(predicates))
        self._publisher.publish(to_observation(announcement))

    def report(self, seen: Observation) -> None:
        latest = self._latest
        if abs(seen.stamp - latest.stamp) >= _PERIOD or replace(seen, stamp=latest.stamp) != latest:
            self._latest = seen
            self._publisher.publish(to_observation(seen))
