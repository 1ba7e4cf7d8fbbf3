(define (domain courier)
  (:requirements :typing)
  (:types place item)
  (:predicates (at ?p - place) (lies ?i - item ?p - place) (holding ?i - item))
  (:action move
    :parameters (?from ?to - place)
    :precondition (at ?from)
    :effect (and (not (at ?from)) (at ?to)))
  (:action pick
    :parameters (?i - item ?p - place)
    :precondition (and (at ?p) (lies ?i ?p))
    :effect (and (not (lies ?i ?p)) (holding ?i)))
  (:action place
    :parameters (?i - item ?p - place)
    :precondition (and (at ?p) (holding ?i))
    :effect (and (not (holding ?i)) (lies ?i ?p))))
