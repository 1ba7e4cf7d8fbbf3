"""Files that other planners accept."""

import pytest

from strips_planner.cli.main import main
from strips_planner.model.errors import InputError
from strips_planner.pddl.reader import parse_domain, parse_task, read_domain

BASE = """(define (domain base) (:types place) (:predicates (at ?p - place))
  (:action go :parameters (?p - place) :effect (at ?p)))"""
DOCK = """(define (domain dock) (:predicates (at ?p - place) (docked))
  (:action dock :precondition (at home) :effect (docked)))"""


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.pddl").write_text(text)
        return [str(tmp_path / f"{number}.pddl") for number in range(len(texts))]

    return write


def problem(objects, domain="dock"):
    return f"(define (problem p) (:domain {domain}) (:objects {objects}) (:goal (docked)))"


def test_every_command_takes_several_domain_files_in_any_order(files, capsys, tmp_path):
    paths = files(DOCK, BASE, problem("home - place"))
    for command in ("check", "explain", "plan"):
        capsys.readouterr()
        assert main([command, *paths]) == 0
    (tmp_path / "plan").write_text(capsys.readouterr().out)
    assert main(["validate", *paths, str(tmp_path / "plan")]) == 0
    assert main(["check", *paths[:2]]) == 0
    assert "unless the problem declares it" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(:predicates (at ?p - place))", "(:predicates (at ?p))", "'at' is declared in two ways"),
        (":effect (at ?p)", ":effect (not (at ?p))", "'go' is defined twice"),
    ],
)
def test_definitions_that_clash_are_shown_with_both_places(files, old, new, cause):
    assert read_domain(files(BASE, BASE)).actions.keys() == {"go"}
    with pytest.raises(
        InputError, match=rf"1\.pddl:\d+:\d+: .*{cause}; the other is at .*0\.pddl:\d"
    ):
        read_domain(files(BASE, BASE.replace(old, new)))


@pytest.mark.parametrize(
    ("objects", "cause"), [("yard - place", "unknown object 'home'"), ("home", "of type object")]
)
def test_an_object_that_a_domain_borrows_must_be_in_the_problem(files, objects, cause):
    with pytest.raises(InputError, match=rf"(?s)1\.pddl:2:35: .*{cause}"):
        parse_task(read_domain(files(BASE, DOCK)), problem(objects))


def test_a_variable_without_its_question_mark_is_still_an_error():
    with pytest.raises(InputError, match=r"unknown object 'p' .*did you mean '\?p'"):
        parse_domain(BASE.replace(":effect (at ?p)", ":effect (at p)"))


def test_another_domains_name_is_a_warning_unless_the_problem_does_not_fit(files, caplog):
    domain = read_domain(files(BASE, DOCK))
    parse_task(domain, problem("home - place", "base"))
    assert not caplog.text
    parse_task(domain, problem("home - place", "harbour"))
    assert "warning: the problem is for the domain 'harbour'" in caplog.text
    with pytest.raises(InputError, match="for the domain 'harbour'"):
        parse_task(domain, problem("home - berth", "harbour"))
