/* Instructions that move data: between registers, and to and from memory. */
#include "ptx/translator.h"

static bool in_space(const instruction *in, const char *space) {
    return strcmp(in->space, space) == 0;
}

static void move(translator *tr, const instruction *in) {
    require_shape(tr, in, 1, 2);
    ptx_type type = in->types[0];
    const operand *to = &in->operands[0];
    const operand *from = &in->operands[1];
    size_t parts = to->count > from->count ? to->count : from->count;
    ptx_type part = type_of(UNSIGNED, type.bytes / (unsigned)(parts ? parts : 1));
    if (to->count > 1) {
        for (size_t i = 0; i < parts; i++) {
            emit(tr, "%s=%s>>%zu;", term_as(tr, to->terms[i], part).text, operand_as(tr, in, 1, type).text,
                 8 * i * part.bytes);
        }
    } else if (from->count > 1) {
        emit(tr, "%s=0", operand_as(tr, in, 0, type).text);
        for (size_t i = 0; i < parts; i++) {
            emit(tr, "|(u64)%s<<%zu", term_as(tr, from->terms[i], part).text, 8 * i * part.bytes);
        }
        emit(tr, ";");
    } else {
        emit(tr, "%s=%s;", operand_as(tr, in, 0, type).text, operand_as(tr, in, 1, type).text);
    }
}

/* Every address is generic already, except that a shared one must fit in 32 bits. */
static void convert_address(translator *tr, const instruction *in) {
    require_shape(tr, in, 1, 2);
    const char *conversion = "";
    if (in_space(in, "shared")) {
        conversion = strcmp(in->name, "cvta.to") == 0 ? "(u32)" : "GENERIC_FROM_SHARED";
    }
    emit(tr, "%s=%s(%s);", operand_as(tr, in, 0, in->types[0]).text, conversion,
         operand_as(tr, in, 1, in->types[0]).text);
}

/* Points `p` at the bytes that an address operand names. */
static void locate(translator *tr, const instruction *in, size_t index, const char *kind) {
    const operand *address = &in->operands[index];
    size_t size = in->vector * in->types[0].bytes;
    size_t first_slot = 0;
    const symbol *named = address->count ? find_symbol(tr, address->terms[0].name, &first_slot) : NULL;
    if (named && named->kind == SYMBOL_FRAME_ARRAY && address->offset >= 0 &&
        (size_t)address->offset + size <= named->size) {
        emit(tr, "p=(char*)r+%zu;", first_slot * sizeof(slot) + (size_t)address->offset);
        return;
    }
    emit(tr, "p=t->access(t,%s(%s),%zu,%s);", in_space(in, "shared") ? "GENERIC_FROM_SHARED" : "",
         operand_as(tr, in, index, type_of(UNSIGNED, 8)).text, size, kind);
}

static void load(translator *tr, const instruction *in) {
    require_shape(tr, in, 1, 2);
    ptx_type type = in->types[0];
    locate(tr, in, 1, "ACCESS_READ");
    for (size_t i = 0; i < in->operands[0].count && i < in->vector; i++) {
        emit(tr, "%s=((%s*)p)[%zu];", whole_register(tr, in->operands[0].terms[i], type).text, type.name, i);
    }
}

static void store(translator *tr, const instruction *in) {
    require_shape(tr, in, 1, 2);
    ptx_type type = in->types[0];
    locate(tr, in, 0, "ACCESS_WRITE");
    for (size_t i = 0; i < in->operands[1].count && i < in->vector; i++) {
        emit(tr, "((%s*)p)[%zu]=%s;", type.name, i, term_as(tr, in->operands[1].terms[i], type).text);
    }
}

/* `atom` returns the old value and `red` does not. */
static bool atomic(translator *tr, const instruction *in, bool returns) {
    static const char *const updates[][2] = {
        {".add", "old+a"},       {".and", "old&a"},          {".or", "old|a"},
        {".xor", "old^a"},       {".min", "old<a?old:a"},    {".max", "old>a?old:a"},
        {".exch", "a"},          {".inc", "old>=a?0:old+1"}, {".dec", "old==0||old>a?a:old-1"},
        {".cas", "old==a?b:old"}};
    ptx_type type = in->types[0];
    const char *operation = strchr(in->name, '.');
    if (type.kind == FLOATING) {
        refuse(tr, "'%s' is a floating-point atomic, whose result depends on timing", in->opcode);
    }
    for (size_t i = 0; i < COUNT_OF(updates); i++) {
        if (strcmp(operation, updates[i][0]) != 0) {
            continue;
        }
        size_t address = returns ? 1 : 0;
        require_shape(tr, in, 1, address + (strcmp(operation, ".cas") == 0 ? 3 : 2));
        locate(tr, in, address, "ACCESS_ATOMIC");
        emit(tr, "{%s old=*(%s*)p,a=%s,b=%s;*(%s*)p=%s;", type.name, type.name,
             operand_as(tr, in, address + 1, type).text, operand_as(tr, in, in->operand_count - 1, type).text,
             type.name, updates[i][1]);
        if (returns) {
            emit(tr, "%s=old;", operand_as(tr, in, 0, type).text);
        }
        emit(tr, "}");
        return true;
    }
    return false;
}

bool translate_movement(translator *tr, const instruction *in) {
    static const struct {
        const char *name;
        void (*translate)(translator *, const instruction *);
    } movements[] = {{"mov", move},
                     {"ld", load},
                     {"ldu", load},
                     {"st", store},
                     {"cvta", convert_address},
                     {"cvta.to", convert_address}};
    for (size_t i = 0; i < COUNT_OF(movements); i++) {
        if (strcmp(in->name, movements[i].name) == 0) {
            movements[i].translate(tr, in);
            return true;
        }
    }
    bool returns = strncmp(in->name, "atom.", strlen("atom.")) == 0;
    return (returns || strncmp(in->name, "red.", strlen("red.")) == 0) && atomic(tr, in, returns);
}
