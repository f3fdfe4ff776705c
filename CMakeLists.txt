cmake_minimum_required(VERSION 3.25)
project(tailbound VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Straggler losses and all-to-all bounds for very large clusters")

set(TAILBOUND_CUDA AUTO CACHE STRING "Build the cuda back end: AUTO, ON or OFF")
set(TAILBOUND_KOKKOS AUTO CACHE STRING "Build the kokkos back end: AUTO, ON or OFF")
set(TAILBOUND_OPENMP AUTO CACHE STRING "Use more than one thread: AUTO, ON or OFF")
option(TAILBOUND_TESTS "Build the tests" OFF)
option(TAILBOUND_BENCHMARKS "Build the benchmarks" OFF)
option(TAILBOUND_WERROR "Make warnings errors" OFF)
option(TAILBOUND_SANITIZE "Build with ASan and UBSan" OFF)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(support)
add_subdirectory(kernels)
add_subdirectory(graphs)
add_subdirectory(host)
add_subdirectory(experiments)

if(TAILBOUND_BENCHMARKS OR (TAILBOUND_TESTS AND NOT TAILBOUND_SANITIZE))
  add_subdirectory(benchmarks)
endif()
if(TAILBOUND_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
