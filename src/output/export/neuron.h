/* A probe's activation as a program, so that an export only has to know matrices and programs. */
#ifndef PINN_OUTPUT_EXPORT_NEURON_H
#define PINN_OUTPUT_EXPORT_NEURON_H

#include "term/term.h"

/* A neuron carries the probe's channels, followed by their tangents if the probe has any. */
int neuron_value_count(const probe *source);

/* From those values before the activation, as columns, to those after it. */
pinn_status neuron_compile(const probe *source, activation kind, arena *owner, program *compiled, error *err);

#endif
