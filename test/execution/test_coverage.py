from strips_planner.execution.coverage import Coverage
from strips_planner.execution.settings import MonitorSettings, Performer


def coverage(example_task, *performers):
    return Coverage(example_task("delivery", "box").domain, MonitorSettings(performers))


def test_an_action_of_no_performer_is_told_once(example_task):
    gaps = coverage(example_task, Performer("base", ("move",)), Performer("hand", ("pick",)))
    assert (
        gaps.news()
        == gaps.faults()
        == ["nothing serves 'place': it is among no performer's actions"]
    )
    assert gaps.news() == []


def test_an_action_that_its_performer_lacks_is_a_fault_until_it_has_it(example_task):
    gaps = coverage(example_task, Performer("base", ("move",)), Performer("hand"))
    gaps.hear("hand", ["pick"])
    assert gaps.faults() == ["nothing serves 'place': it goes to 'hand', which can only pick"]
    gaps.hear("hand", ["pick", "place"])
    assert gaps.faults() == []


def test_an_action_that_passes_by_the_performers_with_an_argument_is_served(example_task):
    gaps = coverage(example_task, Performer("hand", argument="parcel"), Performer("base"))
    gaps.hear("hand", ["pick", "place"])
    gaps.hear("base", ["move"])
    assert gaps.faults() == []
    gaps.hear("hand", ["pick"])
    assert [fault[:37] for fault in gaps.faults()] == [
        "nothing serves 'place': it goes to 'h",
        "nothing serves 'place': it goes to 'b",
    ]
