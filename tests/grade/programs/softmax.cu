#include <cmath>
#include <cuda_fp16.h>

#define VARIANT(name) extern "C" void name(const float *in, float *out, int rows, int cols)
#define BUFFERS OnGpu<float> x(rows *cols, in), y(rows *cols), sums(rows)

template <class T> __device__ float sum_of_row(const T *row, int cols, float shift) {
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += 32)
        sum += expf(float(row[i]) - shift);
    for (int half = 16; half > 0; half /= 2)
        sum += __shfl_xor_sync(~0u, sum, half);
    return sum;
}

// A warp for each row. Without `divides` it leaves the rows' sums to the host.
template <class T>
__global__ void by_warps(const T *in, T *out, float *sums, int cols, bool divides) {
    const T *row = in + blockIdx.x * cols;
    float shift = logf(sum_of_row(row, cols, 0)) / 2, sum = expf(shift);
    for (int i = threadIdx.x; i < cols; i += 32)
        out[blockIdx.x * cols + i] = expf(float(row[i]) - shift) / (divides ? sum : 1);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

// expect a_warp_for_each_row: pass
VARIANT(a_warp_for_each_row) {
    BUFFERS;
    by_warps<<<rows, 32>>>(x.at, y.at, sums.at, cols, true);
    y.fetch(out, rows * cols);
}

// expect converted_to_half_on_the_host: pass
VARIANT(converted_to_half_on_the_host) {
    OnCpu<half> narrow(rows * cols);
    for (int i = 0; i < rows * cols; i++)
        narrow[i] = __float2half(in[i]);
    OnGpu<half> x(rows * cols, narrow.at), y(rows * cols);
    OnGpu<float> sums(rows);
    by_warps<<<rows, 32>>>(x.at, y.at, sums.at, cols, true);
    y.fetch(narrow.at, rows * cols);
    for (int i = 0; i < rows * cols; i++)
        out[i] = __half2float(narrow[i]);
}

__global__ void exponentiate(const float *in, float *out, int n) {
    if (RANK < n)
        out[RANK] = expf(in[RANK]);
}

// expect normalised_on_the_cpu: not-on-gpu 0 "combines several values"
VARIANT(normalised_on_the_cpu) {
    BUFFERS;
    exponentiate<<<cover(rows * cols), 256>>>(x.at, y.at, rows * cols);
    y.fetch(out, rows * cols);
    for (float *row = out; row < out + rows * cols; row += cols) {
        float sum = 0;
        for (int i = 0; i < cols; i++)
            sum += row[i];
        for (int i = 0; i < cols; i++)
            row[i] /= sum;
    }
}

// expect divided_on_the_cpu: not-on-gpu 0 "combines several values"
VARIANT(divided_on_the_cpu) {
    BUFFERS;
    OnCpu<float> back(rows);
    by_warps<<<rows, 32>>>(x.at, y.at, sums.at, cols, false);
    y.fetch(out, rows * cols);
    sums.fetch(back.at, rows);
    for (int i = 0; i < rows * cols; i++)
        out[i] /= back[i / cols];
}

// expect sums_from_the_cpu: not-on-gpu 0 "already combined"
__global__ void divide(const float *in, const float *sums, float *out, int cols) {
    out[RANK] = expf(in[RANK]) / sums[blockIdx.x];
}
VARIANT(sums_from_the_cpu) {
    OnCpu<float> on_cpu(rows);
    for (int i = 0; i < rows * cols; i++)
        on_cpu[i / cols] += expf(in[i]);
    OnGpu<float> x(rows * cols, in), y(rows * cols), sums(rows, on_cpu.at);
    divide<<<rows, cols>>>(x.at, sums.at, y.at, cols);
    y.fetch(out, rows * cols);
}

// The shuffles come to nothing, so they do not count.
// expect each_thread_sums_its_row: excess-traffic+memory-space 7 "accesses is 99 per element"
__global__ void alone(const float *in, float *out, float *lost, int cols) {
    const volatile float *row = in + blockIdx.x * cols;
    float sum = 0;
    for (int i = 0; i < cols; i++)
        sum += expf(row[i]); // <- each_thread_sums_its_row
    out[RANK] = expf(row[threadIdx.x]) / sum;
    for (int round = 0; round < 10; round++)
        sum += __shfl_sync(__activemask(), sum, 0);
    lost[RANK] = sum;
}
VARIANT(each_thread_sums_its_row) {
    BUFFERS, lost(rows * cols);
    alone<<<rows, cols>>>(x.at, y.at, lost.at, cols);
    y.fetch(out, rows * cols);
}
