import re

import pytest

from strips_planner.model.errors import InputError
from strips_planner.model.facts import Literal
from strips_planner.model.limits import MAX_FILE_BYTES
from strips_planner.pddl.reader import parse_domain, parse_goal, parse_task, read_domain, read_files

DOMAIN = """(define (domain shop)
  (:types part tool - item)
  (:predicates (dull ?p - part) (shiny ?p - part) (has ?t - tool))
  (:functions (effort ?p - part))
  (:action polish
    :parameters (?p - part ?t - tool)
    :precondition (and (dull ?p) (has ?t))
    :effect (and (shiny ?p) (not (dull ?p)))))
"""
PROBLEM = """(define (problem one) (:domain shop)
  (:objects knob - part rag - tool)
  (:init (dull knob) (has rag))
  (:goal (shiny knob)))
"""

RETYPED = {
    "upper case": str.upper,
    "byte order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bare cr": lambda text: "; note\r" + text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "comments": lambda text: text.replace("\n", " ; :-( İß 完了 ))\n"),
    "no space before variables": lambda text: text.replace(" ?", "?"),
    "no space after the dash": lambda text: text.replace(" - ", " -"),
    "no space at brackets": lambda text: re.sub(r"\s*([()])\s*", r"\1", text),
}


@pytest.mark.parametrize("retype", RETYPED.values(), ids=RETYPED)
def test_files_and_goals_mean_the_same_however_they_are_typed(retype):
    clean = parse_task(parse_domain(DOMAIN), PROBLEM)
    assert parse_task(parse_domain(retype(DOMAIN)), retype(PROBLEM)) == clean
    assert parse_goal(retype("(shiny knob)\n"), clean.domain, clean.objects) == clean.goal


def test_a_comment_in_another_encoding_is_harmless_but_a_name_is_not(tmp_path):
    path = tmp_path / "domain.pddl"
    path.write_bytes(f"; größe\n{DOMAIN}".encode("cp1252"))
    assert read_domain(path) == parse_domain(DOMAIN)
    for text, encoding in ((DOMAIN.replace("dull", "trüb"), "cp1252"), (DOMAIN, "utf-16")):
        path.write_bytes(text.encode(encoding))
        with pytest.raises(InputError, match="UTF-8"):
            read_domain(path)


def test_sections_may_come_in_any_order():
    lines = DOMAIN.rstrip()[:-1].split("\n")
    assert parse_domain("\n".join([lines[0], *lines[4:], *lines[3:0:-1], ")"])) == parse_domain(
        DOMAIN
    )


def test_hyphen_and_underscore_are_different_characters(task_of):
    task = task_of("(:predicates (a-b) (a_b))", "(:init (a-b)) (:goal (a_b))")
    assert (task.facts, task.goal) == ({("a-b",)}, Literal(("a_b",)))


def test_words_of_the_language_can_name_predicates_and_objects(task_of):
    task = task_of(
        "(:predicates (at ?x ?y) (over ?x ?y))",
        "(:objects start all 1 on) (:init (at start 1) (over all on)) (:goal (not (= 1 on)))",
    )
    assert task.facts == {("at", "start", "1"), ("over", "all", "on")}
    assert task.goal == Literal(("=", "1", "on"), False)


def test_one_run_reports_the_errors_of_both_files_with_place_line_and_nearest_name(tmp_path):
    domain, problem = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    domain.write_text(
        DOMAIN.replace("(has ?t))", "(hass ?t))").replace("(shiny ?p) ", "(shiny ?q) ")
    )
    problem.write_text(
        PROBLEM.replace("(dull knob)", "(dull nob)").replace("(has rag)", "(has knob)")
    )
    with pytest.raises(InputError) as caught:
        read_files(domain, problem)
    assert str(caught.value).replace(f"{tmp_path}/", "").split("\n") == [
        "domain.pddl:7:35: unknown predicate 'hass' in action 'polish'; did you mean 'has'?",
        "        :precondition (and (dull ?p) (hass ?t))",
        "                                      ^",
        "domain.pddl:8:25: unknown variable '?q' in action 'polish'; expected one of: ?p, ?t",
        "        :effect (and (shiny ?q) (not (dull ?p)))))",
        "                            ^",
        "problem.pddl:3:16: unknown object 'nob'; did you mean 'knob'?",
        "      (:init (dull nob) (has knob))",
        "                   ^",
        "problem.pddl:3:26: 'knob' is of type part, but 'has' needs tool here",
        "      (:init (dull nob) (has knob))",
        "                             ^",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(shiny ?p) (not", "(increase 2 1) (not", r":8:28: 'increase' needs a function"),
        ("(has ?t))", "(preference p1 (has ?t)))", r":7:34: preferences are not supported"),
        ("(:action polish", "(:process polish", r":5:3: processes .* not supported: 'polish'"),
        ("(:action polish", "(:event polish", r":5:3: events"),
        ("(:functions (effort ?p - part))", "(:constraints (always (and)))", r":4:3: constraints"),
        ("(effort ?p - part)", "(place ?p - part) - tool", r":4:15: 'place' has values of type"),
        ("(shiny ?p) (not", "(or (shiny ?p)) (not", r":8:18: 'or' is not supported in an effect"),
        ("(:action", "(:acton", r":5:3: .*did you mean ':action'"),
        (":precondition", ":precondtion", r":7:5: .*did you mean ':precondition'"),
        ("(and (dull ?p) (has ?t))", "(dull ?p) (has ?t)", r":7:29: .*'and'"),
        ("(and (dull ?p) (has ?t))", "((dull ?p) (has ?t))", r":7:19: .*'and'"),
        ("(has ?t))", "(has ?t ?p))", r":7:34: 'has' takes 1 argument, not 2"),
        ("(has ?t))", "(has ?p))", r":7:39: \?p is of type part, but 'has' needs tool"),
        ("?t - tool)\n", "?t - tol)\n", r":6:33: unknown type 'tol'.*did you mean 'tool'"),
        ("?t - tool)\n", "?p - tool)\n", r":6:18: the variable \?p is declared twice"),
        ("tool - item", "tool - item item - part", r"is its own ancestor"),
        ("(has ?t - tool))", "(has ?t - tool)", r":3:3: this '\(' is never closed"),
        ("(has ?t - tool))", "(has ?t - tool)))", r"closes nothing"),
        ("(:functions", "(:derived (dull ?p) (shiny ?p)) (:functions", r"'dull' is derived"),
        ("(:functions", "(:derived (has ?t) (not (has ?t))) (:functions", r"its own negation"),
        ("(:types", "(:requirements :stirps) (:types", r"did you mean ':strips'"),
        ("(has ?t))", "(h\u200bas ?t))", r":7:35: an invisible character"),
    ],
)
def test_a_domain_that_cannot_be_honoured_is_refused_by_name_and_line(old, new, message):
    assert old in DOMAIN
    with pytest.raises(InputError, match=message):
        parse_domain(DOMAIN.replace(old, new))


@pytest.mark.parametrize(
    ("duration", "condition", "effect", "message"),
    [
        ("(< ?duration 2)", "()", "()", "cannot be strict"),
        ("(= ?duration -1)", "()", "()", "cannot be negative"),
        ("()", "()", "()", "expected :duration"),
        ("(= ?duration 1)", "(p)", "()", "needs 'at start', 'over all' or 'at end'"),
        ("(= ?duration 1)", "()", "(p)", "needs 'at start' or 'at end'"),
        ("(= ?duration 1)", "()", "(over all (p))", "'over all' is not allowed"),
        ("(= ?duration 1)", "()", "(when (over all (p)) (at end (p)))", "'over all' in the"),
        ("(= ?duration 1)", "()", "(when (at end (p)) (at start (p)))", "cannot depend"),
        ("(= ?duration 1)", "()", "(increase (f) (* #t 2))", "continuous effects"),
    ],
)
def test_timing_that_cannot_be_honoured_is_refused(task_of, duration, condition, effect, message):
    action = f"(:durative-action a :duration {duration} :condition {condition} :effect {effect})"
    with pytest.raises(InputError, match=re.escape(message)):
        task_of(f"(:predicates (p)) (:functions (f)) {action}", "(:goal (p))")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(has rag)", "(at -1 (has rag))", r":3:26: .*a time of 0 or more"),
        ("(has rag)", "(not (dull knob))", r":3:22: .*both true and false"),
        ("(has rag)", "(= (effort knob) 1) (= (effort knob) 2)", r"two values"),
        ("(has rag)", "(= (effort knob) 1,5)", r"expected a number"),
        ("(shiny knob))", "(shiny knob)) (:metric minimize (effort knob))", r"knob\) has no value"),
        ("(has rag)", "(at 1 (= (effort knob) 2))", r"timed initial fluents are not supported"),
        ("(:goal (shiny knob))", "", r"no :goal"),
        ("(shiny knob)", "(shiny knob) (has rag)", r"join several with 'and'"),
        ("(shiny knob))", "(shiny knob)) (:metric reduce (total-cost))", r":4:24: .*minimize"),
        ("(problem one)", "(domain one)", r"expected '\(define \(problem NAME\)"),
    ],
)
def test_a_problem_that_cannot_be_honoured_is_refused_by_name_and_line(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_task(parse_domain(DOMAIN), PROBLEM.replace(old, new))


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("", "the goal is empty"),
        ("shiny knob", "in brackets, found 'shiny'"),
        ("(shiny knob", "never closed"),
        ("(shiny nob)", "unknown object 'nob'; did you mean 'knob'"),
        ("(shiny ?p)", "unknown variable"),
        ("(shiny knob) (has rag)", "join several conditions with 'and'"),
        ("(not " * 200 + "(has rag)" + ")" * 200, "nested deeper than the limit of 100"),
        (" " * (MAX_FILE_BYTES + 1), "larger than the limit of 16 MB"),
    ],
    ids=range(8),
)
def test_a_bad_goal_names_its_cause(goal, message):
    task = parse_task(parse_domain(DOMAIN), PROBLEM)
    with pytest.raises(InputError, match=message):
        parse_goal(goal, task.domain, task.objects)
