// Kernels against which the time model may be developed. held_out.cu has those that judge it.
#include "timing.cuh"

#include <cuda_fp16.h>
#include <mma.h>

__global__ void copy(const float *in, float *out, int n, int stride) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        out[i * stride] = in[i * stride];
}

__global__ void add(const float *x, const float *y, float *sum) {
    int i = thread_index();
    sum[i] = x[i] + y[i];
}

__global__ void gather(const float *in, const int *from, float *out, int mask) {
    out[thread_index()] = in[from[thread_index()] & mask];
}

__global__ void transpose(const float *in, float *out, int n) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}

template <int PADDING> __global__ void transpose_tiled(const float *in, float *out, int n) {
    __shared__ float tile[32][32 + PADDING];
    int x = blockIdx.x * 32, y = blockIdx.y * 32;
    for (int row = threadIdx.y; row < 32; row += blockDim.y)
        tile[row][threadIdx.x] = in[(y + row) * n + x + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += blockDim.y)
        out[(x + row) * n + y + threadIdx.x] = tile[threadIdx.x][row];
}

__global__ void sum_atomic(const float *in, float *total) {
    atomicAdd(total, in[thread_index()]);
}

template <bool IS_INTERLEAVED> __global__ void sum_tree(const float *in, float *sums) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = in[thread_index()];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        int distance = IS_INTERLEAVED ? step : 128 / step;
        if (IS_INTERLEAVED ? t % (2 * step) == 0 : t < distance)
            part[t] += part[t + distance];
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}

__global__ void sum_shuffle(const float *in, float *total, int n) {
    float sum = 0;
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

template <bool IS_SWAPPED> __global__ void matmul(const float *x, const float *y, float *z, int n) {
    int i = thread_index(), j = blockIdx.y * blockDim.y + threadIdx.y;
    int row = IS_SWAPPED ? i : j, column = IS_SWAPPED ? j : i;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += x[row * n + k] * y[k * n + column];
    z[row * n + column] = sum;
}

__global__ void matmul_tiled(const float *x, const float *y, float *z, int n) {
    __shared__ float left[16][16], right[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, column = thread_index();
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        left[ty][tx] = x[row * n + first + tx];
        right[ty][tx] = y[(first + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[ty][k] * right[k][tx];
        __syncthreads();
    }
    z[row * n + column] = sum;
}

__global__ void histogram(const int *values, int *bins, int mask) {
    atomicAdd(&bins[values[thread_index()] & mask], 1);
}

__global__ void histogram_private(const int *values, int *bins, int n) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[values[i] & 255], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void blur(const float *in, float *out, int n, int radius) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int row = y - radius; row <= y + radius; row++)
        for (int column = x - radius; column <= x + radius; column++)
            if (row >= 0 && row < n && column >= 0 && column < n)
                sum += in[row * n + column];
    out[y * n + x] = sum;
}

template <class Real> __global__ void iterate(const float *in, float *out, int steps) {
    Real x = in[thread_index()];
    for (int step = 0; step < steps; step++)
        x = x * Real(0.999) + Real(0.001);
    out[thread_index()] = x;
}

template <bool IS_FAST> __global__ void sines(const float *in, float *out, int steps) {
    float x = in[thread_index()];
    for (int step = 0; step < steps; step++)
        x = 1 + (IS_FAST ? __sinf(x) : sinf(x));
    out[thread_index()] = x;
}

__global__ void remainders(const int *in, int *out, int divisor) {
    int x = in[thread_index()];
    for (int step = 0; step < 64; step++)
        x = (x * 31 + step) % (divisor + step);
    out[thread_index()] = x;
}

// Every `group` threads take the other branch.
__global__ void branches(const float *in, float *out, int group, int steps) {
    float x = in[thread_index()];
    if (threadIdx.x / group % 2)
        for (int step = 0; step < steps; step++)
            x = x * x * 0.5f + 0.1f;
    else
        for (int step = 0; step < steps; step++)
            x = (x + 0.3f) * 0.7f;
    out[thread_index()] = x;
}

__global__ void row_sums(const float *in, float *sums, int n, int row_step, int column_step) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[thread_index() * row_step + k * column_step];
    sums[thread_index()] = sum;
}

__global__ void chase(const int *next, int *out, int mask, int steps) {
    int at = thread_index();
    for (int step = 0; step < steps; step++)
        at = (next[at] + step) & mask;
    out[thread_index()] = at;
}

template <class Element> __global__ void copy_each(const Element *in, Element *out, int shift) {
    out[thread_index()] = in[thread_index() + shift];
}

__global__ void copy_chunks(const float *in, float *out, int chunk) {
    for (int k = 0; k < chunk; k++)
        out[thread_index() * chunk + k] = in[thread_index() * chunk + k];
}

__global__ void read_strided(const float *in, float *out, int stride) {
    out[thread_index()] = in[unsigned(thread_index()) * stride % ELEMENTS];
}

__global__ void write_strided(const float *in, float *out, int stride) {
    out[unsigned(thread_index()) * stride % ELEMENTS] = in[thread_index()];
}

// An odd factor makes it a permutation.
__global__ void scatter(const float *in, float *out, int mask) {
    out[thread_index() * 2654435761u & mask] = in[thread_index()];
}

__global__ void saxpy(const float *x, float *y) {
    y[thread_index()] += 0.5f * x[thread_index()];
}

__global__ void ramp(float *out) {
    out[thread_index()] = thread_index();
}

__global__ void move_particles(float *particles, int particle_step, int field_step) {
    float *particle = particles + thread_index() * particle_step;
    for (int axis = 0; axis < 3; axis++)
        particle[axis * field_step] += 0.01f * particle[(axis + 3) * field_step];
}

__global__ void grey(const unsigned char *rgb, unsigned char *out) {
    int i = thread_index();
    out[i] = 0.21f * rgb[3 * i] + 0.72f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}

__global__ void transpose_reading(const float *in, float *out, int n) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * n + x] = in[x * n + y];
}

__global__ void heat(const float *in, float *out, int n) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void heat_3d(const float *in, float *out, int n) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
    if (min(x, min(y, z)) > 0 && max(x, max(y, z)) < n - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
}

__constant__ float weights[1024];

__global__ void convolve(const float *in, const float *mask, float *out, int width) {
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += in[thread_index() + k] * (mask ? mask[k] : weights[k]);
    out[thread_index()] = sum;
}

__global__ void convolve_tiled(const float *in, float *out) {
    __shared__ float tile[256 + 32];
    tile[threadIdx.x] = in[thread_index()];
    if (threadIdx.x < 32)
        tile[256 + threadIdx.x] = in[thread_index() + 256];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 33; k++)
        sum += tile[threadIdx.x + k] * weights[k];
    out[thread_index()] = sum;
}

__global__ void look_up_constant(const int *from, float *out, int mask) {
    out[thread_index()] = weights[from[thread_index()] & mask];
}

__global__ void scan_doubling(const float *in, float *out) {
    __shared__ float part[1024];
    int t = threadIdx.x;
    part[t] = in[thread_index()];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        float earlier = t >= step ? part[t - step] : 0;
        __syncthreads();
        part[t] += earlier;
    }
    out[thread_index()] = part[t];
}

__global__ void sum_in_place(float *values) {
    float *part = values + blockIdx.x * blockDim.x;
    for (int step = blockDim.x / 2; step; step /= 2) {
        if (threadIdx.x < step)
            part[threadIdx.x] += part[threadIdx.x + step];
        __syncthreads();
    }
}

__global__ void sum_shared_atomic(const float *in, float *total) {
    __shared__ float sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, in[thread_index()]);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}

__global__ void sum_integers(const int *in, int *total) {
    atomicAdd(total, in[thread_index()] & 7);
}

__global__ void filter(const float *in, float *out, unsigned *count) {
    if (in[thread_index()] > 0.5f)
        out[atomicAdd(count, 1) % (ELEMENTS / 2)] = in[thread_index()];
}

__global__ void matvec_by_warp(const float *matrix, const float *x, float *y, int n) {
    int row = thread_index() / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32)
        sum += matrix[row * n + k] * x[k];
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}

__global__ void matvec_by_thread(const float *matrix, const float *x, float *y, int n) {
    y[thread_index()] = 0;
    for (int k = 0; k < n; k++)
        y[thread_index()] += matrix[thread_index() * n + k] * x[k];
}

__global__ void softmax_by_thread(const float *in, float *out, int n) {
    const float *row = in + thread_index() * n;
    float largest = 0, sum = 0;
    for (int k = 0; k < n; k++)
        largest = fmaxf(largest, row[k]);
    for (int k = 0; k < n; k++)
        sum += expf(row[k] - largest);
    for (int k = 0; k < n; k++)
        out[thread_index() * n + k] = expf(row[k] - largest) / sum;
}

__global__ void matmul_registers(const float *x, const float *y, float *z, int n) {
    __shared__ float left[64][16], right[16][64];
    int t = threadIdx.x, tx = t % 16 * 4, ty = t / 16 * 4;
    int row = blockIdx.y * 64, column = blockIdx.x * 64;
    float sums[4][4] = {};
    for (int first = 0; first < n; first += 16) {
        for (int i = t; i < 1024; i += 256) {
            left[i / 16][i % 16] = x[(row + i / 16) * n + first + i % 16];
            right[i / 64][i % 64] = y[(first + i / 64) * n + column + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += left[ty + i][k] * right[k][tx + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            z[(row + ty + i) * n + column + tx + j] = sums[i][j];
}

__global__ void matmul_tensor(const half *x, const half *y, float *z, int n) {
    using namespace nvcuda::wmma;
    int row = blockIdx.y * 16, column = thread_index() / 32 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, x + row * n + k, n);
        load_matrix_sync(right, y + k * n + column, n);
        mma_sync(sums, left, right, sums);
    }
    store_matrix_sync(z + row * n + column, sums, n, mem_row_major);
}

template <bool IS_FAST> __global__ void attract(const float4 *bodies, float *forces, int n) {
    float4 own = bodies[thread_index()];
    float force = 0;
    for (int k = 0; k < n; k++) {
        float4 other = bodies[k];
        float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        float square = x * x + y * y + z * z + 0.01f;
        float inverse = IS_FAST ? rsqrtf(square) : 1 / sqrtf(square);
        force += x * other.w * inverse * inverse * inverse;
    }
    forces[thread_index()] = force;
}

__global__ void mandelbrot(int *out, int n, int limit) {
    int column = thread_index(), row = blockIdx.y * blockDim.y + threadIdx.y, steps = 0;
    float real = 3.0f * column / n - 2, imaginary = 3.0f * row / n - 1.5f, x = 0, y = 0;
    for (; steps < limit && x * x + y * y < 4; steps++) {
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    out[row * n + column] = steps;
}

__global__ void uneven_loops(const int *lengths, float *out, int mask) {
    float x = 1;
    for (int step = lengths[thread_index()] & mask; step > 0; step--)
        x = sqrtf(x + step);
    out[thread_index()] = x;
}

__global__ void sort_locally(const float *in, float *out) {
    float values[16];
    for (int k = 0; k < 16; k++) {
        float value = in[k * gridDim.x * blockDim.x + thread_index()];
        int at = k;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
    out[thread_index()] = values[8];
}

__global__ void median_of_15(const float *in, float *out, int count) {
    float sorted[15];
    for (int i = 0; i < count; i++) {
        float value = in[thread_index() + i];
        int at = i;
        for (; at > 0 && sorted[at - 1] > value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    out[thread_index()] = sorted[count / 2];
}

__global__ void bitonic_step(float *values, int distance) {
    int i = thread_index(), other = i ^ distance;
    if (other > i) {
        float x = values[i], y = values[other];
        values[i] = fminf(x, y);
        values[other] = fmaxf(x, y);
    }
}

__global__ void conflicts(float *out, int stride, int steps) {
    __shared__ float table[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        table[i] = i;
    __syncthreads();
    float sum = 0;
    for (int step = 0; step < steps; step++)
        sum += table[(threadIdx.x * stride + step) % 2048];
    out[thread_index()] = sum;
}

template <class Real> __global__ void transcend(const float *in, float *out) {
    Real x = in[thread_index()];
    out[thread_index()] = exp(x) * log(x) / sqrt(x) + pow(x, Real(1.7));
}

__global__ void hashes(unsigned *out, int steps) {
    unsigned x = thread_index() + 1;
    for (int step = 0; step < steps; step++) {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
    }
    out[thread_index()] = x;
}

__global__ void deposit(const float *charge, const int *cell, float *grid, int cells) {
    atomicAdd(&grid[cell[thread_index()] % cells], charge[thread_index()]);
}

__global__ void sum_groups(const float *in, float *sums, int group) {
    atomicAdd(&sums[thread_index() / group], in[thread_index()]);
}

__global__ void sum_columns(const float *in, float *sums, int width) {
    atomicAdd(&sums[thread_index() % width], in[thread_index()]);
}

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(int *out, int n) {
    out[thread_index()] = fibonacci(n);
}

// The bounds leave a thread 32 registers.
template <int VALUES>
__global__ void __launch_bounds__(1024, 2) spill(const float *in, float *out, int rounds) {
    float values[VALUES], sum = 0;
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        values[i] = in[i * 256 + threadIdx.x];
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < VALUES; i++)
            values[i] = values[i] * values[(i + 7) % VALUES] + 0.1f;
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        sum += values[i];
    out[thread_index()] = sum;
}

static void time_memory() {
    TIME("copy-16M", "whole-grid", copy<<<65536, 256>>>(a, c, 16 * M, 1));
    TIME("copy-16M", "528-blocks", copy<<<528, 256>>>(a, c, 16 * M, 1));
    TIME("copy-16M", "32-blocks", copy<<<32, 256>>>(a, c, 16 * M, 1));
    TIME("copy-1M", "stride-1", copy<<<4096, 256>>>(a, c, M, 1));
    TIME("copy-1M", "stride-4", copy<<<4096, 256>>>(a, c, M, 4));
    TIME("copy-1M", "stride-16", copy<<<4096, 256>>>(a, c, M, 16));
    TIME("copy-1M", "one-block", copy<<<1, 256>>>(a, c, M, 1));
    TIME("add-2M", "blocks-of-256", add<<<8192, 256>>>(a, b, c));
    TIME("add-2M", "blocks-of-32", add<<<65536, 32>>>(a, b, c));
    TIME("add-4M", "blocks-of-256", add<<<16384, 256>>>(a, b, c));
    TIME("add-1K", "one-block", add<<<1, 1024>>>(a, b, c));
    TIME("gather-4M", "from-4K", gather<<<16384, 256>>>(a, scattered, c, 4095));
    TIME("gather-4M", "from-1M", gather<<<16384, 256>>>(a, scattered, c, M - 1));
    TIME("gather-4M", "from-16M", gather<<<16384, 256>>>(a, scattered, c, 16 * M - 1));
    TIME("transpose", "naive", transpose<<<dim3(64, 256), dim3(32, 8)>>>(a, c, 2048));
    TIME("transpose", "tiled", transpose_tiled<0><<<dim3(64, 64), dim3(32, 8)>>>(a, c, 2048));
    TIME("transpose", "padded", transpose_tiled<1><<<dim3(64, 64), dim3(32, 8)>>>(a, c, 2048));
    TIME("row-sums", "along-rows", row_sums<<<8, 256>>>(a, c, 2048, 2048, 1));
    TIME("row-sums", "along-columns", row_sums<<<8, 256>>>(a, c, 2048, 1, 2048));
    TIME("chase", "in-4K", chase<<<1, 32>>>(scattered, (int *)c, 4095, 2000));
    TIME("chase", "in-1M", chase<<<1, 32>>>(scattered, (int *)c, M - 1, 2000));
    TIME("blur-1", "naive", blur<<<dim3(128, 128), dim3(16, 16)>>>(a, c, 2048, 1));
    TIME("blur-3", "naive", blur<<<dim3(64, 64), dim3(16, 16)>>>(a, c, 1024, 3));
}

static void time_sums() {
    const int n = 1 << 21;
    TIME("sum", "atomic", sum_atomic<<<n / 256, 256>>>(a, c));
    TIME("sum", "interleaved", sum_tree<true><<<n / 256, 256>>>(a, c));
    TIME("sum", "sequential", sum_tree<false><<<n / 256, 256>>>(a, c));
    TIME("sum", "shuffle", sum_shuffle<<<256, 256>>>(a, c, n));
    TIME("histogram", "4-bins", histogram<<<n / 256, 256>>>(scattered, (int *)c, 3));
    TIME("histogram", "256-bins", histogram<<<n / 256, 256>>>(scattered, (int *)c, 255));
    TIME("histogram", "64K-bins", histogram<<<n / 256, 256>>>(scattered, (int *)c, 65535));
    TIME("deposit", "100-cells", deposit<<<4 * K, 256>>>(a, scattered, c, 100));
    TIME("deposit", "5000-cells", deposit<<<4 * K, 256>>>(a, scattered, c, 5000));
    TIME("deposit", "1M-cells", deposit<<<4 * K, 256>>>(a, scattered, c, 1000000));
    TIME("group-sums", "of-32", sum_groups<<<n / 256, 256>>>(a, c, 32));
    TIME("group-sums", "of-256", sum_groups<<<n / 256, 256>>>(a, c, 256));
    TIME("group-sums", "of-64K", sum_groups<<<n / 256, 256>>>(a, c, 64 * K));
    TIME("column-sums", "8", sum_columns<<<n / 256, 256>>>(a, c, 8));
    TIME("column-sums", "128", sum_columns<<<n / 256, 256>>>(a, c, 128));
    TIME("column-sums", "1K", sum_columns<<<n / 256, 256>>>(a, c, K));
    TIME("histogram", "private", histogram_private<<<264, 256>>>(scattered, (int *)c, n));
}

static void time_arithmetic() {
    dim3 grid(32, 32), block(16, 16);
    TIME("matmul", "naive", matmul<false><<<grid, block>>>(a, b, c, 512));
    TIME("matmul", "swapped", matmul<true><<<grid, block>>>(a, b, c, 512));
    TIME("matmul", "tiled", matmul_tiled<<<grid, block>>>(a, b, c, 512));
    TIME("iterate", "float", iterate<float><<<2048, 256>>>(a, c, 1000));
    TIME("iterate", "double", iterate<double><<<2048, 256>>>(a, c, 1000));
    TIME("iterate-alone", "one-warp", iterate<float><<<1, 32>>>(a, c, 50000));
    TIME("sines", "exact", sines<false><<<1024, 256>>>(a, c, 100));
    TIME("sines", "fast", sines<true><<<1024, 256>>>(a, c, 100));
    TIME("remainders", "int", remainders<<<2048, 256>>>(scattered, (int *)c, 1009));
    TIME("branches", "by-thread", branches<<<1024, 256>>>(a, c, 1, 500));
    TIME("branches", "by-warp", branches<<<1024, 256>>>(a, c, 32, 500));
}

static void time_layouts() {
    auto *bytes = (unsigned char *)a;
    TIME("copy-8M", "floats", copy_each<<<32768, 256>>>(a, c, 0));
    TIME("copy-8M", "shifted", copy_each<<<32768, 256>>>(a, c, 1));
    TIME("copy-8M", "blocks-of-1024", copy_each<<<8192, 1024>>>(a, c, 0));
    TIME("copy-8M", "float4", copy_each<<<8192, 256>>>((float4 *)a, (float4 *)c, 0));
    TIME("copy-8M", "chunks-of-8", copy_chunks<<<4096, 256>>>(a, c, 8));
    TIME("copy-8M", "chunks-of-128", copy_chunks<<<256, 256>>>(a, c, 128));
    TIME("stride-2M", "read-2", read_strided<<<8192, 256>>>(a, c, 2));
    TIME("stride-2M", "read-8", read_strided<<<8192, 256>>>(a, c, 8));
    TIME("stride-2M", "read-33", read_strided<<<8192, 256>>>(a, c, 33));
    TIME("stride-2M", "write-2", write_strided<<<8192, 256>>>(a, c, 2));
    TIME("stride-2M", "write-8", write_strided<<<8192, 256>>>(a, c, 8));
    TIME("stride-2M", "write-33", write_strided<<<8192, 256>>>(a, c, 33));
    TIME("stride-2M", "scatter-2M", scatter<<<8192, 256>>>(a, c, 2 * M - 1));
    TIME("stride-2M", "scatter-16M", scatter<<<8192, 256>>>(a, c, 16 * M - 1));
    TIME("saxpy-4M", "each", saxpy<<<16384, 256>>>(a, c));
    TIME("ramp-16M", "each", ramp<<<32768, 512>>>(c));
    TIME("particles", "structs", move_particles<<<4096, 256>>>(c, 8, 1));
    TIME("particles", "arrays", move_particles<<<4096, 256>>>(c, 1, M));
    TIME("grey", "bytes", grey<<<16384, 256>>>(bytes, (unsigned char *)c));
    TIME("transpose", "reading", transpose_reading<<<dim3(64, 256), dim3(32, 8)>>>(a, c, 2048));
    TIME("transpose", "rows", transpose<<<dim3(8, 2048), 256>>>(a, c, 2048));
    TIME("transpose", "squares", transpose<<<dim3(128, 128), dim3(16, 16)>>>(a, c, 2048));
    TIME("transpose-4K", "naive", transpose<<<dim3(128, 128), dim3(32, 32)>>>(a, c, 4096));
    TIME("heat", "rows", heat<<<dim3(64, 256), dim3(32, 8)>>>(a, c, 2048));
    TIME("heat", "columns", heat<<<dim3(1024, 16), dim3(2, 128)>>>(a, c, 2048));
    TIME("heat-3d", "cubes", heat_3d<<<dim3(20, 20, 20), dim3(8, 8, 8)>>>(a, c, 160));
    TIME("convolve", "global", convolve<<<4096, 256>>>(a, b, c, 33));
    TIME("convolve", "constant", convolve<<<4096, 256>>>(a, nullptr, c, 33));
    TIME("convolve", "tiled", convolve_tiled<<<4096, 256>>>(a, c));
    TIME("constants", "uniform", look_up_constant<<<8192, 256>>>(scattered, c, 0));
    TIME("constants", "scattered", look_up_constant<<<8192, 256>>>(scattered, c, 255));
    TIME("matvec", "by-warp", matvec_by_warp<<<256, 256>>>(a, b, c, 2048));
    TIME("matvec", "by-thread", matvec_by_thread<<<16, 128>>>(a, b, c, 2048));
    TIME("softmax", "by-thread", softmax_by_thread<<<32, 128>>>(a, c, 256));
    TIME("bitonic", "twelve-steps",
         for (int step = 2048; step; step /= 2) bitonic_step<<<1024, 256>>>(c, step));
}

static void time_blocks() {
    const int n = 1 << 21;
    TIME("scan", "blocks-of-1024", scan_doubling<<<1024, 1024>>>(a, c));
    TIME("scan", "blocks-of-128", scan_doubling<<<8192, 128>>>(a, c));
    TIME("sum", "in-place", sum_in_place<<<n / 512, 512>>>(c));
    TIME("sum", "shared-atomic", sum_shared_atomic<<<n / 256, 256>>>(a, c));
    TIME("sum", "one-block", sum_shuffle<<<1, 1024>>>(a, c, n));
    TIME("sum-integers", "atomic", sum_integers<<<n / 256, 256>>>(scattered, (int *)c));
    TIME("filter", "atomic", filter<<<n / 256, 256>>>(a, c + 32, (unsigned *)c));
    TIME("histogram", "4K-bins", histogram<<<n / 256, 256>>>(scattered, (int *)c, 4095));
    TIME("matmul", "registers", matmul_registers<<<dim3(8, 8), 256>>>(a, b, c, 512));
    TIME("matmul", "wide-blocks", matmul<false><<<dim3(16, 16), dim3(32, 32)>>>(a, b, c, 512));
    TIME("matmul-1K", "registers", matmul_registers<<<dim3(16, 16), 256>>>(a, b, c, 1024));
    TIME("matmul-1K", "tensor",
         matmul_tensor<<<dim3(16, 64), 128>>>((half *)a, (half *)b, c, 1024));
    TIME("bodies", "exact", attract<false><<<32, 128>>>((float4 *)a, c, 4096));
    TIME("bodies", "fast", attract<true><<<32, 128>>>((float4 *)a, c, 4096));
    TIME("mandelbrot", "squares", mandelbrot<<<dim3(64, 64), dim3(16, 16)>>>((int *)c, 1024, 256));
    TIME("uneven", "roots", uneven_loops<<<1024, 256>>>(scattered, c, 127));
    TIME("sort-locally", "insertion", sort_locally<<<1024, 256>>>(a, c));
    TIME("median", "local-array", median_of_15<<<1024, 256>>>(a, c, 15));
    TIME("fibonacci", "of-8", recurse<<<K, 256>>>((int *)c, 8));
    TIME("fibonacci-few", "of-16", recurse<<<32, 64>>>((int *)c, 16));
    TIME("spill-48", "to-L2", spill<48><<<K, 256>>>(a, c, 20));
    TIME("spill-128", "to-DRAM", spill<128><<<K, 256>>>(a, c, 10));
    TIME("conflicts", "none", conflicts<<<512, 256>>>(c, 1, 256));
    TIME("conflicts", "eightfold", conflicts<<<512, 256>>>(c, 8, 256));
    TIME("transcend", "float", transcend<float><<<4096, 256>>>(b, c));
    TIME("transcend", "double", transcend<double><<<4096, 256>>>(b, c));
    TIME("hashes", "xorshift", hashes<<<1024, 256>>>((unsigned *)c, 200));
    TIME("one-thread", "copy", copy<<<1, 1>>>(a, c, 16384, 1));
}

int main(int argc, char **argv) {
    start(argc, argv);
    time_memory();
    time_sums();
    time_arithmetic();
    time_layouts();
    time_blocks();
    return finish();
}
