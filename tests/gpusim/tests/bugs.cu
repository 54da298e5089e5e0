/* Each kernel has one bug, except `copy`, whose callers supply it. `zeros` points to integers that the
 * compiler cannot know. */
#define BUG(name) extern "C" __global__ void name(double *out, const int *zeros)
#define T threadIdx.x

extern "C" __global__ void __launch_bounds__(64) copy(double *to, const double *from) {
    to[T] = from[T];
}

BUG(writes_below_start) {
    out[zeros[0] - 1] = 1;
}

BUG(overruns_local_array) {
    double values[16];
    for (int i = 0; i < 16; i++)
        values[(i + zeros[i]) % 16] = i;
    *out = values[16 + zeros[0]];
}

BUG(reads_unwritten_local) {
    double values[16];
    values[zeros[0]] = 1;
    *out = values[1 + zeros[1]];
}

BUG(overruns_shared_array) {
    __shared__ double first[32], second[32];
    second[T] = 1;
    first[T + 1] = 2;
    __syncthreads();
    out[T] = first[1 + zeros[0]] + second[zeros[0]];
}

BUG(lacks_dynamic_shared) {
    extern __shared__ double staged[];
    staged[T] = 1;
}

BUG(overruns_constant_table) {
    static __constant__ double table[3] = {1, 2, 3};
    *out = table[3 + zeros[0]];
}

BUG(reads_unwritten_shared) {
    __shared__ double values[64];
    values[T] = T;
    __syncthreads();
    out[T] = values[T + 1];
}

BUG(reads_shared_of_earlier_block) {
    __shared__ double values[2];
    values[blockIdx.x] = 1;
    out[blockIdx.x] = values[zeros[0]];
}

BUG(lacks_barrier_before_read) {
    __shared__ double values[64];
    values[T] = 0;
    __syncthreads();
    values[T + zeros[0]] = T;
    out[T] = values[63 - T];
}

BUG(lacks_barrier_before_write) {
    __shared__ double values[64];
    values[T] = T;
    __syncthreads();
    out[T] = values[zeros[0]];
    if (T == 63)
        values[zeros[1]] = 0;
}

BUG(warp_barrier_across_warps) {
    __shared__ double values[64];
    values[T] = T;
    __syncwarp();
    out[T] = values[T ^ 32];
}

BUG(threads_write_one_address) {
    *out = T;
}

BUG(blocks_write_one_address) {
    __syncthreads();
    out[T] = blockIdx.x;
}

BUG(block_reads_what_another_writes) {
    out[blockIdx.x + 1] = out[blockIdx.x];
}

BUG(counts_blocks_without_fence) {
    out[1 + blockIdx.x] = 1;
    if (atomicInc((unsigned *)zeros, 1) == 1)
        out[0] = out[1] + out[2];
}

BUG(shuffles_from_exited_lane) {
    if (T < 20)
        out[T] = __shfl_down_sync(0xFFFFFFFFU, T, 1);
}

BUG(is_not_in_its_mask) {
    out[T] = __shfl_sync(1, T, 0);
}

BUG(lanes_never_come) {
    if (T < 16)
        out[T] = __shfl_sync(0xFFFFFFFFU, T, 0);
    __syncthreads();
}

BUG(barriers_differ) {
    if (T < 32)
        __syncthreads();
    else
        out[T] = __syncthreads_count(T > 40);
}

BUG(traps) {
    __trap();
}

__device__ __noinline__ double nested_roots(int depth) {
    return depth == 0 ? 2 : sqrt(nested_roots(depth - 1));
}

BUG(recurses) {
    *out = nested_roots(1000 + zeros[0]);
}
