foreach(name features geometry integrals terms)
  pinn_add_test(lower_${name} test_${name}.c workbench.c)
endforeach()
