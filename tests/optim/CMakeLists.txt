pinn_add_test(optim_line_search line_search.c)
pinn_add_test(optim_steps steps.c ../solve/solving.c)
