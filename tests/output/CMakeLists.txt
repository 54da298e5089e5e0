pinn_add_test(output_text text_test.c)
pinn_add_test(output_plots plot_test.c)
pinn_add_test(output_report report_test.c)

# The package as a wheel lays it out, for the Python tests here. `scripts/test.sh readers` runs them.
add_custom_target(python_package ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/python
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:pinn> ${PROJECT_BINARY_DIR}/python/pinn/libpinn.so)
