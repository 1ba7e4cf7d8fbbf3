"""`strips-planner explain`, and the classical strategies as users reach them."""

import re

import pytest

from strips_planner import api
from strips_planner.classic.trace import MAX_ENTRIES, Trace
from strips_planner.cli.main import main
from strips_planner.shipped import CONFIG
from strips_planner.strategies import CLASSICAL
from strips_planner.views.dot import dot
from strips_planner.views.explanation import explanation

EXAMPLES = CONFIG / "examples"
SUSSMAN_KERNELS = [
    "on c a, clear c, handempty, ontable a, ontable b, clear b",
    "holding c, ontable a, clear a, ontable b, clear b",
    "handempty, clear c, ontable a, clear a, ontable b, clear b",
    "holding b, clear c, ontable a, clear a",
    "on b c, clear b, handempty, ontable a, clear a",
    "on b c, clear b, holding a",
    "on a b, on b c",
]


def files(name):
    problem = EXAMPLES / f"{name}.pddl"
    return str(problem.with_name("domain.pddl")), str(problem)


@pytest.fixture
def explain(capsys):
    def run(name, *options):
        return main(["explain", *files(name), *map(str, options)]), *capsys.readouterr()

    return run


def test_it_ends_with_the_triangle_table_and_its_kernels(explain):
    code, out, _ = explain("blocks/sussman", "--strategy", "rstrips")
    table, kernels = out.split("\nTriangle table")[1].split("\nKernels\n")
    assert code == 0
    assert "row 7, the goal\n    column 4, (stack b c): (on b c)\n" in table
    found = [set(re.findall(r"\((.*?)\)", line)) for line in kernels.splitlines()]
    assert found == [set(kernel.split(", ")) for kernel in SUSSMAN_KERNELS]


@pytest.mark.parametrize("strategy", [*CLASSICAL, "abstrips", "search"])
def test_every_strategy_shows_workings_as_text_and_as_dot(explain, strategy):
    code, out, _ = explain("blocks/easy", "--strategy", strategy)
    trace, _ = out.split("\nPlan: 4 steps")
    assert code == 0
    assert "unstack" in trace
    code, out, _ = explain("blocks/easy", "--strategy", strategy, "--dot")
    assert (code, out[:7]) == (0, "digraph")
    linked = {node for edge in re.findall(r"(n\w+) -> (n\w+);", out) for node in edge}
    assert set() < linked <= set(re.findall(r"(n\w+) \[label", out))


def test_the_default_shows_the_plan_at_each_given_level(explain):
    _, out, _ = explain("blocks/easy", "--criticality", EXAMPLES / "blocks/criticality.yaml")
    assert "Criticality 3\n  (stack c b)\n  (stack a c)\n\nCriticality 2\n  (unstack c a)" in out


def test_a_failed_attempt_shows_its_workings_and_the_cause(explain):
    code, out, err = explain("registers/swap", "--strategy", "strips")
    assert (code, "dead end" in out, "Kernels" in out) == (3, True, False)
    assert "without a plan" in err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--strategy", "strip"], "did you mean 'strips'"),
        (["--strategy", "gps"], "conditional effect"),
        (["--time-limit", "0"], "more than 0 seconds"),
    ],
)
def test_bad_input_is_named(explain, options, cause):
    code, out, err = explain("fragile/pack", *options)
    assert (code, out, cause in err) == (2, "", True)


def test_names_stay_text():
    trace = Trace()
    trace.section("title", ['a"];x\\N&lt;\x1b[2J'])
    assert '[label="a\\"];x\\\\N&amp;lt;\ufffd[2J\\l"];' in dot(trace.sections)
    assert "\x1b" not in explanation(trace.sections)


def test_a_long_section_says_how_much_is_left_out():
    section = Trace().section("title", ["line"] * (MAX_ENTRIES + 5))
    assert explanation([section]).endswith("... and 5 more lines\n")


@pytest.mark.parametrize("strategy", CLASSICAL)
def test_the_api_plans_with_the_strategy_asked_for(strategy):
    result = api.plan(*files("blocks/sussman"), strategy=strategy).to_dict()
    assert (result["status"], result["strategy"]) == ("solved", strategy)
    assert strategy != "strips" or len(result["steps"]) == 10
