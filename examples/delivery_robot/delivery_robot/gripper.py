from strips_planner.ros.performer import Failed, serve


def handle(step, box, room):
    if box == "piano":
        raise Failed("it is too heavy")
    try:
        for tenth in range(10):
            step.sleep(0.1)  # raises Canceled as soon as the step must stop
            step.progress((tenth + 1) / 10)
    finally:
        step.node.get_logger().info("standing still")


def main():
    return serve("gripper", {"pick": handle, "place": handle})


if __name__ == "__main__":
    raise SystemExit(main())
