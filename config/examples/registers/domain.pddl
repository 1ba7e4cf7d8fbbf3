; Copy the value ?s of register ?r into register ?u, whose value ?t is lost.
(define (domain registers)
  (:requirements :strips :typing)
  (:types register value)
  (:predicates (cont ?r - register ?v - value))
  (:action assign
    :parameters (?u ?r - register ?t ?s - value)
    :precondition (and (cont ?r ?s) (cont ?u ?t))
    :effect (and (not (cont ?u ?t)) (cont ?u ?s))))
