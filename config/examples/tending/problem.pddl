(define (problem tending)
  (:domain tending)
  (:objects
    arm0 arm1 - arm
    p0 p1 p2 p3 p4 - part
    machine0 machine1 machine2 - machine
    brush - tool)
  (:init
    (free brush)
    (empty arm0) (= (pace arm0) 1)
    (serves arm0 machine0)
    (serves arm0 machine1)
    (empty arm1) (= (pace arm1) 2)
    (serves arm1 machine1)
    (serves arm1 machine2)
    (open machine0) (= (cycle machine0) 12)
    (open machine1) (= (cycle machine1) 7)
    (open machine2) (= (cycle machine2) 6)
    (waiting p0) (raw p0) (suits machine1 p0) (suits machine2 p0)
    (waiting p1) (raw p1) (suits machine1 p1) (suits machine2 p1)
    (waiting p2) (raw p2) (suits machine1 p2) (suits machine0 p2)
    (waiting p3) (raw p3) (suits machine0 p3) (suits machine2 p3)
    (waiting p4) (raw p4) (suits machine2 p4) (suits machine1 p4))
  (:goal (and
    (delivered p0)
    (delivered p1)
    (delivered p2)
    (delivered p3)
    (delivered p4)))
  (:metric minimize (total-time)))
