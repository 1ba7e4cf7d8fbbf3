"""Tractors that sow fields, which the tests of long runs share."""

FARM = """(:types tractor field)
  (:predicates (at ?t - tractor ?f - field) (track ?a ?b - field) (sown ?f - field)
               (firm ?f - field) (raining))
  (:durative-action drive :parameters (?t - tractor ?a ?b - field) :duration (= ?duration 10)
    :condition (at start (and (at ?t ?a) (track ?a ?b)))
    :effect (and (at start (not (at ?t ?a))) (at end (at ?t ?b))))
  (:durative-action sow :parameters (?t - tractor ?f - field) :duration (= ?duration 5)
    :condition (and (over all (at ?t ?f)) (at start (firm ?f))) :effect (at end (sown ?f)))"""
TRACTORS = [{"name": name, "argument": name} for name in ("t1", "t2")]
TWO_VALLEYS = "a b, b c, c d, x y, y z"


def farm(goal, tracks=TWO_VALLEYS, start="t1 a, t2 x"):
    """A problem in which the tracks go both ways. The goal names the fields to sow."""
    pairs = [pair.split() for pair in tracks.split(",")]
    fields = sorted({field for pair in pairs for field in pair} | set(goal.split()))
    facts = [f"(track {a} {b}) (track {b} {a})" for a, b in pairs]
    facts += [f"(firm {field})" for field in fields] + [f"(at {at})" for at in start.split(",")]
    tractors = " ".join(at.split()[0] for at in start.split(","))
    return f"""(:objects {tractors} - tractor {" ".join(fields)} - field)
      (:init {" ".join(facts)}) (:goal {sown(goal)})"""


def sown(fields):
    return f"(and {' '.join(f'(sown {field})' for field in fields.split())})"
