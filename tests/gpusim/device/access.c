/* Checks each load, store and atomic of a kernel. */
#include "core/heap.h"
#include "device/block.h"
#include "device/memory.h"

static u64 bit_field(u64 address, unsigned first, unsigned count) {
    return address >> first & (((u64)1 << count) - 1);
}

static size_t offset_in_array(u64 address) {
    return bit_field(address, 0, OFFSET_BITS) - OFFSET_BIAS;
}

static const char *access_local(const thread *self, u64 address, u32 size, void **bytes) {
    size_t length = bit_field(address, OFFSET_BITS, LOCAL_FIELD_BITS);
    size_t first_slot = bit_field(address, OFFSET_BITS + LOCAL_FIELD_BITS, LOCAL_FIELD_BITS);
    size_t offset = offset_in_array(address);
    if (first_slot + length / sizeof(slot) > (size_t)(self->stack_end - self->stack)) {
        return "is out of bounds";
    }
    const char *problem = check_bounds(offset, size, size, length);
    *bytes = problem ? NULL : (unsigned char *)(self->stack + first_slot) + offset;
    return problem;
}

static const char *access_shared(block *running, u64 address, u32 size, access_kind kind, void **bytes) {
    size_t index = bit_field(address, OFFSET_BITS, SPACE_SHIFT - OFFSET_BITS);
    if (index >= running->launch->module->shared_count) {
        return "is out of bounds";
    }
    shared_array *array = &running->shared[index];
    span touched = {offset_in_array(address), size};
    const char *problem = check_bounds(touched.offset, size, size, array->size);
    if (problem) {
        return problem;
    }
    if (!array->bytes) {
        array->bytes = heap_zeroed(array->size, 1);
    }
    *bytes = array->bytes + touched.offset;
    moment when = running->clock;
    when.settled = when.block_start;
    return history_record(&array->past, array->size, touched, kind, &when, when.block_start);
}

static const char *access_global(block *running, u64 address, u32 size, access_kind kind, void **bytes) {
    location place;
    const char *problem = memory_locate(running->launch->device, address, size, size, &place);
    if (problem) {
        return problem;
    }
    *bytes = memory_bytes(place);
    span touched = {place.offset, size};
    problem = history_record(&place.owner->past, place.owner->size, touched, kind, &running->clock, 0);
    if (kind == ACCESS_ATOMIC && running->has_fenced) {
        running->has_published = true;
        if (running->earlier_blocks_published) {
            running->clock.settled = running->clock.block_start;
        }
    }
    return problem;
}

void *checked_access(thread *self, u64 address, u32 size, access_kind kind) {
    static const char *const verbs[] = {"read", "write", "atomic update"};
    worker *current = (worker *)self;
    void *bytes = NULL;
    const char *space = "global";
    const char *problem = NULL;
    if (address >> SPACE_SHIFT == SPACE_LOCAL) {
        space = "local";
        problem = access_local(self, address, size, &bytes);
    } else if (address >> SPACE_SHIFT == SPACE_SHARED) {
        space = "shared";
        problem = access_shared(current->block, address, size, kind, &bytes);
    } else {
        problem = access_global(current->block, address, size, kind, &bytes);
    }
    if (problem) {
        worker_fault(current, "a %s %s of %u bytes at %#llx %s", space, verbs[kind], size,
                     (unsigned long long)address, problem);
    }
    return bytes;
}
