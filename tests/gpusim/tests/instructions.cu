#include "integers.h"

#define KERNEL extern "C" __global__ void
#define EVERY_LANE 0xFFFFFFFFU

KERNEL integers(unsigned long long *out, const unsigned long long *pairs) {
    int i = threadIdx.x;
    mix_integers(pairs[2 * i], pairs[2 * i + 1], out + i * INTEGER_RESULTS);
}

/* in: 0x00F0000000000100, 0 */
KERNEL bits(long long *out, const long long *in) {
    long long x = in[0];
    int zero = (int)in[1];
    *out++ = __popcll(x);
    *out++ = __clzll(x);
    *out++ = __clz(zero);
    *out++ = __ffsll(x);
    *out++ = __brevll(x);
    *out++ = __byte_perm(0x33221100 + zero, 0x77665544, 0x7140 + zero);
    *out++ = __mulhi(-2 + zero, 1 << 30);
    *out++ = __funnelshift_rc(1 + zero, 2, 40 + zero);
}

/* What the compiler emits only now and then. in: 1 */
KERNEL seldom(int *out, const int *in) {
    int one = in[0];
    asm("{ table: .branchtargets first, second; mov.s32 %0, 10; brx.idx %1, table;"
        "first: add.s32 %0, %0, 1; second: add.s32 %0, %0, 2; }"
        : "=r"(out[0])
        : "r"(one));
    asm("bfe.s32 %0, 0xA50, 8, %1;" : "=r"(out[1]) : "r"(4 * one));
    asm("bfind.u32 %0, %1;" : "=r"(out[2]) : "r"(1000 * one));
    asm("div.s32 %0, 0x80000000, %1;" : "=r"(out[3]) : "r"(-one));
    asm("shr.s32 %0, -8, %1;" : "=r"(out[4]) : "r"(40 * one));
    asm("shl.b32 %0, 1, %1;" : "=r"(out[5]) : "r"(32 * one));
    out[6] = 5;
    out[7] = atomicCAS(out + 6, 5, 9) + 10 * atomicCAS(out + 6, 5, 0);
    atomicMin(out + 6, -one);
}

/* in: 1, 2^-60, 3, NaN, 1 + 2^-30 */
KERNEL rounding(double *out, const double *in) {
    double one = in[0], tiny = in[1], three = in[2], nan = in[3], above = in[4];
    *out++ = __dadd_ru(one, tiny);
    *out++ = __dadd_rn(one, tiny);
    *out++ = __dadd_rd(-one, -tiny);
    *out++ = __dadd_rz(one, -tiny);
    *out++ = __ddiv_ru(one, three);
    *out++ = __dsqrt_ru(three);
    *out++ = fma(above, above, -__dmul_rn(above, above));
    *out++ = __fmaf_ru((float)one, (float)one, (float)tiny);
    *out++ = __double2float_ru(above);
    *out++ = __double2int_rn(three - 0.5);
    *out++ = __double2int_rd(-above);
    *out++ = __double2int_rz(one / tiny);
    *out++ = __double2uint_rz(-three);
    *out++ = __float2int_rz((float)nan);
    *out++ = __saturatef((float)three);
    *out++ = __ll2double_ru((long long)(one / tiny) + 1);
}

struct pair {
    double sum, product;
};

__device__ __noinline__ double block_total(double value, double *scratch) {
    scratch[threadIdx.x] = value;
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            scratch[threadIdx.x] += scratch[threadIdx.x + half];
    }
    __syncthreads();
    return scratch[0];
}

__device__ __noinline__ pair combine(pair p, double *scratch) {
    return {block_total(p.sum, scratch), p.sum * p.product};
}

/* Waits two calls deep, with live values in each frame. */
KERNEL calls(double *out) {
    __shared__ double scratch[64];
    pair result = combine({(double)threadIdx.x + blockIdx.x, 2}, scratch);
    out[blockIdx.x * blockDim.x + threadIdx.x] = result.sum + result.product;
}

KERNEL warps(int *out) {
    __shared__ int ring[64];
    int t = threadIdx.x;
    double sum = t;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_xor_sync(EVERY_LANE, sum, step);
    out += 10 * t;
    *out++ = (int)sum;
    *out++ = __shfl_down_sync(EVERY_LANE, t, 3);
    *out++ = __shfl_up_sync(EVERY_LANE, t, 2, 8);
    *out++ = __shfl_sync(EVERY_LANE, t, 5, 16);
    *out++ = __ballot_sync(EVERY_LANE, t % 4 == 0);
    *out++ = __any_sync(EVERY_LANE, t == 40) + 2 * __all_sync(EVERY_LANE, t != 40);
    *out++ = __syncthreads_count(t < 7);
    *out++ = !!__syncthreads_or(t == 63) + 2 * !!__syncthreads_and(t != 63);
    ring[t] = t;
    __syncwarp();
    *out++ = ring[t ^ 1];
    *out = t % 2 ? __shfl_sync(0xAAAAAAAAU, t, 1) : __shfl_sync(0x55555555U, t, 2);
}

__constant__ short primes[6] = {2, 3, 5, 7, -11};
__device__ const char *names[2] = {"ab", "cd"};

struct settings {
    char step;
    float weights[4];
    float4 *out;
};

/* Tables, a local array, an indexed argument, a vector store and dynamic shared memory. */
KERNEL spaces(settings given, int count) {
    extern __shared__ float staged[];
    int t = threadIdx.x, squares[40];
    for (int i = 0; i < count; i++)
        squares[i] = i * i;
    staged[t] = given.weights[t % 4];
    __syncthreads();
    given.out[t] = make_float4(primes[t], names[t % 2][t / 3], squares[t * given.step], staged[5 - t]);
}

KERNEL positions(unsigned *out) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    unsigned index = block * blockDim.x * blockDim.y * blockDim.z + thread;
    out[index] = index;
}

KERNEL arrivals(unsigned *order, unsigned *counter) {
    order[atomicAdd(counter, 1)] = blockIdx.x * blockDim.x + threadIdx.x;
}

/* The block that finishes last adds up what all of them wrote. */
KERNEL last_block_sums(volatile int *sums, unsigned *counter) {
    sums[1 + blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicInc(counter, gridDim.x - 1) == gridDim.x - 1) {
        sums[0] = 0;
        for (unsigned i = 0; i < gridDim.x; i++)
            sums[0] = sums[0] + sums[1 + i];
    }
}

KERNEL neighbouring_bytes(unsigned char *out) {
    out[threadIdx.x] = threadIdx.x;
}
