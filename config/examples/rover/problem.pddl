; The crater is out of reach without the charger on the ridge. The relay passes from 15 to 60.
(define (problem crater) (:domain rover)
  (:objects scout - rover base ridge crater - site)
  (:init (at scout base) (= (charge scout) 65) (charger ridge)
         (track base ridge) (track ridge base) (track ridge crater) (track crater ridge)
         (= (distance base ridge) 2) (= (distance ridge base) 2)
         (= (distance ridge crater) 3) (= (distance crater ridge) 3)
         (at 15 (relay-in-view)) (at 60 (not (relay-in-view))))
  (:goal (reported crater)))
