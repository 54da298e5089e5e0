/* Settings, from the file and from overrides. */
#include "reading.h"

#define SOLVED LINE "  - u'' = 1\n"

static const char tuned[] =
    LINE "  - u'' = nu*D\n"
         "parameters: {nu: 0.01, D: {guess: 1}, seed: 4}\n"
         "network: {hidden: [32, 16], activation: swish, fourier: {features: 8, scale: 2}}\n"
         "sampling: {method: random, points: 4096, boundary_points: 512}\n"
         "training:\n"
         "  - &adam {optimizer: adam, steps: 50, learning_rate: 0.01, final_learning_rate: 0,\n"
         "           batch: 64, beta1: 0.8, beta2: 0.99}\n"
         "  - *adam\n"
         "  - {optimizer: lm}\n"
         "tolerance: 1e-6\nprecision: f32\nseed: 18446744073709551615\n";

static problem_source with_overrides(const char *yaml, const char *const *overrides, size_t count) {
    problem_source source = source_of(yaml);
    source.overrides = overrides;
    source.override_count = (int)count;
    return source;
}

static void what_is_left_out_is_marked(void **state) {
    (void)state;
    problem *source = read_yaml(SOLVED);
    const settings *chosen = &source->settings;
    assert_true(chosen->hidden_count == 0 && !chosen->has_activation && !chosen->has_method);
    assert_true(chosen->points == 0 && chosen->stage_count == 0 && chosen->fourier_features == 0);
    assert_true(isnan(chosen->step) && isnan(chosen->tolerance) && isnan(chosen->fourier_scale));
    assert_true(chosen->precision == PRECISION_F64 && chosen->seed == 1);
    problem_free(source);
}

static void what_is_given_is_kept(void **state) {
    (void)state;
    problem *source = read_yaml(tuned);
    const settings *chosen = &source->settings;
    assert_true(chosen->hidden_count == 2 && chosen->hidden[1] == 16 &&
                chosen->activation == ACTIVATION_SWISH);
    assert_true(chosen->fourier_features == 8 && chosen->fourier_scale == 2);
    assert_true(chosen->method == SAMPLER_RANDOM && chosen->points == 4096 && chosen->boundary_points == 512);
    const stage *adam = &chosen->stages[1], *lm = &chosen->stages[2];
    assert_true(adam->steps == 50 && adam->batch == 64 && adam->beta1 == 0.8 && adam->beta2 == 0.99);
    assert_true(adam->learning_rate == 0.01 && adam->final_learning_rate == 0);
    assert_true(lm->optimizer == OPTIMIZER_LM && lm->steps == 0 && isnan(lm->learning_rate));
    assert_true(chosen->tolerance == 1e-6 && chosen->precision == PRECISION_F32 &&
                chosen->seed == UINT64_MAX);
    problem_free(source);
}

static void overrides_apply_in_order(void **state) {
    (void)state;
    static const char *const overrides[] = {"nu=7",
                                            "nu = 1/4",
                                            "D.guess=3",
                                            "training.0.steps=10",
                                            "sampling.points=8192",
                                            "seed=0",
                                            "tolerance=",
                                            "precision=f64",
                                            "network.hidden=[8,8,8]",
                                            "training.3={optimizer: lbfgs}",
                                            "domain.x.1=2"};
    problem *first = read_source(with_overrides(tuned, overrides, COUNT(overrides)));
    problem *source = read_source(first->source);
    problem_free(first);
    const settings *chosen = &source->settings;
    assert_printed(source, source->statements[0].right, "0.25*D");
    assert_near(source->learned[0].guess, 3, 0);
    assert_near(source->variables[0].upper, 2, 0);
    assert_true(chosen->stages[0].steps == 10 && chosen->stages[1].steps == 50);
    assert_true(chosen->stage_count == 4 && chosen->stages[3].optimizer == OPTIMIZER_LBFGS);
    assert_true(chosen->points == 8192 && chosen->boundary_points == 512 && chosen->hidden_count == 3);
    assert_true(chosen->seed == 0 && isnan(chosen->tolerance) && chosen->precision == PRECISION_F64);
    assert_printed(source, parse(source, "seed"), "4");
    problem_free(source);
}

static void overrides_make_the_sections_they_need(void **state) {
    (void)state;
    static const char *const overrides[] = {"sampling.step=0.1", "training.0.optimizer=adam",
                                            "training.0.steps=9"};
    problem *source = read_source(with_overrides(SOLVED, overrides, COUNT(overrides)));
    assert_true(source->settings.has_method && source->settings.method == SAMPLER_GRID);
    assert_int_equal(source->settings.stages[0].steps, 9);
    problem_free(source);
}

static void wrong_overrides_are_refused(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"nuu=1", "<override>:1:1:", "did you mean `nu`?"},
        {"parameters.mu=1", "<override>:1:12:", "did you mean `nu`?"},
        {"sampling.pionts=1", "<override>:1:10:", "did you mean `points`?"},
        {"training.7.steps=1", "<override>:1:10:", "no item 7"},
        {"training.steps=1", "<override>:1:10:", "numbered from 0"},
        {"nu=2x", "<override>:1:5:", "\nnu=2x\n    ^"},
        {"network.hidden=[8", "<override>:1:16:", "bracket"},
        {"nu", "<override>:1:1:", "KEY=VALUE"},
        {"sampling..points=1", "<override>:1:10:", "key is missing"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_source_refused(with_overrides(tuned, cases[i], 1), cases[i][1], cases[i][2]);
}

static void wrong_settings_are_refused(void **state) {
    (void)state;
    static const complaint cases[] = {
        {SOLVED "network: {activation: relu}\n", "5:23", "tanh, sigmoid, sin, swish"},
        {SOLVED "network: {hidden: []}\n", "5:19", "0 hidden layers"},
        {SOLVED "sampling: {points: 10.5}\n", "5:20", "whole number"},
        {SOLVED "sampling: {points: -1}\n", "5:20", "whole number"},
        {SOLVED "sampling: {method: sobol, step: 0.1}\n", "5:27", "grid"},
        {SOLVED "sampling: {points: 9, step: 0.1}\n", "5:23", "not both"},
        {SOLVED "training: [{optimizer: lm, learning_rate: 1}]\n", "5:28", "adam only"},
        {SOLVED "training: [{optimizer: adam, beta2: 1}]\n", "5:37", "below 1"},
        {SOLVED "training: [{steps: 1}]\n", "5:12", "`optimizer` is missing"},
        {SOLVED "tolerance: 0\n", "5:12", "not positive"},
        {SOLVED "seed: -1\n", "5:7", "no seed"},
        {SOLVED "seed: 18446744073709551616\n", "5:7", "no seed"},
    };
    assert_all_refused(cases, COUNT(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_is_marked),
        cmocka_unit_test(what_is_given_is_kept),
        cmocka_unit_test(overrides_apply_in_order),
        cmocka_unit_test(overrides_make_the_sections_they_need),
        cmocka_unit_test(wrong_overrides_are_refused),
        cmocka_unit_test(wrong_settings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
