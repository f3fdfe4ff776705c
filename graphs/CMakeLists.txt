file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
tailbound_layer(graphs UNITY USES support kernels SOURCES ${sources})
target_link_libraries(tailbound_graphs PRIVATE metis pugixml::pugixml)
