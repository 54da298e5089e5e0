/* Adam's steps on the CPU. */
#include "backend/cpu/device.h"

#include <string.h>

struct adam_plan {
    arena memory;
    adam_task task; /* its arrays are the plan's own */
    job *batch;     /* the jobs of the current step */
    double *gradient;
    size_t loss_count;
    uint64_t step;
};

static void copy_task(adam_plan *plan, const adam_task *task) {
    arena *memory = &plan->memory;
    size_t job_count = (size_t)task->job_count, bounded = (size_t)task->settings.bounded_count;
    job *jobs = arena_copy(memory, task->jobs, job_count, sizeof *jobs);
    for (size_t i = 0; jobs && i < job_count; i++) {
        size_t outputs = (size_t)jobs[i].term->source->body.output_count;
        if (jobs[i].weights)
            jobs[i].weights = arena_copy(memory, jobs[i].weights, outputs, sizeof(double));
        plan->loss_count += outputs;
    }
    plan->task = *task;
    plan->task.jobs = jobs;
    plan->task.batches = arena_copy(memory, task->batches, job_count, sizeof *task->batches);
    plan->task.settings.lower = arena_copy(memory, task->settings.lower, bounded, sizeof(double));
    plan->task.settings.upper = arena_copy(memory, task->settings.upper, bounded, sizeof(double));
    plan->batch = ARENA_NEW(memory, job, job_count);
    plan->gradient = ARENA_NEW(memory, double, task->parameter_count);
    plan->step = task->first_step;
}

static model_point point_of(const adam_task *task) {
    return (model_point){.count = task->parameter_count, .parameters = task->parameters};
}

adam_plan *cpu_adam_create(backend *device, const adam_task *task) {
    cpu_device *cpu = cpu_of(device);
    adam_plan *plan = cpu_has_failed(device) ? NULL : memory_allocate(1, sizeof *plan);
    if (plan)
        copy_task(plan, task);
    if (!plan || plan->memory.failed)
        cpu_run_out_of_memory(cpu);
    cpu_batch_gradient(cpu, task->job_count, task->jobs, task->batches, point_of(task), NULL, NULL);
    if (cpu_has_failed(device)) {
        cpu_adam_free(device, plan);
        return NULL;
    }
    return plan;
}

/* Returns false, and changes nothing, if the gradient is not finite. */
static bool update(const cpu_kernels *kernels, const adam_plan *plan, const double *gradient) {
    const adam_task *task = &plan->task;
    const adam_settings *settings = &task->settings;
    if (!kernels->is_finite(task->parameter_count, gradient))
        return false;
    double rate =
        adam_rate(settings->learning_rate, settings->final_learning_rate, plan->step, settings->total_steps);
    kernels->adam(adam_step_at(plan->step, rate, settings->beta1, settings->beta2, settings->epsilon),
                  task->parameter_count, gradient, task->parameters, task->moments);
    for (int i = 0; i < settings->bounded_count; i++)
        task->parameters[i] = adam_clamp(task->parameters[i], settings->lower[i], settings->upper[i]);
    return true;
}

static void take_step(cpu_device *cpu, adam_plan *plan, double *losses) {
    const adam_task *task = &plan->task;
    for (int i = 0; i < task->job_count; i++) {
        plan->batch[i] = task->jobs[i];
        plan->batch[i].first = adam_batch_start(task->jobs[i].first, plan->step, task->batches[i].stride,
                                                task->batches[i].period);
    }
    cpu_batch_gradient(cpu, task->job_count, plan->batch, task->batches, point_of(task), losses,
                       plan->gradient);
    const cpu_kernels *kernels = cpu->kernels->f64;
    if (kernels->is_finite(plan->loss_count, losses) && !update(kernels, plan, plan->gradient))
        losses[0] = NAN;
    plan->step++;
}

void cpu_adam_run(backend *device, adam_plan *plan, int steps, double *host_losses) {
    for (int step = 0; plan && step < steps; step++) {
        double *losses = host_losses + (size_t)step * plan->loss_count;
        if (cpu_has_failed(device))
            memset(losses, 0, plan->loss_count * sizeof *losses);
        else
            take_step(cpu_of(device), plan, losses);
    }
}

void cpu_adam_update(backend *device, adam_plan *plan, const double *gradient) {
    if (cpu_has_failed(device))
        return;
    update(cpu_of(device)->kernels->f64, plan, gradient);
    plan->step++;
}

void cpu_adam_free(backend *device, adam_plan *plan) {
    (void)device;
    if (plan)
        arena_free(&plan->memory);
    memory_free(plan);
}
