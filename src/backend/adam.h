/* Adam's formulas (Kingma and Ba, 2015), with a rate that falls on a cosine. Compiles as C11 and as CUDA. */
#ifndef PINN_BACKEND_ADAM_H
#define PINN_BACKEND_ADAM_H

#include "base/portable.h"

/* Steps count from 0. The first has `first_rate`; the last, and any after it, have `final_rate`. */
PORTABLE double adam_rate(double first_rate, double final_rate, uint64_t step, uint64_t total_steps) {
    if (step == 0)
        return first_rate;
    if (step + 1 >= total_steps)
        return final_rate;
    double progress = (double)step / (double)(total_steps - 1);
    return final_rate + (first_rate - final_rate) * 0.5 * (1 + cos(PORTABLE_PI * progress));
}

/* What all parameters share in one step. The corrections of the moments' bias are folded in. */
typedef struct adam_step {
    double beta1, beta2, size, epsilon;
} adam_step;

PORTABLE adam_step adam_step_at(uint64_t step, double rate, double beta1, double beta2, double epsilon) {
    double taken = (double)step + 1, root = sqrt(1 - pow(beta2, taken));
    adam_step shared = {beta1, beta2, rate * root / (1 - pow(beta1, taken)), epsilon * root};
    return shared;
}

/* Updates one parameter's moments, and returns its new value. */
PORTABLE double adam_advance(adam_step step, double parameter, double gradient, double *first,
                             double *second) {
    *first = step.beta1 * *first + (1 - step.beta1) * gradient;
    *second = step.beta2 * *second + (1 - step.beta2) * gradient * gradient;
    return parameter - step.size * *first / (sqrt(*second) + step.epsilon);
}

PORTABLE double adam_clamp(double parameter, double lower, double upper) {
    double raised = parameter < lower ? lower : parameter;
    return raised > upper ? upper : raised;
}

/* The index of a batch's first point at a step; see adam_batch. Exact even where step*stride overflows. */
PORTABLE uint64_t adam_batch_start(uint64_t first, uint64_t step, uint64_t stride, uint64_t period) {
    if (period == 0)
        return first + step * stride;
    uint64_t start = first % period;
    for (stride %= period; step != 0 && stride != 0; step >>= 1) {
        if (step & 1)
            start = start >= period - stride ? start - (period - stride) : start + stride;
        stride = stride >= period - stride ? stride - (period - stride) : 2 * stride;
    }
    return start;
}

#endif
