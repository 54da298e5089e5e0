/* What a header needs to compile as C11, as CUDA and under NVRTC, which has no system headers. */
#ifndef PINN_BASE_PORTABLE_H
#define PINN_BASE_PORTABLE_H

#ifdef __CUDACC_RTC__
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#endif

/* PORTABLE starts a function's definition. PORTABLE_UNROLL goes before a short loop of fixed length. */
#if defined(__CUDACC_RTC__)
#define PORTABLE static __device__ __forceinline__
#define PORTABLE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define PORTABLE static __host__ __device__ __forceinline__
#define PORTABLE_UNROLL _Pragma("unroll")
#else
#define PORTABLE static inline __attribute__((always_inline, unused))
#define PORTABLE_UNROLL _Pragma("GCC unroll 16")
#endif

#define PORTABLE_PI 3.14159265358979323846

#endif
