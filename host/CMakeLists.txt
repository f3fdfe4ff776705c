file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/host/(cli/main\\.cpp|mpi/[a-z_]+\\.cpp)$")
tailbound_layer(host UNITY USES support kernels graphs SOURCES ${sources})
target_link_libraries(tailbound_host PRIVATE boost_headers CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(commands/report.cpp PROPERTIES COMPILE_DEFINITIONS TAILBOUND_VERSION="${PROJECT_VERSION}")
# These run once and are slow to optimise.
set_source_files_properties(cli/flags.cpp output/json.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# The layers as one shared library, so that a program that uses it needs none of its dependencies' headers or flags.
add_library(tailbound SHARED)
add_library(tailbound::tailbound ALIAS tailbound)
target_link_libraries(tailbound PRIVATE tailbound_support tailbound_kernels tailbound_graphs tailbound_host
                                        $<TARGET_NAME_IF_EXISTS:tailbound_kokkos>)
if(TAILBOUND_HAS_CUDA)
  # Here and not in kernels/, so that tests/ptx can link the same objects with a runtime of its own.
  target_link_libraries(tailbound PRIVATE CUDA::cudart_static)
endif()
target_link_options(tailbound PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions LINKER:--as-needed
                                      LINKER:--disable-new-dtags) # so that its run path serves its libraries' libraries too
target_include_directories(tailbound PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(tailbound PUBLIC cxx_std_20)
set_target_properties(tailbound PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

function(tailbound_front_end target name)
  tailbound_program(${target} ${ARGN})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}"
                                               $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
endfunction()

tailbound_front_end(tailbound_cli tailbound cli/main.cpp)
if(TAILBOUND_MPI AND MPI_CXX_FOUND)
  tailbound_front_end(tailbound_mpi tailbound-mpi mpi/main.cpp mpi/measure.cpp mpi/mpi_launch.cpp)
  target_link_libraries(tailbound_mpi PRIVATE MPI::MPI_CXX)
endif()
