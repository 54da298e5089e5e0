cmake_minimum_required(VERSION 3.18)
project(pinn VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Solves differential equations with physics-informed neural networks")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(pinn_is_top_level ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
else()
  set(pinn_is_top_level OFF)
endif()
option(PINN_TESTS "Build the tests" ${pinn_is_top_level})
option(PINN_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

# No contraction: a fused multiply-add appears only where the code asks for one, so points are the
# same bits on every machine.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla -ffp-contract=off)
if(PINN_WERROR)
  add_compile_options(-Werror)
endif()
add_compile_definitions(_GNU_SOURCE)

# Each folder adds what it links to pinn_dependencies, and its sources to pinn_objects.
find_package(OpenMP REQUIRED COMPONENTS C)
add_library(pinn_dependencies INTERFACE)
target_include_directories(pinn_dependencies INTERFACE include src)
target_link_libraries(pinn_dependencies INTERFACE OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
add_library(pinn_objects OBJECT)
target_link_libraries(pinn_objects PUBLIC pinn_dependencies)

function(pinn_add_sources)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(pinn_objects PRIVATE ${sources})
endfunction()

# A folder needs a CMakeLists.txt only if it has dependencies or flags of its own.
foreach(folder base expr sampling nn term model backend backend/cpu backend/cuda pde output optim
               reference solve api)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${folder}/CMakeLists.txt)
    add_subdirectory(src/${folder})
  else()
    pinn_add_sources(src/${folder}/*.c)
  endif()
endforeach()

# The library with its private symbols reachable, for the tests.
add_library(pinn_internal STATIC $<TARGET_OBJECTS:pinn_objects>)
target_link_libraries(pinn_internal PUBLIC pinn_dependencies)

if(PINN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
