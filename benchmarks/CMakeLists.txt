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

# Peers, which link nothing of the product.
foreach(part IN ITEMS core network internet point-to-point applications)
  tailbound_import(ns3_${part} ns3/core-module.h ns3-${part})
  list(APPEND ns3 ns3_${part})
endforeach()
tailbound_need(ns3_core_FOUND "ns-3" libns3-dev)
foreach(peer IN ITEMS heap_peer ns3_peer)
  add_executable(${peer} ${peer}.cpp)
  target_include_directories(${peer} PRIVATE "${PROJECT_SOURCE_DIR}")
endforeach()
target_link_libraries(ns3_peer PRIVATE ${ns3})
set_target_properties(ns3_peer PROPERTIES CXX_STANDARD 17) # the headers of ns-3.37 are not valid C++20

if(TAILBOUND_HAS_CUDA)
  # cuRAND's device API is headers alone, but not every toolkit has them.
  find_path(CURAND_INCLUDE_DIR curand_kernel.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(CURAND_INCLUDE_DIR)
    add_executable(curand_baseline curand_baseline.cu)
    target_link_libraries(curand_baseline PRIVATE CUDA::cudart_static)
  endif()
endif()
