; Blocks with one action and no hand: move ?x from ?y to ?z, each a block or a place.
(define (domain places)
  (:requirements :strips :equality :negative-preconditions)
  (:predicates (on ?x ?y) (clear ?x))
  (:action trans
    :parameters (?x ?y ?z)
    :precondition (and (on ?x ?y) (clear ?x) (clear ?z) (not (= ?x ?z)))
    :effect (and (not (on ?x ?y)) (not (clear ?z)) (on ?x ?z) (clear ?y))))
