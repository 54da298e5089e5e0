/* Solves with the Jacobian of a discrete system, or of several stages of one that their rates couple.
 *
 * KLU factors it. In a plane, where wide stencils fill the factors, KLU factors a low-order Jacobian instead
 * and GMRES makes up the difference, until that fails. */
#ifndef PINN_REFERENCE_LINEAR_H
#define PINN_REFERENCE_LINEAR_H

#include "reference/discrete.h"
#include "reference/sundials.h"

typedef struct linear linear;

/* GMRES reduces an error by `tolerance`. `err` receives every later failure too. Free it even if this
 * fails. */
pinn_status linear_create(const discrete *system, int stage_count, double tolerance, SUNContext context,
                          linear **made, error *err);
void linear_free(linear *solver);

/* From the system's last slopes. The rate at stage i is the sum of coupling[i][j]*(state at stage j), and
 * sizes[group] is the magnitude of the state. */
pinn_status linear_factor(linear *solver, const double *coupling, const double *sizes);
pinn_status linear_solve(linear *solver, const double *right, double *solution);

/* [row]: 1 over the sum of its terms' magnitudes. */
const double *linear_row_scales(const linear *solver);

/* For IDA and KINSOL, whose Jacobian callback is to call linear_factor. The matrix is only a token. */
SUNLinearSolver linear_as_solver(const linear *solver);
SUNMatrix linear_as_matrix(const linear *solver);

/* How the last factoring or solve ended, for when SUNDIALS was the caller. */
pinn_status linear_status(const linear *solver);

#endif
