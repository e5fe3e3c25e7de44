// The lab of check.c, with the mistake that its last argument picks. A warp makes each element.
#include <vector>

enum {
    NONE,
    SHORT_LOOP,
    WRONG_WIDTH,
    WRONG_SIGN,
    SHORT_TREE,
    TIGHT_GUARD,
    WRONG_PARTNER,
    STARTS_AT_ONE,
    CUT_TO_INTEGER,
    DIVIDES_BY_ZERO,
    NEVER_CLEARED,
    HOST_CONVERTS, // and the loop is short
    WRONG_BUILT_IN,
    WRONG_CONSTANT,
    WRONG_ARGUMENT,
    LUCKY_AT_FIRST, // one more round mends the first call, but not the second
    NEVER_SET,
    NO_STORE,
    ONE_BLOCK,
    CONSTANT_BOUND,
    NOTHING_KEPT,
    // The rest are in plain_kernel.
    WRONG_SLOT,
    SMALL_BLOCK,
    LONG_STEP,
    ONE_PLACE,
    SHORT_ROW,
    ONE_THREAD, // and its loop is short
    TIGHT_READ_GUARD,
    SHORT_TILE_LOOP,
    LATE_INNER_LOOP,
    OVERWRITTEN,
    NEVER_SENT,
};

__device__ float totals[100];
__constant__ float table[128];

template <int MISTAKE, typename Real>
__global__ void weigh_kernel(const Real *in, const Real *weights, Real *out, int rows,
                             int columns) {
    int row = MISTAKE == WRONG_BUILT_IN ? blockIdx.y : blockIdx.x, lane = threadIdx.x;   // <- row
    int end = MISTAKE == SHORT_LOOP || MISTAKE == HOST_CONVERTS ? columns - 5 : columns; // <- end
    if (MISTAKE == LUCKY_AT_FIRST)
        end = min(columns - 1, 20);
    if (MISTAKE == CONSTANT_BOUND && columns <= 29) // <- constant bound
        return;
    Real sum = MISTAKE == STARTS_AT_ONE && lane == 0;
    for (int i = lane; i < end; i += 32) {                                            // <- bound
        Real value = in[MISTAKE == WRONG_WIDTH ? row * rows + i : row * columns + i]; // <- read
        Real weight = weights[MISTAKE == WRONG_PARTNER ? columns - 1 - i : i], unset[2];
        unset[0] = weight;
        weight = unset[MISTAKE == NEVER_SET]; // <- unset
        if (MISTAKE == CUT_TO_INTEGER)
            value = (int)value; // <- cut
        if (MISTAKE == WRONG_CONSTANT)
            weight = weight * 0.7f / 0.35f; // <- constant
        sum += value * weight;
    }
    for (int distance = MISTAKE == SHORT_TREE ? 8 : 16; distance > 0; distance /= 2) { // <- tree
        Real other = __shfl_down_sync(0xffffffff, sum, distance);
        sum = MISTAKE == WRONG_SIGN && distance == 16 ? sum - other : sum + other; // <- sign
    }
    if (MISTAKE == NOTHING_KEPT)
        sum = row < 3 ? sum : 0;
    if (MISTAKE == DIVIDES_BY_ZERO)
        sum /= __shfl_sync(0xffffffff, lane, 0); // <- division
    if (lane != 0)
        return;
    if (MISTAKE == NEVER_CLEARED)
        sum = totals[row] += sum + 1;          // <- leftover
    if (row + (MISTAKE == TIGHT_GUARD) < rows) // <- guard
        (MISTAKE == NO_STORE ? sum : out[row]) = sum;
}

// The same in one block, with a thread for each element. For SHORT_ROW, one thread makes them all.
template <int MISTAKE, typename Real>
__global__ void plain_kernel(const Real *in, const Real *weights, Real *out, int rows,
                             int columns) {
    __shared__ Real kept[128];
    for (int i = 0; i < 128 && threadIdx.x + threadIdx.y == 0; i++)
        kept[i] = i + (MISTAKE == TIGHT_READ_GUARD) < columns ? weights[i] : 0;
    __syncthreads();
    if (MISTAKE == OVERWRITTEN && threadIdx.x + threadIdx.y == 0)
        kept[0] = 0; // <- overwritten
    __syncthreads();
    if (threadIdx.x > 0 || (MISTAKE == SHORT_ROW && threadIdx.y > 0))
        return;
    int first = MISTAKE == ONE_PLACE ? 0 : threadIdx.y;
    constexpr bool is_alone = MISTAKE == SHORT_ROW || MISTAKE == ONE_THREAD;
    int step = is_alone ? 1 : MISTAKE == LONG_STEP ? 4 : 100; // <- step
    int slot = MISTAKE == WRONG_SLOT ? 64 : 0;
#pragma unroll 1
    for (int row = first; row + is_alone < rows; row += step) { // <- rows
        Real sum = 0;
#pragma unroll 1
        for (int i = MISTAKE == LATE_INNER_LOOP; i + (MISTAKE == SHORT_TILE_LOOP) < columns; i++)
            sum +=
                in[row * columns + i] * (MISTAKE == NEVER_SENT ? table : kept)[slot + i]; // <- slot
        out[row] = sum;
    }
}

template <int MISTAKE, typename Real = float>
void run(const float *in, const float *weights, float *out, int rows, int columns) {
    std::vector<Real> staged(in, in + rows * columns), factors(weights, weights + columns);
    std::vector<Real> result(rows);
    Real *d_in, *d_weights, *d_out;
    cudaMalloc(&d_in, staged.size() * sizeof(Real));
    cudaMalloc(&d_weights, columns * sizeof(Real));
    cudaMalloc(&d_out, rows * sizeof(Real));
    cudaMemcpy(d_in, staged.data(), staged.size() * sizeof(Real), cudaMemcpyHostToDevice);
    if (MISTAKE != NEVER_SENT)
        cudaMemcpy(d_weights, factors.data(), columns * sizeof(Real), cudaMemcpyHostToDevice);
    int passed = rows - (MISTAKE == WRONG_ARGUMENT);
    int blocks = MISTAKE == ONE_BLOCK ? 1 : rows;
    dim3 threads(2, MISTAKE == SMALL_BLOCK || MISTAKE == LONG_STEP ? 3 : 4);
    if (MISTAKE == ONE_THREAD)
        threads = 1;
    if (MISTAKE == WRONG_SLOT)
        threads.x = 256; // a full block, which the search must not enlarge
    if constexpr (MISTAKE >= WRONG_SLOT)
        plain_kernel<MISTAKE><<<1, threads>>>(d_in, d_weights, d_out, rows, columns); // <- block
    else
        weigh_kernel<MISTAKE><<<blocks, 32>>>(d_in, d_weights, d_out, passed, columns); // <- launch
    cudaMemcpy(result.data(), d_out, rows * sizeof(Real), cudaMemcpyDeviceToHost);
    for (int i = 0; i < rows; i++)
        out[i] = (float)result[i];
    cudaFree(d_in);
    cudaFree(d_weights);
    cudaFree(d_out);
}

extern "C" void weigh(const float *in, const float *weights, float *out, int rows, int columns,
                      int mistake) {
    decltype(&run<NONE>) versions[] = {run<NONE>,
                                       run<SHORT_LOOP>,
                                       run<WRONG_WIDTH>,
                                       run<WRONG_SIGN>,
                                       run<SHORT_TREE>,
                                       run<TIGHT_GUARD>,
                                       run<WRONG_PARTNER>,
                                       run<STARTS_AT_ONE>,
                                       run<CUT_TO_INTEGER>,
                                       run<DIVIDES_BY_ZERO>,
                                       run<NEVER_CLEARED>,
                                       run<HOST_CONVERTS, double>,
                                       run<WRONG_BUILT_IN>,
                                       run<WRONG_CONSTANT>,
                                       run<WRONG_ARGUMENT>,
                                       run<LUCKY_AT_FIRST>,
                                       run<NEVER_SET>,
                                       run<NO_STORE>,
                                       run<ONE_BLOCK>,
                                       run<CONSTANT_BOUND>,
                                       run<NOTHING_KEPT>,
                                       run<WRONG_SLOT>,
                                       run<SMALL_BLOCK>,
                                       run<LONG_STEP>,
                                       run<ONE_PLACE>,
                                       run<SHORT_ROW>,
                                       run<ONE_THREAD>,
                                       run<TIGHT_READ_GUARD>,
                                       run<SHORT_TILE_LOOP>,
                                       run<LATE_INNER_LOOP>,
                                       run<OVERWRITTEN>,
                                       run<NEVER_SENT>};
    versions[mistake](in, weights, out, rows, columns);
}
