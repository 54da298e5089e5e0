/* Solves a heat equation inside a program, and asks for the heat that leaves the rod.
 *
 *     cc embed.c $(pkg-config --cflags --libs pinn) */
#include <stdio.h>

#include <pinn/pinn.h>

static const char rod[] = "domain: {x: [0, 1], t: [0, 1]}\n"
                          "unknowns: u\n"
                          "parameters: {k: 1}\n"
                          "equations:\n"
                          "  - u_t = k*u_xx\n"
                          "conditions:\n"
                          "  - u(x, 0) = sin(pi*x)\n"
                          "  - u = 0 on boundary\n";

static int stop_after_ten_minutes(void *user, const pinn_progress *progress) {
    (void)user;
    return pinn_progress_seconds(progress) > 600;
}

int main(void) {
    pinn_context *context = pinn_context_create();
    pinn_problem *problem = NULL;
    pinn_model *model = NULL;
    const char *const overrides[] = {"k=0.1", "tolerance=1e-6", NULL};
    const double points[][2] = {{1, 0.5}, {1, 1}}; /* x, t */
    double flux[2];

    pinn_status status = pinn_set_progress(context, stop_after_ten_minutes, NULL);
    if (status == PINN_OK)
        status = pinn_problem_parse(context, rod, NULL, overrides, &problem);
    if (status == PINN_OK)
        status = pinn_solve(context, problem, NULL, &model);
    if (status == PINN_OK)
        status = pinn_model_evaluate(context, model, "-k*u_x", 2, points[0], flux);
    if (status == PINN_OK)
        printf("flux at t = 0.5: %.3f\nflux at t = 1: %.3f\n", flux[0], flux[1]);
    else
        fprintf(stderr, "%s\n", pinn_message(context));

    pinn_model_free(model);
    pinn_problem_free(problem);
    pinn_context_free(context);
    return (int)status;
}
