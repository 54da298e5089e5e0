/* The mistakes that only show once the whole problem is known. Each check returns an error, or adds its
 * warnings. A check that cannot be sure says nothing: a valid problem is never refused or warned about. */
#ifndef PINN_PDE_CHECK_CHECKS_H
#define PINN_PDE_CHECK_CHECKS_H

#include "pde/problem.h"

/* Every unknown is in an equation, and every learned parameter is somewhere. */
pinn_status check_mentions(problem *target, error *err);

#endif
