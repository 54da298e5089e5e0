/* Appends rows to a QR factor, a slab at a time, by blocked Householder reflections.
 *
 * LAPACK's DTPQRT turns a narrow group of columns into reflectors: a part V of the slab, and a triangle T.
 * The product kernels apply those to the columns on the right. Threads take panels of a few groups, and the
 * one that has the first goes on to factor it, so each panel needs a single barrier. */
#include <string.h>

#include "backend/cpu/slab.h"

enum { GROUP = 12, PANEL = 4 * GROUP };

typedef struct qr_task {
    const cpu_device *cpu;
    slab part;
    double *r;
    double *triangles; /* T for each group, side by side, so that it is in the group's own columns */
    size_t size;
    size_t panel; /* the first column of the panel whose reflectors are being applied */
} qr_task;

/* The rows of the slab in which a group is not zero, in whole vectors. */
static int height_of(const qr_task *task, size_t group) {
    const slab *part = &task->part;
    size_t rows = part->is_triangular ? least(part->rows, group + GROUP - part->first_row) : part->rows;
    return (int)round_up(rows, LINE_DOUBLES);
}

/* W = T'(R + V'B), then R -= W and B -= VW, for the group's rows of R. */
static void reflect(const qr_task *task, size_t group, size_t column, size_t width) {
    const cpu_kernels *kernels = task->cpu->kernels->f64;
    const double *v = slab_column(&task->part, group), *t = task->triangles + group * GROUP;
    double *b = slab_column(&task->part, column), *r = task->r + column * task->size + group, w[PANEL][GROUP];
    for (size_t j = 0; j < width; j++)
        memcpy(w[j], r + j * task->size, sizeof w[j]);
    int height = height_of(task, group);
    kernels->add_dot_products(&(dot_products){b, v, SLAB_LEADING, w[0], GROUP, (int)width, GROUP, height});
    for (size_t j = 0; j < width; j++) {
        PORTABLE_UNROLL
        for (int i = GROUP - 1; i >= 0; i--) {
            double sum = 0;
            PORTABLE_UNROLL
            for (int k = 0; k <= i; k++)
                sum -= t[i * GROUP + k] * w[j][k];
            w[j][i] = sum;
            r[j * task->size + (size_t)i] += sum;
        }
    }
    kernels->multiply(&(product){.factors = w,
                                 .row_step = GROUP,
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
        double work[GROUP * GROUP];
        task->cpu->library.tpqrt(&height, &width, &(int){0}, &width, task->r + group * (task->size + 1),
                                 &(int){(int)task->size}, slab_column(&task->part, group),
                                 &(int){SLAB_LEADING}, task->triangles + group * GROUP, &(int){GROUP}, work,
                                 &info);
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
        !cpu_reserve(cpu, &cpu->scratch, size, (SLAB_LEADING + GROUP) * sizeof(double)))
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
