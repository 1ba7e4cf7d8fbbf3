; A rover surveys sites on a battery, and reports while the relay is in view.
(define (domain rover)
  (:requirements :typing :durative-actions :numeric-fluents :timed-initial-literals)
  (:types rover site)
  (:predicates (at ?r - rover ?s - site) (track ?a ?b - site) (charger ?s - site)
               (surveyed ?r - rover ?s - site) (reported ?s - site) (relay-in-view))
  (:functions (charge ?r - rover) (distance ?a ?b - site))

  (:durative-action drive
    :parameters (?r - rover ?from ?to - site)
    :duration (= ?duration (distance ?from ?to))
    :condition (and (at start (at ?r ?from)) (at start (track ?from ?to))
                    (at start (>= (charge ?r) (* 20 (distance ?from ?to)))))
    :effect (and (at start (not (at ?r ?from))) (at end (at ?r ?to))
                 (at start (decrease (charge ?r) (* 20 (distance ?from ?to))))))

  (:durative-action recharge
    :parameters (?r - rover ?s - site)
    :duration (= ?duration (/ (- 100 (charge ?r)) 25))
    :condition (and (over all (at ?r ?s)) (at start (charger ?s)) (at start (< (charge ?r) 100)))
    :effect (at end (assign (charge ?r) 100)))

  (:durative-action survey
    :parameters (?r - rover ?s - site)
    :duration (= ?duration 1)
    :condition (and (over all (at ?r ?s)) (at start (>= (charge ?r) 10)))
    :effect (and (at start (decrease (charge ?r) 10)) (at end (surveyed ?r ?s))))

  (:durative-action report
    :parameters (?r - rover ?s - site)
    :duration (= ?duration 2)
    :condition (and (at start (surveyed ?r ?s)) (over all (relay-in-view)))
    :effect (at end (reported ?s))))
