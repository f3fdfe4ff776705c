# Each file is a program, and sees the public headers alone.
add_custom_target(tailbound_experiments)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  tailbound_program(${name} ${source})
  target_compile_options(${name} PRIVATE -O0) # its time is spent in the library
  add_dependencies(tailbound_experiments ${name})
endforeach()
