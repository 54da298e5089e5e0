/* From syntax to expressions. After an error, a result is the scalar zero. */
#ifndef PINN_PDE_READ_TRANSLATE_H
#define PINN_PDE_READ_TRANSLATE_H

#include "pde/read/inspect.h"
#include "pde/read/syntax.h"

/* The variable of an integral, such as s in `s in [0, t]`. */
typedef struct binding {
    const char *name;
    expr bound;
    const struct binding *outer;
} binding;

/* Inside sum or prod, a group stands for its variable `index`. */
typedef struct running_index {
    int index;
    const symbol *group; /* the first one met */
} running_index;

/* value.c */

value value_scalar(reader *r, expr e);
expr *value_allocate(reader *r, int count);       /* NULL after a failure */
value value_vector(int count, const expr *items); /* zero if `items` is NULL */
value value_substitute(reader *r, value v, int count, const expr *from, const expr *to);
value value_combine(reader *r, token_kind joint, value a, value b, const syntax *at);
usage value_usage(reader *r, value v, const node *at);
expr value_expect_scalar(reader *r, value v, const syntax *at);

/* translate.c */

value translate(reader *r, const syntax *written);
expr translate_scalar(reader *r, const syntax *written);
expr translate_condition(reader *r, const syntax *written);

value translate_node(reader *r, const node *written);
expr translate_scalar_node(reader *r, const node *written);
double translate_constant(reader *r, const node *written);                  /* finite */
double translate_positive(reader *r, const node *written);                  /* and above zero */
uint64_t translate_count(reader *r, const node *written, double most);      /* a whole number from 1 */
const double *translate_numbers(reader *r, const node *written, int count); /* NULL after an error */

/* reference.c */

symbol *reference_find(const reader *r, const char *name);

/* What a declared name stands for, with a definition resolved first if it has to be. */
value reference_meaning(reader *r, symbol *named, const node *at);

/* A name, with its subscripts and primes, and without any arguments. *called receives the unknown or
 * definition that it is made from, or NULL. */
value reference_translate(reader *r, const syntax *name, const symbol **called);

/* The variable that a name stands for here, or -1 after an error. */
int reference_variable(reader *r, const syntax *name);

/* The primes of `written`, applied to `v`. */
value reference_apply_primes(reader *r, value v, const symbol *named, const syntax *written);

/* subscript.c */

typedef struct subscript {
    symbol *base; /* an unknown or a definition */
    int order;
    int variables[CHANNEL_MAX_ORDER + 1];
    bool is_ambiguous;
} subscript;

/* Reads a name such as u_xt as a derivative, if it can be read so. */
bool subscript_read(reader *r, const char *name, subscript *found);

/* The variable that a symbol stands for here, or -1. A group stands for one only inside sum or prod. */
int subscript_variable(reader *r, const symbol *named);

/* call.c */

value call_translate(reader *r, const syntax *call);

/* Refuses a constant outside the variable's range, and moves one that rounding has put just beside an end. */
expr call_check_coordinate(reader *r, int variable_index, expr coordinate, const syntax *at);

/* builtin.c */

typedef struct builtin builtin;
const builtin *builtin_find(const char *name);
void builtin_offer_names(suggestion *search);
value builtin_apply(reader *r, const builtin *function, const syntax *call);

/* calculus.c */

value calculus_differentiate(reader *r, value v, int variable_index, const syntax *at);
void calculus_note_jumps(reader *r, jump_list jumps);
value calculus_d(reader *r, const syntax *call);
value calculus_grad(reader *r, const syntax *call);
value calculus_div(reader *r, const syntax *call);
value calculus_laplacian(reader *r, const syntax *call);
value calculus_dn(reader *r, const syntax *call);

/* integral.c */

value integral_translate(reader *r, const syntax *call);

/* clause.c */

/* What an `at` replaces. */
typedef struct substitution {
    int count;
    expr *from, *to;
    const syntax *written;
} substitution;

/* With `sets_normal`, an `at` that names one face of the box also gives the normal its value there. */
substitution clause_at(reader *r, const syntax *assignments, bool sets_normal);

/* SET_INTERIOR, SET_WHOLE_BOUNDARY or a shape. */
int clause_on(reader *r, const syntax *name);

expr clause_where(reader *r, const syntax *condition);

#endif
