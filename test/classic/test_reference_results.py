"""What each method is known to do on the reference problems."""

import pytest
from plain_tasks import EXAMPLES, example, lines, solved, words

from strips_planner.classic.trace import Trace
from strips_planner.model.errors import GaveUp, Unsolvable
from strips_planner.model.limits import Deadline
from strips_planner.pddl.reader import parse_task, read_domain
from strips_planner.planner import Planner
from strips_planner.planning.criticality import read_criticality
from strips_planner.planning.dcomp import partial_order
from strips_planner.strategies import CLASSICAL, solve

EASY = "unstack c a, stack c b, pickup a, stack a c"
SUSSMAN = "unstack c a, putdown c, pickup b, stack b c, pickup a, stack a b"
SWAP = "assign z x zero a, assign x y a b, assign y z b a"
MIRRORED_SWAP = "assign z y zero b, assign y x b a, assign x z a b"
BANANAS = "walk door window, push window middle, climb middle, grasp middle"
HIERARCHIES = ["abstrips", "abstrips-strips", "abstrips-rstrips", "abstrips-dcomp"]


@pytest.mark.parametrize("strategy", CLASSICAL)
def test_every_method_finds_the_easy_plan_and_the_delivery(strategy):
    assert words(solved(strategy, "blocks/easy").calls) == EASY
    delivery = "move a b, pick parcel b, move b c, place parcel c"
    assert words(solved(strategy, "delivery/box").calls) == delivery


@pytest.mark.parametrize(
    "strategy", ["forward", "backward", "rstrips", "dcomp", "green", "kowalski"]
)
def test_methods_that_interleave_goals_solve_sussman_in_six_and_the_swap_in_three(strategy):
    assert words(solved(strategy, "blocks/sussman").calls) == SUSSMAN
    assert words(solved(strategy, "registers/swap").calls) in (SWAP, MIRRORED_SWAP)


def test_forward_search_lists_the_22_states():
    listing = lines(solved("forward", "blocks/sussman").trace, "22 states")
    assert len({line.split(": ")[-1] for line in listing if line[0].isdigit()}) == 22


def test_search_proves_an_exchange_of_two_tiles_unsolvable():
    assert len(solved("search", "eight-puzzle/five-moves").calls) >= 5
    with pytest.raises(Unsolvable):
        solve("search", example("eight-puzzle/unsolvable"), Deadline())


def test_half_of_the_eight_puzzle_is_out_of_reach():
    with pytest.raises(Unsolvable, match="none of the 181,440 reachable states"):  # 9! / 2
        solve("forward", example("eight-puzzle/unsolvable"), Deadline())


@pytest.mark.parametrize("advice", [None, "monkey/differences.yaml"])
def test_gps_gets_the_bananas_by_its_table(advice):
    solution = solved("gps", "monkey/bananas", advice)
    assert words(solution.calls) == BANANAS
    table = lines(solution.trace, "Operator-difference table")
    assert (table[:2], table[-1]) == (["has-bananas: grasp", "box-at: push"], "on-box: climb")
    assert lines(solution.trace, "Goal tree")[:5] == [
        "transform to (has-bananas): differs in (has-bananas)",
        "reduce (has-bananas), by grasp",
        "apply (grasp middle)",
        "transform to (box-at middle) (on-box): differs in (box-at middle) (on-box)",
        "reduce (box-at middle), by push",
    ]


def test_gps_knows_no_more_than_the_table_that_it_is_given(tmp_path):
    (tmp_path / "table.yaml").write_text("differences: {has-bananas: [grasp], on-box: [climb]}")
    with pytest.raises(GaveUp):
        solved("gps", "monkey/bananas", tmp_path / "table.yaml")


def test_backward_search_keeps_variables_and_gives_a_reason_for_each_pruning():
    tree = lines(solved("backward", "blocks/sussman").trace, "Regression tree")
    assert any("(holding ?x" in line for line in tree)
    for reason in (
        "impossible: no state has",
        "it repeats goal",
        "it specialises goal",
        "it undoes",
    ):
        assert any(f"pruned, {reason}" in line for line in tree)


def test_strips_stacks_a_on_b_and_takes_it_off_again():
    detour = "pickup a, stack a b, unstack a b, putdown a"
    expected = SUSSMAN.replace("putdown c", f"putdown c, {detour}")
    assert words(solved("strips", "blocks/sussman").calls) == expected


def test_strips_gives_up_on_the_registers_and_leaves_its_stack_to_read():
    trace = Trace()
    with pytest.raises(GaveUp, match="order written"):
        solve("strips", example("registers/swap"), Deadline(), trace=trace)
    assert "apply (assign x y a b) as step 1" in lines(trace, "Goal stack")


def test_rstrips_regresses_the_offending_goal_and_allows_a_passing_violation():
    stack = lines(solved("rstrips", "blocks/sussman").trace, "Goal stack")
    assert "(stack b c) would violate the protection of (on a b)" in stack
    assert [line for line in stack if line.startswith("regress")] == [
        "regress (on b c) through (stack a b)",
        "regress (on b c) through (pickup a)",
    ]
    assert any(line.startswith("push (pickup b): it violates") for line in stack)


@pytest.mark.parametrize("strategy", ["rstrips", "abstrips-rstrips"])
def test_rstrips_tries_other_goal_orders_where_the_written_one_has_no_plan(examples, strategy):
    task = parse_task(
        read_domain(examples / "blocks" / "domain.pddl"),
        """(define (problem p) (:objects a b c d)
        (:init (handempty) (ontable c) (on b c) (on a b) (clear a) (ontable d) (clear d))
        (:goal (and (ontable c) (on a c) (on b a) (on d b))))""",
    )
    assert Planner().plan(task, strategy=strategy).status == "solved"


def test_dcomp_drops_the_duplicate_unstack():
    trace = solved("dcomp", "blocks/easy").trace
    assert sum("(unstack c a)" in line for line in lines(trace, "Phase 1")) == 2
    assert "drop 5(unstack c a): it is needless" in lines(trace, "Phase 2: order")
    assert lines(trace, "Phase 3") == ["none is needed"]


def test_dcomp_stacks_with_one_hand_while_the_other_picks_up():
    plan = partial_order(example("two-hands/easy"), solved("dcomp", "two-hands/easy").calls)
    starts = {words([step.call[:-1]]): at for step, at in zip(plan.steps, plan.starts, strict=True)}
    assert starts == {"unstack c a": 0, "stack c b": 1, "pickup a": 1, "stack a c": 2}
    assert plan.makespan == 3


def test_dcomp_patches_in_a_putdown():
    solution = solved("dcomp", "blocks/clear-a")
    assert words(solution.calls) == "unstack c a, putdown c"
    assert lines(solution.trace, "Phase 3") == ["patch in (putdown c) before the goal"]


def test_dcomp_chooses_another_binding_when_two_steps_delete_each_others_conditions():
    trace = solved("dcomp", "registers/swap").trace
    table = lines(trace, "Phase 2: adders")
    assert "(cont y b): added by the start; deleted by 2(assign y x b a)" in table
    assert "(cont x a): added by the start; deleted by 1(assign x y a b)" in table
    assert lines(trace, "Phase 3") == [
        "no order is safe, and no patch mends one",
        "none is needed",
    ]


@pytest.mark.parametrize("strategy", HIERARCHIES)
def test_abstrips_follows_given_criticalities(strategy):
    given = read_criticality(EXAMPLES / "blocks/criticality.yaml", example("blocks/easy").domain)
    levels = solved(strategy, "blocks/easy", criticality=given).levels
    expected = [(3, "stack c b, stack a c"), (2, EASY), (1, EASY)]
    assert [(level, words(steps)) for level, steps in levels] == expected


@pytest.mark.parametrize("strategy", HIERARCHIES)
def test_postponed_conditions_give_the_same_levels(strategy):
    levels = solved(strategy, "blocks/easy", "blocks/postponed.yaml").levels
    assert [words(level.steps) for level in levels] == ["stack c b, stack a c", EASY, EASY]


def test_green_extracts_a_do_term_from_its_proof():
    trace = solved("green", "places/pair").trace
    assert lines(trace, "Answer") == ["do(trans(a,d,b), s0)"]
    proof = lines(trace, "Proof")
    assert proof[0] == "1. answer(?v1) <- on(a,b,?v1)"
    assert proof[-1].endswith(". answer(do(trans(a,d,b), s0))")
    assert sum(axiom.startswith("frame of trans") for axiom in lines(trace, "Axioms")) == 2


def test_kowalski_needs_one_frame_axiom_for_two_steps():
    trace = solved("kowalski", "places/tower").trace
    assert lines(trace, "Answer") == ["do(trans(a,d,b), do(trans(b,e,c), s0))"]
    assert sum(axiom.startswith("frame of trans") for axiom in lines(trace, "Axioms")) == 1
    for used in ("frame of trans: holds(", "reachability: poss(", "precondition of trans: pact("):
        assert any(line.startswith(f"with {used}") for line in lines(trace, "Proof"))
