find_library(JANSSON_LIBRARY jansson REQUIRED)
find_library(Z_LIBRARY z REQUIRED)
target_link_libraries(pinn_dependencies INTERFACE ${JANSSON_LIBRARY} ${Z_LIBRARY})
pinn_add_sources(*.c)
