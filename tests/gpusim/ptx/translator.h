/* The translator's own state. It makes one pass, and writes C as it reads. In that C, `t` is the thread
 * and `r` is the frame. */
#ifndef GPUSIM_PTX_TRANSLATOR_H
#define GPUSIM_PTX_TRANSLATOR_H

#include <setjmp.h>

#include "core/heap.h"
#include "ptx/translate.h"

typedef struct token {
    const char *text;
    unsigned line;
} token;

typedef enum type_kind { UNSIGNED = 1, SIGNED = 2, FLOATING = 4, PREDICATE = 8 } type_kind;

typedef struct ptx_type {
    const char *name; /* in C, and as a member of a slot */
    unsigned bytes;
    type_kind kind;
} ptx_type;

typedef enum symbol_kind {
    SYMBOL_REGISTER,
    SYMBOL_FRAME_ARRAY, /* an argument, a result or a local array */
    SYMBOL_SHARED,
    SYMBOL_GLOBAL,
    SYMBOL_FUNCTION
} symbol_kind;

typedef struct symbol {
    const char *name;
    symbol_kind kind;
    size_t index; /* a slot of the frame, or a number among the module's things of this kind */
    size_t size;  /* in bytes */
    size_t range; /* %r<9> declares a range of 9 registers; otherwise 0 */
    size_t user;  /* the last function that named it */
} symbol;

typedef struct translator {
    ptx_module *module;
    FILE *out;
    jmp_buf failure;

    char *spellings;
    token *tokens;
    size_t token_count, position;

    symbol *symbols; /* innermost last */
    size_t symbol_count;
    size_t function_count;

    ptx_kernel function; /* the one being translated, whether or not it is a kernel */
    unsigned resume_points;
} translator;

/* tokens.c */
void read_tokens(translator *tr, const char *ptx);
const char *peek(const translator *tr, size_t ahead); /* "" past the end */
const char *take(translator *tr);
bool take_if(translator *tr, const char *text);
void expect(translator *tr, const char *text);
size_t take_count(translator *tr);
void skip_line(translator *tr);
void skip_past(translator *tr, const char *text);
unsigned current_line(const translator *tr);
__attribute__((format(printf, 2, 3))) _Noreturn void refuse(translator *tr, const char *format, ...);
__attribute__((format(printf, 2, 3))) void emit(translator *tr, const char *format, ...);

/* symbols.c */
bool type_named(const char *name, ptx_type *type); /* "f32", without the dot */
ptx_type type_of(type_kind kind, unsigned bytes);
size_t slots_for(size_t bytes);
symbol *find_symbol(translator *tr, const char *name, size_t *index); /* NULL if there is none */
symbol declare_variable(translator *tr);                              /* reads from its space onwards */
void declare_registers(translator *tr);

/* operands.c */
typedef struct term {
    const char *name; /* a register, a variable or a number */
    bool negative, inverted;
} term;

enum { MAX_TERMS = 64, MAX_OPERANDS = 6 };

/* One term, or several as in {a, b}, (a, b) and a|b, or an address as in [a+8]. */
typedef struct operand {
    term terms[MAX_TERMS];
    size_t count;
    s64 offset;
} operand;

typedef struct expression {
    char text[256];
} expression;

__attribute__((format(printf, 1, 2))) expression expression_of(const char *format, ...);
term read_term(translator *tr);
void read_operand(translator *tr, operand *result);
u64 literal_bits(translator *tr, term number, ptx_type type);
expression term_as(translator *tr, term source, ptx_type type);

/* Loads and conversions may write a register wider than their type, and extend the value to fill it. */
expression whole_register(translator *tr, term target, ptx_type type);

/* instruction.c */
typedef enum rounding { NEAREST, TOWARD_ZERO, DOWNWARD, UPWARD } rounding;

/* ld.global.nc.v2.f64 has the name "ld", and the rest of its opcode in the other members. */
typedef struct instruction {
    const char *opcode;
    char name[64];
    const char *space; /* "" for a generic address */
    ptx_type types[2];
    size_t type_count, vector;
    rounding rounding;
    bool flushes, saturates;
    operand operands[MAX_OPERANDS];
    size_t operand_count;
} instruction;

void translate_instruction(translator *tr);
void require_shape(translator *tr, const instruction *in, size_t types, size_t operands);
expression operand_as(translator *tr, const instruction *in, size_t index, ptx_type type);

/* Each writes the C for an instruction of its family, or returns false for any other. */
bool translate_arithmetic(translator *tr, const instruction *in);
bool translate_movement(translator *tr, const instruction *in);
bool translate_control(translator *tr, const instruction *in);

#endif
