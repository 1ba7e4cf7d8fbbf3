; The machine's step, which is added to handling.pddl.
(define (domain handling)
  (:predicates (machined ?p - part))

  (:durative-action machine
    :parameters (?p - part ?l - place)
    :duration (= ?duration 5)
    :condition (and (at start (at ?p ?l)) (over all (at ?p ?l)))
    :effect (at end (machined ?p))))
