"""Stands in for Nav2: glides straight to each goal, and publishes its place on TF."""

import math
from contextlib import suppress

import rclpy
from geometry_msgs.msg import TransformStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from tf2_ros import TransformBroadcaster

PERIOD, SPEED = 0.1, 1.0


class ToyBase(Node):
    def __init__(self):
        super().__init__("toy_base")
        self.place = TransformStamped(child_frame_id="base_link")
        self.place.header.frame_id = "map"
        self.goals = []
        self.tf = TransformBroadcaster(self)
        self.server = ActionServer(
            self,
            NavigateToPose,
            "navigate_to_pose",
            self.conclude,
            handle_accepted_callback=self.goals.append,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        self.create_timer(PERIOD, self.drive)

    def drive(self):
        if self.goals:
            at, to = self.place.transform.translation, self.goals[0].request.pose.pose.position
            distance = math.hypot(to.x - at.x, to.y - at.y)
            if distance < 0.01 or self.goals[0].is_cancel_requested:
                self.goals.pop(0).execute()
            else:
                share = min(SPEED * PERIOD / distance, 1)
                at.x, at.y = at.x + share * (to.x - at.x), at.y + share * (to.y - at.y)
        self.place.header.stamp = self.get_clock().now().to_msg()
        self.tf.sendTransform(self.place)

    def conclude(self, goal):
        if goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.succeed()
        return NavigateToPose.Result()


def main():
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(ToyBase())


if __name__ == "__main__":
    main()
