/* Splits three ranks into a pair and a single one. Each group solves with its own communicator. */
#include <mpi.h>
#include <stdio.h>

#include <pinn/pinn.h>

#include "support/problems.h"

int main(void) {
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm group;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, 0, &group);

    pinn_context *context = pinn_context_create();
    pinn_problem *source = NULL;
    pinn_model *trained = NULL;
    const char *summary = NULL;
    if (pinn_set_option(context, "device", "cpu") == PINN_OK && pinn_set_mpi(context, &group) == PINN_OK &&
        pinn_problem_parse(context, ROD(20), NULL, NULL, &source) == PINN_OK &&
        pinn_solve(context, source, rank == 0 ? "single" : "pair", &trained) == PINN_NOT_CONVERGED)
        pinn_model_summary(context, trained, PINN_TEXT, &summary);
    if (pinn_rank(context) == 0)
        printf("%s\n", summary ? summary : pinn_message(context));
    pinn_model_free(trained);
    pinn_problem_free(source);
    pinn_context_free(context);

    MPI_Comm_free(&group);
    MPI_Finalize();
    return summary ? 0 : 1;
}
