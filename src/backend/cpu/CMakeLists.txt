pinn_add_sources(*.c)

# Without SLEEF, the programs' functions run a lane at a time through libm.
option(PINN_SLEEF "Use SLEEF for vector functions, if it is found" ON)
set(kernel_definitions)
if(PINN_SLEEF)
  find_library(SLEEF_LIBRARY sleef)
  find_path(SLEEF_INCLUDE_DIR sleef.h)
  if(SLEEF_LIBRARY AND SLEEF_INCLUDE_DIR)
    target_link_libraries(pinn_dependencies INTERFACE ${SLEEF_LIBRARY})
    target_include_directories(pinn_objects SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})
    list(APPEND kernel_definitions KERNEL_HAS_SLEEF)
  else()
    message(STATUS "SLEEF is missing, so functions in equations are not vectorised")
  endif()
endif()

# kernels/kernels.c is compiled once for each instruction set and precision. The list mirrors isa.c.
function(pinn_add_kernels isa)
  string(TOUPPER ${isa} macro)
  foreach(bits 32 64)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${isa}_f${bits}.c)
    file(CONFIGURE OUTPUT ${source}
         CONTENT "#include \"backend/cpu/kernels/kernels.c\" /* NOLINT(bugprone-suspicious-include) */\n")
    set(options -ffp-contract=fast -fno-math-errno ${ARGN})
    # With sanitizers, unrolled kernels compile slowly, so only those that most tests run in are unrolled.
    if(PINN_SANITIZE AND (bits EQUAL 32 OR isa STREQUAL "baseline"))
      list(APPEND options -O1)
    endif()
    target_sources(pinn_objects PRIVATE ${source})
    set_source_files_properties(${source} TARGET_DIRECTORY pinn_objects PROPERTIES
      COMPILE_OPTIONS "${options}"
      COMPILE_DEFINITIONS
        "KERNEL_${macro};KERNEL_BITS=${bits};KERNEL_TABLE=cpu_kernels_${isa}_f${bits};${kernel_definitions}")
  endforeach()
endfunction()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" PINN_IS_X86_64)
check_symbol_exists(__aarch64__ "" PINN_IS_AARCH64)
pinn_add_kernels(baseline)
if(PINN_IS_X86_64)
  pinn_add_kernels(avx2 -mavx2 -mfma)
  pinn_add_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
elseif(PINN_IS_AARCH64)
  pinn_add_kernels(neon)
endif()
