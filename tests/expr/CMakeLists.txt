foreach(name expressions random_expressions rules)
  pinn_add_test(expr_${name} test_${name}.c)
endforeach()
