/* Which probes a point needs. A model with time windows has a network for each, and selects one. */
#ifndef PINN_OUTPUT_EXPORT_DEMAND_H
#define PINN_OUTPUT_EXPORT_DEMAND_H

#include "term/term.h"

/* From the body's columns to one truth for each probe: 0 only where no output depends on it. */
pinn_status demand_compile(const term_body *body, arena *owner, program *compiled, error *err);

#endif
