/* Time windows: each gets a network of its own that starts where the last one ended. Their length follows
 * the difficulty, as an integrator's step does. */
#include <math.h>

#include "solve/conclude.h"
#include "solve/knob.h"
#include "solve/recipe.h"

typedef struct march_rules {
    double first_share, least_share; /* of all time */
    double wanted;                   /* the residual at which a window is done */
    double passable;                 /* what will do once its steps are spent */
    double last_resort;              /* what will do in the shortest window */
    uint64_t first_review, most_steps;
    double work_budget;
} march_rules;

static march_rules rules_of(const recipe *source) {
    const problem *stated = source->context->problem;
    march_rules curve = {1.0 / 4, 1e-9, 1e-11, 1e-9, 1e-5, 6, 24, 3e12};
    march_rules field = {KNOB("WFIRST", 1.0 / 8),
                         1.0 / 256,
                         KNOB("WWANT", 1e-6),
                         KNOB("WPASS", 3e-5),
                         1e-3,
                         (uint64_t)KNOB("WREV", 40),
                         (uint64_t)KNOB("WMOST", 160),
                         KNOB("WBUDGET", 6e12)};
    march_rules rules = stated->variable_count == 1 ? curve : field;
    if (stated->settings.tolerance > 0) {
        rules.wanted = fmin(stated->settings.tolerance / 4, rules.passable);
        rules.passable = fmin(stated->settings.tolerance / 2, rules.passable);
        rules.work_budget *= 4;
    }
    return rules;
}

static const variable *time_of(const recipe *source) {
    return &source->context->problem->variables[source->context->problem->time];
}

/* A window ends where a statement switches branches, and never leaves a sliver behind. */
static pinn_status open_window(recipe *target, double start, double length, error *err) {
    double limit = fmin(time_of(target)->upper, problem_next_switch(target->context->problem, start));
    double left = limit - start;
    target->choice.start = start;
    target->choice.end = left < 1.2 * length ? limit : start + fmin(length, left / 2);
    target->choice.draw++;
    TRACE("window %g to %g\n", start, target->choice.end);
    return recipe_begin_afresh(target, NULL, err);
}

pinn_status march_begin(recipe *target, error *err) {
    const variable *time = time_of(target);
    context_note(target->context, &target->context->choices,
                 "Marched through time in windows, as one network for all time reached a residual of %.1e.",
                 answer_residual(&target->whole));
    target->mode = RECIPE_WINDOWS;
    target->has_marched = true;
    target->choice = (layout_choice){.size = KNOB("WSIZE", 1),
                                     .frequency = KNOB("WFREQ", 1),
                                     .draw = target->choice.draw,
                                     .has_window = true};
    return open_window(target, time->lower, rules_of(target).first_share * (time->upper - time->lower), err);
}

static pinn_status accept(recipe *target, double next_length, error *err) {
    piece best = candidate_piece(&target->best, &target->attempt);
    TRY(conclude_attempt(&target->trainer, &best, &target->marched, err));
    TRACE("accepted: residual %.1e estimate %.1e\n", answer_residual(&target->marched),
          answer_estimate(&target->marched));
    if (!answer_is_complete(&target->marched))
        return open_window(target, best.end, next_length, err);
    target->ending = ENDING_MARCHED;
    return PINN_OK;
}

static pinn_status review(recipe *target, march_rules rules, error *err) {
    reading plain;
    TRY(recipe_review(target, &plain, err));
    const variable *time = time_of(target);
    uint64_t step = target->trainer.step;
    double residual = target->best.reading.residual, length = target->choice.end - target->choice.start;
    bool is_shortest = length <= rules.least_share * (time->upper - time->lower);
    bool is_spent = step >= rules.most_steps || target->trainer.state != TRAINER_RUNNING;
    if (residual <= rules.wanted)
        return accept(target, (2 * step <= rules.most_steps ? 2 : 1.2) * length, err);
    if (!is_spent) {
        target->next_review = 2 * step;
        return PINN_OK;
    }
    if (residual <= (is_shortest ? rules.last_resort : rules.passable))
        return accept(target, length, err);
    if (!is_shortest)
        return open_window(target, target->choice.start, length / (residual < 1e-3 ? 2 : 4), err);
    target->ending = ENDING_BLOCKED;
    return PINN_OK;
}

pinn_status march_advance(recipe *target, error *err) {
    march_rules rules = rules_of(target);
    trainer *current = &target->trainer;
    if (target->next_review == 0)
        target->next_review = rules.first_review;
    if (current->step >= target->next_review || current->state != TRAINER_RUNNING)
        return review(target, rules, err);
    if (target->context->work >= rules.work_budget) {
        target->ending = ENDING_BUDGET;
        return PINN_OK;
    }
    return trainer_advance(current, UINT64_MAX, err);
}
