/* Reads operands, and writes them as C expressions. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "ptx/translator.h"

expression expression_of(const char *format, ...) {
    expression result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

term read_term(translator *tr) {
    term result = {0};
    result.inverted = take_if(tr, "!");
    result.negative = take_if(tr, "-");
    result.name = take(tr);
    return result;
}

static void read_terms(translator *tr, operand *result, const char *separator) {
    do {
        if (result->count == MAX_TERMS) {
            refuse(tr, "a list has more than %d items", MAX_TERMS);
        }
        result->terms[result->count++] = read_term(tr);
    } while (take_if(tr, separator));
}

void read_operand(translator *tr, operand *result) {
    result->count = 0;
    result->offset = 0;
    if (take_if(tr, "{")) {
        read_terms(tr, result, ",");
        expect(tr, "}");
    } else if (take_if(tr, "(")) {
        if (!take_if(tr, ")")) {
            read_terms(tr, result, ",");
            expect(tr, ")");
        }
    } else {
        bool is_address = take_if(tr, "[");
        read_terms(tr, result, "|");
        if (take_if(tr, "+")) {
            result->offset = (s64)literal_bits(tr, read_term(tr), type_of(SIGNED, 8));
        }
        if (is_address) {
            expect(tr, "]");
        }
    }
}

static u64 float_bits(double value, unsigned bytes) {
    slot result = {.u64 = 0};
    if (bytes == sizeof(f32)) {
        result.f32 = (f32)value;
    } else {
        result.f64 = value;
    }
    return result.u64;
}

static double float_value(u64 bits, unsigned bytes) {
    slot value = {.u64 = bits};
    return bytes == sizeof(f32) ? value.f32 : value.f64;
}

/* 0f3F800000 and 0d3FF0000000000000 spell the bits of a float and of a double. */
static unsigned spelled_float_bytes(const char *text) {
    int letter = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    if (letter == 'f') {
        return sizeof(f32);
    }
    return letter == 'd' ? sizeof(f64) : 0;
}

u64 literal_bits(translator *tr, term number, ptx_type type) {
    unsigned spelled = spelled_float_bytes(number.name);
    char *end = NULL;
    u64 bits = 0;
    if (spelled) {
        bits = strtoull(number.name + 2, &end, 16);
        if (type.kind == FLOATING && type.bytes != spelled) {
            bits = float_bits(float_value(bits, spelled), type.bytes);
        }
    } else if (type.kind == FLOATING) {
        bits = float_bits(strtod(number.name, &end), type.bytes);
    } else {
        bits = strtoull(number.name, &end, 0);
        end += *end == 'U';
    }
    if (*end || !isdigit((unsigned char)number.name[0])) {
        refuse(tr, "'%s' is neither declared nor a number", number.name);
    }
    if (!number.negative) {
        return bits;
    }
    return type.kind == FLOATING ? float_bits(-float_value(bits, type.bytes), type.bytes) : 0 - bits;
}

static expression literal_as(translator *tr, term number, ptx_type type) {
    u64 bits = literal_bits(tr, number, type);
    if (type.kind == PREDICATE) {
        return expression_of("%d", bits != 0);
    }
    if (type.kind != FLOATING) {
        return expression_of("((%s)0x%" PRIx64 ")", type.name, bits);
    }
    double value = float_value(bits, type.bytes);
    if (isfinite(value)) {
        return expression_of("(%a%s)", value, type.bytes == sizeof(f32) ? "f" : "");
    }
    return expression_of("(slot){.u64=0x%" PRIx64 "}.%s", bits, type.name);
}

static bool special_register(const char *name, expression *result) {
    static const char *const vectors[] = {"%tid.", "%ntid.", "%ctaid.", "%nctaid."};
    static const char *const scalars[] = {"%laneid", "%warpid", "%dynamic_smem_size"};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        size_t length = strlen(vectors[i]);
        if (strncmp(name, vectors[i], length) == 0 && name[length] >= 'x' && name[length] <= 'z') {
            *result = expression_of("t->%.*s[%d]", (int)length - 2, name + 1, name[length] - 'x');
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (strcmp(name, scalars[i]) == 0) {
            *result = expression_of("t->%s", name + 1);
            return true;
        }
    }
    *result = expression_of("32");
    return strcmp(name, "WARP_SZ") == 0;
}

static expression address_of(translator *tr, symbol *variable) {
    switch (variable->kind) {
    case SYMBOL_FRAME_ARRAY:
        return expression_of("LOCAL_ADDRESS(r+%zu-t->stack,%zu)", variable->index, variable->size);
    case SYMBOL_GLOBAL:
        return expression_of("t->globals[%zu]", variable->index);
    case SYMBOL_SHARED:
        if (variable->user != tr->function.number) {
            variable->user = tr->function.number;
            tr->function.shared_bytes += variable->size;
        }
        return expression_of("SHARED_ADDRESS(%zu)", variable->index);
    default:
        refuse(tr, "pointers to functions, as to '%s', are not simulated", variable->name);
    }
}

expression term_as(translator *tr, term source, ptx_type type) {
    size_t index = 0;
    symbol *found = isdigit((unsigned char)source.name[0]) ? NULL : find_symbol(tr, source.name, &index);
    expression special;
    if (found && found->kind == SYMBOL_REGISTER) {
        return expression_of("%sr[%zu].%s", source.inverted ? "!" : "", index, type.name);
    }
    if (found) {
        return address_of(tr, found);
    }
    if (strcmp(source.name, "_") == 0) {
        return expression_of("t->discarded.%s", type.name);
    }
    return special_register(source.name, &special) ? special : literal_as(tr, source, type);
}

expression whole_register(translator *tr, term target, ptx_type type) {
    return term_as(tr, target, type.kind == FLOATING ? type : type_of(type.kind, 8));
}
