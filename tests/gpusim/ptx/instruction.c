/* Takes an instruction apart, and hands it to the family that knows it. A modifier that is not
 * understood here stays in the name, where it matches nothing: the load stops. */
#include "ptx/translator.h"

/* Returns the word's place in the list, or -1. */
static int place_of(const char *word, const char *const *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(word, list[i]) == 0) {
            return (int)i;
        }
    }
    return -1;
}

static bool read_modifier(instruction *in, const char *word) {
    static const char *const spaces[] = {"global", "shared", "local", "const", "param"};
    static const char *const roundings[] = {"rn", "rz", "rm", "rp"};
    static const char *const vectors[] = {"v2", "v4", "v8"};
    /* Hints about caches, scopes and convergence, which change nothing when one thread runs at a time. */
    static const char *const hints[] = {"nc",  "ca", "cg",  "cs",  "lu",      "cv",       "wb",     "wt",
                                        "cta", "gl", "gpu", "sys", "aligned", "volatile", "relaxed"};
    int space = place_of(word, spaces, COUNT_OF(spaces));
    int direction = place_of(word, roundings, COUNT_OF(roundings));
    int vector = place_of(word, vectors, COUNT_OF(vectors));
    if (in->type_count < COUNT_OF(in->types) && type_named(word, &in->types[in->type_count])) {
        in->type_count++;
    } else if (space >= 0) {
        in->space = spaces[space];
    } else if (direction >= 0) {
        in->rounding = (rounding)direction;
    } else if (vector >= 0) {
        in->vector = (size_t)2 << (unsigned)vector;
    } else if (strcmp(word, "ftz") == 0) {
        in->flushes = true;
    } else if (strcmp(word, "sat") == 0) {
        in->saturates = true;
    } else {
        return place_of(word, hints, COUNT_OF(hints)) >= 0;
    }
    return true;
}

static void read_opcode(translator *tr, instruction *in) {
    char words[sizeof in->name];
    in->opcode = take(tr);
    if ((size_t)snprintf(words, sizeof words, "%s", in->opcode) >= sizeof words) {
        refuse(tr, "unknown instruction '%s'", in->opcode);
    }
    char *rest = words;
    size_t length = (size_t)snprintf(in->name, sizeof in->name, "%s", strsep(&rest, "."));
    while (rest) {
        const char *word = strsep(&rest, ".");
        if (!read_modifier(in, word)) {
            length += (size_t)snprintf(in->name + length, sizeof in->name - length, ".%s", word);
        }
    }
}

static void read_operands(translator *tr, instruction *in) {
    if (take_if(tr, ";")) {
        return;
    }
    do {
        if (in->operand_count == MAX_OPERANDS) {
            refuse(tr, "unknown instruction '%s' with over %d operands", in->opcode, MAX_OPERANDS);
        }
        read_operand(tr, &in->operands[in->operand_count++]);
    } while (take_if(tr, ","));
    expect(tr, ";");
}

void require_shape(translator *tr, const instruction *in, size_t types, size_t operands) {
    if (in->type_count != types || in->operand_count != operands) {
        refuse(tr, "unknown instruction '%s' with %zu operands", in->opcode, in->operand_count);
    }
}

expression operand_as(translator *tr, const instruction *in, size_t index, ptx_type type) {
    const operand *source = &in->operands[index];
    if (source->count != 1) {
        refuse(tr, "unknown instruction '%s' with a list for operand %zu", in->opcode, index + 1);
    }
    expression value = term_as(tr, source->terms[0], type);
    return source->offset ? expression_of("(%s+%lldll)", value.text, (long long)source->offset) : value;
}

void translate_instruction(translator *tr) {
    bool is_guarded = take_if(tr, "@");
    if (is_guarded) {
        emit(tr, "if(%s){", term_as(tr, read_term(tr), type_of(PREDICATE, 4)).text);
    }
    instruction in = {.space = "", .vector = 1};
    read_opcode(tr, &in);
    read_operands(tr, &in);
    if (!translate_movement(tr, &in) && !translate_control(tr, &in) && !translate_arithmetic(tr, &in)) {
        refuse(tr, "unknown instruction '%s'", in.opcode);
    }
    emit(tr, is_guarded ? "}\n" : "\n");
}
