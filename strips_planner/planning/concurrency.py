"""The last resort for a task with time: every step split, so that any two may overlap.

It ends in a plan, in a proof that there is none, or in neither. Search by starts and ends is that
of CRIKEY (Coles et al., 2008).
"""

from graphlib import CycleError, TopologicalSorter

from strips_planner.grounding.grounder import Grounding
from strips_planner.grounding.overlap import with_overlap
from strips_planner.grounding.splitting import made
from strips_planner.model.errors import GaveUp, Unsolvable
from strips_planner.model.facts import CallFilter, Literal
from strips_planner.model.formulas import conjuncts, literals
from strips_planner.model.limits import Deadline
from strips_planner.model.task import Task
from strips_planner.planning.flat import FlatSearch
from strips_planner.planning.search_task import SearchTask
from strips_planner.search.rigor import Rigor

# More of either settles more tasks, and delays giving up.
BUDGET = 20_000  # evaluations, with time left out
WORK = 150_000_000  # of each search in time, which is about a second's


def overlap_cannot_help(task: Task, avoid: CallFilter, deadline: Deadline) -> bool:
    """Whether a task that no sequence of steps solves stays so if steps overlap, however long."""
    if not task.timed and not any(action.durative for action in task.domain.actions.values()):
        return True
    if (loose := with_overlap(task)) is None:
        return False
    names = task.domain.actions
    barred = avoid and (
        lambda part: (name := part[0].split()[0]) in names and avoid((name, *part[1:]))
    )
    try:
        FlatSearch(SearchTask(loose, Grounding(loose, deadline), barred, deadline)).run(BUDGET)
    except (Unsolvable, GaveUp) as ending:
        return isinstance(ending, Unsolvable)
    return False


def overlapping(
    task: Task, cause: Unsolvable, avoid: CallFilter, deadline: Deadline
) -> tuple[SearchTask, list[int], Rigor]:
    """Operators for a task that whole steps cannot solve. `cause` is raised if nothing can."""
    if overlap_cannot_help(task, avoid, deadline):
        raise cause
    grounding = Grounding(task, deadline, split=task.domain.actions.keys())
    problem = SearchTask(task, grounding, avoid, deadline)
    for rigor in Rigor:
        search = FlatSearch(problem, rigor)
        try:
            while search.work < WORK:
                if (operators := search.advance(search.evaluations + 10)) is not None:
                    return problem, operators, rigor
        except GaveUp:
            break
        except Unsolvable:
            if rigor is Rigor.EXACT and _is_proof(task, search):
                raise cause from None
    doubt = "no plan was found in which steps overlap, nor a proof that there is none"
    raise GaveUp(f"{cause}; {doubt}")


def _is_proof(task: Task, search: FlatSearch) -> bool:
    """Whether an exact search that has failed has tried all that PDDL allows."""
    if search.evaluations == 1 and not search.is_doubtful:
        return not _needs_simultaneity(task, starts_only=True)
    actions = task.domain.actions.values()
    choices = any(action.longest is not None and action.reads_duration for action in actions)
    return not (search.is_doubtful or choices or _needs_simultaneity(task, starts_only=False))


def _needs_simultaneity(task: Task, *, starts_only: bool) -> bool:
    """Whether some events might keep the invariants only if they happen together, in no order."""
    domain, order = task.domain, TopologicalSorter[tuple[str, bool]]()
    fixed = domain.static - {each.literal.fact[0] for each in task.timed}
    for action in domain.actions.values():
        for part in conjuncts(action.invariant):
            read = domain.reads(part) - fixed - (domain.functions.keys() - domain.changing)
            plain = isinstance(part, Literal) and part.fact[0] not in domain.rules
            if read and not plain and not starts_only:
                return True
            ways = (
                {(f[0], sign) for f, sign in literals(part)}
                if plain
                else {(n, s) for n in read for s in (True, False)}
            )
            for other in domain.actions.values():
                for at_end, effects in ((False, other.effects), (True, other.end_effects)):
                    if ways & made(effects) and not (at_end and starts_only):
                        order.add((action.name, False), (other.name, at_end))
                    if not starts_only and any(
                        (name, not sign) in ways for name, sign in made(effects)
                    ):
                        order.add((other.name, at_end), (action.name, True))
    try:
        order.prepare()
    except CycleError:
        return True
    return False
