// Solves the problem file that it is given, and prints p(0).
#include <cstdio>

#include <pinn/pinn.h>

int main(int argc, char **argv) {
    pinn_context *context = pinn_context_create();
    pinn_problem *problem = nullptr;
    pinn_model *model = nullptr;
    const double x = 0;
    double p = 0;
    bool is_solved = argc == 2 && pinn_problem_load(context, argv[1], nullptr, &problem) == PINN_OK &&
                     pinn_solve(context, problem, nullptr, &model) == PINN_OK &&
                     pinn_model_evaluate(context, model, "p", 1, &x, &p) == PINN_OK;
    if (is_solved)
        std::printf("%.17g\n", p);
    else
        std::fprintf(stderr, "%s\n", pinn_message(context));
    pinn_model_free(model);
    pinn_problem_free(problem);
    pinn_context_free(context);
    return is_solved ? 0 : 1;
}
