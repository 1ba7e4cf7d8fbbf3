cmake_minimum_required(VERSION 3.20)
project(strips_planner)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)
find_package(Python3 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
find_program(CYTHON NAMES cython3 cython REQUIRED)

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  action/*.action msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)

# The interface generator installs this Python package and its __init__.py, so
# ament_python_install_package cannot be called for it again.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME} DESTINATION ${python_dir}
  PATTERN "${PROJECT_NAME}/__init__.py" EXCLUDE
  PATTERN "*.pyc" EXCLUDE
  PATTERN "*.so" EXCLUDE)
install(DIRECTORY config DESTINATION ${python_dir}/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "*.pyc" EXCLUDE)

# The search is optimised whatever the build type: colcon's default has no optimisation at all.
file(STRINGS compiled_modules.txt compiled_modules)
file(GLOB_RECURSE declarations CONFIGURE_DEPENDS ${PROJECT_NAME}/*.pxd)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  compiled_modules.txt ${PROJECT_NAME}/ros/process.py)
foreach(source IN LISTS compiled_modules)
  cmake_path(GET source STEM module)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${source} target)
  add_custom_command(OUTPUT ${target}.cpp
    COMMAND ${CYTHON} --cplus -3 -I . ${source} -o ${PROJECT_BINARY_DIR}/${target}.cpp
    DEPENDS ${source} ${declarations}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  Python3_add_library(${target} MODULE WITH_SOABI ${target}.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${module} LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_compile_options(${target} PRIVATE -O3 -DNDEBUG -fwrapv)
  install(TARGETS ${target} LIBRARY DESTINATION ${python_dir}/${folder})
endforeach()

function(install_executable name module arguments)
  file(CONFIGURE OUTPUT bin/${name} CONTENT
[[#!/usr/bin/env python3
try:
    from ${module} import main

    raise SystemExit(main(${arguments}))
except KeyboardInterrupt:
    raise SystemExit(130) from None
]])
  file(CHMOD ${PROJECT_BINARY_DIR}/bin/${name} PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION lib/${PROJECT_NAME})
endfunction()

install_executable(strips-planner strips_planner.__main__ "")
file(STRINGS ${PROJECT_NAME}/ros/process.py nodes REGEX "^    \"[a-z_]+\": \"[A-Za-z]+Node\",$")
list(TRANSFORM nodes REPLACE "^    \"([a-z_]+).*" "\\1")
foreach(node IN LISTS nodes)
  install_executable(${node} strips_planner.ros.process "'${node}'")
endforeach()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # Started in the source folder, Python would import that, which has no generated interfaces.
  ament_add_pytest_test(tests test TIMEOUT 1800 WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
