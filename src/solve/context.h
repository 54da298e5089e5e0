/* What all parts of one solve share. */
#ifndef PINN_SOLVE_CONTEXT_H
#define PINN_SOLVE_CONTEXT_H

#include "backend/backend.h"
#include "solve/history.h"
#include "solve/solve.h"

typedef struct note_list {
    const char **items;
    size_t count, capacity;
} note_list;

typedef struct solve_context {
    problem *problem;
    const solve_options *options;
    backend *device; /* trains */
    backend *host;   /* scales and judges; the same back end unless `device` is a GPU */
    const team *team;
    uint64_t steps;
    double work; /* floating-point operations so far, as a formula counts them, so that runs repeat */
    double loss;
    bool has_checked_device;
    history history;
    arena memory; /* the notes' text */
    note_list choices, warnings;
} solve_context;

pinn_status context_open(problem *source, const solve_options *options, solve_context *made, error *err);
void context_close(solve_context *context);

/* Adds a sentence to one of the context's lists. A failure shows in its arena. */
__attribute__((format(printf, 3, 4))) void context_note(solve_context *context, note_list *list,
                                                        const char *format, ...);

double clock_seconds(void);

#endif
