# Each target sets up what it needs inside this folder. The machine supplies a C++ compiler, and any
# Python 3 with venv, for installing uv. uv finds or downloads the Python of .python-version.

export PYTHON_VERSION := $(shell cat .python-version)
# Asked outside this folder, where pyenv would insist on a version that it may not have.
PYTHON := $(shell cd / && python3 -c 'import sys; print(sys.executable)')
UV := .venv-tools/bin/uv
COMPILED := compiled_modules.txt $(shell cat compiled_modules.txt) $(wildcard strips_planner/*/*.pxd)
export PATH := $(PATH):$(abspath $(dir $(UV)))

# What Ubuntu 24.04 has, and so ROS 2 Jazzy.
FLOOR_PYTHON := 3.12
FLOOR := cython==3.0.8 numpy==1.26.4 PyYAML==6.0.1 rich==13.7.1 scipy==1.11.4 pytest==7.4.4

# rclpy comes from a sourced ROS, else from the PyPI wheels, which exist for x86-64 Linux only.
ifeq ($(shell $(PYTHON) -c 'import rclpy' 2>/dev/null && echo yes),yes)
  NATIVE_ROS := yes
  ROS_VENV := .venv-sourced
else
  NATIVE_ROS := $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m))
  ROS_VENV := .venv-ros
  X86 := scripts/x86
endif
WITH_ROS := $(X86) scripts/with-package $(ROS_VENV)

# Gazebo comes with a sourced ROS, else from conda-forge, with ROS wheels for its own Python.
ifeq ($(ROS_VENV)-$(shell $(PYTHON) -c 'import gz.transport13' 2>/dev/null && command -v gz >/dev/null && echo gz),.venv-sourced-gz)
  GAZEBO_VENV := $(ROS_VENV)
  WITH_GAZEBO := $(WITH_ROS)
else
  GAZEBO_VENV := .venv-gazebo/ros
  UNSOURCED := env -u PYTHONPATH -u LD_LIBRARY_PATH -u GZ_CONFIG_PATH scripts/x86
  WITH_GAZEBO := $(UNSOURCED) scripts/with-package $(GAZEBO_VENV)
endif

.PHONY: demo test test-core test-floor test-ros test-gazebo lint latency bench bench-makespan bench-features bench-motion clean

ifneq ($(NATIVE_ROS),)
demo: $(ROS_VENV)/.ready
	@$(WITH_ROS) strips-planner demo $(ARGS)

test: test-core test-ros
else
demo: .venv/.ready
	@.venv/bin/strips-planner demo $(ARGS)

test: test-core
	@echo "The ROS tests did not run: there is no rclpy for this machine. 'make test-ros' emulates x86-64."
endif

test-core: .venv/.ready
	.venv/bin/pytest --ignore test/ros $(ARGS)

# It builds in a copy, since the checkout has the newest Cython's output.
test-floor: .venv-floor/.ready
	scripts/copy-sources .venv-floor/source
	$(UV) pip install -q --python .venv-floor --no-build-isolation --no-deps --reinstall -e .venv-floor/source
	cd .venv-floor/source && ../bin/pytest --ignore test/ros --ignore test/sim \
	  --ignore test/test_installation.py --ignore-glob '*/test_demo_*' $(ARGS)

test-ros: $(ROS_VENV)/.ready
	$(WITH_ROS) scripts/loopback python -P -m pytest test/ros $(ARGS)

test-gazebo: $(GAZEBO_VENV)/.ready
	$(WITH_GAZEBO) scripts/loopback python -P -m pytest test/ros/gazebo_cell.py $(ARGS)

lint: .venv/.ready
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

latency: $(ROS_VENV)/.ready
	@$(WITH_ROS) scripts/loopback python benchmarks/latency.py $(ARGS)

bench: .venv/.bench
	@.venv/bin/python benchmarks/speed.py $(ARGS)

bench-makespan: .venv/.bench
	@.venv/bin/python benchmarks/makespan.py $(ARGS)

bench-features: .venv/.bench
	@.venv/bin/python benchmarks/features.py $(ARGS)

bench-motion: .venv-ompl/.ready
	@.venv-ompl/bin/python benchmarks/motion.py $(ARGS)

clean:
	rm -rf .venv .venv-tools .venv-floor .venv-ompl .venv-ros .venv-sourced .venv-gazebo build *.egg-info strips_planner/*/*.so

# These two always run natively: under emulation uv crashes, and Cython takes minutes.
$(UV):
	$(PYTHON) -m venv .venv-tools
	.venv-tools/bin/pip install -q --disable-pip-version-check uv cython

.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv -q --clear --python $(PYTHON_VERSION) .venv

.venv/.ready: .venv/pyvenv.cfg pyproject.toml setup.py $(COMPILED)
	$(UV) pip install -q --python .venv --compile-bytecode --reinstall-package strips_planner \
	  -e '.[sim,test,lint,video,up,browser]'
	.venv/bin/python -m compileall -q strips_planner
	touch $@

.venv/.bench: .venv/.ready
	$(UV) pip install -q --python .venv -r pyproject.toml --extra bench
	touch $@

# OMPL's wheels stop at Python 3.13.
.venv-ompl/.ready: pyproject.toml setup.py $(COMPILED) | $(UV)
	$(UV) venv -q --clear --python 3.13 .venv-ompl
	$(UV) pip install -q --python .venv-ompl -e '.[sim]' ompl
	touch $@

# Pinocchio's wheels ask for NumPy 2, and Jazzy's build of it does not. So the floor overrides.
.venv-floor/.ready: Makefile pyproject.toml | $(UV)
	$(UV) venv -q --clear --python $(FLOOR_PYTHON) .venv-floor
	printf '%s\n' $(FLOOR) > .venv-floor/overrides.txt
	$(UV) pip install -q --python .venv-floor -r pyproject.toml --extra sim --extra test setuptools cython \
	  --override .venv-floor/overrides.txt
	touch $@

.venv-ros/.ready: .python-version pyproject.toml scripts/ros-wheels | $(UV)
	$(X86) scripts/ros-wheels .venv-ros
	$(X86) $(UV) pip install -q --python .venv-ros -r pyproject.toml --extra sim --extra test
	touch $@

.venv-gazebo/ros/.ready: .python-version pyproject.toml scripts/conda-gazebo scripts/ros-wheels | $(UV)
	$(UNSOURCED) scripts/conda-gazebo .venv-gazebo
	$(UNSOURCED) $(UV) pip install -q --python $(@D) -r pyproject.toml --extra sim --extra test
	touch $@

# A sourced ROS runs in its own Python. pip, unlike uv, keeps that one's NumPy and pytest.
# Pinocchio, coal and xacro are rosdep's.
.venv-sourced/.ready: pyproject.toml | $(UV)
	$(PYTHON) -m venv --system-site-packages .venv-sourced
	.venv-sourced/bin/pip install -q --disable-pip-version-check '.[test]' mujoco example-robot-data \
	  "numpy==$$($(PYTHON) -c 'import numpy; print(numpy.__version__)')"
	touch $@
