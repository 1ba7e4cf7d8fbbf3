(define (domain lab)
  (:requirements :typing :numeric-fluents)
  (:types sample)
  (:predicates (racked ?s - sample) (weighed ?s - sample) (heavy ?s - sample))
  (:functions (mass ?s - sample))
  (:action weigh
    :parameters (?s - sample)
    :precondition (racked ?s)
    :effect (weighed ?s)))
