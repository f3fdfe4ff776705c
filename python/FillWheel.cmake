# Runs at install time. Puts the module, the program and every library that they need into the package.
#
# A process loads one library of each name, so a plain libgomp.so.1 here would stand in for PyTorch's, or PyTorch's for
# this one. Each library therefore gets a hash of its contents into its name, as auditwheel does.

set(library_folder tailbound/lib)
set(licence_folder tailbound/licences)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/BundleLibraries.cmake")

set(package "${CMAKE_INSTALL_PREFIX}/tailbound")
file(INSTALL "${library}" DESTINATION "${package}/lib" RENAME "${library_name}")
file(INSTALL "${module}" DESTINATION "${package}")
file(INSTALL "${program}" DESTINATION "${package}/bin" TYPE PROGRAM RENAME tailbound)
cmake_path(GET module FILENAME module_name)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(renamings "")
set(binaries "${package}/${module_name}" "${package}/bin/tailbound")
foreach(original IN LISTS dependencies library_name)
  cmake_path(GET original FILENAME name)
  file(SHA256 "${package}/lib/${name}" hash)
  string(SUBSTRING ${hash} 0 8 hash)
  string(REPLACE ".so" "-${hash}.so" unique_name "${name}")
  file(RENAME "${package}/lib/${name}" "${package}/lib/${unique_name}")
  list(APPEND renamings --replace-needed "${name}" "${unique_name}")
  list(APPEND binaries "${package}/lib/${unique_name}")
endforeach()

foreach(binary IN LISTS binaries)
  cmake_path(GET binary PARENT_PATH folder)
  cmake_path(GET binary FILENAME name)
  file(RELATIVE_PATH to_libraries "${folder}" "${package}/lib")
  if(strip) # first, because strip can damage a file that patchelf has rearranged
    run("${strip}" --strip-unneeded "${binary}")
  endif()
  if(NOT to_libraries)
    run("${patchelf}" --set-soname "${name}" "${binary}")
  endif()
  run("${patchelf}" ${renamings} "${binary}")
  run("${patchelf}" --set-rpath "$ORIGIN/${to_libraries}" "${binary}")
endforeach()

# The module has nanobind compiled in, with its hash map, whose licence is the comment that opens its header.
file(GLOB notice "${nanobind_root}/LICENSE" "${nanobind_root}/../nanobind-*.dist-info/licenses/LICENSE")
list(GET notice 0 notice)
file(INSTALL "${notice}" DESTINATION "${package}/licences" RENAME nanobind.txt)
file(READ "${nanobind_root}/ext/robin_map/include/tsl/robin_map.h" header)
string(FIND "${header}" "#ifndef" end)
string(SUBSTRING "${header}" 0 ${end} notice)
file(WRITE "${package}/licences/robin-map.txt" "${notice}")
