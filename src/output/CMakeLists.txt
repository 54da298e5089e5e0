find_library(PNG_LIBRARY png REQUIRED)
target_link_libraries(pinn_dependencies INTERFACE ${PNG_LIBRARY})
pinn_add_sources(*.c export/*.c report/*.c)
