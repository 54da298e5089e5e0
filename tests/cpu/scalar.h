/* A term at one point, in plain f64 loops and forward mode only: the truth for the kernels. */
#ifndef PINN_TESTS_CPU_SCALAR_H
#define PINN_TESTS_CPU_SCALAR_H

#include "backend/backend.h"

enum { SCALAR_MAX_OUTPUTS = 8 };

/* The outputs, and their derivatives along `direction`, which has at.count entries. */
void scalar_evaluate(const term *source, uint64_t index, model_point at, const double *direction,
                     double *outputs, double *slopes);

/* results[channel*outputs + output] for a probe whose feeds have these values, and the derivatives of
 * those along `direction`, which may be NULL. */
void scalar_probe(const probe *source, const double *feeds, const double *parameters, const double *direction,
                  double *results, double *slopes);

#endif
