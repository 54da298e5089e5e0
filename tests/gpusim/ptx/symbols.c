/* Types, and the declarations of registers and variables. */
#include <ctype.h>

#include "ptx/translator.h"

static const ptx_type types[] = {{"u8", 1, UNSIGNED},  {"u16", 2, UNSIGNED}, {"u32", 4, UNSIGNED},
                                 {"u64", 8, UNSIGNED}, {"s8", 1, SIGNED},    {"s16", 2, SIGNED},
                                 {"s32", 4, SIGNED},   {"s64", 8, SIGNED},   {"f32", 4, FLOATING},
                                 {"f64", 8, FLOATING}, {"u32", 4, PREDICATE}};

bool type_named(const char *name, ptx_type *type) {
    if (strcmp(name, "pred") == 0) {
        *type = type_of(PREDICATE, 4);
        return true;
    }
    int letter = name[0] == 'b' ? 'u' : name[0]; /* plain bits behave as unsigned */
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (letter == types[i].name[0] && strcmp(name + 1, types[i].name + 1) == 0) {
            *type = types[i];
            return true;
        }
    }
    return false;
}

ptx_type type_of(type_kind kind, unsigned bytes) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].kind == kind && types[i].bytes == bytes) {
            return types[i];
        }
    }
    return (ptx_type){kind == SIGNED ? "s128" : "u128", 16, kind};
}

size_t slots_for(size_t bytes) {
    return (bytes + sizeof(slot) - 1) / sizeof(slot);
}

static bool symbol_covers(const symbol *candidate, const char *name, size_t *offset) {
    *offset = 0;
    if (!candidate->range) {
        return strcmp(candidate->name, name) == 0;
    }
    size_t length = strlen(candidate->name);
    if (strncmp(candidate->name, name, length) != 0 || !isdigit((unsigned char)name[length])) {
        return false;
    }
    char *end = NULL;
    *offset = strtoull(name + length, &end, 10);
    return !*end && *offset < candidate->range;
}

symbol *find_symbol(translator *tr, const char *name, size_t *index) {
    for (size_t i = tr->symbol_count; i-- > 0;) {
        size_t offset = 0;
        if (symbol_covers(&tr->symbols[i], name, &offset)) {
            *index = tr->symbols[i].index + offset;
            return &tr->symbols[i];
        }
    }
    return NULL;
}

static size_t reserve_slots(translator *tr, size_t count) {
    size_t first = tr->function.frame_slots;
    tr->function.frame_slots += count;
    return first;
}

/* Reads attributes such as `.align 8 .b8` or `.u64 .ptr .global`, up to the name. */
static ptx_type read_attributes(translator *tr) {
    ptx_type type = {0};
    while (peek(tr, 0)[0] == '.') {
        if (take_if(tr, ".align")) {
            take_count(tr);
        } else if (!take_if(tr, ".ptr") && !take_if(tr, ".global")) {
            const char *name = take(tr);
            if (!type_named(name + 1, &type)) {
                refuse(tr, "unknown type '%s'", name);
            }
        }
    }
    if (!type.bytes) {
        refuse(tr, "a declaration has no type");
    }
    return type;
}

void declare_registers(translator *tr) {
    read_attributes(tr);
    do {
        symbol declared = {.name = take(tr), .kind = SYMBOL_REGISTER};
        if (take_if(tr, "<")) {
            declared.range = take_count(tr);
            expect(tr, ">");
        }
        declared.index = reserve_slots(tr, declared.range ? declared.range : 1);
        APPEND(tr->symbols, tr->symbol_count, declared);
    } while (take_if(tr, ","));
    expect(tr, ";");
}

/* A number, or the address of a variable as in `name` and `generic(name)+8`. */
static u64 read_initial_value(translator *tr, ptx_global *global, size_t offset, ptx_type type) {
    bool is_generic = take_if(tr, "generic") && take_if(tr, "(");
    term value = read_term(tr);
    ptx_pointer pointer = {.offset = offset};
    const symbol *target = find_symbol(tr, value.name, &pointer.target);
    if (!target || target->kind != SYMBOL_GLOBAL || type.bytes != sizeof(u64)) {
        return literal_bits(tr, value, type);
    }
    if (is_generic) {
        expect(tr, ")");
    }
    APPEND(global->pointers, global->pointer_count, pointer);
    return take_if(tr, "+") ? take_count(tr) : 0;
}

static void read_initial_values(translator *tr, ptx_global *global, ptx_type type) {
    bool is_list = take_if(tr, "{");
    size_t offset = 0;
    do {
        u64 bits = read_initial_value(tr, global, offset, type);
        if (offset + type.bytes > global->size) {
            refuse(tr, "'%s' has too many initial values", global->name);
        }
        memcpy(global->bytes + offset, &bits, type.bytes);
        offset += type.bytes;
    } while (is_list && take_if(tr, ","));
    if (is_list) {
        expect(tr, "}");
    }
}

static size_t add_global(translator *tr, const symbol *declared, ptx_type type) {
    ptx_module *module = tr->module;
    ptx_global global = {.name = must_have(strdup(declared->name)),
                         .bytes = heap_zeroed(declared->size, 1),
                         .size = declared->size};
    APPEND(module->globals, module->global_count, global);
    if (take_if(tr, "=")) {
        read_initial_values(tr, &module->globals[module->global_count - 1], type);
    }
    return module->global_count - 1;
}

static size_t add_shared(translator *tr, size_t size) {
    if (size == 0) {
        return DYNAMIC_SHARED;
    }
    APPEND(tr->module->shared_sizes, tr->module->shared_count, size);
    return tr->module->shared_count - 1;
}

symbol declare_variable(translator *tr) {
    const char *space = take(tr);
    ptx_type type = read_attributes(tr);
    symbol declared = {.name = take(tr), .size = type.bytes};
    while (take_if(tr, "[")) {
        declared.size *= strcmp(peek(tr, 0), "]") == 0 ? 0 : take_count(tr);
        expect(tr, "]");
    }
    if (strcmp(space, ".shared") == 0) {
        declared.kind = SYMBOL_SHARED;
        declared.index = add_shared(tr, declared.size);
    } else if (strcmp(space, ".global") == 0 || strcmp(space, ".const") == 0) {
        declared.kind = SYMBOL_GLOBAL;
        declared.index = add_global(tr, &declared, type);
    } else if (declared.size < (size_t)1 << LOCAL_FIELD_BITS) {
        declared.kind = SYMBOL_FRAME_ARRAY;
        declared.index = reserve_slots(tr, slots_for(declared.size));
    } else {
        refuse(tr, "'%s' takes %zu bytes of each thread, which is too many", declared.name, declared.size);
    }
    APPEND(tr->symbols, tr->symbol_count, declared);
    return declared;
}
