; Arms of different speed and reach fill kits. A station has room for one arm at a time, and a part
; that must cross the cell is passed from hand to hand between two stations that face each other.
(define (domain kitting)
  (:requirements :typing :durative-actions :fluents)
  (:types arm part station)
  (:predicates
    (reaches ?a - arm ?s - station) (facing ?s ?t - station) (stores ?s - station)
    (arm-at ?a - arm ?s - station) (vacant ?s - station)
    (part-at ?p - part ?s - station) (holding ?a - arm ?p - part) (empty ?a - arm))
  (:functions (distance ?s ?t - station) (speed ?a - arm))

  (:durative-action move
    :parameters (?a - arm ?from ?to - station)
    :duration (= ?duration (/ (distance ?from ?to) (speed ?a)))
    :condition (at start (and (arm-at ?a ?from) (reaches ?a ?to) (vacant ?to)))
    :effect (and (at start (and (not (arm-at ?a ?from)) (not (vacant ?to))))
                 (at end (and (arm-at ?a ?to) (vacant ?from)))))

  (:durative-action pick
    :parameters (?a - arm ?p - part ?s - station)
    :duration (= ?duration (/ 2 (speed ?a)))
    :condition (and (at start (and (part-at ?p ?s) (empty ?a))) (over all (arm-at ?a ?s)))
    :effect (and (at start (and (not (part-at ?p ?s)) (not (empty ?a)))) (at end (holding ?a ?p))))

  (:durative-action place
    :parameters (?a - arm ?p - part ?s - station)
    :duration (= ?duration (/ 2 (speed ?a)))
    :condition (and (at start (and (holding ?a ?p) (stores ?s))) (over all (arm-at ?a ?s)))
    :effect (and (at start (not (holding ?a ?p))) (at end (and (part-at ?p ?s) (empty ?a)))))

  (:durative-action hand-over
    :parameters (?giver ?taker - arm ?p - part ?s ?t - station)
    :duration (= ?duration 2)
    :condition (and (at start (and (holding ?giver ?p) (empty ?taker) (facing ?s ?t)))
                    (over all (and (arm-at ?giver ?s) (arm-at ?taker ?t))))
    :effect (and (at start (and (not (holding ?giver ?p)) (not (empty ?taker))))
                 (at end (and (holding ?taker ?p) (empty ?giver))))))
