# The compiled half of the wheel, which pip builds through scikit-build-core. As a part of the main project it takes the
# library that is built beside it. As a project of its own it takes an installed one, and compiles only the module.

if(NOT TARGET tailbound)
  cmake_minimum_required(VERSION 3.25)
  project(tailbound_python LANGUAGES CXX)
  include(../cmake/Packages.cmake)
  tailbound_need_python()
  find_package(tailbound CONFIG REQUIRED)
  find_package(CUDAToolkit QUIET) # for the licence of its runtime
else()
  add_executable(tailbound::cli ALIAS tailbound_cli)
endif()
find_program(PATCHELF patchelf NO_CACHE)
tailbound_need(PATCHELF patchelf patchelf)
tailbound_stop_if_missing()
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp)
target_link_libraries(_core PRIVATE tailbound::tailbound)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(stubs "${CMAKE_CURRENT_BINARY_DIR}/__init__.pyi")
add_custom_command(OUTPUT "${stubs}" DEPENDS _core tailbound::tailbound write_stubs.py tailbound/_tables.py VERBATIM
                   COMMAND Python::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py" "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_target(tailbound_stubs ALL DEPENDS "${stubs}")

install(FILES "${stubs}" DESTINATION tailbound)
install(FILES _tailbound_command.py DESTINATION .)
install(CODE "set(library \"$<TARGET_FILE:tailbound::tailbound>\")
              set(library_name \"$<TARGET_SONAME_FILE_NAME:tailbound::tailbound>\")
              set(module \"$<TARGET_FILE:_core>\")
              set(program \"$<TARGET_FILE:tailbound::cli>\")
              set(cuda_programs \"${CUDAToolkit_BIN_DIR}\")
              set(nanobind_root \"${NB_DIR}\")
              set(patchelf \"${PATCHELF}\")
              set(strip \"${CMAKE_STRIP}\")
              include(\"${CMAKE_CURRENT_SOURCE_DIR}/FillWheel.cmake\")")
