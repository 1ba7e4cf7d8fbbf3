"""The names by which a demo could hear or command a robot on the same machine."""

from strips_planner.motion.cell import Cell

_GLOBAL = "/clock", "/tf", "/tf_static"
_OF_A_CELL = "joint_states", "lockstep", "detections", "observations", "heartbeats"
_OF_AN_ARM = "joint_trajectory", "gripper_command"
_OF_A_CAMERA = "image", "depth_image", "camera_info"


def remappings(cell: Cell | None) -> list[tuple[str, str]]:
    """Each topic that a driver, a sensor or a performer may use, moved under `simulated/`."""
    topics = [*_GLOBAL, *_OF_A_CELL]
    if cell:
        topics += [f"{arm}/{topic}" for arm in cell.arms for topic in _OF_AN_ARM]
        topics += [f"{camera}/{topic}" for camera in cell.cameras for topic in _OF_A_CAMERA]
    return [(topic, f"simulated/{topic.removeprefix('/')}") for topic in topics]
