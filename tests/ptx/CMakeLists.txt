# The PTX emulator (emulator.hpp), and a copy of the library that runs on it. Nothing here is installed.

set(product_kernels "${PROJECT_SOURCE_DIR}/kernels/backends/cuda/kernels.cu")
set(library_folder "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ptx")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(_test|/ptx_file)\\.cpp$")
add_library(ptx_emulator OBJECT ${sources})
target_include_directories(ptx_emulator PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(ptx_emulator PUBLIC tailbound_settings CUDA::toolkit)
target_compile_options(ptx_emulator PRIVATE -O2)
set_target_properties(ptx_emulator PROPERTIES CXX_VISIBILITY_PRESET hidden)
tailbound_precompile(ptx_emulator map)

# Links `target` with the emulator in place of the CUDA runtime. Its kernels are those of `source`, which is compiled to
# PTX with the flags that it has in the target `owner`.
function(tailbound_emulate target source owner)
  add_library(${target}_code OBJECT "${source}")
  set_target_properties(${target}_code PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual UNITY_BUILD OFF)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${target}_code PROPERTY ${property} $<TARGET_PROPERTY:${owner},${property}>)
  endforeach()
  add_dependencies(${target} ${target}_code)
  target_sources(${target} PRIVATE ptx_file.cpp)
  target_compile_definitions(${target} PRIVATE "PTX_FILE=\"$<TARGET_OBJECTS:${target}_code>\"")
  target_link_libraries(${target} PRIVATE ptx_emulator ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY None)
endfunction()

# The same object files under the same soname, so that LD_LIBRARY_PATH moves any program onto the emulator.
add_library(tailbound_ptx SHARED)
tailbound_emulate(tailbound_ptx "${product_kernels}" tailbound_kernels)
get_property(objects GLOBAL PROPERTY TAILBOUND_OBJECTS)
target_link_libraries(tailbound_ptx PRIVATE ${objects})
target_link_options(tailbound_ptx PRIVATE $<TARGET_PROPERTY:tailbound,LINK_OPTIONS> LINKER:--no-undefined)
get_target_property(soversion tailbound SOVERSION)
set_target_properties(tailbound_ptx PROPERTIES OUTPUT_NAME tailbound SOVERSION ${soversion}
                                               LIBRARY_OUTPUT_DIRECTORY "${library_folder}")

# The suite of the back ends, on the emulator.
add_executable(ptx_backend_tests ptx_file.cpp)
target_compile_definitions(ptx_backend_tests PRIVATE "PTX_FILE=\"$<TARGET_OBJECTS:tailbound_ptx_code>\"")
target_link_libraries(ptx_backend_tests PRIVATE backend_tests_code ${objects} ptx_emulator ${CMAKE_DL_LIBS})
set_target_properties(ptx_backend_tests PROPERTIES CUDA_RUNTIME_LIBRARY None)
add_dependencies(ptx_backend_tests tailbound_ptx_code)
gtest_discover_tests(ptx_backend_tests TEST_PREFIX ptx. TEST_FILTER */cuda DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     NO_PRETTY_VALUES PROPERTIES ENVIRONMENT TAILBOUND_NO_SKIPS=1)

add_dependencies(unit_tests tailbound_ptx)
target_compile_definitions(unit_tests_code PRIVATE "PTX_LIBRARY_FOLDER=\"${library_folder}\""
                                              "KERNELS_PTX=\"$<TARGET_OBJECTS:tailbound_ptx_code>\"")

# With TAILBOUND_WERROR the build checks the same for every architecture.
add_test(NAME ptx.NoKernelSpillsRegisters
         COMMAND "${CUDAToolkit_BIN_DIR}/ptxas" -arch=sm_90 --warn-on-spills --warn-on-local-memory-usage --warning-as-error
                 -o spill_check.cubin $<TARGET_OBJECTS:tailbound_ptx_code>)

# The emulator's own tests.
add_library(ptx_planted OBJECT planted.cu)
target_include_directories(ptx_planted PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(ptx_planted PRIVATE tailbound_settings)
set_target_properties(ptx_planted PROPERTIES CUDA_ARCHITECTURES 90-virtual)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(ptx_tests ${sources})
tailbound_emulate(ptx_tests planted.cu ptx_planted)
target_compile_options(ptx_tests PRIVATE -O0)
target_link_libraries(ptx_tests PRIVATE ptx_planted GTest::gmock GTest::gtest_main)
gtest_discover_tests(ptx_tests TEST_PREFIX ptx. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
