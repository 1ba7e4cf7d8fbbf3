# Each target sets up what it needs inside this folder. The machine supplies Python 3.11 or later
# with venv and its headers, and a C++ compiler.

PYTHON ?= python3
UV := .venv-tools/bin/uv
COMPILED := compiled_modules.txt $(shell cat compiled_modules.txt) $(wildcard strips_planner/*/*.pxd)
export CYTHON := $(abspath .venv-tools/bin/cython)
export PATH := $(PATH):$(abspath $(dir $(UV)))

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

.PHONY: demo test test-core test-ros test-gazebo lint latency bench bench-makespan bench-features clean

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

clean:
	rm -rf .venv .venv-tools .venv-ros .venv-sourced .venv-gazebo build *.egg-info strips_planner/*/*.so

# These two always run natively: under emulation uv crashes, and Cython takes minutes.
$(UV):
	$(PYTHON) -m venv .venv-tools
	.venv-tools/bin/pip install -q --disable-pip-version-check uv cython

.venv/.ready: pyproject.toml setup.py $(COMPILED) | $(UV)
	$(UV) venv -q --allow-existing --python $(PYTHON) .venv
	$(UV) pip install -q --python .venv --compile-bytecode --reinstall-package strips_planner \
	  -e '.[sim,test,lint,video,up,browser]'
	.venv/bin/python -m compileall -q strips_planner
	touch $@

.venv/.bench: .venv/.ready
	$(UV) pip install -q --python .venv -r pyproject.toml --extra bench
	touch $@

.venv-ros/.ready: pyproject.toml scripts/ros-wheels | $(UV)
	$(X86) scripts/ros-wheels .venv-ros
	$(X86) $(UV) pip install -q --python .venv-ros -r pyproject.toml --extra sim --extra test
	touch $@

.venv-gazebo/ros/.ready: pyproject.toml scripts/conda-gazebo scripts/ros-wheels | $(UV)
	$(UNSOURCED) scripts/conda-gazebo .venv-gazebo
	$(UNSOURCED) $(UV) pip install -q --python $(@D) -r pyproject.toml --extra sim --extra test
	touch $@

# pip, unlike uv, keeps the NumPy and pytest that the sourced ROS was built for.
.venv-sourced/.ready: pyproject.toml | $(UV)
	$(PYTHON) -m venv --system-site-packages .venv-sourced
	.venv-sourced/bin/pip install -q --disable-pip-version-check '.[sim,test]'
	touch $@
