pinn_add_test(test_model_file file.c)
