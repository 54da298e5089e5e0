/* Integer arithmetic that means the same in C and in CUDA, so that the host can check the kernel. */
#ifndef GPUSIM_TESTS_INTEGERS_H
#define GPUSIM_TESTS_INTEGERS_H

#ifndef __CUDACC__
#define ON_BOTH static inline
#else
#define ON_BOTH __device__
#endif

enum { INTEGER_RESULTS = 24 };

ON_BOTH void mix_integers(unsigned long long a, unsigned long long b, unsigned long long *out) {
    typedef __uint128_t wide;
    unsigned low = (unsigned)a;
    unsigned shift = b % 31 + 1;
    unsigned divisor = (unsigned)b >> 9U | 1U;
    *out++ = a * b + (a ^ ~b);
    *out++ = (unsigned long long)((wide)a * b >> 64U);
    *out++ = (unsigned long long)(((wide)a * a + (wide)b * b - a) >> 61U);
    *out++ = a / (b >> shift | 1U);
    *out++ = a % (b >> shift | 1U);
    *out++ = (long long)a / (long long)divisor;
    *out++ = (long long)a % (long long)divisor;
    *out++ = (int)low / (int)divisor;
    *out++ = (int)low % 7;
    *out++ = low / 10 + low % divisor;
    *out++ = (long long)(int)low * (int)b;
    *out++ = (long long)a >> shift;
    *out++ = a << shift | a >> (64 - shift);
    *out++ = low >> shift | low << (32 - shift);
    *out++ = (signed char)a * (short)b;
    *out++ = (unsigned short)(a * b) >> 3U;
    *out++ = a >> 13U & 0x7FFU;
    *out++ = (int)(low << 5U) >> 20;
    *out++ = (long long)a < (long long)b ? a : b;
    *out++ = low > divisor && a < b ? low : 0 - divisor;
    *out++ = (unsigned long long)(double)(a >> 1U);
    *out++ = (long long)((float)(long long)a / 4);
    *out++ = (long long)((double)(int)low / 3);
    *out = low << 24U | (low & 0xFF00U) << 8U | (low >> 8U & 0xFF00U) | low >> 24U;
}

#endif
