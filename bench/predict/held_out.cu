// Kernels that judge the time model. They played no part in making it: once the model is changed
// for the sake of one of them, move that one to tuning.cu, and write a new one here.
#include "applications.cuh"
#include "timing.cuh"

#include <mma.h>

// ---- Streams of data ----

__global__ void saxpy(float scale, const float *x, float *y, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        y[i] = scale * x[i] + y[i];
}

__global__ void saxpy_chunks(float scale, const float *x, float *y, int chunk) {
    for (int i = thread_index() * chunk; i < (thread_index() + 1) * chunk; i++)
        y[i] = scale * x[i] + y[i];
}

template <class Word> __global__ void move(const void *in, void *out) {
    ((Word *)out)[thread_index()] = ((const Word *)in)[thread_index()];
}

__global__ void pick(const float *in, float *out, int stride, int offset) {
    out[thread_index()] = 2 * in[thread_index() * stride + offset];
}

__global__ void spread(float *out, int stride) {
    out[thread_index() * stride] = threadIdx.x;
}

struct Particle {
    float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void drift_structs(Particle *particles) {
    Particle &p = particles[thread_index()];
    p.x += 0.1f * p.vx;
    p.y += 0.1f * p.vy;
}

__global__ void drift_arrays(float *fields, int n) {
    int i = thread_index();
    fields[i] += 0.1f * fields[3 * n + i];
    fields[n + i] += 0.1f * fields[4 * n + i];
}

__global__ void grey(const unsigned char *rgb, unsigned char *out) {
    int i = thread_index();
    out[i] = 0.21f * rgb[3 * i] + 0.72f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}

__global__ void embed(const float *table, const int *tokens, float *out, int width) {
    int i = thread_index();
    out[i] = table[tokens[i / width] % (ELEMENTS / width) * width + i % width];
}

__global__ void permute(const float *in, float *out, unsigned step, unsigned mask) {
    out[thread_index() * step & mask] = in[thread_index()];
}

__global__ void flip(const float *in, float *out, int rows, int columns) {
    int row = thread_index(), column = blockIdx.y * blockDim.y + threadIdx.y;
    out[column * rows + row] = in[row * columns + column];
}

template <int SIDE, int WIDTH>
__global__ void flip_tiled(const float *in, float *out, int rows, int columns) {
    __shared__ float tile[SIDE][WIDTH];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.x * SIDE + y) * columns + blockIdx.y * SIDE + x];
    __syncthreads();
    out[(blockIdx.y * SIDE + y) * rows + blockIdx.x * SIDE + x] = tile[x][y];
}

static void time_streams() {
    TIME("saxpy", "thread-each", saxpy<<<48 * K / 2, 512>>>(2, a, c, 12 * M));
    TIME("saxpy", "132-blocks", saxpy<<<132, 128>>>(2, a, c, 12 * M));
    TIME("saxpy", "8-blocks", saxpy<<<8, 1024>>>(2, a, c, 12 * M));
    TIME("saxpy", "chunks-of-8", saxpy_chunks<<<6 * K, 256>>>(2, a, c, 8));
    TIME("saxpy", "chunks-of-96", saxpy_chunks<<<512, 256>>>(2, a, c, 96));
    TIME("small-saxpy", "thread-each", saxpy<<<400, 256>>>(2, a, c, 100 * K));
    TIME("small-saxpy", "one-warp", saxpy<<<1, 32>>>(2, a, c, 100 * K));
    TIME("small-saxpy", "blocks-of-1", saxpy<<<100 * K, 1>>>(2, a, c, 100 * K));
    TIME("move", "bytes", move<char><<<48 * K, 256>>>(a, c));
    TIME("move", "words", move<int><<<12 * K, 256>>>(a, c));
    TIME("move", "vectors", move<int4><<<3 * K, 256>>>(a, c));
    TIME("pick", "offset-1", pick<<<2 * K, 256>>>(a, c, 1, 1));
    TIME("pick", "stride-8", pick<<<2 * K, 256>>>(a, c, 8, 0));
    TIME("pick", "stride-32", pick<<<2 * K, 256>>>(a, c, 32, 0));
    TIME("spread", "stride-1", spread<<<8 * K, 256>>>(c, 1));
    TIME("spread", "stride-2", spread<<<8 * K, 256>>>(c, 2));
    TIME("spread", "stride-8", spread<<<8 * K, 256>>>(c, 8));
    TIME("drift", "structs", drift_structs<<<8 * K, 256>>>((Particle *)c));
    TIME("drift", "arrays", drift_arrays<<<8 * K, 256>>>(c, 2 * M));
    TIME("grey", "bytes", grey<<<32 * K, 256>>>((unsigned char *)a, (unsigned char *)c));
    TIME("embed", "rows-of-2", embed<<<12 * K, 256>>>(a, scattered, c, 2));
    TIME("embed", "rows-of-128", embed<<<12 * K, 256>>>(a, scattered, c, 128));
    TIME("permute", "in-order", permute<<<8 * K, 256>>>(a, c, 1, 2 * M - 1));
    TIME("permute", "scattered", permute<<<8 * K, 256>>>(a, c, 40503, 2 * M - 1));
    const int rows = 4096, columns = 3072;
    dim3 small(rows / 16, columns / 16), large(rows / 32, columns / 32);
    TIME("flip", "naive-16", flip<<<small, dim3(16, 16)>>>(a, c, rows, columns));
    TIME("flip", "naive-rows", flip<<<dim3(rows / 256, columns), 256>>>(a, c, rows, columns));
    TIME("flip", "tile-16", flip_tiled<16, 17><<<small, dim3(16, 16)>>>(a, c, rows, columns));
    TIME("flip", "tile-32", flip_tiled<32, 32><<<large, dim3(32, 32)>>>(a, c, rows, columns));
}

// ---- Reductions, scans and atomics ----

__global__ void fold(const float *in, float *out, int half) {
    int i = thread_index();
    if (i < half)
        out[i] = fmaxf(in[i], in[i + half]);
}

__global__ void dot_strided(const float *x, const float *y, float *total) {
    __shared__ float part[512];
    part[threadIdx.x] = x[thread_index()] * y[thread_index()];
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        int at = 2 * step * threadIdx.x;
        if (at < blockDim.x)
            part[at] += part[at + step];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        atomicAdd(total, part[0]);
}

__global__ void dot_one_adder(const float *x, const float *y, float *total) {
    __shared__ float part[512];
    part[threadIdx.x] = x[thread_index()] * y[thread_index()];
    __syncthreads();
    if (threadIdx.x == 0) {
        float sum = 0;
        for (int i = 0; i < blockDim.x; i++)
            sum += part[i];
        atomicAdd(total, sum);
    }
}

__device__ float warp_sum(float x) {
    for (int distance = 16; distance; distance /= 2)
        x += __shfl_xor_sync(~0u, x, distance);
    return x;
}

__global__ void dot_warps(const float *x, const float *y, float *total, int n) {
    float sum = 0;
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        sum += x[i] * y[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

__global__ void scan_doubling(const float *in, float *out) {
    __shared__ float sums[1024];
    int t = threadIdx.x;
    sums[t] = in[thread_index()];
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        __syncthreads();
        float earlier = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += earlier;
    }
    out[thread_index()] = sums[t];
}

__global__ void scan_serial(const float *in, float *out) {
    float sum = 0;
    for (int i = thread_index() * 1024; i < (thread_index() + 1) * 1024; i++)
        out[i] = sum += in[i];
}

__global__ void count_letters(const unsigned char *text, unsigned *bins) {
    atomicAdd(&bins[text[thread_index()] % 26], 1);
}

__global__ void count_letters_shared(const unsigned char *text, unsigned *bins, int n) {
    __shared__ unsigned own[26];
    if (threadIdx.x < 26)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[text[i] % 26], 1);
    __syncthreads();
    if (threadIdx.x < 26)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void largest(const int *in, int *result) {
    atomicMax(result, in[thread_index()]);
}

__global__ void softmax_threads(const float *in, float *out, int width) {
    int first = thread_index() * width;
    float sum = 0;
    for (int i = first; i < first + width; i++)
        sum += expf(in[i]);
    for (int i = first; i < first + width; i++)
        out[i] = expf(in[i]) / sum;
}

__global__ void softmax_warps(const float *in, float *out, int width) {
    int first = thread_index() / 32 * width, lane = threadIdx.x % 32;
    float sum = 0;
    for (int i = first + lane; i < first + width; i += 32)
        sum += expf(in[i]);
    sum = warp_sum(sum);
    for (int i = first + lane; i < first + width; i += 32)
        out[i] = expf(in[i]) / sum;
}

static void fold_to_one(int n) {
    for (int half = n / 2; half; half /= 2)
        fold<<<(half + 255) / 256, 256>>>(half == n / 2 ? a : c, c, half);
}

static void time_reductions() {
    TIME("maximum", "launch-a-step", fold_to_one(M));
    TIME("maximum", "atomic", largest<<<4 * K, 256>>>(scattered, (int *)c));
    TIME("dot", "strided-tree", dot_strided<<<12 * K, 512>>>(a, b, c));
    TIME("dot", "one-adder", dot_one_adder<<<12 * K, 512>>>(a, b, c));
    TIME("dot", "warp-each", dot_warps<<<12 * K, 512>>>(a, b, c, 6 * M));
    TIME("dot", "grid-stride", dot_warps<<<264, 512>>>(a, b, c, 6 * M));
    TIME("dot", "one-block", dot_warps<<<1, 1024>>>(a, b, c, 6 * M));
    TIME("scan", "doubling", scan_doubling<<<2 * K, 1024>>>(a, c));
    TIME("scan", "serial", scan_serial<<<16, 128>>>(a, c));
    const unsigned char *text = (unsigned char *)b;
    TIME("letters", "global", count_letters<<<12 * K, 256>>>(text, (unsigned *)c));
    TIME("letters", "shared", count_letters_shared<<<12 * K, 256>>>(text, (unsigned *)c, 3 * M));
    TIME("letters", "coarse", count_letters_shared<<<512, 256>>>(text, (unsigned *)c, 3 * M));
    TIME("softmax", "thread-a-row", softmax_threads<<<64, 128>>>(a, c, 500));
    TIME("softmax", "warp-a-row", softmax_warps<<<2 * K, 128>>>(a, c, 500));
}

// ---- Matrices and stencils ----

__global__ void matvec_threads(const float *matrix, const float *x, float *y, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += matrix[thread_index() * n + k] * x[k];
    y[thread_index()] = sum;
}

__global__ void matvec_warps(const float *matrix, const float *x, float *y, int n) {
    int row = thread_index() / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32)
        sum += matrix[row * n + k] * x[k];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}

__global__ void product_in_place(const float *x, const float *y, float *z, int n) {
    int row = thread_index() / n, column = thread_index() % n;
    z[row * n + column] = 0;
    for (int k = 0; k < n; k++)
        z[row * n + column] += x[row * n + k] * y[k * n + column];
}

__global__ void product_flat(const float *x, const float *y, float *z, int n) {
    int row = thread_index() / n, column = thread_index() % n;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += x[row * n + k] * y[k * n + column];
    z[row * n + column] = sum;
}

// Each thread has OWN x OWN sums, and a block SIDE x SIDE threads.
template <int SIDE, int OWN>
__global__ void product_tiled(const float *x, const float *y, float *z, int n) {
    constexpr int TILE = SIDE * OWN;
    __shared__ float left[TILE][SIDE], right[SIDE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
    float sums[OWN][OWN] = {};
    for (int first = 0; first < n; first += SIDE) {
        for (int i = 0; i < TILE; i += SIDE) {
            left[ty + i][tx] = x[(row + i) * n + first + tx];
            right[ty][tx + i] = y[(first + ty) * n + column + i];
        }
        __syncthreads();
        for (int k = 0; k < SIDE; k++)
            for (int i = 0; i < OWN; i++)
                for (int j = 0; j < OWN; j++)
                    sums[i][j] += left[ty + i * SIDE][k] * right[k][tx + j * SIDE];
        __syncthreads();
    }
    for (int i = 0; i < OWN; i++)
        for (int j = 0; j < OWN; j++)
            z[(row + i * SIDE) * n + column + j * SIDE] = sums[i][j];
}

__global__ void product_wmma(const half *x, const half *y, float *z, int n) {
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

template <bool IS_SWAPPED> __global__ void jacobi(const float *in, float *out, int n) {
    int i = thread_index(), j = blockIdx.y * blockDim.y + threadIdx.y;
    int at = IS_SWAPPED ? i * n + j : j * n + i;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1)
        out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}

__global__ void heat(const float *in, float *out, int n, int planes) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    for (int z = blockIdx.z * planes; z < (blockIdx.z + 1) * planes; z++) {
        int at = (z * n + y) * n + x;
        if (min(min(x, y), z) > 0 && max(max(x, y), z) < n - 1)
            out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] +
                      in[at + n * n] - 6 * in[at];
    }
}

constexpr int TAPS = 33;
__constant__ float taps[TAPS];

__global__ void filter_global(const float *in, const float *weights, float *out, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += weights[k] * in[thread_index() + k];
    out[thread_index()] = sum;
}

__global__ void filter_shared(const float *in, float *out) {
    __shared__ float window[256 + TAPS];
    for (int i = threadIdx.x; i < 256 + TAPS; i += 256)
        window[i] = in[blockIdx.x * 256 + i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < TAPS; k++)
        sum += taps[k] * window[threadIdx.x + k];
    out[thread_index()] = sum;
}

static void time_matrices() {
    const int n = 768;
    TIME("matvec", "thread-a-row", matvec_threads<<<25, 128>>>(a, b, c, 3200));
    TIME("matvec", "warp-a-row", matvec_warps<<<800, 128>>>(a, b, c, 3200));
    TIME("product", "in-place", product_in_place<<<n * n / 256, 256>>>(a, b, c, n));
    TIME("product", "flat", product_flat<<<n * n / 256, 256>>>(a, b, c, n));
    TIME("product", "tile-8", product_tiled<8, 1><<<dim3(96, 96), dim3(8, 8)>>>(a, b, c, n));
    TIME("product", "tile-32", product_tiled<32, 1><<<dim3(24, 24), dim3(32, 32)>>>(a, b, c, n));
    TIME("product", "registers", product_tiled<16, 4><<<dim3(12, 12), dim3(16, 16)>>>(a, b, c, n));
    TIME("product", "wmma", product_wmma<<<dim3(12, 48), 128>>>((half *)a, (half *)b, c, n));
    TIME("jacobi", "rows", jacobi<false><<<dim3(96, 384), dim3(32, 8)>>>(a, c, 3072));
    TIME("jacobi", "columns", jacobi<true><<<dim3(96, 384), dim3(32, 8)>>>(a, c, 3072));
    TIME("jacobi", "blocks-of-16", jacobi<false><<<dim3(768, 768), dim3(4, 4)>>>(a, c, 3072));
    TIME("heat", "cell-each", heat<<<dim3(6, 48, 192), dim3(32, 4)>>>(a, c, 192, 1));
    TIME("heat", "column-each", heat<<<dim3(6, 48, 1), dim3(32, 4)>>>(a, c, 192, 192));
    TIME("filter", "global", filter_global<<<12 * K, 256>>>(a, b, c, TAPS));
    TIME("filter", "shared", filter_shared<<<12 * K, 256>>>(a, c));
}

// ---- Arithmetic and divergence ----

template <class Real> __global__ void mandelbrot(int *out, int n, int limit) {
    Real cx = Real(3) * (thread_index() % n) / n - 2, cy = Real(2) * (thread_index() / n) / n - 1;
    Real x = 0, y = 0;
    int step = 0;
    for (; step < limit && x * x + y * y < 4; step++) {
        Real next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[thread_index()] = step;
}

template <bool IS_FAST> __global__ void attract(const float4 *bodies, float *out, int n) {
    float4 own = bodies[thread_index()];
    float pull = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float square = dx * dx + dy * dy + dz * dz + 0.01f;
        float inverse = IS_FAST ? rsqrtf(square) : 1 / sqrtf(square);
        pull += dx * other.w * inverse * inverse * inverse;
    }
    out[thread_index()] = pull;
}

__global__ void darts(int *hits, int throws) {
    unsigned state = thread_index() * 747796405u + 1;
    int inside = 0;
    for (int i = 0; i < throws; i++) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        float x = (state & 0xffff) / 65536.0f, y = (state >> 16) / 65536.0f;
        inside += x * x + y * y < 1;
    }
    hits[thread_index()] = inside;
}

__global__ void collatz(int *steps) {
    int count = 0;
    for (long long x = thread_index() + 1; x != 1; count++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    steps[thread_index()] = count;
}

template <class Real> __global__ void activate(const float *in, float *out) {
    Real x = in[thread_index()];
    out[thread_index()] = x * tanh(log(1 + exp(x)));
}

// `is_sorted` gives the long loops to whole warps.
__global__ void uneven(const float *in, float *out, bool is_sorted) {
    float x = in[thread_index()];
    bool is_long = (is_sorted ? blockIdx.x : threadIdx.x) % 16 == 0;
    for (int step = 0; step < (is_long ? 1600 : 20); step++)
        x = 3.7f * x * (1 - x);
    out[thread_index()] = x;
}

__global__ void most_frequent(const int *values, float *out, int count) {
    int tallies[12] = {}, most = 0;
    for (int i = 0; i < count; i++)
        most = max(most, ++tallies[values[i * M / 4 + thread_index()] % 12]);
    out[thread_index()] = most;
}

__global__ void banks(float *out, int stride, int rounds) {
    __shared__ float table[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        table[i] = i;
    __syncthreads();
    float sum = 0;
    for (int round = 0; round < rounds; round++)
        sum += table[(threadIdx.x * stride + round) % 2048];
    out[thread_index()] = sum;
}

static void time_arithmetic() {
    TIME("mandelbrot", "float", mandelbrot<float><<<4 * K, 256>>>((int *)c, K, 200));
    TIME("mandelbrot", "double", mandelbrot<double><<<4 * K, 256>>>((int *)c, K, 200));
    TIME("n-body", "divide", attract<false><<<16, 256>>>((float4 *)a, c, 4 * K));
    TIME("n-body", "rsqrt", attract<true><<<16, 256>>>((float4 *)a, c, 4 * K));
    TIME("darts", "many-threads", darts<<<K, 256>>>((int *)c, 200));
    TIME("darts", "four-blocks", darts<<<4, 256>>>((int *)c, 200 * 256));
    TIME("collatz", "long-long", collatz<<<K, 256>>>((int *)c));
    TIME("activate", "float", activate<float><<<8 * K, 256>>>(a, c));
    TIME("activate", "double", activate<double><<<8 * K, 256>>>(a, c));
    TIME("uneven", "mixed", uneven<<<2 * K, 256>>>(a, c, false));
    TIME("uneven", "sorted", uneven<<<2 * K, 256>>>(a, c, true));
    TIME("most-frequent", "local-array", most_frequent<<<K, 256>>>(scattered, c, 32));
    TIME("banks", "stride-1", banks<<<K, 256>>>(c, 1, 128));
    TIME("banks", "stride-4", banks<<<K, 256>>>(c, 4, 128));
    TIME("banks", "stride-32", banks<<<K, 256>>>(c, 32, 128));
}

int main(int argc, char **argv) {
    start(argc, argv);
    time_streams();
    time_reductions();
    time_matrices();
    time_arithmetic();
    time_images();
    time_learning();
    time_searches();
    time_numbers();
    return finish();
}
