/* Compiles a translation into a shared library, and loads it. */
#ifndef GPUSIM_PTX_COMPILE_H
#define GPUSIM_PTX_COMPILE_H

/* Returns a handle for dlsym, or NULL after reporting a violation. Libraries are cached on
 * disk under a hash of all that goes into them, and any number of processes may share the cache. */
void *compile_and_load(const char *source);

#endif
