pytest_plugins = ["strips_planner.testing"]

TASK = "../config/domain.pddl", "../config/problem.pddl"


def test_a_failed_pick_is_repeated(simulate):
    outcome = simulate(*TASK, {"fail": "(pick parcel b)"})
    assert outcome.succeeded
    assert outcome.steps("repeated") == ["(pick parcel b)"]


def test_a_shut_door_is_reported(simulate):
    outcome = simulate(*TASK, {"after_steps": 1, "delete": ["(door b c)"]})
    assert outcome.code.name == "UNSOLVABLE"


def test_the_gripper_tries_again_after_an_empty_grasp(start_system):
    system = start_system(
        *TASK,
        {"in_vain": "(pick parcel b)"},
        config="../config/nodes.yaml",
        nodes={"gripper": "../delivery_robot/gripper.py"},
    )
    outcome = system.achieve("(carrying parcel)")
    assert outcome.steps() == ["(move a b)", "(pick parcel b)", "(pick parcel b)"]
    assert "(carrying parcel)" in outcome.facts
