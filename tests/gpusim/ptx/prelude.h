/* The parts of PTX that are too long for one C expression. Every translation has this text after that
 * of thread.h. Translations are compiled without optimisation, so what runs often is a macro. */
#ifndef GPUSIM_PTX_PRELUDE_H
#define GPUSIM_PTX_PRELUDE_H

#ifndef GPUSIM_PTX_THREAD_H
#include "ptx/thread.h"
#endif

__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 s128;

int fesetround(int mode);

#define GENERIC_FROM_SHARED(address) ((u64)SPACE_SHARED << SPACE_SHIFT | (u32)(address))
#define SATURATE(x) ((x) > 1 ? 1 : (x) > 0 ? (x) : 0)
#define FLUSH_f32(x) (__builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : (x))
#define FLUSH_f64(x) (__builtin_fabs(x) < __DBL_MIN__ ? __builtin_copysign(0, x) : (x))

/* A number wins over a NaN, and -0 is below +0. */
#define FLOAT_MIN(a, b) ((a) < (b) || (b) != (b) || ((a) == (b) && __builtin_signbit(a)) ? (a) : (b))
#define FLOAT_MAX(a, b) ((a) > (b) || (b) != (b) || ((a) == (b) && !__builtin_signbit(a)) ? (a) : (b))

/* Conversions to an integer saturate. Bounds that round up as doubles still compare correctly. */
#define TO_INTEGER(type, x, lowest, highest, from_nan)                                                       \
    ((x) != (x)                    ? (type)(from_nan)                                                        \
     : (x) <= (f64)(type)(lowest)  ? (type)(lowest)                                                          \
     : (x) >= (f64)(type)(highest) ? (type)(highest)                                                         \
                                   : (type)(x))

/* Stores the low bits of a wide sum, and keeps the next one as the carry or borrow. */
#define WITH_CARRY(self, result, bits, sum)                                                                  \
    do {                                                                                                     \
        u128 wide = (sum);                                                                                   \
        (result) = wide;                                                                                     \
        (self)->carry = (wide >> (bits)) & 1;                                                                \
    } while (0)

#define LOW_BITS(count) ((count) >= 64 ? ~(u64)0 : ((u64)1 << (count)) - 1)

/* The hardware's first guesses at 1/x and 1/sqrt(x) read and write only the upper half of a double. */
static inline f64 upper_half(f64 x) {
    slot bits = {.f64 = x};
    bits.u64 &= ~LOW_BITS(32U);
    return x != x ? x : bits.f64;
}

static inline u64 reverse_bits(u64 x, u32 width) {
    u64 reversed = 0;
    for (u32 i = 0; i < width; i++) {
        reversed = reversed << 1U | (x >> i & 1U);
    }
    return reversed;
}

static inline u64 extract_bits(u64 x, u32 start, u32 length, u32 width, int is_signed) {
    if (length == 0) {
        return 0;
    }
    u32 end = start + length < width ? start + length : width;
    u64 fill = is_signed && (x >> (end - 1) & 1U) ? ~(u64)0 : 0;
    if (start >= width) {
        return fill;
    }
    return (x >> start & LOW_BITS(end - start)) | (fill & ~LOW_BITS(end - start));
}

static inline u64 insert_bits(u64 field, u64 into, u32 start, u32 length) {
    if (start >= 64) {
        return into;
    }
    u64 mask = LOW_BITS(length) << start;
    return (into & ~mask) | (field << start & mask);
}

static inline u32 permute_bytes(u32 low, u32 high, u32 selectors) {
    u32 result = 0;
    for (u32 i = 0; i < 4; i++) {
        u32 selector = selectors >> (4 * i);
        u32 byte = (u8)(((u64)high << 32U | low) >> (8 * (selector & 7U)));
        if (selector & 8U) {
            byte = byte & 0x80U ? 0xFF : 0;
        }
        result |= byte << (8 * i);
    }
    return result;
}

#endif
