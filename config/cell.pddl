; Blocks on a table that is divided into zones, each reached by some of the arms.
; The durations are the mean seconds that the skills take in cell.yaml.
(define (domain cell)
  (:requirements :typing :durative-actions)
  (:types block zone arm)
  (:predicates (on ?x ?y - block) (ontable ?x - block) (clear ?x - block)
               (in ?x - block ?z - zone) (holding ?x - block ?a - arm) (handempty ?a - arm)
               (reaches ?a - arm ?z - zone))

  (:durative-action pickup
    :parameters (?x - block ?z - zone ?a - arm)
    :duration (= ?duration 2)
    :condition (at start (and (reaches ?a ?z) (in ?x ?z) (ontable ?x) (clear ?x) (handempty ?a)))
    :effect (and (at start (and (not (in ?x ?z)) (not (ontable ?x)) (not (clear ?x))
                                (not (handempty ?a))))
                 (at end (holding ?x ?a))))

  (:durative-action unstack
    :parameters (?x ?y - block ?z - zone ?a - arm)
    :duration (= ?duration 2)
    :condition (at start (and (reaches ?a ?z) (in ?x ?z) (on ?x ?y) (clear ?x) (handempty ?a)))
    :effect (and (at start (and (not (in ?x ?z)) (not (on ?x ?y)) (not (clear ?x))
                                (not (handempty ?a))))
                 (at end (and (holding ?x ?a) (clear ?y)))))

  (:durative-action putdown
    :parameters (?x - block ?z - zone ?a - arm)
    :duration (= ?duration 2)
    :condition (at start (and (reaches ?a ?z) (holding ?x ?a)))
    :effect (and (at start (not (holding ?x ?a)))
                 (at end (and (in ?x ?z) (ontable ?x) (clear ?x) (handempty ?a)))))

  (:durative-action stack
    :parameters (?x ?y - block ?z - zone ?a - arm)
    :duration (= ?duration 2)
    :condition (at start (and (reaches ?a ?z) (holding ?x ?a) (in ?y ?z) (clear ?y)))
    :effect (and (at start (and (not (holding ?x ?a)) (not (clear ?y))))
                 (at end (and (in ?x ?z) (on ?x ?y) (clear ?x) (handempty ?a))))))
