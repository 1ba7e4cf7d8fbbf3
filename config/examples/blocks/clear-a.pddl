; Each goal alone is easy, but clearing a fills the hand.
(define (problem clear-a)
  (:domain blocks)
  (:objects a b c)
  (:init (on c a) (ontable a) (ontable b) (clear c) (clear b) (handempty))
  (:goal (and (clear a) (handempty))))
