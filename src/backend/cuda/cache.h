/* Compiled kernels on disk, in kernels/ under $PINN_CACHE_DIR, $XDG_CACHE_HOME/pinn or ~/.cache/pinn.
 * An empty PINN_CACHE_DIR turns the cache off. Any number of processes may share it. */
#ifndef PINN_BACKEND_CUDA_CACHE_H
#define PINN_BACKEND_CUDA_CACHE_H

#include <stdint.h>

#include "base/text.h"

uint64_t cache_hash(const void *bytes, size_t length);

/* Appends the image that was stored under this very key. An entry that is damaged is not found. */
bool cache_find(const text *key, text *image);

/* Does nothing where the cache cannot be written. */
void cache_store(const text *key, const text *image);

#endif
