/* All that differs between instruction sets and precisions. The build defines KERNEL_BITS, and one of
 * KERNEL_AVX512, KERNEL_AVX2, KERNEL_NEON and KERNEL_BASELINE. */
#ifndef PINN_BACKEND_CPU_KERNELS_VECTOR_H
#define PINN_BACKEND_CPU_KERNELS_VECTOR_H

#include <stdint.h>
#include <string.h>

#include "base/portable.h"

/* A product's register block is BLOCK_ROWS by BLOCK_VECTORS, and a block of dot products DOT_ROWS by 4. */
#if defined(KERNEL_AVX512)
#include <immintrin.h>
enum { VECTOR_BYTES = 64, BLOCK_ROWS = 6, BLOCK_VECTORS = 4, DOT_ROWS = 6 };
#define INTRINSIC_F64(name) _mm512_##name##_pd
#define INTRINSIC_F32(name) _mm512_##name##_ps
#elif defined(KERNEL_AVX2)
#include <immintrin.h>
enum { VECTOR_BYTES = 32, BLOCK_ROWS = 4, BLOCK_VECTORS = 3, DOT_ROWS = 3 };
#define INTRINSIC_F64(name) _mm256_##name##_pd
#define INTRINSIC_F32(name) _mm256_##name##_ps
#elif defined(KERNEL_NEON)
#include <arm_neon.h>
enum { VECTOR_BYTES = 16, BLOCK_ROWS = 5, BLOCK_VECTORS = 4, DOT_ROWS = 5 };
#define INTRINSIC_F64(name) v##name##q_f64
#define INTRINSIC_F32(name) v##name##q_f32
#else
enum { VECTOR_BYTES = 16, BLOCK_ROWS = 2, BLOCK_VECTORS = 4, DOT_ROWS = 2 };
#endif

#if KERNEL_BITS == 32
typedef float real;
typedef int32_t real_integer;
typedef uint32_t real_word;
#define INTRINSIC INTRINSIC_F32
#else
typedef double real;
typedef int64_t real_integer;
typedef uint64_t real_word;
#define INTRINSIC INTRINSIC_F64
#endif

/* Networks compute in `vector`, and programs in `doubles`. A comparison gives a mask. */
typedef real vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef real_integer vector_mask __attribute__((vector_size(VECTOR_BYTES)));
typedef real_word vector_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int64_t doubles_mask __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(real), DOUBLE_LANES = VECTOR_BYTES / sizeof(double) };

/* A vector at any address, and the same lanes in f64. */
typedef real unaligned __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real)), may_alias));
typedef double widened __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

#define INLINE static inline __attribute__((always_inline, unused))
#define OUTLINE static __attribute__((noinline)) /* so that its loops have all the registers */
#define UNROLL PORTABLE_UNROLL
#define UNROLL_SOME _Pragma("GCC unroll 4")

INLINE int smaller(int a, int b) {
    return a < b ? a : b;
}

INLINE vector vector_of(real value) {
    return value - (vector){0};
}

INLINE doubles doubles_of(double value) {
    return value - (doubles){0};
}

INLINE vector vector_select(vector_mask condition, vector yes, vector no) {
    return (vector)((condition & (vector_mask)yes) | (~condition & (vector_mask)no));
}

INLINE doubles doubles_select(doubles_mask condition, doubles yes, doubles no) {
    return (doubles)((condition & (doubles_mask)yes) | (~condition & (doubles_mask)no));
}

INLINE vector vector_from_doubles(const double *source) {
    return __builtin_convertvector(*(const widened *)source, vector);
}

INLINE void vector_to_doubles(vector value, double *target) {
    *(widened *)target = __builtin_convertvector(value, widened);
}

/* A NaN stays one. */
INLINE vector vector_at_most(vector x, real limit) {
#ifdef KERNEL_BASELINE
    return vector_select((vector_mask)(x > limit), vector_of(limit), x);
#else
    return INTRINSIC(min)(vector_of(limit), x);
#endif
}

INLINE bool vector_any(vector_mask condition) {
#if defined(KERNEL_AVX512)
    return _mm512_test_epi32_mask((__m512i)condition, (__m512i)condition) != 0;
#elif defined(KERNEL_AVX2)
    return _mm256_movemask_epi8((__m256i)condition) != 0;
#else
    return (((doubles_mask)condition)[0] | ((doubles_mask)condition)[1]) != 0;
#endif
}

INLINE doubles doubles_sqrt(doubles x) {
#ifdef KERNEL_BASELINE
    return (doubles){sqrt(x[0]), sqrt(x[1])};
#else
    return INTRINSIC_F64(sqrt)(x);
#endif
}

INLINE double doubles_sum(doubles x) {
    double sum = x[0];
    UNROLL
    for (int i = 1; i < DOUBLE_LANES; i++)
        sum += x[i];
    return sum;
}

/* Adds the sum of the lanes of v[i] to target[i], for i below 4. Each step halves the lanes of two
 * vectors and packs them into one. */
#if (defined(KERNEL_AVX512) || defined(KERNEL_AVX2)) && KERNEL_BITS == 32
INLINE void add_four_sums(const vector *v, double *target) {
    vector ab = INTRINSIC(unpacklo)(v[0], v[1]) + INTRINSIC(unpackhi)(v[0], v[1]);
    vector cd = INTRINSIC(unpacklo)(v[2], v[3]) + INTRINSIC(unpackhi)(v[2], v[3]);
    vector all = INTRINSIC(shuffle)(ab, cd, 0x44) + INTRINSIC(shuffle)(ab, cd, 0xEE);
#ifdef KERNEL_AVX512
    __m256 half = _mm512_castps512_ps256(all) + _mm512_extractf32x8_ps(all, 1);
#else
    __m256 half = all;
#endif
    __m128 sums = _mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1);
    _mm256_storeu_pd(target, _mm256_loadu_pd(target) + _mm256_cvtps_pd(sums));
}
#elif defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
INLINE void add_four_sums(const vector *v, double *target) {
    vector ab = INTRINSIC(unpacklo)(v[0], v[1]) + INTRINSIC(unpackhi)(v[0], v[1]);
    vector cd = INTRINSIC(unpacklo)(v[2], v[3]) + INTRINSIC(unpackhi)(v[2], v[3]);
#ifdef KERNEL_AVX512
    vector all = _mm512_permutex2var_pd(ab, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), cd) +
                 _mm512_permutex2var_pd(ab, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), cd);
    __m256d sums = _mm512_castpd512_pd256(all) + _mm512_extractf64x4_pd(all, 1);
#else
    __m256d sums = _mm256_permute2f128_pd(ab, cd, 0x21) + _mm256_blend_pd(ab, cd, 0xC);
#endif
    _mm256_storeu_pd(target, _mm256_loadu_pd(target) + sums);
}
#elif defined(KERNEL_NEON) && KERNEL_BITS == 32
INLINE void add_four_sums(const vector *v, double *target) {
    vector sums = vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3]));
    *(widened *)target += __builtin_convertvector(sums, widened);
}
#elif defined(KERNEL_NEON)
INLINE void add_four_sums(const vector *v, double *target) {
    vst1q_f64(target, vld1q_f64(target) + vpaddq_f64(v[0], v[1]));
    vst1q_f64(target + 2, vld1q_f64(target + 2) + vpaddq_f64(v[2], v[3]));
}
#else
INLINE void add_four_sums(const vector *v, double *target) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        real sum = v[i][0];
        UNROLL
        for (int lane = 1; lane < LANES; lane++)
            sum += v[i][lane];
        target[i] += sum;
    }
}
#endif

/* The same for the first `count` of the four, into every `step`-th entry. */
INLINE void add_sums(const vector *v, int count, double *target, size_t step) {
    if (count == 4 && step == 1) {
        add_four_sums(v, target);
        return;
    }
    double sums[4] = {0};
    add_four_sums(v, sums);
    UNROLL
    for (int i = 0; i < 4; i++)
        if (i < count)
            target[(size_t)i * step] += sums[i];
}

#endif
