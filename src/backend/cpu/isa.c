/* Chooses among the compiled kernels. */
#include "backend/cpu/kernels.h"

#include <stdio.h>
#include <string.h>

extern const cpu_kernels cpu_kernels_baseline_f64, cpu_kernels_baseline_f32;

static bool always(void) {
    return true;
}

#if defined(__x86_64__)
extern const cpu_kernels cpu_kernels_avx512_f64, cpu_kernels_avx512_f32;
extern const cpu_kernels cpu_kernels_avx2_f64, cpu_kernels_avx2_f32;

/* These built-ins also check that the operating system saves the registers. */
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
}
#elif defined(__aarch64__)
extern const cpu_kernels cpu_kernels_neon_f64, cpu_kernels_neon_f32;
#endif

const instruction_set cpu_instruction_sets[] = {
#if defined(__x86_64__)
    {"avx512", "AVX-512", has_avx512, &cpu_kernels_avx512_f64, &cpu_kernels_avx512_f32},
    {"avx2", "AVX2", has_avx2, &cpu_kernels_avx2_f64, &cpu_kernels_avx2_f32},
#elif defined(__aarch64__)
    {"neon", "NEON", always, &cpu_kernels_neon_f64, &cpu_kernels_neon_f32},
#endif
    {"baseline", "baseline", always, &cpu_kernels_baseline_f64, &cpu_kernels_baseline_f32},
    {0}};

pinn_status cpu_choose_instruction_set(const char *name, const instruction_set **chosen, error *err) {
    char usable[64] = "";
    for (const instruction_set *set = cpu_instruction_sets; set->name; set++) {
        if (!set->is_usable())
            continue;
        if (!name || name[0] == '\0' || strcmp(name, set->name) == 0) {
            *chosen = set;
            return PINN_OK;
        }
        size_t used = strlen(usable);
        snprintf(usable + used, sizeof usable - used, "%s%s", used > 0 ? ", " : "", set->name);
    }
    return error_set(err, PINN_INPUT_ERROR, "PINN_ISA is '%s', but this processor runs only: %s", name,
                     usable);
}
