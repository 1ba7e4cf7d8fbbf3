; The monkey reaches the bananas only from the top of the box.
(define (domain monkey)
  (:requirements :strips :equality :negative-preconditions)
  (:predicates (has-bananas) (box-at ?p) (on-box) (on-floor) (at ?p) (bananas-at ?p))
  (:action walk
    :parameters (?from ?to)
    :precondition (and (on-floor) (at ?from) (not (= ?from ?to)))
    :effect (and (not (at ?from)) (at ?to)))
  (:action push
    :parameters (?from ?to)
    :precondition (and (on-floor) (at ?from) (box-at ?from) (not (= ?from ?to)))
    :effect (and (not (at ?from)) (not (box-at ?from)) (at ?to) (box-at ?to)))
  (:action climb
    :parameters (?p)
    :precondition (and (on-floor) (box-at ?p) (at ?p))
    :effect (and (not (on-floor)) (on-box)))
  (:action grasp
    :parameters (?p)
    :precondition (and (bananas-at ?p) (box-at ?p) (on-box))
    :effect (has-bananas)))
