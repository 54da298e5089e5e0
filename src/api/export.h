#ifndef PINN_API_EXPORT_H
#define PINN_API_EXPORT_H

#include "api/handles.h"

/* Appends the unknowns on a grid with `grid` points an axis, or 0, in the VTK format that `path` implies. */
pinn_status api_export_vtk(pinn_context *context, pinn_model *trained, size_t grid, const char *path,
                           arena *memory, text *file);

#endif
