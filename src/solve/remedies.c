/* The adaptive recipe over the whole domain: when to look, when to stop, and what to try after a stall. */
#include <math.h>

#include "solve/knob.h"
#include "solve/recipe.h"

enum { FIRST_REVIEW = 12, PATIENT_STEPS = 90, MOST_RESCALES = 2, MOST_RESTARTS = 2 };
static const double WORK_BUDGET = 3e12;
static const double MISSCALED = 10;
static const double USUAL_MAGNIFICATION = 0.05; /* error over residual, until it has been measured */
static const double GROWTH = 1.4;

/* The error that is small enough. The more work has been spent, the less another digit is worth. */
static double error_goal(const recipe *source) {
    return KNOB("GOAL", 1e-12) * pow(fmax(source->context->work / KNOB("GOALW", 5e10), 1), KNOB("GOALP", 3.6));
}

/* The residual at which that error, or the user's tolerance, should be reached. */
static double goal(const recipe *source) {
    double tolerance = source->context->problem->settings.tolerance;
    if (tolerance > 0)
        return tolerance;
    double magnification = answer_estimate(&source->whole) / answer_residual(&source->whole);
    return error_goal(source) / (magnification > 0 ? magnification : USUAL_MAGNIFICATION);
}

static double budget(const recipe *source) {
    return KNOB("BUDGET", WORK_BUDGET) * (source->context->problem->settings.tolerance > 0 ? 4 : 1);
}

static bool may_march(recipe *target) {
    return !target->has_marched && KNOB("MARCH", 1) && problem_can_march(target->context->problem);
}

static pinn_status end(recipe *target, ending why, error *err) {
    target->ending = why;
    return target->is_concluded ? PINN_OK : recipe_conclude_whole(target, err);
}

/* Starts again if the answer so far shows that an unknown's scale or offset is far off. */
static pinn_status rescale(recipe *target, spread *known, bool *has_restarted, error *err) {
    attempt *subject = &target->attempt;
    const problem *source = target->context->problem;
    piece best = candidate_piece(&target->best, subject);
    TRY(survey_take(&subject->fields, best.parameters, best.tangent, 0, err));
    for (int k = 0; k < best.field_count; k++) {
        const unknown *named = &source->unknowns[k];
        piece_field field = best.fields[k];
        spread found = sample_spread(survey_sample(&subject->fields, k, 0));
        double ratio = found.deviation / fabs(field.scale);
        bool is_ours = named->ansatz == EXPR_NONE && isnan(named->scale) && isnan(named->offset);
        /* A variation no larger than the error is that of a constant. */
        bool is_real =
            ratio > 100 * target->best.reading.residual && found.deviation > 1e-9 * fabs(found.mean);
        known[k] = is_real ? found : (spread){field.offset, fabs(field.scale)};
        if (is_ours && is_real &&
            (ratio > MISSCALED || ratio < 1 / MISSCALED ||
             fabs(found.mean - field.offset) > MISSCALED * fabs(field.scale)))
            *has_restarted = true;
    }
    if (!*has_restarted)
        return PINN_OK;
    target->rescales++;
    context_note(target->context, &target->context->choices,
                 "Started again with the scales that a first answer showed.");
    TRY(recipe_conclude_whole(target, err));
    return recipe_begin_afresh(target, known, err);
}

static pinn_status consider_rescaling(recipe *target, bool *has_restarted, error *err) {
    if (target->rescales >= KNOB("RESCALES", MOST_RESCALES) || !(target->best.reading.residual < 1e-3) ||
        target->trainer.step > PATIENT_STEPS)
        return PINN_OK;
    spread *known = memory_allocate((size_t)target->attempt.live.field_count, sizeof *known);
    pinn_status status = known ? rescale(target, known, has_restarted, err) : error_no_memory(err);
    memory_free(known);
    return status;
}

static pinn_status grow(recipe *target, bool *has_grown, error *err) {
    layout_choice choice = target->choice;
    choice.size *= KNOB("GROWTH", GROWTH);
    choice.draw++;
    choice.frequency *= KNOB("GROWF", 1);
    arena scratch = {0};
    piece wider;
    pinn_status status = layout_piece(target->context->problem, &choice, &scratch, &wider, err);
    const piece *live = &target->attempt.live;
    *has_grown = status == PINN_OK && wider.parameter_count > live->parameter_count &&
                 wider.parameter_count <= MOST_DEFAULT_LM_PARAMETERS && layout_fits_in(live, &wider);
    if (*has_grown) {
        layout_embed(live, &wider);
        target->choice = choice;
        context_note(target->context, &target->context->choices,
                     "Widened the network to %zu parameters, as the residual had stalled at %.1e.",
                     wider.parameter_count, target->best.reading.residual);
        status = recipe_continue_with(target, &wider, err);
    }
    arena_free(&scratch);
    return status;
}

static pinn_status restart(recipe *target, error *err) {
    target->restarts++;
    target->choice.draw++;
    target->choice.frequency *= 2.5;
    context_note(target->context, &target->context->choices,
                 "Started again with higher frequencies, as the residual had stalled at %.1e.",
                 target->best.reading.residual);
    return recipe_begin_afresh(target, NULL, err);
}

static pinn_status choose_remedy(recipe *target, error *err) {
    if (!target->is_concluded)
        TRY(recipe_conclude_whole(target, err));
    bool is_right = answer_judge(&target->whole) == JUDGED_RIGHT;
    double residual = target->best.reading.residual;
    if (may_march(target) &&
        (!is_right || target->context->problem->variable_count == 1 || residual > KNOB("MARCHAT", 1e-5)))
        return march_begin(target, err);
    if (!(residual < 1e-2) && target->restarts < MOST_RESTARTS)
        return restart(target, err);
    bool has_grown = false;
    if (is_right && target->is_at_floor)
        return end(target, ENDING_STALLED, err);
    if (residual < 1e-2)
        TRY(grow(target, &has_grown, err));
    if (has_grown)
        return PINN_OK;
    return end(target, target->trainer.state == TRAINER_NOT_FINITE ? ENDING_NOT_FINITE : ENDING_STALLED, err);
}

static bool has_stalled(recipe *target, reading plain) {
    uint64_t step = target->trainer.step;
    double best = target->best.reading.score;
    bool gains =
        plain.score < KNOB("GAIN", 0.6) * target->last_plain || best < KNOB("GAIN", 0.6) * target->last_best;
    target->is_at_floor = best > 0.85 * target->last_best && target->best.reading.residual < 1e-6 && plain.score < 3 * best;
    target->last_plain = plain.score;
    target->last_best = best;
    if (target->trainer.state != TRAINER_RUNNING || target->is_at_floor)
        return true;
    if (may_march(target)) {
        bool is_curve = target->context->problem->variable_count == 1;
        if (is_curve ? step >= 2 * FIRST_REVIEW
                     : step >= KNOB("MSTEP", PATIENT_STEPS) &&
                           target->best.reading.residual > KNOB("MARCHAT", 1e-5))
            return true;
    }
    return step >= KNOB("PATIENT", PATIENT_STEPS) && (!gains || step >= KNOB("GROWAT", 1e9));
}

static pinn_status review(recipe *target, error *err) {
    reading plain;
    uint64_t step = target->trainer.step;
    TRY(recipe_review(target, &plain, err));
    if (target->best.reading.residual <= goal(target)) {
        TRY(recipe_conclude_whole(target, err));
        bool is_right = answer_judge(&target->whole) == JUDGED_RIGHT;
        if (is_right && target->context->problem->settings.tolerance > 0)
            return end(target, ENDING_TOLERANCE, err);
        if (is_right && answer_estimate(&target->whole) <= 2 * error_goal(target))
            return end(target, ENDING_ACCURATE, err);
    }
    target->next_review = step < 200 ? 2 * step : step + step / 2;
    if (target->context->work >= budget(target))
        return end(target, ENDING_BUDGET, err);
    bool has_restarted = false;
    TRY(consider_rescaling(target, &has_restarted, err));
    if (!has_restarted && has_stalled(target, plain))
        return choose_remedy(target, err);
    return PINN_OK;
}

pinn_status remedies_advance(recipe *target, error *err) {
    trainer *current = &target->trainer;
    if (target->next_review == 0)
        target->next_review = (uint64_t)KNOB("FIRST", FIRST_REVIEW);
    bool is_enough = target->best.reading.residual <= goal(target) / 2 && 4 * current->step >= 3 * target->next_review;
    if (current->step >= target->next_review || current->state != TRAINER_RUNNING || is_enough ||
        target->context->work >= budget(target))
        return review(target, err);
    target->is_concluded = false;
    return trainer_advance(current, UINT64_MAX, err);
}

/* By the digits gained, or by the work spent if that says more. */
double remedies_fraction(const recipe *source) {
    double digits = log(fmin(source->best.reading.residual, 1)) / log(fmin(goal(source), 0.1));
    return fmax(digits, source->context->work / budget(source));
}
