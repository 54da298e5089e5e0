#include "pde/check/checks.h"

pinn_status problem_find_mistakes(problem *target, error *err) {
    TRY(check_mentions(target, err));
    return target->memory.failed ? error_no_memory(err) : expr_pool_status(target->pool, err);
}
