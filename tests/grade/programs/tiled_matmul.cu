#define VARIANT(name)                                                                              \
    extern "C" void name(const float *a, const float *b, float *c, int M, int N, int K)
#define KERNEL(name)                                                                               \
    __global__ void name(const float *a, const float *b, float *c, int M, int N, int K)
#define BUFFERS OnGpu<float> x(M *K, a), y(K *N, b), z(M *N)
#define ARGUMENTS x.at, y.at, z.at, M, N, K

template <int SIDE, bool SHARES_B = true> KERNEL(tiled) {
    __shared__ float a_tile[SIDE][SIDE], b_tile[SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int start = 0; start < K; start += SIDE) {
        a_tile[y][x] = ROW < M && start + x < K ? a[ROW * K + start + x] : 0;
        if (SHARES_B)
            b_tile[y][x] = start + y < K && COLUMN < N ? b[(start + y) * N + COLUMN] : 0;
        __syncthreads();
        for (int k = 0; k < min(SIDE, K - start) && COLUMN < N; k++)
            sum += a_tile[y][k] *
                   (SHARES_B ? b_tile[k][x] : b[(start + k) * N + COLUMN]); // <- only_a_is_shared
        __syncthreads();
    }
    if (ROW < M && COLUMN < N)
        c[ROW * N + COLUMN] = sum;
}

// expect tiles_of_8: pass
VARIANT(tiles_of_8) {
    BUFFERS;
    tiled<8><<<dim3(cover(N, 8), cover(M, 8)), dim3(8, 8)>>>(ARGUMENTS);
    z.fetch(c, M * N);
}

// expect registers_alone: pass
KERNEL(in_registers) {
    float sums[8][8] = {}, left[8], right[8];
    for (int k = 0; k < K && 8 * ROW < M && 8 * COLUMN < N; k++) {
        for (int i = 0; i < 8; i++) {
            left[i] = a[min(8 * ROW + i, M - 1) * K + k];
            right[i] = b[k * N + min(8 * COLUMN + i, N - 1)];
        }
        for (int i = 0; i < 64; i++)
            sums[i / 8][i % 8] += left[i / 8] * right[i % 8];
    }
    for (int i = 0; i < 64; i++)
        if (8 * ROW + i / 8 < M && 8 * COLUMN + i % 8 < N)
            c[(8 * ROW + i / 8) * N + 8 * COLUMN + i % 8] = sums[i / 8][i % 8];
}
VARIANT(registers_alone) {
    BUFFERS;
    in_registers<<<dim3(cover(N, 64), cover(M, 64)), dim3(8, 8)>>>(ARGUMENTS);
    z.fetch(c, M * N);
}

// expect only_a_is_shared: excess-traffic 6 "1.06 loads from global memory per multiply-add"
VARIANT(only_a_is_shared) {
    BUFFERS;
    tiled<16, false><<<dim3(cover(N, 16), cover(M, 16)), dim3(16, 16)>>>(ARGUMENTS);
    z.fetch(c, M * N);
}

// expect drops_the_last_tile: wrong-result 0 "M = 17"
VARIANT(drops_the_last_tile) {
    OnCpu<float> cut(M * K);
    for (int i = 0; i < M * K; i++)
        cut[i] = K < 16 || i % K < K / 16 * 16 ? a[i] : 0;
    tiles_of_8(cut.at, b, c, M, N, K);
}

// expect room_for_65536_results: out-of-bounds 0 "M = 300, N = 300"
VARIANT(room_for_65536_results) {
    OnGpu<float> x(M * K, a), y(K * N, b), z(1 << 16);
    tiled<16><<<dim3(cover(N, 16), cover(M, 16)), dim3(16, 16)>>>(ARGUMENTS);
    z.fetch(c, M * N);
}
