"""A method's trace and its plan's triangle table, as text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from strips_planner.classic.operators import listed
from strips_planner.classic.trace import Section, Trace
from strips_planner.execution.triangle_table import TriangleTable
from strips_planner.model.plan import Plan
from strips_planner.views.text import printable

MAX_INDENT = 40


def plan_sections(plan: Plan) -> list[Section]:
    """The plan with its orderings, then its triangle table, then the table's kernels."""
    trace, table = Trace(), TriangleTable(plan)
    steps = trace.section(f"Plan: {len(plan.steps)} steps, makespan {plan.makespan:g}")
    for index, step in enumerate(plan.steps):
        before = [first for first, second in plan.orderings if second == index]
        order = f", after {' and '.join(str(k + 1) for k in before)}" if before else ""
        steps.add(f"{index + 1}. {step}{order}", after=before)
    cells = trace.section("Triangle table: what each column's step supplies to each row's")
    names = ["the start", *map(str, plan.steps), "the goal"]
    for row in range(1, table.rows + 1):
        entry = cells.add(f"row {row}, {names[row]}")
        for column in range(row):
            if cell := table.cell(row, column):
                cells.add(f"column {column}, {names[column]}: {listed(sorted(cell))}", entry)
    kernels = (
        f"{k}: {listed([*sorted(table.kernel(k)), *table.comparisons(k)])}"
        for k in range(1, table.rows + 1)
    )
    trace.section("Kernels", kernels)
    return trace.sections


def explanation(sections: Iterable[Section]) -> str:
    """Each section under its title, with its trees indented."""
    return "\n".join("".join(f"{printable(line)}\n" for line in _lines(s)) for s in sections)


def _lines(section: Section) -> Iterator[str]:
    yield section.title
    children = defaultdict(list)
    for number, entry in enumerate(section.entries):
        children[entry.under].append(number)
    stack = [(number, 1) for number in reversed(children[None])]
    while stack:
        number, depth = stack.pop()
        yield "  " * min(depth, MAX_INDENT) + section.entries[number].text
        stack += [(child, depth + 1) for child in reversed(children[number])]
    if section.omitted:
        yield f"  ... and {section.omitted:,} more lines"
