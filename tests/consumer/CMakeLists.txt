# A user's project. It takes tailbound from an installation, or with TAILBOUND_GIT from that repository.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(TAILBOUND_GIT)
  include(FetchContent)
  FetchContent_Declare(tailbound GIT_REPOSITORY "${TAILBOUND_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(tailbound)
else()
  find_package(tailbound 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tailbound::tailbound)
