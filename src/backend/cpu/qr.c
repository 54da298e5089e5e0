/* Appends rows to a QR factor, a slab at a time, by blocked Householder reflections.
 *
 * LAPACK's DTPQRT turns a narrow group of columns into reflectors: a part V of the slab, and a triangle T.
 * The product kernels apply those to the columns on the right. Threads take panels of a few groups, and the
 * one that has the first goes on to factor it, so each panel needs a single barrier. */
#include <string.h>

#include "backend/cpu/slab.h"

enum { GROUP = 12, PADDED_GROUP = 2 * LINE_DOUBLES, PANEL = 4 * GROUP };

typedef struct qr_task {
    const cpu_device *cpu;
    slab part;
    double *r;
    double *triangles; /* [column][PADDED_GROUP]: the rows of each group's -T */
    size_t size;
    size_t panel; /* the first column of the panel whose reflectors are being applied */
} qr_task;

/* The rows of the slab in which a group is not zero, in whole vectors. */
static int height_of(const qr_task *task, size_t group) {
    const slab *part = &task->part;
    size_t rows = part->is_triangular ? least(part->rows, group + GROUP - part->first_row) : part->rows;
    return (int)round_up(rows, LINE_DOUBLES);
}

/* W = -T'(R + V'B), then R += W and B += VW, for the group's rows of R. */
static void reflect(const qr_task *task, size_t group, size_t column, size_t width) {
    const cpu_kernels *kernels = task->cpu->kernels->f64;
    const double *v = slab_column(&task->part, group);
    double *b = slab_column(&task->part, column), *r = task->r + column * task->size + group;
    double sums[PANEL][GROUP], w[PANEL][PADDED_GROUP];
    for (size_t j = 0; j < width; j++)
        memcpy(sums[j], r + j * task->size, sizeof sums[j]);
    int height = height_of(task, group);
    kernels->add_dot_products(&(dot_products){b, v, SLAB_LEADING, sums[0], GROUP, (int)width, GROUP, height});
    kernels->multiply(&(product){.factors = sums,
                                 .row_step = GROUP,
                                 .depth_step = 1,
                                 .source = task->triangles + group * PADDED_GROUP,
                                 .source_stride = PADDED_GROUP,
                                 .target = w,
                                 .target_stride = PADDED_GROUP,
                                 .rows = (int)width,
                                 .depth = GROUP,
                                 .length = PADDED_GROUP});
    for (size_t j = 0; j < width; j++)
#pragma omp simd
        for (size_t i = 0; i < GROUP; i++)
            r[j * task->size + i] += w[j][i];
    kernels->multiply(&(product){.factors = w,
                                 .row_step = PADDED_GROUP,
                                 .depth_step = 1,
                                 .source = v,
                                 .source_stride = SLAB_LEADING,
                                 .target = b,
                                 .target_stride = SLAB_LEADING,
                                 .rows = (int)width,
                                 .depth = GROUP,
                                 .length = height,
                                 .adds = true});
}

static void factor_panel(const qr_task *task, size_t start) {
    size_t end = least(start + PANEL, task->size);
    for (size_t group = start; group < end; group += GROUP) {
        int height = height_of(task, group), width = (int)least(GROUP, end - group), info = 0;
        double t[GROUP][GROUP], work[GROUP * GROUP];
        task->cpu->library.tpqrt(&height, &width, &(int){0}, &width, task->r + group * (task->size + 1),
                                 &(int){(int)task->size}, slab_column(&task->part, group),
                                 &(int){SLAB_LEADING}, t[0], &(int){GROUP}, work, &info);
        for (size_t i = 0; i < (size_t)width; i++)
            for (size_t j = 0; j < PADDED_GROUP; j++)
                task->triangles[(group + i) * PADDED_GROUP + j] = i <= j && j < (size_t)width ? -t[j][i] : 0;
        if (group + GROUP < end)
            reflect(task, group, group + GROUP, end - group - GROUP);
    }
}

static void reflect_panel(void *context, int worker, size_t item) {
    const qr_task *task = context;
    size_t column = task->panel + (item + 1) * PANEL;
    (void)worker;
    for (size_t group = task->panel; group < task->panel + PANEL; group += GROUP)
        reflect(task, group, column, least(PANEL, task->size - column));
    if (item == 0)
        factor_panel(task, column);
}

void cpu_qr_append(backend *device, size_t size, double *r, size_t rows, double *b, size_t leading,
                   bool is_triangular) {
    cpu_device *cpu = cpu_of(device);
    if (!cpu_blas(cpu, size) || size == 0 ||
        !cpu_reserve(cpu, &cpu->scratch, size, (SLAB_LEADING + PADDED_GROUP) * sizeof(double)))
        return;
    qr_task task = {.cpu = cpu,
                    .part = {b, 1, leading, rows, size, is_triangular, .values = cpu->scratch.bytes},
                    .r = r,
                    .triangles = (double *)cpu->scratch.bytes + size * SLAB_LEADING,
                    .size = size};
    while (slab_next(cpu, &task.part)) {
        task.panel = is_triangular ? task.part.first_row : 0;
        factor_panel(&task, task.panel);
        for (; task.panel + PANEL < size; task.panel += PANEL)
            pool_run(&cpu->pool, blocks_in(size - task.panel - PANEL, PANEL), reflect_panel, &task);
    }
}
