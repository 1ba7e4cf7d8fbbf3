from pathlib import Path

from setuptools import setup

NAME = "delivery_robot"

setup(
    name=NAME,
    version="0.1.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *[(f"share/{NAME}/{d}", list(map(str, Path(d).glob("*.*")))) for d in ("config", "launch")],
    ],
    entry_points={"console_scripts": [f"{n} = {NAME}.{n}:main" for n in ("gripper", "toy_base")]},
    extras_require={"test": ["pytest"]},
)
