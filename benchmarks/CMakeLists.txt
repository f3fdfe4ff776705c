function(tailbound_benchmark name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE tailbound_internals ${ARGN})
endfunction()

# The tests run this one too.
tailbound_import(simgrid simgrid/s4u.hpp simgrid)
tailbound_benchmark(simgrid_race simgrid_race.cpp simgrid)
target_compile_options(simgrid_race PRIVATE -O0)
if(NOT TAILBOUND_BENCHMARKS)
  return()
endif()

find_package(benchmark CONFIG REQUIRED)
tailbound_benchmark(kernel_benchmarks kernels.cpp benchmark::benchmark)

if(TAILBOUND_HAS_CUDA)
  # cuRAND's device API is headers alone, but not every toolkit has them.
  find_path(CURAND_INCLUDE_DIR curand_kernel.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(CURAND_INCLUDE_DIR)
    add_executable(curand_baseline curand_baseline.cu)
    target_link_libraries(curand_baseline PRIVATE CUDA::cudart_static)
  endif()
endif()
