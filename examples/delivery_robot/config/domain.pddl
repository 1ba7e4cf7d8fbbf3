; A robot carries one box at a time between rooms.
(define (domain delivery)
  (:requirements :strips :typing)
  (:types room box)
  (:predicates (door ?from ?to - room) (robot-in ?r - room) (in ?b - box ?r - room)
               (carrying ?b - box) (handempty))
  (:action move
    :parameters (?from ?to - room)
    :precondition (and (door ?from ?to) (robot-in ?from))
    :effect (and (not (robot-in ?from)) (robot-in ?to)))
  (:action pick
    :parameters (?b - box ?r - room)
    :precondition (and (in ?b ?r) (robot-in ?r) (handempty))
    :effect (and (not (in ?b ?r)) (not (handempty)) (carrying ?b)))
  (:action place
    :parameters (?b - box ?r - room)
    :precondition (and (carrying ?b) (robot-in ?r))
    :effect (and (not (carrying ?b)) (in ?b ?r) (handempty))))
