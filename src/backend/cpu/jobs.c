/* Cuts a list of jobs into chunks of about equal cost, and runs those on the threads.
 *
 * The chunks depend only on the jobs. Each sums its own part of a gradient, and the parts are added in the
 * order of the chunks, so the number of threads changes no bit. */
#include "backend/cpu/device.h"

#include <string.h>

enum {
    MAX_CHUNKS = 256,
    MIN_CHUNK_COST = 400000,  /* multiply-adds; less would not repay a thread's start */
    PARAMETER_COST = 3000,    /* and for each parameter, so that adding up the parts stays small */
    REVERSE_FACTOR = 3,       /* the cost of a pass with derivatives, in forward passes */
    PART_BYTES = 8 << 20,     /* the parts that wait to be added take this much, ... */
    MIN_PARTS_PER_THREAD = 4, /* ... or are this many */
    DRAIN_SLICE = 8192        /* parameters that one thread adds up at a time */
};

typedef struct call {
    cpu_device *cpu;
    int job_count;
    const job *jobs;
    const adam_batch *batches; /* or NULL */
    tile_task task;            /* what all jobs share */
    bool has_f32;
    double cost;
    size_t chunk_count, scratch_bytes, loss_count;
    /* A gradient's chunks run in waves, with one part for each chunk of a wave. */
    size_t part_count, part_length, wave_start, wave_length;
} call;

static double point_cost(const call *work, const job *item) {
    const planned_term *plan = item->term;
    double cost = plan->body.forward_cost;
    for (int i = 0; i < plan->source->integral_count; i++) {
        const planned_integral *integral = &plan->integrals[i];
        size_t sharers = integral->is_constant ? least(item->count + 1, (size_t)plan->body.tile) : 1;
        cost += integral->body.forward_cost * (double)integral->source->nodes.row_count / (double)sharers;
    }
    return work->task.goal == GOAL_JACOBIAN || work->task.goal == GOAL_GRADIENT ? REVERSE_FACTOR * cost
                                                                                : cost;
}

/* Where a chunk starts in a job: at the boundary of tiles nearest to its share of the cost. */
static size_t chunk_start(const call *work, size_t chunk, const job *item, double cost_before, double cost) {
    double point = (work->cost * (double)chunk / (double)work->chunk_count - cost_before) / cost;
    if (chunk == work->chunk_count || point >= (double)item->count)
        return item->count;
    size_t tile = (size_t)item->term->body.tile;
    return point <= 0 ? 0 : least((size_t)round(point / (double)tile) * tile, item->count);
}

static void run_job(const call *work, tile_task task, size_t first, size_t end) {
    const cpu_kernels *kernels = work->cpu->kernels->f64;
    if (task.work->term->source->precision == PRECISION_F32) {
        const float *narrowed = work->cpu->narrowed.bytes;
        kernels = work->cpu->kernels->f32;
        task.weights = narrowed;
        task.tangent = task.at.tangent ? narrowed + task.at.count : NULL;
    }
    kernels->run_tiles(&task, first, end);
}

static void run_chunk(void *context, int worker, size_t item) {
    const call *work = context;
    size_t chunk = work->wave_start + item, row = 0, loss = 0;
    tile_task task = work->task;
    task.scratch = (char *)work->cpu->scratch.bytes + (size_t)worker * work->scratch_bytes;
    if (task.goal == GOAL_GRADIENT)
        task.gradient = (double *)work->cpu->parts.bytes + item * work->part_length;
    double cost_before = 0;
    for (int i = 0; i < work->job_count; i++) {
        task.work = &work->jobs[i];
        task.period = work->batches ? work->batches[i].period : 0;
        task.rows = work->task.rows ? work->task.rows + row : NULL;
        task.matrix = work->task.matrix ? work->task.matrix + row : NULL;
        task.losses = task.gradient ? task.gradient + task.at.count + loss : NULL;
        double cost = point_cost(work, task.work);
        size_t first = chunk_start(work, chunk, task.work, cost_before, cost);
        size_t end = chunk_start(work, chunk + 1, task.work, cost_before, cost);
        if (first < end)
            run_job(work, task, first, end);
        size_t outputs = (size_t)task.work->term->source->body.output_count;
        cost_before += cost * (double)task.work->count;
        row += outputs * task.work->count;
        loss += outputs;
    }
}

static bool is_runnable(const call *work, const job *item) {
    const planned_term *plan = item->term;
    cpu_device *cpu = work->cpu;
    if (work->task.goal != GOAL_POINTS && plan->parameter_extent > work->task.at.count)
        cpu->status =
            error_set(&cpu->failure, PINN_INPUT_ERROR, "a term reads %zu parameters, but was given %zu",
                      plan->parameter_extent, work->task.at.count);
    else if (item->count > 0 && plan->source->sampler.kind == SAMPLER_TABLE &&
             plan->source->table.row_count == 0)
        cpu->status =
            error_set(&cpu->failure, PINN_INPUT_ERROR, "a term takes its points from an empty table");
    return cpu->status == PINN_OK;
}

static bool reserve_parts(call *work) {
    size_t threads = (size_t)work->cpu->pool.size;
    work->part_length = round_up(work->task.at.count + work->loss_count + 1, LINE_DOUBLES);
    size_t affordable = PART_BYTES / (work->part_length * sizeof(double));
    work->part_count = 1;
    while (threads > 1 && work->part_count < MAX_CHUNKS &&
           (work->part_count < MIN_PARTS_PER_THREAD * threads || 2 * work->part_count <= affordable))
        work->part_count *= 2;
    return cpu_reserve(work->cpu, &work->cpu->parts, work->part_count * work->part_length, sizeof(double));
}

/* Chooses the chunks and reserves the memory. */
static bool prepare(call *work) {
    cpu_device *cpu = work->cpu;
    if (cpu->status != PINN_OK)
        return false;
    for (int i = 0; i < work->job_count; i++) {
        const job *item = &work->jobs[i];
        if (!is_runnable(work, item))
            return false;
        work->cost += point_cost(work, item) * (double)item->count;
        work->loss_count += (size_t)item->term->source->body.output_count;
        work->has_f32 |= item->term->source->precision == PRECISION_F32;
        if (item->term->scratch_bytes > work->scratch_bytes)
            work->scratch_bytes = item->term->scratch_bytes;
    }
    bool is_gradient = work->task.goal == GOAL_GRADIENT;
    double least_cost = MIN_CHUNK_COST + (is_gradient ? PARAMETER_COST * (double)work->task.at.count : 0);
    work->chunk_count = 1;
    while (work->chunk_count < MAX_CHUNKS && 2 * least_cost * (double)work->chunk_count <= work->cost)
        work->chunk_count *= 2;
    return cpu_reserve(cpu, &cpu->scratch, least(work->chunk_count, (size_t)cpu->pool.size),
                       work->scratch_bytes) &&
           (!work->has_f32 || cpu_reserve(cpu, &cpu->narrowed, 2 * work->task.at.count, sizeof(float))) &&
           (!is_gradient || reserve_parts(work));
}

static void load_parameters(call *work) {
    model_point at = work->task.at;
    work->task.weights = at.parameters;
    work->task.tangent = at.tangent;
    float *narrowed = work->cpu->narrowed.bytes;
    if (work->has_f32)
        work->cpu->kernels->f64->narrow(at.count, at.parameters, narrowed);
    if (work->has_f32 && at.tangent)
        work->cpu->kernels->f64->narrow(at.count, at.tangent, narrowed + at.count);
}

static void run_rows(backend *device, int job_count, const job *jobs, tile_task task) {
    call work = {.cpu = cpu_of(device), .job_count = job_count, .jobs = jobs, .task = task};
    if (!prepare(&work))
        return;
    load_parameters(&work);
    pool_run(&work.cpu->pool, work.chunk_count, run_chunk, &work);
}

void cpu_points(backend *device, const job *work, double *columns) {
    run_rows(device, 1, work, (tile_task){.goal = GOAL_POINTS, .rows = columns});
}

void cpu_evaluate(backend *device, int job_count, const job *jobs, model_point at, double *rows) {
    run_rows(device, job_count, jobs, (tile_task){.goal = GOAL_VALUES, .at = at, .rows = rows});
}

void cpu_jacobian(backend *device, int job_count, const job *jobs, model_point at, double *rows,
                  double *matrix, size_t leading) {
    tile_goal goal = at.count > 0 ? GOAL_JACOBIAN : GOAL_VALUES;
    run_rows(device, job_count, jobs,
             (tile_task){.goal = goal, .at = at, .rows = rows, .matrix = matrix, .leading = leading});
}

static void drain_parts(const call *work, size_t start, size_t length, double *total) {
    double *parts = work->cpu->parts.bytes;
    for (size_t i = 0; i < work->wave_length; i++)
        work->cpu->kernels->f64->drain(length, parts + i * work->part_length + start, total);
}

static void drain_slice(void *context, int worker, size_t slice) {
    const call *work = context;
    size_t start = slice * DRAIN_SLICE;
    (void)worker;
    drain_parts(work, start, least(DRAIN_SLICE, work->task.at.count - start), work->task.gradient + start);
}

void cpu_batch_gradient(cpu_device *cpu, int job_count, const job *jobs, const adam_batch *batches,
                        model_point at, double *losses, double *gradient) {
    at.tangent = NULL;
    call work = {.cpu = cpu,
                 .job_count = job_count,
                 .jobs = jobs,
                 .batches = batches,
                 .task = {.goal = GOAL_GRADIENT, .at = at, .gradient = gradient}};
    if (!prepare(&work) || !losses)
        return;
    load_parameters(&work);
    memset(losses, 0, work.loss_count * sizeof *losses);
    if (at.count > 0)
        memset(gradient, 0, at.count * sizeof *gradient);
    for (; work.wave_start < work.chunk_count; work.wave_start += work.wave_length) {
        work.wave_length = least(work.part_count, work.chunk_count - work.wave_start);
        pool_run(&cpu->pool, work.wave_length, run_chunk, &work);
        pool_run(&cpu->pool, blocks_in(at.count, DRAIN_SLICE), drain_slice, &work);
        drain_parts(&work, at.count, work.loss_count, losses);
    }
}

void cpu_gradient(backend *device, int job_count, const job *jobs, model_point at, double *losses,
                  double *gradient) {
    cpu_batch_gradient(cpu_of(device), job_count, jobs, NULL, at, losses, gradient);
}
