# The library's multi-threaded paths under ThreadSanitizer. The preset "races" builds and runs them.

if(NOT TAILBOUND_RACES)
  # Never built here. It is listed so that clang-tidy sees it.
  add_library(race_sources OBJECT EXCLUDE_FROM_ALL races_test.cpp visible_threads.cpp)
  target_link_libraries(race_sources PRIVATE tailbound_settings GTest::gmock)
  return()
endif()

# Nearly all the tests' time is spent in the kernels, and nearly all the build's elsewhere.
target_compile_options(tailbound_kernels PRIVATE -O1)
tailbound_tests(race_tests races_test.cpp visible_threads.cpp)
target_link_options(race_tests PRIVATE LINKER:--wrap=pthread_mutex_unlock LINKER:--as-needed)
target_link_libraries(race_tests PRIVATE ${CMAKE_DL_LIBS})
