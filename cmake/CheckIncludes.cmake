# Fails if a file under FOLDER includes a project header from outside the public API and the layers in ALLOWED ("a|b").

file(GLOB_RECURSE files "${FOLDER}/*.hpp" "${FOLDER}/*.cpp" "${FOLDER}/*.cu" "${FOLDER}/*.cuh")
string(REGEX REPLACE "\\|$" "" ALLOWED "${ALLOWED}")
foreach(file IN LISTS files)
  file(STRINGS "${file}" includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "^#include \"(tailbound|${ALLOWED})/")
  if(includes)
    message(FATAL_ERROR "${file} reaches outside its layer: ${includes}")
  endif()
endforeach()
