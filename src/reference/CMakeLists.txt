# Found one by one: SUNDIALS's own CMake package brings in MPI, PETSc and a threaded BLAS.
find_path(SUNDIALS_INCLUDE_DIR ida/ida.h REQUIRED)
find_path(KLU_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse REQUIRED)
target_include_directories(pinn_dependencies SYSTEM INTERFACE ${SUNDIALS_INCLUDE_DIR} ${KLU_INCLUDE_DIR})

set(libraries sundials_ida sundials_kinsol sundials_sunlinsolspgmr sundials_nvecserial klu)
if(EXISTS ${SUNDIALS_INCLUDE_DIR}/sundials/sundials_core.h)
  list(APPEND libraries sundials_core)
endif()
foreach(library ${libraries})
  string(TOUPPER ${library}_LIBRARY found)
  find_library(${found} ${library} REQUIRED)
  target_link_libraries(pinn_dependencies INTERFACE ${${found}})
endforeach()

pinn_add_sources(*.c)
