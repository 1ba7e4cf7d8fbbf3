"""Mangled files end in a plan or a message, never in a crash. FUZZ_EXAMPLES sets the effort."""

import os
import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from strips_planner.model.errors import InputError
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planner import Planner

CASES = [
    [
        re.findall(r"[()]|[^\s()]+", re.sub(";.*", "", (case / name).read_text("utf-8-sig")))
        for name in ("domain.pddl", "problem.pddl")
    ]
    for case in sorted((Path(__file__).parent / "cases").iterdir())
]
WORDS = sorted({word for case in CASES for file in case for word in file} - {"(", ")"})
WORDS += ["-", "?", "0", "-1", "1e308", "=", "/", "<=", "or", "all", "?duration", "object"]


def items(tokens):
    """The span of each word and of each bracketed group."""
    opened = []
    for place, token in enumerate(tokens):
        if token == "(":
            opened.append(place)
        elif token != ")":
            yield place, place + 1
        elif opened:
            yield opened.pop(), place + 1


@st.composite
def mangled(draw):
    files = [list(file) for file in draw(st.sampled_from(CASES))]
    for _ in range(draw(st.integers(1, 3))):
        tokens = files[draw(st.integers(0, 1))]
        spans = list(items(tokens)) or [(0, 0)]
        first, last = draw(st.sampled_from(spans))
        old, other = tokens[first:last], tokens[slice(*draw(st.sampled_from(spans)))]
        word = draw(st.sampled_from(WORDS))
        ways = [[], ["(", ")"], [word], other, old + other, ["(", word, *old, ")"], old[1:-1]]
        tokens[first:last] = draw(st.sampled_from(ways) | st.lists(st.text(max_size=4), max_size=2))
    return [" ".join(file) for file in files]


EXAMPLES = os.environ.get("FUZZ_EXAMPLES")


@settings(max_examples=int(EXAMPLES or 600), derandomize=not EXAMPLES, deadline=None, database=None)
@given(mangled())
def test_any_text_is_read_or_refused_with_its_place(texts):
    try:
        task = parse_task(parse_domain(texts[0]), texts[1])
    except InputError as error:
        refusal = str(error)
    else:
        result = Planner().plan(task, improve=0.01)
        assert result.plan is not None or result.message
        return
    assert re.match(r"(domain|problem):\d+:\d+: \S", refusal)
