/* What the code that is compiled for each instruction set and precision offers. */
#ifndef PINN_BACKEND_CPU_KERNELS_H
#define PINN_BACKEND_CPU_KERNELS_H

#include "backend/adam.h"
#include "backend/cpu/plan.h"

typedef enum tile_goal { GOAL_POINTS, GOAL_VALUES, GOAL_JACOBIAN, GOAL_GRADIENT } tile_goal;

/* One job, as one worker sees it. */
typedef struct tile_task {
    tile_goal goal;
    const job *work;
    uint64_t period; /* a range of indices wraps around at this, unless it is 0 */
    model_point at;
    const void *weights, *tangent; /* the vectors of `at`, in the term's precision */
    char *scratch;
    double *rows, *matrix; /* both from the job's first row; `rows` takes the columns of GOAL_POINTS */
    size_t leading;
    double *losses, *gradient; /* added to; the losses start at the job's first */
} tile_task;

/* The two matrix products work in the kernels' precision and count in numbers. Their rows may start at any
 * address, but `length` must be whole vectors; in f64, a multiple of LINE_DOUBLES always is. */
enum { LINE_DOUBLES = TILE_LINE / sizeof(double) };

/* Row i of the target becomes the sum over k of factors[i*row_step + k*depth_step]*(row k of the source). */
typedef struct product {
    const void *factors, *source;
    void *target;
    size_t row_step, depth_step, source_stride, target_stride;
    int rows, depth, length;
    bool adds; /* to the target */
} product;

/* target[i*target_stride + j] gains the dot product of row i of `left` and row j of `right`. */
typedef struct dot_products {
    const void *left, *right;
    size_t stride; /* of both */
    double *target;
    size_t target_stride;
    int rows, columns, length;
} dot_products;

typedef struct cpu_kernels {
    /* Does the task for the job's points from `first`, where a tile starts, up to `end`. */
    void (*run_tiles)(const tile_task *task, size_t first, size_t end);
    /* Adds these nodes' share of a constant integral to `sum`, and to `gradient` unless that is NULL. */
    void (*sum_nodes)(const tile_task *task, const planned_integral *integral, size_t first, size_t end,
                      double *sum, double *gradient);

    void (*multiply)(const product *p);
    void (*add_dot_products)(const dot_products *p);

    void (*narrow)(size_t count, const double *source, float *target);
    /* Moves `part` into `total`, or adds it, and leaves zeros behind. */
    void (*drain)(size_t count, double *part, double *total, bool adds);
    bool (*is_finite)(size_t count, const double *values);
    void (*adam)(adam_step step, size_t count, const double *gradient, double *parameters, double *moments);
} cpu_kernels;

typedef struct instruction_set {
    const char *name;  /* as PINN_ISA spells it */
    const char *title; /* as people spell it */
    bool (*is_usable)(void);
    const cpu_kernels *f64, *f32;
} instruction_set;

/* Those of this build, fastest first, ending with one that has no name. */
extern const instruction_set cpu_instruction_sets[];

/* The one with this name, or for NULL or "", the fastest that the machine can run. */
pinn_status cpu_choose_instruction_set(const char *name, const instruction_set **chosen, error *err);

#endif
