file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
tailbound_layer(host USES support kernels graphs SOURCES ${sources})
target_link_libraries(tailbound_host PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(driver/report.cpp PROPERTIES COMPILE_DEFINITIONS TAILBOUND_VERSION="${PROJECT_VERSION}")
# These run once and are slow to optimise.
set_source_files_properties(cli/flags.cpp driver/json.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# The layers as one shared library, so that a program that uses it needs none of its dependencies' headers or flags.
add_library(tailbound SHARED)
add_library(tailbound::tailbound ALIAS tailbound)
target_link_libraries(tailbound PRIVATE tailbound_support tailbound_kernels tailbound_graphs tailbound_host)
target_link_options(tailbound PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions LINKER:--as-needed)
target_include_directories(tailbound PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(tailbound PUBLIC cxx_std_20)
set_target_properties(tailbound PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_executable(tailbound_cli cli/main.cpp)
target_link_libraries(tailbound_cli PRIVATE tailbound tailbound_settings)
target_include_directories(tailbound_cli PRIVATE "${PROJECT_SOURCE_DIR}")
set_target_properties(tailbound_cli PROPERTIES OUTPUT_NAME tailbound)
