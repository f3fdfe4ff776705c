# Tells the user of everything that the machine lacks in one error, with the command that installs it.

# Notes that `what` is missing, unless the variable named by `found_variable` is true.
function(tailbound_need found_variable what debian_package)
  if(NOT ${found_variable})
    set_property(GLOBAL APPEND PROPERTY TAILBOUND_MISSING "${what}")
    set_property(GLOBAL APPEND PROPERTY TAILBOUND_MISSING_PACKAGES ${debian_package})
  endif()
endfunction()

function(tailbound_stop_if_missing)
  get_property(missing GLOBAL PROPERTY TAILBOUND_MISSING)
  get_property(packages GLOBAL PROPERTY TAILBOUND_MISSING_PACKAGES)
  if(missing)
    list(JOIN missing "\n  " missing)
    list(JOIN packages " " packages)
    # CMake does not wrap a line that is indented.
    message(FATAL_ERROR "tailbound cannot be built without:\n  ${missing}\nOn Debian or Ubuntu, run:\n"
                        "  sudo apt-get install ${packages}\nFor other systems, or without root, see docs/install.md.")
  endif()
endfunction()

# Call it before project(), whose own error names no package.
function(tailbound_need_compiler)
  if(CMAKE_CXX_COMPILER OR CMAKE_TOOLCHAIN_FILE OR DEFINED ENV{CXX} OR DEFINED ENV{CMAKE_TOOLCHAIN_FILE})
    return()
  endif()
  find_program(any_compiler NAMES c++ g++ clang++ CC icpx NO_CACHE)
  tailbound_need(any_compiler "a C++20 compiler, such as GCC 12 or later" g++)
  tailbound_stop_if_missing()
endfunction()

macro(tailbound_need_python)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  block()
    set(minor ".${Python_VERSION_MINOR}")
    if(minor STREQUAL ".")
      set(minor "")
    endif()
    tailbound_need(Python_FOUND "Python's headers" python3${minor}-dev)
  endblock()
endmacro()
