include(GNUInstallDirs)
target_compile_definitions(pinn_objects PRIVATE
  PINN_VERSION="${PROJECT_VERSION}"
  PINN_MPI_PLUGIN="libpinn_mpi.so"
  PINN_LIBRARY_FOLDER="${CMAKE_INSTALL_LIBDIR}")
pinn_add_sources(*.c)

if(PINN_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(PINN_MPI AND MPI_C_FOUND)
  add_library(pinn_mpi MODULE mpi/plugin.c)
  target_include_directories(pinn_mpi PRIVATE ..)
  target_link_libraries(pinn_mpi PRIVATE MPI::MPI_C)
  set_target_properties(pinn_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
else()
  message(STATUS "Building without MPI")
endif()
