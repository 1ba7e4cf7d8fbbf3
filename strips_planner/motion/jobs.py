"""What a step asks of an arm, and how the scene will be by then."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from strips_planner.geometry.poses import Pose
from strips_planner.model.facts import Call
from strips_planner.model.world import Preview, Stage
from strips_planner.motion.cell import Cell
from strips_planner.motion.collisions import Scene


class Skill(StrEnum):
    PICK = "pick"
    PLACE = "place"
    GIVE = "give"
    TAKE = "take"


class Job(NamedTuple):
    """A step, as a skill sees it."""

    call: Call
    arm: str
    skill: Skill
    part: str
    target: str = ""
    """The part, place or zone that it is put on, or the other arm of a handover."""

    @property
    def grasps(self) -> bool:
        return self.skill in (Skill.PICK, Skill.TAKE)


def read_job(cell: Cell, arm: str, call: Call) -> Job | None:
    """The step's first part is moved: onto its second, or else to the last place that it names."""
    skill = next((each for each in Skill if call[0] in getattr(cell.skills, each)), None)
    parts = [name for name in call[1:] if name in cell.movables]
    if skill is None or not parts or arm not in cell.arms:
        return None
    if skill is Skill.PICK:
        return Job(call, arm, skill, parts[0])
    targets = [name for name in call[1:] if name in cell.arms and name != arm]
    if skill is Skill.PLACE:
        targets = parts[1:] + [
            n for kind in (cell.places, cell.zones) for n in call[1:] if n in kind
        ]
    return Job(call, arm, skill, parts[0], targets[0]) if targets else None


class Outlook(NamedTuple):
    """The parts as a job will find them, and what is to follow it."""

    poses: Mapping[str, Pose]
    """Of those that will be at rest, or held out to be taken, as far as that is known."""
    present: Scene = ()
    """Where parts rest now."""
    going: Scene = ()
    """Where steps that the job does not wait for may put parts before it is done."""
    spoken_for: Scene = ()
    """Where arms mean to put parts, whenever that is."""
    later: tuple[Job, ...] = ()

    @property
    def scene(self) -> Scene:
        return list(self.poses.items())

    @property
    def everywhere(self) -> Scene:
        """Every pose that a part has now, or may come to have."""
        return list(dict.fromkeys([*self.present, *self.poses.items(), *self.going]))

    def next_for(self, job: Job) -> Job | None:
        """What the job's arm does next with its part."""
        after = self.later[self.later.index(job) + 1 :] if job in self.later else self.later
        return next((j for j in after if (j.arm, j.part) == (job.arm, job.part)), None)


def foresee(
    cell: Cell,
    job: Job,
    running: bool,
    resting: Mapping[str, Pose],
    preview: Preview,
    intents: Mapping[Call, Pose],
) -> Outlook:
    """Run the preview up to the job. One that is `running` waits for no step, so it must be clear
    of every part both where that is and where it is going."""
    listed = [(read_job(cell, each.performer, each.call), each.stage) for each in preview.steps]
    jobs = [each for each, _ in listed if each]
    index = jobs.index(job) if job in jobs else 0
    under_way = [each for each, stage in listed if each and stage is Stage.UNDER_WAY]
    poses, going = dict(resting), []
    for each in dict.fromkeys([*jobs[:index], *under_way]):
        intent = None if each == job else intents.get(each.call)
        if intent and running and each.part != job.part and each.part != job.target:
            going.append((each.part, intent))
        elif intent and (not running or each.skill is Skill.GIVE):
            poses[each.part] = intent
        elif not running and each != job:
            poses.pop(each.part, None)
    if job.skill is Skill.TAKE and job.part not in poses:  # whether or not there is a preview
        offers = (read_job(cell, job.target, call) for call in intents if job.arm in call)
        offered = [each for each in offers if each and each[2:4] == (Skill.GIVE, job.part)]
        poses |= {each.part: intents[each.call] for each in offered}
    spoken_for = [(j.part, intents[j.call]) for j in jobs if j.call in intents and j.arm != job.arm]
    return Outlook(
        poses, list(resting.items()), going, spoken_for, tuple(jobs[index + (job in jobs) :])
    )
