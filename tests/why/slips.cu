// The lab of check.c, with mistakes that one change mends. A block makes each element.
#include <unistd.h>

enum {
    NONE,
    IN_INLINED_FUNCTION,
    IN_UNROLLED_LOOP,
    OVERWRITTEN_SUM,
    SWAPPED_INDICES,
    OTHER_VARIABLE,
    FIXED_INDEX,
    NAMED_CONSTANT,
    UNUSED_VALUE,
    SLOW_HOST, // and the sum is overwritten
    // The rest are in warp_kernel.
    BY_COLUMNS,
    NO_FACTOR,
    ALL_LANES_ADD, // the sums would be right without the shuffles, which are not to blame
    ONLY_BLOCK_0,
    PAST_REGISTERS,
    SPOILED_BOUND,
    TRIPLED,
    PADDED_WITH_ONES, // in weigh_kernel again
};

constexpr int SIDE = 8;
constexpr int STRIDE = 9; // <- stride

template <int MISTAKE>
__device__ __forceinline__ float element(const float *values, int i, int count) {
    if constexpr (MISTAKE == PADDED_WITH_ONES)
        return i < count ? values[i] : 1; // <- padding
    else
        return (MISTAKE == IN_INLINED_FUNCTION ? i + 1 : i) < count ? values[i] : 0; // <- inlined
}

template <int MISTAKE>
__global__ void weigh_kernel(const float *in, const float *weights, float *out, int rows,
                             int columns) {
    __shared__ float products[SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    int i = y * (MISTAKE == NAMED_CONSTANT ? STRIDE : SIDE) + x;
    in += blockIdx.x * (MISTAKE == OTHER_VARIABLE ? rows : columns); // <- variable
    products[y][x] = element<MISTAKE>(in, i, columns) * element<MISTAKE>(weights, i, columns);
    __syncthreads();
    if (x + y > 0)
        return;
    float sum = 0;
    for (int row = 0; row * SIDE < columns; row++) {
        float part = 0;
#pragma unroll
        for (int k = MISTAKE == IN_UNROLLED_LOOP; k < SIDE; k++) // <- unrolled
            part += MISTAKE == SWAPPED_INDICES
                        ? products[k][row]
                        : products[MISTAKE == FIXED_INDEX ? 0 : row][k]; // <- read
        if (MISTAKE == OVERWRITTEN_SUM || MISTAKE == SLOW_HOST || MISTAKE == UNUSED_VALUE)
            sum = part; // <- sum
        else
            sum += part;
    }
    if constexpr (MISTAKE == UNUSED_VALUE) {
        float forgotten = __shfl_sync(1, sum, 0);
    }
    out[blockIdx.x] = sum; // <- store
}

template <int MISTAKE>
__global__ void warp_kernel(const float *in, const float *weights, float *out, int rows,
                            int columns) {
    int row = blockIdx.x;
    if constexpr (MISTAKE == SPOILED_BOUND)
        columns = __popc(columns);
    float sum = 0;
    for (int i = threadIdx.x; i < columns && threadIdx.y == 0; i += SIDE) {
        float value = in[MISTAKE == BY_COLUMNS ? i * rows + row : row * columns + i]; // <- layout
        float weight = weights[i] * (MISTAKE == TRIPLED ? 3 : 1);
        sum += MISTAKE == NO_FACTOR ? value : value * weight; // <- factor
    }
    if constexpr (MISTAKE == PAST_REGISTERS) {
        float halves[] = {sum / 2, sum / 2};
        sum = 0;
        for (int i = 0; i <= 2; i++)
            sum += halves[i]; // <- overrun
    }
    for (int distance = SIDE / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (MISTAKE == ALL_LANES_ADD || threadIdx.x + threadIdx.y == 0)
        if (MISTAKE != ONLY_BLOCK_0 || blockIdx.x == 0) // <- last
            atomicAdd(&out[row], sum);
}

extern "C" void weigh(const float *in, const float *weights, float *out, int rows, int columns,
                      int mistake) {
    decltype(&weigh_kernel<NONE>) kernels[] = {weigh_kernel<NONE>,
                                               weigh_kernel<IN_INLINED_FUNCTION>,
                                               weigh_kernel<IN_UNROLLED_LOOP>,
                                               weigh_kernel<OVERWRITTEN_SUM>,
                                               weigh_kernel<SWAPPED_INDICES>,
                                               weigh_kernel<OTHER_VARIABLE>,
                                               weigh_kernel<FIXED_INDEX>,
                                               weigh_kernel<NAMED_CONSTANT>,
                                               weigh_kernel<UNUSED_VALUE>,
                                               weigh_kernel<SLOW_HOST>,
                                               warp_kernel<BY_COLUMNS>,
                                               warp_kernel<NO_FACTOR>,
                                               warp_kernel<ALL_LANES_ADD>,
                                               warp_kernel<ONLY_BLOCK_0>,
                                               warp_kernel<PAST_REGISTERS>,
                                               warp_kernel<SPOILED_BOUND>,
                                               warp_kernel<TRIPLED>,
                                               weigh_kernel<PADDED_WITH_ONES>};
#ifdef __CUDACC_DEBUG__ // only in the search's build, to keep the test short
    if (mistake == SLOW_HOST)
        usleep(500000);
#endif
    float *d_in;
    int count = rows * columns;
    cudaMalloc(&d_in, (count + columns + rows) * sizeof(float));
    float *d_weights = d_in + count, *d_out = d_weights + columns;
    cudaMemcpy(d_in, in, count * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_weights, weights, columns * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, rows * sizeof(float));
    kernels[mistake]<<<rows, dim3(SIDE, SIDE)>>>(d_in, d_weights, d_out, rows, columns);
    cudaMemcpy(out, d_out, rows * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_in);
}
