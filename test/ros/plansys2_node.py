"""An action node made of PlanSys2's own client. It keeps a journal, and works while held."""

import sys
from pathlib import Path

import rclpy
from plansys2_support_py.ActionExecutorClient import ActionExecutorClient


class Hand(ActionExecutorClient):
    def on_activate(self, state):
        self.note("start")
        return super().on_activate(state)

    def on_deactivate(self, state):
        self.note("end")
        return super().on_deactivate(state)

    def do_work(self):
        if Path(sys.argv[1], "hold").exists():
            self.send_feedback(0.5, "at work")
        else:
            self.finish(True, 1.0, "done")

    def note(self, word):
        with Path(sys.argv[1], "journal").open("a") as journal:
            print(word, self.get_name(), *self.current_arguments, file=journal)


rclpy.init()
hand = Hand("hand", 0.2)
hand.trigger_configure()
rclpy.spin(hand)
