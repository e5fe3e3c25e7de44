// Lab 09, tuned: tiles at two levels, and the next one fetched while this one is multiplied.
//
// The plain solution reads two values from shared memory for each multiply-add, and that is what
// holds it back. Here a thread keeps 8 x 8 sums in registers, so 16 values feed 64 multiply-adds.
// The kernel needs every register that it may have, so harmless-looking edits can cost a tenth of
// its speed: measure each one.

#include "../../common/cuda_check.h"

constexpr int TILE = 128; // a block computes TILE x TILE elements of c,
constexpr int DEPTH = 16; // in steps of DEPTH along K,
constexpr int THREADS = 256;
constexpr int OWN = 8; // and each thread OWN x OWN of them

// A warp covers 32 rows and 64 columns. A thread's share is four 4 x 4 squares, half a warp's area
// apart, so that the float4s which a warp reads together lie side by side and never conflict.
constexpr int WARP_ROWS = 32, WARP_COLS = 64;

// With a float4 for each thread, a block moves so many rows of a tile at once, in so many moves.
constexpr int A_ROWS = 4 * THREADS / DEPTH, B_ROWS = 4 * THREADS / TILE;
constexpr int MOVES = TILE / A_ROWS;

struct Tiles {
    // Transposed, so that a thread finds its rows in a float4. The spare columns spread the stores.
    alignas(16) float a[DEPTH][TILE + 4];
    alignas(16) float b[DEPTH][TILE];
};

// What one thread moves, on its way from global to shared memory.
struct Parcel {
    float4 a[MOVES], b[MOVES];
};

__device__ float4 load4(const float *from) {
    return *reinterpret_cast<const float4 *>(from);
}

__device__ void store4(float *to, float4 value) {
    *reinterpret_cast<float4 *>(to) = value;
}

// a and b point to the first float4 that this thread moves.
__device__ Parcel fetch(const float *a, const float *b, int N, int K) {
    Parcel parcel;
    for (int i = 0; i < MOVES; i++) {
        parcel.a[i] = load4(a + i * A_ROWS * K);
        parcel.b[i] = load4(b + i * B_ROWS * N);
    }
    return parcel;
}

__device__ void deliver(const Parcel &parcel, Tiles &tiles) {
    unsigned element = 4 * threadIdx.x;
    for (int i = 0; i < MOVES; i++) {
        int m = element / DEPTH + i * A_ROWS, k = element % DEPTH;
        tiles.a[k + 0][m] = parcel.a[i].x;
        tiles.a[k + 1][m] = parcel.a[i].y;
        tiles.a[k + 2][m] = parcel.a[i].z;
        tiles.a[k + 3][m] = parcel.a[i].w;
        store4(&tiles.b[element / TILE + i * B_ROWS][element % TILE], parcel.b[i]);
    }
}

// The loops must be unrolled: an array stays in registers only if its indexes are constants.
__device__ void multiply(const Tiles &tiles, int row, int col, float sums[OWN][OWN]) {
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
        float4 top = load4(&tiles.a[k][row]), bottom = load4(&tiles.a[k][row + WARP_ROWS / 2]);
        float4 left = load4(&tiles.b[k][col]), right = load4(&tiles.b[k][col + WARP_COLS / 2]);
        float a[OWN] = {top.x, top.y, top.z, top.w, bottom.x, bottom.y, bottom.z, bottom.w};
        float b[OWN] = {left.x, left.y, left.z, left.w, right.x, right.y, right.z, right.w};
#pragma unroll
        for (int j = 0; j < OWN; j++) {
#pragma unroll
            for (int i = 0; i < OWN; i++) {
                sums[i][j] += a[i] * b[j];
            }
        }
    }
}

// The matrices are whole tiles. Two blocks on a multiprocessor fill each other's waits.
__global__ void __launch_bounds__(THREADS, 2)
    matmul_kernel(const float *__restrict__ a, const float *__restrict__ b, float *c, int N,
                  int K) {
    __shared__ Tiles tiles[2]; // one is read while the other is filled
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int row = warp / 2 * WARP_ROWS + lane / 8 * 4;
    int col = warp % 2 * WARP_COLS + lane % 8 * 4;
    unsigned element = 4 * threadIdx.x;
    a += ((size_t)blockIdx.y * TILE + element / DEPTH) * K + element % DEPTH;
    b += element / TILE * N + blockIdx.x * TILE + element % TILE;

    Parcel parcel = fetch(a, b, N, K);
    deliver(parcel, tiles[0]);
    __syncthreads();

    float sums[OWN][OWN] = {};
    int current = 0;
    for (int next = DEPTH; next < K; next += DEPTH) {
        a += DEPTH;
        b += DEPTH * N;
        parcel = fetch(a, b, N, K); // nothing waits for these loads before deliver()
        multiply(tiles[current], row, col, sums);
        current ^= 1;
        deliver(parcel, tiles[current]);
        __syncthreads(); // the next tiles are full, and nobody reads the last ones any more
    }
    multiply(tiles[current], row, col, sums);

    c += ((size_t)blockIdx.y * TILE + row) * N + blockIdx.x * TILE + col;
#pragma unroll
    for (int i = 0; i < OWN; i++) {
        float *to = c + (size_t)(i / 4 * WARP_ROWS / 2 + i % 4) * N;
        store4(to, {sums[i][0], sums[i][1], sums[i][2], sums[i][3]});
        store4(to + WARP_COLS / 2, {sums[i][4], sums[i][5], sums[i][6], sums[i][7]});
    }
}

int round_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// Padding with zeros on the way to the GPU spares the kernel every guard, and aligns every row.
float *upload_padded(const float *matrix, int rows, int cols, int padded_rows, int padded_cols) {
    size_t width = sizeof(float) * cols, pitch = sizeof(float) * padded_cols;
    float *d_matrix;
    CUDA_CHECK(cudaMalloc(&d_matrix, pitch * padded_rows));
    if (padded_rows != rows || padded_cols != cols) {
        CUDA_CHECK(cudaMemset(d_matrix, 0, pitch * padded_rows));
    }
    CUDA_CHECK(cudaMemcpy2D(d_matrix, pitch, matrix, width, width, rows, cudaMemcpyHostToDevice));
    return d_matrix;
}

extern "C" void tiled_matmul(const float *a, const float *b, float *c, int M, int N, int K) {
    int padded_M = round_up(M, TILE), padded_N = round_up(N, TILE), padded_K = round_up(K, DEPTH);
    float *d_a = upload_padded(a, M, K, padded_M, padded_K);
    float *d_b = upload_padded(b, K, N, padded_K, padded_N);
    size_t width = sizeof(float) * N, pitch = sizeof(float) * padded_N;
    float *d_c;
    CUDA_CHECK(cudaMalloc(&d_c, pitch * padded_M));

    dim3 grid(padded_N / TILE, padded_M / TILE);
    matmul_kernel<<<grid, THREADS>>>(d_a, d_b, d_c, padded_N, padded_K);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy2D(c, width, d_c, pitch, width, M, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}
