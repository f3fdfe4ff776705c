# Each file is a program, and sees the public headers alone.
add_custom_target(tailbound_experiments)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tailbound tailbound_settings)
  add_dependencies(tailbound_experiments ${name})
endforeach()
