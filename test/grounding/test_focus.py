import pytest

from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planner import Planner


@pytest.fixture(scope="module")
def site(generators):
    return generators("site_problems")


def planned(domain, problem):
    """The result, and how many actions each grounding had."""
    said = []
    result = Planner().plan(
        parse_task(parse_domain(domain), problem), improve=0, progress=said.append
    )
    return result, [int(each.split()[2].replace(",", "")) for each in said if "among" in each]


def test_items_that_the_goal_does_not_name_are_not_carried_everywhere(site):
    result, sizes = planned(site.STORES, site.fetching(1000, 40, 1))
    assert [step.call[0] for step in result.plan.steps if step.call[0] != "move"] == [
        "pick",
        "drop",
    ]
    assert len(sizes) == 1
    assert sizes[0] < 5000  # of 160,000


@pytest.mark.parametrize(
    "goal", ["(holding i7 left)", "(forall (?i - item) (imply (= ?i i7) (at ?i r0)))"]
)
def test_any_goal_about_one_item_is_as_cheap(site, goal):
    result, sizes = planned(site.STORES, site.fetching(1000, 40, 1).replace("(at i500 r0)", goal))
    assert result.status == "solved"
    assert sum(sizes) < 5000


def test_an_item_in_the_hand_may_be_put_down_anywhere(site):
    full = "(holding spare left)"
    problem = site.fetching(1000, 40, 1).replace("(free left) (free right)", full)
    result, sizes = planned(site.STORES, problem.replace("- item", "spare - item"))
    assert result.status == "solved"
    assert len(sizes) == 1


def test_more_is_grounded_when_a_bystander_has_to_move(site):
    domain = site.STORES.replace(
        "(free ?h - hand)", "(free ?h - hand) (wedged ?r - room) (heavy ?i)"
    )
    domain = (
        domain.rstrip()[:-1]
        + """(:action wedge :parameters (?i - item ?r - room)
      :precondition (and (heavy ?i) (at ?i ?r)) :effect (wedged ?r)))"""
    )
    problem = site.fetching(800, 40, 1).replace("(:init", "(:init (heavy i1)")
    result, sizes = planned(domain, problem.replace("(:goal (and", "(:goal (and (wedged r0)"))
    assert result.status == "solved"
    assert sizes[0] < sizes[1]


def test_only_the_whole_task_is_called_unsolvable(site):
    problem = site.fetching(800, 40, 1).replace("(free left) (free right)", "")
    result, sizes = planned(site.STORES, problem)
    assert (result.status, len(sizes)) == ("unsolvable", 2)
    assert "(at i400 r0)" in result.message


def test_hundreds_of_blocks_are_stacked_only_where_the_task_has_them(generators):
    problems = generators("two_arm_problems")
    problem = problems.problem_pddl(problems.make_instance(300, 1), durative=True)
    result, sizes = planned(problems.domain_pddl(durative=True), problem)
    assert (result.strategy, len(sizes)) == ("abstrips", 1)
    assert sizes[0] < 12 * 300 + 1


def test_grounding_stops_early_once_the_goal_is_in_reach():
    names = [f"n{number}" for number in range(60)]
    result, sizes = planned(
        """(define (domain d) (:predicates (known ?a) (next ?a ?b) (joined ?a))
        (:action learn :parameters (?a ?b) :precondition (and (known ?a) (next ?a ?b))
          :effect (known ?b))
        (:action join :parameters (?a ?b ?c ?d)
          :precondition (and (known ?a) (known ?b) (known ?c) (known ?d)) :effect (joined ?a)))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(names)})
        (:init (known n0) {" ".join(f"(next n{k} n{k + 1})" for k in range(59))})
        (:goal (joined n2)))""",
    )
    assert len(result.plan.steps) == 3
    assert sizes[0] < 60**4 / 10
