/* Fields on a regular grid, as files for ParaView and other users of VTK. */
#ifndef PINN_OUTPUT_EXPORT_VTK_H
#define PINN_OUTPUT_EXPORT_VTK_H

#include "base/text.h"

/* Points are numbered with the first axis running fastest. An axis that is not used has one point. */
typedef struct vtk_grid {
    const char *title;
    int counts[3];
    double origin[3], spacing[3];
    int field_count;
    const char *const *field_names; /* all different */
    const double *values;           /* [point][field] */
} vtk_grid;

void vtk_write_legacy(const vtk_grid *grid, text *file); /* for a name that ends in .vtk */
void vtk_write_image(const vtk_grid *grid, text *file);  /* for one that ends in .vti */

#endif
