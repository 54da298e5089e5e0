pinn_add_test(test_reference_order test_order.c support.c)
pinn_add_test(test_reference_answers test_answers.c support.c)
pinn_add_test(test_reference_refusals test_refusals.c support.c)
pinn_add_test(test_reference_no_memory test_no_memory.c support.c)
target_link_options(test_reference_no_memory PRIVATE -Wl,--wrap=aligned_alloc)

pinn_add_test(test_reference_closed_forms test_closed_forms.c support.c)
add_test(NAME test_reference_closed_forms_hard COMMAND test_reference_closed_forms slow)

pinn_add_test(test_reference_networks test_networks.c ../cli/process.c)
target_compile_definitions(test_reference_networks PRIVATE PINN_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(test_reference_networks pinn_command)
add_test(NAME test_reference_networks_long COMMAND test_reference_networks slow)

set_tests_properties(test_reference_closed_forms_hard test_reference_networks_long PROPERTIES LABELS slow)
