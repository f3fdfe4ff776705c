find_package(GTest CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(igraph REQUIRED IMPORTED_TARGET igraph)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
tailbound_import(glpk glpk.h glpk)
include(GoogleTest)

# Tests spend their time in the library, so their own code is not worth optimising.
function(tailbound_tests name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}" "${RANDOM123_INCLUDE_DIR}")
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE tailbound tailbound_settings GTest::gmock GTest::gtest_main boost_headers)
  tailbound_precompile(${name} filesystem gmock/gmock.h)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

# One suite for every back end. It needs no reference library, so that it can travel to a machine with a GPU.
file(GLOB backend_sources CONFIGURE_DEPENDS backends/*.cpp)
tailbound_tests(backend_tests ${backend_sources})

file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp kernels/*.cpp graphs/*.cpp host/*.cpp)
tailbound_tests(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE PkgConfig::igraph glpk)
target_compile_definitions(unit_tests PRIVATE "PROGRAM_FOLDER=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\""
                                              "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"")
add_dependencies(unit_tests tailbound_cli tailbound_experiments)

if(TAILBOUND_HAS_CUDA)
  add_subdirectory(ptx)
  gtest_discover_tests(backend_tests TEST_PREFIX ptx. TEST_FILTER */cuda DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES PROPERTIES ENVIRONMENT TAILBOUND_NO_SKIPS=1
                       ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${PTX_LIBRARY_FOLDER}")
endif()

if(TARGET tailbound_mpi)
  add_executable(launch_probe mpi/launch_probe.cpp "${PROJECT_SOURCE_DIR}/host/mpi/mpi_launch.cpp")
  target_include_directories(launch_probe PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(launch_probe PRIVATE tailbound tailbound_settings MPI::MPI_CXX)
  add_dependencies(unit_tests tailbound_mpi launch_probe)
endif()

if(TARGET simgrid_race)
  add_test(NAME Flows.EndWhenSimGridsDo COMMAND simgrid_race fattree:k=6 500 0)
  add_test(NAME Flows.EndWhenSimGridsDoWithStaggeredStarts COMMAND simgrid_race rail:nodes=8,leaf=4,spines=2,nvlink=3 500 5)
endif()

# Never built here. It is listed so that clang-tidy sees it.
add_executable(consumer EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(consumer PRIVATE tailbound tailbound_settings)

add_test(NAME Layers.AnIncludeFromALaterLayerFailsTheBuild
         COMMAND ${CMAKE_COMMAND} "-DFOLDER=${PROJECT_SOURCE_DIR}/graphs" "-DALLOWED=graphs|support"
                 -P "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake")
set_tests_properties(Layers.AnIncludeFromALaterLayerFailsTheBuild PROPERTIES PASS_REGULAR_EXPRESSION "kernels/")
