#define VARIANT(name) extern "C" void name(const int *in, int *out, int *count, int n)

constexpr unsigned ALL = ~0u;

__device__ int earlier_lanes(unsigned flags) {
    return __popc(flags & ((1u << threadIdx.x % 32) - 1));
}

// Exclusive, by one warp.
__global__ void scan_counts(int *counts, int n, int *total) {
    int carry = 0;
    for (int i = threadIdx.x; i - int(threadIdx.x) < n; i += 32) {
        int own = i < n ? counts[i] : 0, sum = own;
        for (int distance = 1; distance < 32; distance *= 2) {
            int earlier = __shfl_up_sync(ALL, sum, distance);
            sum += threadIdx.x >= distance ? earlier : 0;
        }
        if (i < n)
            counts[i] = carry + sum - own;
        carry += __shfl_sync(ALL, sum, 31);
    }
    if (threadIdx.x == 0)
        *total = carry;
}

// A warp walks along its part of the array: first to count, and then with `out` to move.
__global__ void walk(const int *in, int *out, int *counts, int n, int part, int least) {
    int warp = RANK / 32, place = out ? counts[warp] : 0;
    for (int start = warp * part; start < min(n, warp * part + part); start += 32) {
        int i = start + threadIdx.x % 32, value = i < n ? in[i] : -1;
        unsigned flags = __ballot_sync(ALL, value >= least);
        if (out && value >= least)
            out[place + earlier_lanes(flags)] = value;
        place += __popc(flags);
    }
    if (!out && threadIdx.x % 32 == 0)
        counts[warp] = place;
}
static void by_warps(const int *in, int *out, int *count, int n, int blocks, int least = 1) {
    int warps = 4 * blocks, part = 32 * cover(n, 32 * warps);
    OnGpu<int> counts(warps);
    walk<<<blocks, 128>>>(in, nullptr, counts.at, n, part, least);
    scan_counts<<<1, 32>>>(counts.at, warps, count);
    walk<<<blocks, 128>>>(in, out, counts.at, n, part, least);
}

// expect fixed_grid: pass
VARIANT(fixed_grid) {
    by_warps(in, out, count, n, 432);
}

// expect counts_scanned_on_the_cpu: pass
VARIANT(counts_scanned_on_the_cpu) {
    int warps = cover(n), total = 0;
    OnGpu<int> counts(warps);
    OnCpu<int> starts(warps);
    cudaMemset(out, 0x55, sizeof(int) * n);
    walk<<<warps, 32>>>(in, nullptr, counts.at, n, 256, 1);
    counts.fetch(starts.at, warps);
    for (int i = 0; i < warps; i++) {
        int own = starts[i];
        starts[i] = total;
        total += own;
    }
    OnGpu<int> places(warps, starts.at);
    walk<<<warps, 32>>>(in, out, places.at, n, 256, 1);
    cudaMemcpy(count, &total, sizeof total, cudaMemcpyHostToDevice);
}

enum Start { AFTER_THE_BLOCK_BEFORE, FROM_A_CURSOR };

// One launch. A block packs its values in shared memory, and then finds where they start.
template <Start how>
__global__ void pack(const int *in, int *out, int *count, int *ends, int n, bool has_cursor) {
    __shared__ int packed[1024], by_warp[32], cursor, start;
    int value = RANK < n ? in[RANK] : 0, warp = threadIdx.x / 32, place = 0;
    unsigned flags = __ballot_sync(ALL, value > 0);
    if (threadIdx.x % 32 == 0)
        by_warp[warp] = __popc(flags);
    if (threadIdx.x == 0)
        cursor = 0;
    int kept = __syncthreads_count(value > 0);
    for (int w = 0; w < warp; w++)
        place += by_warp[w];
    if (value > 0)
        packed[has_cursor ? atomicAdd(&cursor, 1) : place + earlier_lanes(flags)] = value;
    if (threadIdx.x == 0 && how == FROM_A_CURSOR)
        start = atomicAdd(count, kept);
    if (threadIdx.x == 0 && how == AFTER_THE_BLOCK_BEFORE) {
        int end = 1; // one more than the count, so that 0 means "not yet"
        while (blockIdx.x && !(end = atomicAdd(&ends[blockIdx.x - 1], 0))) {
        }
        atomicExch(&ends[blockIdx.x], end + kept);
        start = end - 1;
        if (blockIdx.x == gridDim.x - 1)
            *count = start + kept;
    }
    __syncthreads();
    if (threadIdx.x < kept)
        out[start + threadIdx.x] = packed[threadIdx.x];
}
template <Start how>
static void in_one_launch(const int *in, int *out, int *count, int n, bool has_cursor) {
    OnGpu<int> ends(cover(n, 512));
    ends.clear(cover(n, 512));
    cudaMemset(count, 0, sizeof(int));
    pack<how><<<cover(n, 512), 512>>>(in, out, count, ends.at, n, has_cursor);
}

// expect chained_blocks: pass
VARIANT(chained_blocks) {
    in_one_launch<AFTER_THE_BLOCK_BEFORE>(in, out, count, n, false);
}

// expect a_cursor_for_the_blocks: wrong-result 0 "runs them in any"
VARIANT(a_cursor_for_the_blocks) {
    in_one_launch<FROM_A_CURSOR>(in, out, count, n, false);
}

// expect a_cursor_in_each_block: wrong-result 0 "the right values in another order"
VARIANT(a_cursor_in_each_block) {
    in_one_launch<AFTER_THE_BLOCK_BEFORE>(in, out, count, n, true);
}

// expect keeps_zeros: wrong-result 0 "only 1 is positive"
VARIANT(keeps_zeros) {
    by_warps(in, out, count, n, cover(n), 0);
}

// expect one_block: launch-shape 9 "one block moves 100%"
VARIANT(one_block) {
    by_warps(in, out, count, n, 1);
}

// expect counted_by_atomics: excess-atomics 9
__global__ void count_each(const int *in, int *count, int n) {
    if (RANK < n && in[RANK] > 0)
        atomicAdd(count, 1); // <- counted_by_atomics
}
VARIANT(counted_by_atomics) {
    by_warps(in, out, count, n, cover(n, 1024));
    cudaMemset(count, 0, sizeof(int));
    count_each<<<cover(n), 256>>>(in, count, n);
}

// expect filtered_on_the_cpu: not-on-gpu 0
VARIANT(filtered_on_the_cpu) {
    OnCpu<int> values(n);
    cudaMemcpy(values.at, in, sizeof(int) * n, cudaMemcpyDeviceToHost);
    int kept = 0;
    for (int i = 0; i < n; i++)
        if (values[i] > 0)
            values[kept++] = values[i];
    OnGpu<int> answer(n, values.at);
    copy_and_add<<<cover(n), 256>>>(answer.at, out, 0, n);
    cudaMemcpy(count, &kept, sizeof kept, cudaMemcpyHostToDevice);
}

// expect count_of_one_warp: wrong-result 0 "overwrote that"
VARIANT(count_of_one_warp) {
    OnGpu<int> starts(4);
    by_warps(in, out, count, n, cover(n));
    walk<<<1, 128>>>(in, nullptr, starts.at, n, 32, 1);
    cudaMemcpy(count, &starts.at[1], sizeof(int), cudaMemcpyDefault); // <- count_of_one_warp
}
