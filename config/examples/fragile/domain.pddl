; A conditional effect: dropping an object breaks it if it is fragile.
(define (domain fragile)
  (:requirements :strips :negative-preconditions :conditional-effects)
  (:predicates (held ?o) (packed ?o) (fragile ?o) (broken ?o))
  (:action wrap
    :parameters (?o)
    :precondition (held ?o)
    :effect (not (fragile ?o)))
  (:action drop
    :parameters (?o)
    :precondition (held ?o)
    :effect (and (not (held ?o)) (packed ?o) (when (fragile ?o) (broken ?o)))))
