#include "device/memory.h"

#include "core/heap.h"
#include "core/state.h"

/* Below the space come a set bit, which keeps the address invalid on processors that ignore the top byte,
 * then the number, then the offset. The offset starts high, so that an underrun stays in its window. */
enum { NUMBER_BITS = 20, WINDOW_BITS = 35, HOST_ALIGNMENT = 256 };
static const u64 first_address = (u64)(2 * SPACE_GLOBAL + 1) << (SPACE_SHIFT - 1);
static const u64 window_bias = (u64)1 << (WINDOW_BITS - 1);

static allocation *allocations;
static size_t allocation_count;
static size_t bytes_in_use[MAX_DEVICES];

u64 memory_allocate(int device, size_t size) {
    if (allocation_count >> NUMBER_BITS) {
        must_have(NULL);
    }
    allocation fresh = {.size = size, .device = device, .is_live = true};
    APPEND(allocations, allocation_count, fresh);
    bytes_in_use[device] += size;
    return first_address + ((u64)(allocation_count - 1) << WINDOW_BITS) + window_bias;
}

static location find(u64 address) {
    u64 number = (address - first_address) >> WINDOW_BITS;
    if (number >= allocation_count) {
        return (location){0};
    }
    return (location){&allocations[number], address % ((u64)1 << WINDOW_BITS) - window_bias};
}

bool memory_free(u64 address) {
    location place = find(address);
    if (!place.owner || !place.owner->is_live || place.offset != 0) {
        return false;
    }
    bytes_in_use[place.owner->device] -= place.owner->size;
    history_free(&place.owner->past);
    free(place.owner->bytes);
    *place.owner = (allocation){0};
    return true;
}

size_t memory_in_use(int device) {
    return bytes_in_use[device];
}

bool is_device_address(u64 address) {
    return address >> SPACE_SHIFT == SPACE_GLOBAL;
}

const char *memory_locate(int device, u64 address, size_t size, size_t alignment, location *found) {
    *found = find(address);
    if (!found->owner) {
        return address ? "is not device memory" : "is a null pointer";
    }
    if (!found->owner->is_live) {
        return "is freed memory";
    }
    if (found->owner->device != device) {
        return "is memory of another device";
    }
    return check_bounds(found->offset, size, alignment, found->owner->size);
}

unsigned char *memory_bytes(location place) {
    allocation *owner = place.owner;
    if (!owner->bytes) {
        size_t rounded = (owner->size / HOST_ALIGNMENT + 1) * HOST_ALIGNMENT;
        owner->bytes = memset(must_have(aligned_alloc(HOST_ALIGNMENT, rounded)), POISON, owner->size);
    }
    return owner->bytes + place.offset;
}
