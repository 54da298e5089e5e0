/* How many nodes an integral gets, and of which rule.
 *
 * A network's share follows from how much of its range the integral crosses. The rest of the integrand is
 * known, so it is tried: with the unknowns held constant, on a ladder of rules. */
#include <math.h>

#include "pde/lower/lowering.h"

enum {
    SOBOL_NODES = 1 << 14,
    SOBOL_NODES_PER_POINT = 1 << 10,
    TRIAL_POINTS = 3,
    LARGEST_TRIED_DIMENSION = 3
};

/* Nodes along each axis, by dimension. An integral that is one number can afford more than one at each point.
 */
static const int NODES_ONCE[] = {1, 96, 40, 20, 12, 8, 6, 5, 4};
static const int NODES_PER_POINT[] = {1, 32, 20, 12, 8, 5, 4};
static const int MOST_NODES[] = {1, 512, 128, 48};
static const int FEWEST_NODES = 10;

static const int LADDER[] = {4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384};
enum { RUNG_COUNT = sizeof LADDER / sizeof *LADDER };

/* What each kind of rule needs for a smooth function, against Gauss's. */
static const double KIND_COST[QUADRATURE_KIND_COUNT] = {1, 1.4, 3};
static const double TOLERANCES[] = {1e-12, 1e-10, 1e-8, 1e-5};

static int refinement_of(const lowering *work) {
    return work->request->quadrature_refinement > 1 ? work->request->quadrature_refinement : 1;
}

rule_budget rule_budget_for(const lowering *work, int dimension, bool is_per_point) {
    size_t listed = is_per_point ? sizeof NODES_PER_POINT / sizeof(int) : sizeof NODES_ONCE / sizeof(int);
    int refinement = refinement_of(work), count = 0;
    if ((size_t)dimension < listed)
        count = is_per_point ? NODES_PER_POINT[dimension] : NODES_ONCE[dimension];
    rule_budget budget = {.sobol_count = refinement * (is_per_point ? SOBOL_NODES_PER_POINT : SOBOL_NODES)};
    if (dimension > LARGEST_TRIED_DIMENSION) {
        /* A whole factor along each of many axes would multiply the nodes by thousands. */
        budget.node_count = budget.fewest = budget.most = count > 0 ? count + refinement - 1 : 0;
        return budget;
    }
    budget.node_count = refinement * count;
    budget.fewest = refinement * (count < FEWEST_NODES ? count : FEWEST_NODES);
    budget.most = refinement * MOST_NODES[dimension];
    return budget;
}

typedef struct crossing {
    lowering *work;
    const column_list *columns;
    double widest; /* share of a network's range */
} crossing;

static void measure_crossing(void *context, expr e, const expr_node *node) {
    (void)e;
    crossing *state = context;
    lowering *work = state->work;
    if (node->op == OP_INTEGRAL || node->op == OP_SET_INTEGRAL)
        state->widest = 1;
    if (node->op != OP_FIELD)
        return;
    const piece_network *net = raw_field_of(work, node).net;
    for (int i = 0; state->widest < 1 && i < node->operand_count && i < net->input_count; i++)
        for (int column = state->columns->count - 2; column < state->columns->count; column++) {
            expr speed = expr_differentiate(work->pool, node->operands[i], state->columns->numbers[column]);
            interval range = lowering_bound(work, state->columns, speed);
            double share = fmax(-range.lower, range.upper) / (2 * net->inputs[i].half_width);
            state->widest = fmin(1, fmax(state->widest, share));
        }
}

/* A number in (0, 1) that is special in no way, and another for each seed. */
static double arbitrary_fraction(int seed) {
    return 0.1 + 0.8 * fmod((seed + 1) * 0.6180339887498949, 1);
}

static expr hold_unknowns(void *context, expr_pool *pool, expr e) {
    (void)context;
    const expr_node *node = expr_get(pool, e);
    if (node->op == OP_FIELD || node->op == OP_SET_INTEGRAL)
        return expr_constant(pool, arbitrary_fraction(node->index));
    if (node->op == OP_SCALAR)
        return EXPR_ONE;
    if (node->op != OP_INTEGRAL)
        return e;
    expr width = expr_subtract(pool, node->operands[3], node->operands[2]);
    expr inside = expr_add(pool, node->operands[2], expr_scale(pool, arbitrary_fraction(0), width));
    return expr_multiply(pool, width,
                         expr_substitute(pool, node->operands[0], 1, &node->operands[1], &inside));
}

typedef struct trial {
    const column_list *columns;
    program code;
    double *point, *registers;
    quadrature_node *nodes;
} trial;

typedef struct trial_sums {
    double values[TRIAL_POINTS], sizes[TRIAL_POINTS];
} trial_sums;

static trial_sums try_rule(const trial *test, quadrature_kind kind, int count) {
    trial_sums sums = {{0}, {0}};
    int last = test->columns->count - 1;
    quadrature_rule(kind, count, test->nodes);
    for (int t = 0; t < TRIAL_POINTS; t++) {
        for (int i = 0; i < last - 1; i++) {
            interval range = test->columns->ranges[i];
            double place =
                range.lower + (range.upper - range.lower) * arbitrary_fraction(t + TRIAL_POINTS * i);
            test->point[i] = isfinite(place) ? place : 1;
        }
        for (int k = 0; k < count; k++) {
            double value;
            test->point[last - 1] = test->nodes[k].position;
            test->point[last] = test->nodes[k].remainder;
            program_run(&test->code, test->point, NULL, NULL, test->registers, &value);
            sums.values[t] += test->nodes[k].weight * value;
            sums.sizes[t] += test->nodes[k].weight * fabs(value);
        }
    }
    return sums;
}

/* Fills errors[rung], against the top rung, until one is within the tightest tolerance. */
static void climb(const trial *test, quadrature_kind kind, double *errors) {
    trial_sums best = try_rule(test, kind, LADDER[RUNG_COUNT - 1]);
    for (int rung = 0; rung < RUNG_COUNT - 1; rung++) {
        errors[rung] = 0;
        if (rung > 0 && errors[rung - 1] <= TOLERANCES[0])
            continue;
        trial_sums sums = try_rule(test, kind, LADDER[rung]);
        for (int t = 0; t < TRIAL_POINTS; t++) {
            double miss = fabs(sums.values[t] - best.values[t]);
            errors[rung] =
                isfinite(miss) ? fmax(errors[rung], miss > 0 ? miss / best.sizes[t] : 0) : INFINITY;
            if (!isfinite(miss))
                break;
        }
    }
}

/* The cheapest rule that meets the tightest tolerance that any meets; Gauss with no nodes if none does. The
 * known factor and the network's each take nodes, but their needs overlap. */
static axis_rule cheapest_rule(const trial *test, double for_network) {
    double errors[QUADRATURE_KIND_COUNT][RUNG_COUNT - 1];
    axis_rule best = {QUADRATURE_GAUSS, 0};
    for (size_t t = 0; best.count == 0 && t < sizeof TOLERANCES / sizeof *TOLERANCES; t++)
        for (int kind = 0; kind < QUADRATURE_KIND_COUNT; kind++) {
            double floor_count = KIND_COST[kind] * for_network;
            if (best.count > 0 && best.count <= floor_count)
                break;
            if (t == 0)
                climb(test, (quadrature_kind)kind, errors[kind]);
            int rung = 0;
            while (rung < RUNG_COUNT - 1 && errors[kind][rung] > TOLERANCES[t])
                rung++;
            int count = (int)ceil(fmax(floor_count, LADDER[rung] + floor_count / 2));
            if (rung < RUNG_COUNT - 1 && (best.count == 0 || count < best.count))
                best = (axis_rule){(quadrature_kind)kind, count};
        }
    return best;
}

axis_rule rule_choose(lowering *work, const column_list *columns, expr summand, rule_budget budget) {
    axis_rule plain = {QUADRATURE_GAUSS, budget.node_count};
    if (budget.fewest == budget.most)
        return plain;
    crossing reach = {work, columns, 0};
    expr_walk(work->pool, 1, &summand, measure_crossing, &reach);
    expr known = expr_rewrite(work->pool, summand, hold_unknowns, NULL);
    trial test = {.columns = columns};
    error unused;
    if (program_compile(work->pool, 1, &known, columns->count, columns->numbers, &work->scratch, &test.code,
                        &unused) != PINN_OK)
        return plain;
    test.point = ARENA_NEW(&work->scratch, double, columns->count);
    test.registers = ARENA_NEW(&work->scratch, double, test.code.register_count);
    test.nodes = ARENA_NEW(&work->scratch, quadrature_node, LADDER[RUNG_COUNT - 1]);
    if (!test.point || !test.registers || !test.nodes)
        return plain;
    int refinement = refinement_of(work);
    axis_rule rule =
        cheapest_rule(&test, fmax(budget.fewest, budget.node_count * sqrt(reach.widest)) / refinement);
    rule.count = rule.count > 0 ? rule.count * refinement : 2 * budget.node_count;
    rule.count = rule.count < budget.most ? rule.count : budget.most;
    return rule;
}
