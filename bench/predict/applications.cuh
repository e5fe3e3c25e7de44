// The part of held_out.cu that is taken from small applications.
#pragma once

#include "timing.cuh"

#include <cuda_fp16.h>

using Byte = unsigned char;

__device__ int row_index() {
    return blockIdx.y * blockDim.y + threadIdx.y;
}

// ---- Images ----

__global__ void life(const Byte *in, Byte *out, int n) {
    int x = thread_index(), y = row_index(), near = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            near += in[(y + dy + n) % n * n + (x + dx + n) % n] & 1;
    out[y * n + x] = near == 3 || (near == 4 && in[y * n + x] & 1);
}

__global__ void sobel(const Byte *in, Byte *out, int n) {
    int x = thread_index(), y = row_index();
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        return;
    const Byte *p = in + y * n + x;
    float gx = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
    float gy = p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];
    out[y * n + x] = fminf(sqrtf(gx * gx + gy * gy), 255);
}

__global__ void rotate(const float *in, float *out, int n, float sine, float cosine) {
    float x = thread_index() - n / 2, y = row_index() - n / 2;
    int u = x * cosine - y * sine + n / 2, v = x * sine + y * cosine + n / 2;
    out[row_index() * n + thread_index()] = u >= 0 && u < n && v >= 0 && v < n ? in[v * n + u] : 0;
}

__global__ void enlarge(const float *in, float *out, int n) {
    float x = thread_index() * 0.4f, y = row_index() * 0.4f, right = x - (int)x, down = y - (int)y;
    const float *p = in + (int)y * n + (int)x;
    out[row_index() * n + thread_index()] = (1 - down) * ((1 - right) * p[0] + right * p[1]) +
                                            down * ((1 - right) * p[n] + right * p[n + 1]);
}

__global__ void enlarge_texture(cudaTextureObject_t in, float *out, int n) {
    out[row_index() * n + thread_index()] =
        tex2D<float>(in, thread_index() * 0.4f + 0.5f, row_index() * 0.4f + 0.5f);
}

static cudaTextureObject_t texture_of(float *image, int n) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {image, cudaCreateChannelDesc<float>(), (size_t)n, (size_t)n,
                            n * sizeof(float)};
    cudaTextureDesc reading = {};
    reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
    reading.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    return texture;
}

static void time_images() {
    const int n = 2048;
    dim3 square(16, 16), squares(n / 16, n / 16), row(128, 1), rows(n / 128, n);
    TIME("life", "squares", life<<<squares, square>>>((Byte *)scattered, (Byte *)c, n));
    TIME("life", "columns", life<<<dim3(n, 16), dim3(1, 128)>>>((Byte *)scattered, (Byte *)c, n));
    TIME("sobel", "rows", sobel<<<rows, row>>>((Byte *)a, (Byte *)c, n));
    TIME("rotate", "squares", rotate<<<squares, square>>>(a, c, n, 0.96f, 0.28f));
    TIME("rotate", "rows", rotate<<<rows, row>>>(a, c, n, 0.96f, 0.28f));
    TIME("enlarge", "loads", enlarge<<<squares, square>>>(a, c, n));
    cudaTextureObject_t texture = texture_of(a, n);
    TIME("enlarge", "texture", enlarge_texture<<<squares, square>>>(texture, c, n));
    CUDA_CHECK(cudaDestroyTextureObject(texture));
}

// ---- Learning ----

__global__ void max_pool(const float *in, float *out, int n) {
    const float *p = in + 2 * row_index() * n + 2 * thread_index();
    out[row_index() * n / 2 + thread_index()] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[n], p[n + 1]));
}

__global__ void convolve_channels(const float *in, const float *weights, float *out, int n,
                                  int channels) {
    float sum = 0;
    for (int channel = 0; channel < channels; channel++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++)
                sum += in[(channel * (n + 2) + row_index() + y) * (n + 2) + thread_index() + x] *
                       weights[(blockIdx.z * channels + channel) * 9 + y * 3 + x];
    out[(blockIdx.z * n + row_index()) * n + thread_index()] = fmaxf(sum, 0);
}

__global__ void normalize_by_thread(const float *in, float *out, int width) {
    float squares = 0;
    for (int i = 0; i < width; i++)
        squares += in[thread_index() * width + i] * in[thread_index() * width + i];
    for (int i = 0; i < width; i++)
        out[thread_index() * width + i] = in[thread_index() * width + i] * rsqrtf(squares);
}

__global__ void normalize_by_block(const float *in, float *out, int width) {
    __shared__ float squares;
    if (threadIdx.x == 0)
        squares = 0;
    __syncthreads();
    float own = 0;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        own += in[blockIdx.x * width + i] * in[blockIdx.x * width + i];
    for (int distance = 16; distance; distance /= 2)
        own += __shfl_xor_sync(~0u, own, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&squares, own);
    __syncthreads();
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        out[blockIdx.x * width + i] = in[blockIdx.x * width + i] * rsqrtf(squares);
}

__global__ void nearest_centre(const float *points, const float *centres, int *nearest,
                               int point_step, int axis_step) {
    float best = 1e9f;
    for (int centre = 0; centre < 16; centre++) {
        float distance = 0;
        for (int axis = 0; axis < 8; axis++) {
            float d =
                points[thread_index() * point_step + axis * axis_step] - centres[centre * 8 + axis];
            distance += d * d;
        }
        if (distance < best)
            best = distance, nearest[thread_index()] = centre;
    }
}

__global__ void adam(const float *gradient, float *weights, float *mean, float *variance) {
    int i = thread_index();
    mean[i] = 0.9f * mean[i] + 0.1f * gradient[i];
    variance[i] = 0.99f * variance[i] + 0.01f * gradient[i] * gradient[i];
    weights[i] -= 0.001f * mean[i] / (sqrtf(variance[i]) + 1e-8f);
}

template <class Halves> __global__ void add_halves(const void *x, const void *y, void *sum) {
    ((Halves *)sum)[thread_index()] = ((Halves *)x)[thread_index()] + ((Halves *)y)[thread_index()];
}

__global__ void dense_by_atomics(const float *weights, const float *x, float *y, int width) {
    atomicAdd(&y[row_index()], weights[row_index() * width + thread_index()] * x[thread_index()]);
}

__global__ void move_centres(const float *points, const int *nearest, float *sums, int centres) {
    for (int axis = 0; axis < 3; axis++)
        atomicAdd(&sums[nearest[thread_index()] % centres * 3 + axis],
                  points[3 * thread_index() + axis]);
}

// Its sums are too many for the registers that so large a block leaves each thread.
__global__ void __launch_bounds__(1024)
    outer_products(const float *x, const float *y, float *out, int depth) {
    float sums[9][9] = {};
    for (int k = 0; k < depth; k++)
        for (int i = 0; i < 9; i++)
            for (int j = 0; j < 9; j++)
                sums[i][j] += x[k * 9 + i] * y[(k * 9 + j) * 32 + threadIdx.x % 32];
    for (int i = 0; i < 81; i++)
        out[i * gridDim.x * blockDim.x + thread_index()] = sums[i / 9][i % 9];
}

static void time_learning() {
    TIME("dense", "atomics-rows", dense_by_atomics<<<dim3(4, K), 256>>>(a, b, c, K));
    TIME("dense", "atomics-squares", dense_by_atomics<<<dim3(64, 64), dim3(16, 16)>>>(a, b, c, K));
    TIME("centres", "ten", move_centres<<<2 * K, 256>>>(a, scattered, c, 10));
    TIME("centres", "seven-hundred", move_centres<<<2 * K, 256>>>(a, scattered, c, 700));
    TIME("outer", "spilling", outer_products<<<128, K>>>(a, b, c, 64));
    TIME("max-pool", "2x2", max_pool<<<dim3(64, 256), dim3(32, 8)>>>(a, c, 4096));
    TIME("channels", "3x3", convolve_channels<<<dim3(4, 4, 32), dim3(16, 16)>>>(a, b, c, 64, 32));
    TIME("normalize", "thread-a-row", normalize_by_thread<<<32, 128>>>(a, c, 768));
    TIME("normalize", "block-a-row", normalize_by_block<<<4 * K, 256>>>(a, c, 768));
    TIME("k-means", "structs", nearest_centre<<<2 * K, 256>>>(a, b, (int *)c, 8, 1));
    TIME("k-means", "arrays", nearest_centre<<<2 * K, 256>>>(a, b, (int *)c, 1, M / 2));
    CUDA_CHECK(cudaMemset(c, 0, sizeof(float) * ELEMENTS));
    TIME("adam", "step", adam<<<16 * K, 256>>>(a, c, c + 4 * M, c + 8 * M));
    TIME("add-halves", "singly", add_halves<half><<<48 * K, 256>>>(a, b, c));
    TIME("add-halves", "in-pairs", add_halves<half2><<<24 * K, 256>>>(a, b, c));
}

// ---- Searches and graphs ----

// Each row has `length` entries, in columns below M.
__global__ void sparse_by_thread(const float *values, const int *columns, const float *x, float *y,
                                 int length) {
    float sum = 0;
    for (int i = thread_index() * length; i < (thread_index() + 1) * length; i++)
        sum += values[i] * x[columns[i] % M];
    y[thread_index()] = sum;
}

__global__ void sparse_by_columns(const float *values, const int *columns, const float *x, float *y,
                                  int entries) {
    float sum = 0;
    for (int i = thread_index(); i < entries; i += gridDim.x * blockDim.x)
        sum += values[i] * x[columns[i] % M];
    y[thread_index()] = sum;
}

__global__ void ramp(float *out, int n) {
    out[thread_index()] = (float)thread_index() / n;
}

__global__ void bisect(const float *sorted, const float *wanted, int *found, int n) {
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < wanted[thread_index()])
            low = middle + 1;
        else
            high = middle;
    }
    found[thread_index()] = low;
}

__global__ void shorten_paths(const float *in, float *out, int n, int via) {
    int from = row_index(), to = thread_index();
    out[from * n + to] = fminf(in[from * n + to], in[from * n + via] + in[via * n + to]);
}

__global__ void rank_sort(const float *in, int *ranks, int n) {
    int rank = 0;
    for (int i = 0; i < n; i++)
        rank += in[i] < in[thread_index()];
    ranks[thread_index()] = rank;
}

__global__ void odd_even_sort(const float *in, float *out) {
    __shared__ float keys[256];
    keys[threadIdx.x] = in[thread_index()];
    for (int phase = 0; phase < 256; phase++) {
        __syncthreads();
        int i = 2 * threadIdx.x + phase % 2;
        if (i + 1 < 256 && keys[i] > keys[i + 1]) {
            float larger = keys[i];
            keys[i] = keys[i + 1];
            keys[i + 1] = larger;
        }
    }
    __syncthreads();
    out[thread_index()] = keys[threadIdx.x];
}

template <bool VOTES> __global__ void count_small(const float *in, int *count) {
    bool is_small = in[thread_index()] < 0.3f;
    int small = VOTES ? __syncthreads_count(is_small) : is_small;
    if (VOTES ? threadIdx.x == 0 : is_small)
        atomicAdd(count, small);
}

static void time_searches() {
    TIME("sparse", "by-thread", sparse_by_thread<<<512, 256>>>(a, scattered, b, c, 24));
    TIME("sparse", "by-columns", sparse_by_columns<<<512, 256>>>(a, scattered, b, c, 3 * M));
    ramp<<<4 * K, 256>>>(c, M);
    TIME("bisect", "at-random", bisect<<<4 * K, 256>>>(c, a, (int *)c + M, M));
    TIME("bisect", "in-order", bisect<<<4 * K, 256>>>(c, c, (int *)c + M, M));
    TIME("paths", "eight-steps",
         for (int via = 0; via < 8; via++)
             shorten_paths<<<dim3(64, 64), dim3(16, 16)>>>(a, c, K, via));
    TIME("rank-sort", "8K", rank_sort<<<32, 256>>>(a, (int *)c, 8 * K));
    TIME("odd-even", "blocks", odd_even_sort<<<K, 256>>>(a, c));
    TIME("count", "each", count_small<false><<<16 * K, 256>>>(a, (int *)c));
    TIME("count", "by-block", count_small<true><<<16 * K, 256>>>(a, (int *)c));
}

// ---- Numbers ----

template <class Real>
__global__ void price_options(const float *spot, const float *years, float *out) {
    Real s = 1 + spot[thread_index()], t = years[thread_index()], spread = Real(0.3) * sqrt(t);
    Real d = (log(s / Real(1.5)) + Real(0.065) * t) / spread;
    out[thread_index()] = s * normcdf(d) - Real(1.5) * exp(Real(-0.02) * t) * normcdf(d - spread);
}

__global__ void mark_primes(int *is_prime) {
    int n = thread_index() + 2, divisor = 2;
    while (divisor * divisor <= n && n % divisor)
        divisor++;
    is_prime[thread_index()] = divisor * divisor > n;
}

__global__ void euclid(const int *x, int *out) {
    int p = x[thread_index()], q = x[thread_index() + M];
    while (q) {
        int rest = p % q;
        p = q, q = rest;
    }
    out[thread_index()] = p;
}

template <bool USES_POW>
__global__ void polynomial(const float *in, const float *terms, float *out, int degree) {
    float x = in[thread_index()], sum = 0;
    for (int k = 0; k <= degree; k++)
        sum = USES_POW ? sum + terms[k] * powf(x, degree - k) : sum * x + terms[k];
    out[thread_index()] = sum;
}

__global__ void integrate(double *parts, int steps) {
    double sum = 0;
    for (int i = thread_index(); i < steps; i += gridDim.x * blockDim.x) {
        double x = (i + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }
    parts[thread_index()] = sum;
}

__global__ void fourier(const float *in, float2 *out, int n) {
    float2 sum = {};
    for (int i = 0; i < n; i++) {
        float sine, cosine;
        sincospif(2.0f * (i * thread_index() % n) / n, &sine, &cosine);
        sum.x += in[i] * cosine, sum.y -= in[i] * sine;
    }
    out[thread_index()] = sum;
}

__device__ float sum_by_halves(const float *terms, int count) {
    return count == 1 ? *terms
                      : sum_by_halves(terms, count / 2) +
                            sum_by_halves(terms + count / 2 * 32, count - count / 2);
}

__global__ void sum_recursively(const float *in, float *out, int count) {
    out[thread_index()] = sum_by_halves(in + threadIdx.x, count);
}

static void time_numbers() {
    TIME("halves", "recursion", sum_recursively<<<512, 256>>>(a, c, 50));
    TIME("options", "float", price_options<float><<<8 * K, 256>>>(a, b, c));
    TIME("options", "double", price_options<double><<<8 * K, 256>>>(a, b, c));
    TIME("primes", "by-division", mark_primes<<<2 * K, 256>>>((int *)c));
    TIME("euclid", "remainders", euclid<<<4 * K, 256>>>(scattered, (int *)c));
    TIME("polynomial", "powers", polynomial<true><<<4 * K, 256>>>(b, a, c, 30));
    TIME("polynomial", "horner", polynomial<false><<<4 * K, 256>>>(b, a, c, 30));
    TIME("integrate", "many-blocks", integrate<<<K, 256>>>((double *)c, 16 * M));
    TIME("integrate", "ten-blocks", integrate<<<10, 256>>>((double *)c, 16 * M));
    TIME("fourier", "4K", fourier<<<32, 128>>>(a, (float2 *)c, 4 * K));
}
