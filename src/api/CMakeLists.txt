find_library(JANSSON_LIBRARY jansson REQUIRED)
target_link_libraries(pinn_dependencies INTERFACE ${JANSSON_LIBRARY})
target_compile_definitions(pinn_objects PRIVATE PINN_VERSION="${PROJECT_VERSION}")
pinn_add_sources(*.c)
