import importlib.util
import sys
from pathlib import Path

import pytest

from strips_planner.pddl.reader import parse_domain, parse_task, read_files

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "config" / "examples"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def example_task():
    """Reads `config/examples/FOLDER/PROBLEM.pddl` with its domain."""
    return lambda folder, name: read_files(
        EXAMPLES / folder / "domain.pddl", EXAMPLES / folder / f"{name}.pddl"
    )


@pytest.fixture(scope="session")
def task_of():
    """Makes a task from the sections of a domain and those of a problem."""

    def make(domain, problem):
        parsed = parse_domain(f"(define (domain d) {domain})")
        return parse_task(parsed, f"(define (problem p) (:domain d) {problem})")

    return make


@pytest.fixture(scope="session")
def generators():
    """Imports a problem generator from `benchmarks/` by name."""

    def load(name):
        spec = importlib.util.spec_from_file_location(name, ROOT / "benchmarks" / f"{name}.py")
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
