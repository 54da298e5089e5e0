/* Allocation of device memory and of pinned host memory. */
#ifndef GPUSIM_DRIVER_ALLOCATE_H
#define GPUSIM_DRIVER_ALLOCATE_H

#include <stddef.h>

/* The bytes from `pointer` to the end of its pinned allocation, or 0 if it is in none. */
size_t pinned_bytes_from(const void *pointer);

#endif
