; Sliding tiles. Half of all arrangements cannot reach a given goal.
(define (domain eight-puzzle)
  (:requirements :strips :typing)
  (:types tile square)
  (:predicates (at ?t - tile ?s - square) (blank ?s - square) (next ?from ?to - square))
  (:action slide
    :parameters (?t - tile ?from ?to - square)
    :precondition (and (next ?from ?to) (at ?t ?from) (blank ?to))
    :effect (and (not (at ?t ?from)) (not (blank ?to)) (at ?t ?to) (blank ?from))))
