; Parts that arms move between places and zones, and from hand to hand. The domain of a cell file
; that names no other. All but `offered` and `awkward` come from perception and geometry.
(define (domain handling)
  (:requirements :typing :durative-actions :adl :numeric-fluents)
  (:types thing arm - object
          part location - thing
          place zone - location)
  (:predicates (at ?p - part ?l - location) (free ?l - location)
               (holding ?p - part ?a - arm) (handempty ?a - arm)
               (reaches ?a - arm ?l - location) (no-grasp ?p - part ?l - location ?a - arm)
               (blocks ?p - part ?t - thing ?a - arm) (in-the-way ?p - part)
               (screens ?front ?back - place ?a - arm)
               (passable ?p - part ?from ?to - arm) (offered ?p - part ?from ?to - arm)
               (awkward ?p - part ?for - object))
  (:functions (work-time ?t - thing ?a - arm))

  (:durative-action pick
    :parameters (?p - part ?l - place ?a - arm)
    :duration (= ?duration (work-time ?l ?a))
    :condition (at start (and (at ?p ?l) (handempty ?a) (reaches ?a ?l) (not (no-grasp ?p ?l ?a))
                              (forall (?q - part) (imply (blocks ?q ?p ?a) (not (in-the-way ?q))))
                              (forall (?f - place) (imply (screens ?f ?l ?a) (free ?f)))))
    :effect (and (at start (and (not (at ?p ?l)) (not (handempty ?a))))
                 (at end (and (holding ?p ?a) (free ?l) (not (in-the-way ?p))
                              (forall (?t - object) (not (awkward ?p ?t)))))))

  (:durative-action fetch
    :parameters (?p - part ?z - zone ?a - arm)
    :duration (= ?duration (work-time ?p ?a))
    :condition (at start (and (at ?p ?z) (handempty ?a) (reaches ?a ?z) (not (no-grasp ?p ?z ?a))
                              (forall (?q - part) (imply (blocks ?q ?p ?a) (not (in-the-way ?q))))))
    :effect (and (at start (and (not (at ?p ?z)) (not (handempty ?a))))
                 (at end (and (holding ?p ?a) (not (in-the-way ?p))
                              (forall (?t - object) (not (awkward ?p ?t)))))))

  (:durative-action place
    :parameters (?p - part ?l - place ?a - arm)
    :duration (= ?duration (work-time ?l ?a))
    :condition (at start (and (holding ?p ?a) (free ?l) (reaches ?a ?l) (not (no-grasp ?p ?l ?a))
                              (not (awkward ?p ?l))
                              (forall (?b - arm) (imply (holding ?p ?b) (= ?b ?a)))
                              (forall (?q - part) (imply (blocks ?q ?l ?a) (not (in-the-way ?q))))
                              (forall (?f - place) (imply (screens ?f ?l ?a) (free ?f)))))
    :effect (and (at start (and (not (holding ?p ?a)) (not (free ?l))))
                 (at end (and (at ?p ?l) (handempty ?a)))))

  (:durative-action put
    :parameters (?p - part ?z - zone ?a - arm)
    :duration (= ?duration (work-time ?z ?a))
    :condition (at start (and (holding ?p ?a) (free ?z) (reaches ?a ?z) (not (no-grasp ?p ?z ?a))
                              (not (awkward ?p ?z))
                              (forall (?b - arm) (imply (holding ?p ?b) (= ?b ?a)))))
    :effect (and (at start (not (holding ?p ?a)))
                 (at end (and (at ?p ?z) (handempty ?a)))))

  ; A handover is two steps: `take` lies inside `give`.
  (:durative-action give
    :parameters (?p - part ?a ?b - arm)
    :duration (= ?duration 3)
    :condition (and (at start (and (holding ?p ?a) (handempty ?b) (passable ?p ?a ?b)
                                   (not (awkward ?p ?b))))
                    (at end (holding ?p ?b)))
    :effect (and (at start (offered ?p ?a ?b))
                 (at end (and (not (offered ?p ?a ?b)) (not (holding ?p ?a)) (handempty ?a)))))

  (:durative-action take
    :parameters (?p - part ?b ?a - arm)
    :duration (= ?duration 1.5)
    :condition (and (at start (and (offered ?p ?a ?b) (handempty ?b)))
                    (at end (offered ?p ?a ?b)))
    :effect (and (at start (not (handempty ?b)))
                 (at end (holding ?p ?b))))

  ; For a handover that was stopped with both hands on the part.
  (:durative-action let-go
    :parameters (?p - part ?a ?b - arm)
    :duration (= ?duration 3)
    :condition (at start (and (holding ?p ?a) (holding ?p ?b) (not (= ?a ?b))))
    :effect (at end (and (not (holding ?p ?a)) (handempty ?a)))))
