"""Builds the ROS-free library for pip. colcon uses CMakeLists.txt instead."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

sources = Path("compiled_modules.txt").read_text().split()
extensions = [
    Extension(
        source.removesuffix(".py").replace("/", "."),
        [source],
        language="c++",
        extra_compile_args=["-O3", "-g0", *os.environ.get("CXXFLAGS", "").split()],
    )
    for source in sources
]

setup(
    packages=[*find_packages(include=["strips_planner*"]), "strips_planner.config"],
    package_dir={"strips_planner.config": "config"},
    package_data={"strips_planner.config": ["**/*"], "strips_planner.views": ["page/*"]},
    include_package_data=False,
    options={"build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(extensions, build_dir="build/cython", language_level=3),
)
