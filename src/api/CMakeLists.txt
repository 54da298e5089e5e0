target_compile_definitions(pinn_objects PRIVATE PINN_VERSION="${PROJECT_VERSION}")
pinn_add_sources(*.c)
