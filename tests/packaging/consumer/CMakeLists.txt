# A user's project. It takes pinn from PINN_URL if that is given, and otherwise from an installed tree.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES CXX)

if(PINN_URL)
  include(FetchContent)
  FetchContent_Declare(pinn GIT_REPOSITORY ${PINN_URL} GIT_TAG main)
  FetchContent_MakeAvailable(pinn)
else()
  find_package(pinn 0.1 REQUIRED)
endif()

add_executable(with_shared solve.cpp)
target_link_libraries(with_shared PRIVATE pinn::pinn)
add_executable(with_static solve.cpp)
target_link_libraries(with_static PRIVATE pinn::pinn_static)
