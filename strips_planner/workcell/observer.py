"""The one path from a cell's poses to its facts."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from strips_planner.geometry.poses import Pose, to_matrix
from strips_planner.model.facts import Fact
from strips_planner.model.world import Observation
from strips_planner.motion.cell import Cell
from strips_planner.motion.navigator import Submit, at_once
from strips_planner.perception.placements import HELD
from strips_planner.perception.poses import Frame
from strips_planner.perception.tracker import SOURCE, Tracker
from strips_planner.workcell.survey import Findings, Survey
from strips_planner.workcell.vocabulary import Vocabulary

_STIRRED = 0.005  # a part is surveyed again once it has moved so far


class Observer:
    """The tracker's facts with those of geometry, and the cell file's own predicates.

    While the geometry of a new scene is being worked out, nothing is reported.
    """

    def __init__(self, cell: Cell, vocabulary: Vocabulary, submit: Submit = at_once) -> None:
        self.tracker, self.vocabulary = Tracker(cell), vocabulary
        self._cell, self._submit, self._survey = cell, submit, Survey(cell, vocabulary)
        self._own = vocabulary.own_predicates()
        self._findings: Future[Findings] = submit(lambda: self._survey.fixed)
        self._key: object = None
        self._resting: dict[str, Pose] = {}
        self._locations: dict[str, str] | None = None
        self._merged: tuple[object, frozenset[Fact]] = None, frozenset()

    @property
    def faults(self) -> Mapping[str, str]:
        return self._own.faults if self._own else {}

    @property
    def geometric(self) -> frozenset[Fact]:
        """The facts of geometry, once they are known."""
        return self._findings.result().facts

    def see(self, frame: Frame) -> None:
        seen = self.tracker.update_poses(*frame)
        if self._own:
            poses = {name: self.tracker.filter.poses[name] for name in seen}
            tools = {name: pose for name, pose in frame.poses.items() if name in self._cell.arms}
            sought = [*tools, *(self._cell.movables if seen or not tools else ())]
            self._own.update_poses(
                frame.stamp, {n: to_matrix(p) for n, p in (poses | tools).items()}, sought
            )

    def observe(self) -> list[Observation]:
        """All the facts, if there is a new frame."""
        if not self._findings.done() or (seen := self.tracker.observe()) is None:
            return []
        if self._survey.varies:
            self._follow_the_parts(seen)
        if not self._findings.done():
            return []
        geometric, values = self._findings.result()
        if (key := (seen.facts, geometric, seen.gone)) != self._merged[0]:
            present = (fact for fact in geometric if seen.gone.isdisjoint(fact[1:]))
            self._merged = key, self.vocabulary.keep(seen.facts).union(present)
        objects = self.vocabulary.objects
        if seen.gone:
            objects = {name: kind for name, kind in objects.items() if name not in seen.gone}
            values = {term: n for term, n in values.items() if seen.gone.isdisjoint(term[1:])}
        whole = replace(
            seen,
            facts=self._merged[1],
            senses=self.vocabulary.sensed,
            objects=objects,
            values=values,
        )
        own = self._own.observe(SOURCE) if self._own else ()
        return [
            whole,
            *(
                replace(each, objects={n: k for n, k in each.objects.items() if n not in seen.gone})
                for each in own
            ),
        ]

    def _follow_the_parts(self, seen: Observation) -> None:
        """A part whose place is in doubt counts where it last rested."""
        sight, placements, old = self.tracker.sight, self.tracker.placements, self._resting
        if (key := (sight.version, placements, seen.unseen)) == self._key:
            return
        self._key, resting = key, {}
        locations = {part: each.location for part, each in placements.items() if each != HELD}
        for part in locations.keys() & sight.resting.keys():
            pose, solid = sight.resting[part], self._cell.solid(part)
            stays = part in old and (
                part in seen.unseen or not solid.has_moved(pose, old[part], _STIRRED)
            )
            resting[part] = old[part] if stays else pose
        if (resting, locations) != (old, self._locations):
            self._resting, self._locations = dict(sorted(resting.items())), locations
            self._findings = self._submit(partial(self._survey.of, self._resting, locations))
