foreach(name recipe verdict resume inference)
  pinn_add_test(solve_${name} ${name}.c solving.c)
endforeach()
