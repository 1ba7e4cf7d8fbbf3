"""A MuJoCo model made from a cell. MuJoCo reads the URDFs itself, so it can judge our geometry."""

import itertools
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from strips_planner.geometry.meshes import Mesh, read_mesh
from strips_planner.geometry.poses import Matrix, to_pose
from strips_planner.geometry.scene import Zone
from strips_planner.geometry.solids import Solid
from strips_planner.model.errors import InputError
from strips_planner.motion.arm_model import arm_model
from strips_planner.motion.cell import TABLE, Cell
from strips_planner.motion.collisions import self_pairs
from strips_planner.motion.robots import Robot
from strips_planner.motion.urdf import fingers, read_limits, read_urdf

PART, OBSTACLE = "part ", "obstacle "
"""What the names of their bodies start with."""

STIFFNESS, DAMPING = 150.0, 3.0
"""Of a joint's servo, for each newton metre that it can exert."""

_PRESS = 0.0015  # metres of gap within which a gripper's push falls from all of its effort to none
_SHELL = 0.002  # the thickness of a hollow obstacle's wall
_MOST_FACES = 5000  # of such an obstacle
_GEOM = mujoco.mjtGeom


def build(cell: Cell, timestep: float) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.option.timestep = timestep
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP  # of parts at rest
    spec.worldbody.add_light(pos=[0, -1, 3], dir=[0, 0.3, -1])
    _add_scenery(spec, cell)
    roots = [_add_arm(spec, cell, arm) for arm in cell.arms]
    for first, second in itertools.combinations(roots, 2):
        subtree = mujoco.mjtObj.mjOBJ_XBODY
        spec.add_sensor(
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=subtree,
            objname=first,
            reftype=subtree,
            refname=second,
            intprm=[1, 0, 1],  # only the count of contacts
        )
    for name, part in cell.movables.items():
        body = spec.worldbody.add_body(name=PART + name)
        body.add_freejoint(name=body.name)
        geom = _add_solid(spec, body, part.solid, name)
        geom.mass, geom.rgba = part.mass, [*part.color, 1]
    for each in (*spec.geoms, *spec.equalities):
        each.solref = [0.005, 1]
    return spec.compile()


def _add_scenery(spec: mujoco.MjSpec, cell: Cell) -> None:
    world = spec.worldbody
    if cell.table:
        world.add_geom(
            name=TABLE,
            type=_GEOM.mjGEOM_PLANE,
            size=[1.2, 0.8, 0.1],
            rgba=[*cell.fixtures[TABLE].color, 1],
        )
    for place in cell.locations.values():
        size = [*np.divide(place.size if isinstance(place, Zone) else (0.06, 0.06), 2), 0.0002]
        world.add_site(
            type=_GEOM.mjGEOM_BOX, size=size, rgba=[1, 1, 1, 0.2], **_placed(place.frame)
        )
    for name, obstacle in cell.obstacles.items():
        body, solid = world.add_body(name=OBSTACLE + name, **_placed(obstacle.pose)), obstacle.solid
        if solid.is_convex:
            _add_solid(spec, body, solid, name)
        else:
            _add_shell(spec, body, solid.surface, name)
        for geom in body.geoms:
            geom.rgba = [*obstacle.color, 1]


def _add_solid(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, solid: Solid, name: str
) -> mujoco.MjsGeom:
    x, y, z = np.divide(solid.size, 2)
    if solid.shape.box:
        return body.add_geom(type=_GEOM.mjGEOM_BOX, size=[x, y, z])
    if solid.shape.cylinder:
        return body.add_geom(type=_GEOM.mjGEOM_CYLINDER, size=[x, z, 0])
    spec.add_mesh(
        name=name, uservert=solid.hull.vertices.ravel(), userface=solid.hull.faces.ravel()
    )
    return body.add_geom(type=_GEOM.mjGEOM_MESH, meshname=name)


def _add_shell(spec: mujoco.MjSpec, body: mujoco.MjsBody, mesh: Mesh, name: str) -> None:
    """MuJoCo would fill a hollow mesh, so each of its faces is a thin prism."""
    if len(mesh.faces) > _MOST_FACES:
        limit = f"a hollow obstacle is simulated with up to {_MOST_FACES:,} triangles"
        raise InputError(f"'{name}' has {len(mesh.faces):,}, but {limit}")
    for index, (face, normal) in enumerate(
        zip(mesh.vertices[mesh.faces], mesh.normals, strict=True)
    ):
        if (area := np.linalg.norm(normal)) > 1e-6:
            prism = np.vstack([face, face - _SHELL * normal / area])
            spec.add_mesh(name=f"{name} {index}", uservert=prism.ravel())
            body.add_geom(type=_GEOM.mjGEOM_MESH, meshname=f"{name} {index}")


def _add_arm(spec: mujoco.MjSpec, cell: Cell, arm: str) -> str:
    """Add an arm with a servo on each joint and gravity compensated. Returns its root body.

    Its links' names start with `<arm>_`.
    """
    robot, frame = cell.robot(arm), spec.worldbody.add_frame(**_placed(cell.mount(arm).frame))
    root = frame.attach_body(_load(robot).worldbody.first_body(), f"{arm}_", "")
    names = {f"{arm}_{name}": cell.joint(arm, name) for name in robot.driven}
    for joint in root.find_all("joint"):
        joint.name, joint.armature = names.get(joint.name, joint.name), 0.1
    for tie in spec.equalities:
        tie.name2 = names.get(tie.name2, tie.name2)
    for body in root.find_all("body"):
        body.gravcomp = 1
    for name, limit in read_limits(robot).items():
        target = cell.joint(arm, name)
        servo = spec.add_actuator(name=target, target=target, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        joint, gripper = spec.joint(servo.target), robot.gripper
        if name == gripper.joint:
            # It pushes with its full effort until it is nearly there, against a drag that
            # holds it to the URDF's speed.
            servo.set_to_position(
                kp=gripper.effort / abs(gripper.position(_PRESS) - gripper.closed)
            )
            servo.forcelimited, servo.forcerange = True, [-limit.effort, limit.effort]
            joint.damping[0] = gripper.effort / limit.velocity
        else:
            servo.set_to_position(kp=STIFFNESS * limit.effort, kv=DAMPING * limit.effort)
            joint.actgravcomp = True
    return str(root.name)


def _load(robot: Robot) -> mujoco.MjSpec:
    """Meshes go in as their hulls, since MuJoCo reads few kinds of file."""
    model, root, hulls = arm_model(robot), read_urdf(robot), {}
    for number, mesh in enumerate(root.findall("link//mesh")):
        hulls[f"{number}.stl"] = Mesh.around(read_mesh(Path(mesh.attrib["filename"])).vertices)
        mesh.set("filename", f"{number}.stl")
    options = ElementTree.SubElement(root, "mujoco")
    settings = {
        "fusestatic": "false",
        "balanceinertia": "true",
        "boundmass": "0.001",
        "boundinertia": "1e-7",
    }
    ElementTree.SubElement(options, "compiler", settings)
    try:
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, "unicode"))
        for each in spec.meshes:
            hull, each.file = hulls[each.file], ""
            each.uservert, each.userface = hull.vertices.ravel(), hull.faces.ravel()
        spec.compile()
    except ValueError as error:
        raise InputError(f"{robot.urdf}: {str(error).splitlines()[0]}") from None
    for name, mimic in list(fingers(robot).items())[1:]:
        tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=robot.gripper.joint)
        tie.data[:2] = mimic.offset, mimic.multiplier
    checked = {frozenset(model.bodies[k].link for k in pair) for pair in self_pairs(model)}
    for pair in itertools.combinations(dict.fromkeys(body.link for body in model.bodies), 2):
        if frozenset(pair) not in checked:
            spec.add_exclude(bodyname1=pair[0], bodyname2=pair[1])
    return spec


def _placed(matrix: Matrix) -> dict[str, tuple[float, ...]]:
    pose = to_pose(matrix)
    return {"pos": pose[:3], "quat": pose[3:]}
