find_library(GPUSIM_NVRTC nvrtc HINTS ${PINN_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
if(NOT GPUSIM_NVRTC)
  message(STATUS "NVRTC is missing, so the simulator's own tests are not built")
  return()
endif()

foreach(topic instructions maths kernel_bugs driver libraries process)
  pinn_add_test(test_gpusim_${topic} test_${topic}.c rig.c)
  target_link_libraries(test_gpusim_${topic} PRIVATE gpusim ${GPUSIM_NVRTC})
  set_property(TEST test_gpusim_${topic} APPEND PROPERTY ENVIRONMENT
               "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:gpusim>:$ENV{LD_LIBRARY_PATH}"
               "GPUSIM_LIBRARY_DIR=$<TARGET_FILE_DIR:gpusim>" GPUSIM_CAPABILITY=120 GPUSIM_DEVICES=2)
endforeach()
