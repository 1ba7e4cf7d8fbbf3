; Arms tend machines. Each part is machined, then deburred, then put on the outfeed. A machine
; takes one part at a time and runs unattended. The deburring tool serves one arm at a time.
(define (domain tending)
  (:requirements :typing :durative-actions :fluents)
  (:types arm part machine tool)
  (:predicates
    (serves ?a - arm ?m - machine) (suits ?m - machine ?p - part)
    (waiting ?p - part) (inside ?p - part ?m - machine) (delivered ?p - part)
    (raw ?p - part) (machined ?p - part) (deburred ?p - part)
    (holding ?a - arm ?p - part) (empty ?a - arm) (open ?m - machine) (free ?t - tool))
  (:functions (pace ?a - arm) (cycle ?m - machine))

  (:durative-action fetch
    :parameters (?a - arm ?p - part)
    :duration (= ?duration (* 2 (pace ?a)))
    :condition (at start (and (waiting ?p) (empty ?a)))
    :effect (and (at start (and (not (waiting ?p)) (not (empty ?a)))) (at end (holding ?a ?p))))

  (:durative-action load
    :parameters (?a - arm ?p - part ?m - machine)
    :duration (= ?duration (pace ?a))
    :condition (at start (and (holding ?a ?p) (open ?m) (serves ?a ?m) (suits ?m ?p)))
    :effect (and (at start (and (not (holding ?a ?p)) (not (open ?m))))
                 (at end (and (inside ?p ?m) (empty ?a)))))

  (:durative-action run
    :parameters (?m - machine ?p - part)
    :duration (= ?duration (cycle ?m))
    :condition (and (at start (raw ?p)) (over all (inside ?p ?m)))
    :effect (and (at start (not (raw ?p))) (at end (machined ?p))))

  (:durative-action unload
    :parameters (?a - arm ?p - part ?m - machine)
    :duration (= ?duration (pace ?a))
    :condition (at start (and (inside ?p ?m) (machined ?p) (empty ?a) (serves ?a ?m)))
    :effect (and (at start (and (not (inside ?p ?m)) (not (empty ?a))))
                 (at end (and (holding ?a ?p) (open ?m)))))

  (:durative-action deburr
    :parameters (?a - arm ?p - part ?t - tool)
    :duration (= ?duration 3)
    :condition (and (at start (and (machined ?p) (free ?t))) (over all (holding ?a ?p)))
    :effect (and (at start (not (free ?t))) (at end (and (free ?t) (deburred ?p)))))

  (:durative-action deliver
    :parameters (?a - arm ?p - part)
    :duration (= ?duration (pace ?a))
    :condition (at start (and (holding ?a ?p) (deburred ?p)))
    :effect (and (at start (not (holding ?a ?p))) (at end (and (delivered ?p) (empty ?a))))))
