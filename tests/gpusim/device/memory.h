/* Global memory. A device address holds the number of its allocation and an offset, and is no valid host
 * address: the host faults if it touches one. Numbers are never used twice. */
#ifndef GPUSIM_DEVICE_MEMORY_H
#define GPUSIM_DEVICE_MEMORY_H

#include "device/races.h"

enum { POISON = 0xFF }; /* a NaN as a float or a double, and -1 as an integer */

typedef struct allocation {
    unsigned char *bytes; /* NULL until first used */
    size_t size;
    int device;
    bool is_live;
    history past;
} allocation;

u64 memory_allocate(int device, size_t size);
bool memory_free(u64 address); /* false unless it is the start of a live allocation */
size_t memory_in_use(int device);

bool is_device_address(u64 address);

typedef struct location {
    allocation *owner; /* valid until the next allocation */
    size_t offset;
} location;

/* Finds `size` bytes for work on a device. Returns NULL, or why they cannot be used, in words that
 * follow the name of the pointer. `alignment` is a power of two. */
const char *memory_locate(int device, u64 address, size_t size, size_t alignment, location *found);
unsigned char *memory_bytes(location place);

/* The same check for an array of `length` bytes in any space. */
static inline const char *check_bounds(size_t offset, size_t size, size_t alignment, size_t length) {
    if (offset > length || size > length - offset) {
        return "is out of bounds";
    }
    return offset & (alignment - 1) ? "is misaligned" : NULL;
}

#endif
