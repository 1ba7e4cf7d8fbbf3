import random
from dataclasses import replace
from itertools import pairwise

import pytest

from strips_planner.model.facts import show
from strips_planner.model.formulas import all_of
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planner import Planner


def levels(result):
    return {level.criticality: [show(call) for call in level.steps] for level in result.levels}


def test_given_criticalities_give_the_classical_levels(example_task):
    given = {"on": 3, "ontable": 2, "clear": 2, "holding": 2, "handempty": 1}
    whole = ["(unstack c a)", "(stack c b)", "(pickup a)", "(stack a c)"]
    result = Planner(given).plan(example_task("blocks", "easy"))
    assert levels(result) == {3: ["(stack c b)", "(stack a c)"], 2: whole, 1: whole}


def test_derived_criticalities_and_goal_orderings_solve_the_sussman_anomaly(example_task):
    result = Planner().plan(example_task("blocks", "sussman"), improve=0)
    assert result.strategy == "abstrips"
    assert levels(result)[2] == ["(stack b c)", "(stack a b)"]
    assert len(levels(result)[1]) == 6


@pytest.mark.parametrize("durative", [False, True])
@pytest.mark.parametrize("blocks", [5, 8, 12, 20, 30, 50])
def test_the_hierarchy_solves_the_two_arm_problems(generators, blocks, durative):
    problems = generators("two_arm_problems")
    domain = parse_domain(problems.domain_pddl(durative=durative))
    for seed in (1, 2, 3):
        text = problems.problem_pddl(problems.make_instance(blocks, seed), durative=durative)
        result = Planner().plan(parse_task(domain, text), improve=0)
        assert result.strategy == "abstrips"
        assert len(result.plan.steps) <= 4 * blocks


def test_a_tower_is_not_built_on_a_block_that_is_needed_later(generators):
    problems = generators("two_arm_problems")
    domain = parse_domain(problems.domain_pddl(durative=False))
    for seed in range(30):
        task = parse_task(
            domain, problems.problem_pddl(problems.make_instance(15, seed), durative=False)
        )
        ons = [part for part in task.goal.parts if part.fact[0] == "on"]
        partial = replace(task, goal=all_of(random.Random(seed).sample(ons, 8)))
        assert Planner().plan(partial, improve=0).strategy == "abstrips", seed


def test_a_part_is_processed_before_it_is_put_in_its_final_place(task_of):
    parts = [f"p{number}" for number in range(12)]
    task = task_of(
        """(:predicates (at ?p ?l) (held ?p) (free) (lathe ?l) (gauge ?l) (turned ?p) (gauged ?p))
        (:action pick :parameters (?p ?l) :precondition (and (free) (at ?p ?l))
          :effect (and (held ?p) (not (free)) (not (at ?p ?l))))
        (:action place :parameters (?p ?l) :precondition (held ?p)
          :effect (and (at ?p ?l) (free) (not (held ?p))))
        (:action turn :parameters (?p ?l) :precondition (and (at ?p ?l) (lathe ?l))
          :effect (turned ?p))
        (:action measure :parameters (?p ?l) :precondition (and (at ?p ?l) (gauge ?l) (turned ?p))
          :effect (gauged ?p))""",
        f"""(:objects in out one two {" ".join(parts)})
        (:init (free) (lathe one) (gauge two) {" ".join(f"(at {p} in)" for p in parts)})
        (:goal (and {" ".join(f"(at {p} out) (gauged {p})" for p in parts)}))""",
    )
    result = Planner().plan(task, improve=0)
    assert (result.strategy, len(result.plan.steps)) == ("abstrips", 8 * len(parts))


def test_the_top_level_leaves_open_where_a_tower_will_stand(examples):
    domain = parse_domain((examples.parent / "cell.pddl").read_text())
    task = parse_task(
        domain,
        """(define (problem p) (:objects a b c - block west middle east - zone left right - arm)
        (:init (reaches left west) (reaches left middle) (reaches right middle) (reaches right east)
          (handempty left) (handempty right) (in a west) (in b east) (in c middle)
          (ontable a) (ontable b) (ontable c) (clear a) (clear b) (clear c))
        (:goal (and (on a b) (on b c) (in c middle))))""",
    )
    result = Planner().plan(task)
    assert (result.strategy, len(result.plan.steps)) == ("abstrips", 4)


def test_an_upper_step_that_cannot_be_refined_is_given_up(task_of):
    task = task_of(
        """(:predicates (done) (half) (up) (down))
        (:action raise :effect (and (up) (not (down))))
        (:action lower :effect (and (down) (not (up))))
        (:action leap :precondition (and (up) (down)) :effect (and (done) (half)))
        (:action start :effect (half))
        (:action finish :precondition (half) :effect (done))""",
        "(:goal (done))",
    )
    result = Planner({"done": 2, "half": 2}).plan(task)
    assert (result.strategy, levels(result)) == ("abstrips", {1: ["(start)", "(finish)"]})


def test_many_goals_in_no_order_are_left_to_flat_search_which_says_so(task_of):
    names = [f"j{number}" for number in range(60)]
    task = task_of(
        "(:predicates (done ?j)) (:action do :parameters (?j) :effect (done ?j))",
        f"(:objects {' '.join(names)}) (:goal (forall (?j) (done ?j)))",
    )
    result = Planner().plan(task, improve=0)
    assert (result.strategy, result.levels, len(result.plan.steps)) == ("search", (), 60)
    assert result.message.startswith("flat search took over")


def test_the_goals_that_need_a_scarce_supply_are_moved_to_the_front(task_of):
    plain, fussy = [f"a{n}" for n in range(8)], [f"z{n}" for n in range(8)]
    task = task_of(
        """(:types job bit) (:predicates (done ?j) (fussy ?j) (new ?b) (fine ?b) (fitted ?b))
        (:action fit :parameters (?b - bit) :precondition (new ?b)
          :effect (and (fitted ?b) (not (new ?b))))
        (:action drill :parameters (?j - job ?b - bit)
          :precondition (and (fitted ?b) (imply (fussy ?j) (fine ?b)))
          :effect (and (done ?j) (not (fitted ?b))))""",
        f"""(:objects {" ".join(plain + fussy)} - job {" ".join(f"b{n}" for n in range(16))} - bit)
        (:init {" ".join(f"(fussy {job})" for job in fussy)}
          {" ".join(f"(new b{n}) (new b{n + 1}) (fine b{n})" for n in range(0, 16, 2))})
        (:goal (forall (?j - job) (done ?j)))""",
    )
    result = Planner().plan(task, improve=0)
    assert (result.strategy, len(result.plan.steps)) == ("abstrips", 32)


def test_a_floor_is_sealed_from_the_far_end(task_of):
    tiles = [f"t{number}" for number in range(12)]
    floor = [f"(next {a} {b}) (next {b} {a}) (bare {b})" for a, b in pairwise(tiles)]
    task = task_of(
        """(:predicates (at ?t) (next ?a ?b) (bare ?t) (sealed ?t))
        (:action go :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b) (bare ?b))
          :effect (and (at ?b) (not (at ?a)) (bare ?a) (not (bare ?b))))
        (:action seal :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b) (bare ?b))
          :effect (and (sealed ?b) (not (bare ?b))))""",
        f"""(:objects {" ".join(tiles)})
        (:init (at t0) {" ".join(floor)})
        (:goal (and {" ".join(f"(sealed {tile})" for tile in tiles[1:])}))""",
    )
    result = Planner().plan(task, improve=0)
    assert (result.strategy, len(result.plan.steps)) == ("abstrips", 31)
