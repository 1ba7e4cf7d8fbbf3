"""A pose detector with the faults of a real one."""

import heapq
from collections.abc import Mapping

import numpy as np

from strips_planner.geometry.poses import Pose
from strips_planner.perception.poses import Frame

# Standard deviations of the position, and of the quaternion: 0.02 rad about any axis.
_NOISE = (0.001,) * 3 + (0.01,) * 4
_LATENCY = (0.01, 0.07)  # wide enough for frames to overtake each other
_HIDE = 0.01  # the chance in each frame that a part goes out of sight
_HIDDEN = (0.05, 0.5)  # for how many seconds
_STRAY = 0.002  # the chance that a part is taken for another


class Detector:
    """A detector whose parts are noisy, hidden or mistaken. Tools are exact, as from encoders.

    It finds a part wherever that is, so it never has to call a place empty.
    """

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(abs(seed))
        self._hidden: dict[str, float] = {}
        self._queue: list[tuple[float, Frame]] = []

    def hide(self, part: str, until: float) -> None:
        self._hidden[part] = max(until, self._hidden.get(part, 0))

    def capture(self, now: float, parts: Mapping[str, Pose], tools: Mapping[str, Pose]) -> None:
        random, detections = self._random, dict(tools)
        poses = (list(parts.values()) + random.normal(0, _NOISE, (len(parts), 7))).tolist()
        for name, pose, luck in zip(parts, poses, random.random(len(parts)), strict=True):
            if luck < _HIDE:
                self.hide(name, now + random.uniform(*_HIDDEN))
            if now >= self._hidden.get(name, 0):
                stray = luck > 1 - _STRAY
                detections[name] = tuple(poses[random.integers(len(poses))] if stray else pose)
        heapq.heappush(self._queue, (now + random.uniform(*_LATENCY), Frame(now, detections)))

    def due(self, now: float) -> list[Frame]:
        """The frames that have arrived by now."""
        frames = []
        while self._queue and self._queue[0][0] <= now:
            frames.append(heapq.heappop(self._queue)[1])
        return frames
