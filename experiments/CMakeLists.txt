# Each file is a program, with any folder of its name, and sees the public headers alone.
add_custom_target(tailbound_experiments)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  file(GLOB parts CONFIGURE_DEPENDS ${name}/*.cpp)
  tailbound_program(${name} ${source} ${parts})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -O0) # its time is spent in the library
  add_dependencies(tailbound_experiments ${name})
endforeach()
