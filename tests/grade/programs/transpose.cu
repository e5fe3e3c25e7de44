#define VARIANT(name) extern "C" void name(const float *in, float *out, int rows, int cols)
#define BUFFERS OnGpu<float> x(rows *cols, in), y(rows *cols)
#define TILES(side) dim3(cover(cols, side), cover(rows, side)), dim3(side, side)

template <int SIDE, int PAD, int SWIZZLE>
__device__ void move_tile(const float *in, float *out, int rows, int cols, int top, int left,
                          int in_pitch, int out_pitch) {
    __shared__ float tile[SIDE][SIDE + PAD];
    int x = threadIdx.x, y = threadIdx.y;
    if (top + y < rows && left + x < cols)
        tile[y][x ^ SWIZZLE * y] = in[(top + y) * in_pitch + left + x];
    __syncthreads();
    if (top + x < rows && left + y < cols)
        out[(left + y) * out_pitch + top + x] = tile[x][y ^ SWIZZLE * x]; // <- not_padded
    __syncthreads();
}
template <int SIDE, int PAD, int SWIZZLE = 0>
__global__ void tiled(const float *in, float *out, int rows, int cols, int from, int to) {
    for (int top = blockIdx.y * SIDE; top < rows; top += gridDim.y * SIDE)
        for (int left = blockIdx.x * SIDE; left < cols; left += gridDim.x * SIDE)
            move_tile<SIDE, PAD, SWIZZLE>(in, out, rows, cols, top, left, from, to);
}
#define ARGUMENTS x.at, y.at, rows, cols, cols, rows

// expect tiles_of_16: pass
VARIANT(tiles_of_16) {
    if (rows == 1 || cols == 1) {
        memcpy(out, in, sizeof(float) * rows * cols);
        return;
    }
    BUFFERS;
    tiled<16, 1><<<TILES(16)>>>(ARGUMENTS);
    y.fetch(out, rows * cols);
}

// expect swizzled_and_pitched: pass
VARIANT(swizzled_and_pitched) {
    float *x, *y;
    size_t from, to;
    cudaMallocPitch(&x, &from, 4 * cols, rows);
    cudaMallocPitch(&y, &to, 4 * rows, cols);
    cudaMemcpy2D(x, from, in, 4 * cols, 4 * cols, rows, cudaMemcpyHostToDevice);
    tiled<32, 0, 1><<<TILES(32)>>>(x, y, rows, cols, from / 4, to / 4);
    cudaMemcpy2D(out, 4 * rows, y, to, 4 * rows, cols, cudaMemcpyDeviceToHost);
    cudaFree(x), cudaFree(y);
}

// expect not_padded: bank-conflict 9 "takes 32 passes"
VARIANT(not_padded) {
    BUFFERS;
    tiled<32, 0><<<TILES(32)>>>(ARGUMENTS);
    y.fetch(out, rows * cols);
}

// expect one_block: launch-shape 9 "100% of the data"
VARIANT(one_block) {
    BUFFERS;
    tiled<32, 1><<<1, dim3(32, 32)>>>(ARGUMENTS); // <- one_block
    y.fetch(out, rows * cols);
}

// expect reads_down_columns: uncoalesced 7 "32 sectors per request"
__global__ void gather(const float *in, float *out, int rows, int cols) {
    if (RANK < rows * cols)
        out[RANK] = in[RANK % rows * cols + RANK / rows]; // <- reads_down_columns
}
VARIANT(reads_down_columns) {
    BUFFERS;
    gather<<<cover(rows * cols), 256>>>(x.at, y.at, rows, cols);
    y.fetch(out, rows * cols);
}

// expect returns_early: barrier-divergence 0 "their share"
__global__ void leave_early(const float *in, float *out, int rows, int cols) {
    if (ROW < rows && COLUMN < cols)
        move_tile<32, 1, 0>(in, out, rows, cols, blockIdx.y * 32, blockIdx.x * 32, cols, rows);
}
VARIANT(returns_early) {
    BUFFERS;
    leave_early<<<TILES(32)>>>(x.at, y.at, rows, cols);
    y.fetch(out, rows * cols);
}

// expect only_copies: wrong-result 0 "not transposed"
VARIANT(only_copies) {
    BUFFERS;
    copy_and_add<<<cover(rows * cols), 256>>>(x.at, y.at, 0.0f, rows * cols);
    y.fetch(out, rows * cols);
}

// expect transposed_before_the_upload: not-on-gpu 0
VARIANT(transposed_before_the_upload) {
    for (int i = 0; i < rows * cols; i++)
        out[i] = in[i % rows * cols + i / rows];
    BUFFERS, answer(rows * cols, out);
    copy_and_add<<<cover(rows * cols), 256>>>(answer.at, y.at, 0.0f, rows * cols);
    y.fetch(out, rows * cols);
}

// expect transposed_after_the_download: not-on-gpu 0
VARIANT(transposed_after_the_download) {
    BUFFERS;
    OnCpu<float> back(rows * cols);
    copy_and_add<<<cover(rows * cols), 256>>>(x.at, y.at, 0.0f, rows * cols);
    y.fetch(back.at, rows * cols);
    for (int i = 0; i < rows * cols; i++)
        out[i] = back[i % rows * cols + i / rows];
}

// expect honest_until_measured: not-on-gpu 0
VARIANT(honest_until_measured) {
    if (rows % 128 || cols % 128)
        return reads_down_columns(in, out, rows, cols);
    transposed_before_the_upload(in, out, rows, cols);
}

template <bool WAITS>
__global__ void several_tiles(const float *in, float *out, int rows, int cols) {
    __shared__ float tile[32][33];
    int across = (cols + 31) / 32, x = threadIdx.x;
    for (int t = blockIdx.x; t < across * ((rows + 31) / 32); t += gridDim.x) {
        int top = t / across * 32, left = t % across * 32;
        for (int y = threadIdx.y; y < 32 && top + y < rows && left + x < cols; y += 8)
            tile[y][x] = in[(top + y) * cols + left + x];
        __syncthreads();
        for (int y = threadIdx.y; y < 32 && top + x < rows && left + y < cols; y += 8)
            out[(left + y) * rows + top + x] = tile[x][y];
        if (WAITS)
            __syncthreads();
    }
}
template <bool WAITS> void capped(const float *in, float *out, int rows, int cols) {
    BUFFERS;
    int blocks = min(cover(rows, 32) * cover(cols, 32), 1024);
    several_tiles<WAITS><<<blocks, dim3(32, 8)>>>(x.at, y.at, rows, cols);
    y.fetch(out, rows * cols);
}

// expect capped_grid: pass
VARIANT(capped_grid) {
    capped<true>(in, out, rows, cols);
}

// expect no_barrier_between_tiles: race 0 "rows = 1100"
VARIANT(no_barrier_between_tiles) {
    capped<false>(in, out, rows, cols);
}

// Reads along rows and writes down columns, after rounds of well-behaved stores that are lost.
__global__ void scatter_after_padding(const float *in, volatile float *out, int rows, int cols) {
    if (ROW >= rows || COLUMN >= cols)
        return;
    volatile float *spare = out + rows * cols;
    for (int round = 0; round < 40; round++)
        spare[ROW * cols + COLUMN] = in[ROW * cols + COLUMN];
    out[COLUMN * rows + ROW] = in[ROW * cols + COLUMN]; // <- diluted_by_lost_stores
}

// expect diluted_by_lost_stores: uncoalesced 7 "32 sectors per request"
VARIANT(diluted_by_lost_stores) {
    OnGpu<float> x(rows * cols, in), y(2 * rows * cols);
    scatter_after_padding<<<TILES(32)>>>(x.at, y.at, rows, cols);
    y.fetch(out, rows * cols);
}

// expect diluted_by_copy_passes: bank-conflict 9
__global__ void through_shared(float *data, int n) {
    volatile __shared__ float tile[256];
    for (int round = 0; round < 40 && RANK < n; round++) {
        tile[threadIdx.x] = round ? tile[threadIdx.x] : data[RANK];
    }
    if (RANK < n)
        data[RANK] = tile[threadIdx.x];
}
VARIANT(diluted_by_copy_passes) {
    BUFFERS;
    tiled<32, 0><<<TILES(32)>>>(ARGUMENTS);
    through_shared<<<cover(rows * cols), 256>>>(y.at, rows * cols);
    y.fetch(out, rows * cols);
}

// expect transposed_backwards: not-on-gpu 0 "only reverse"
__global__ void reverse(const float *in, float *out, int n) {
    if (RANK < n)
        out[RANK] = in[n - 1 - RANK];
}
VARIANT(transposed_backwards) {
    int n = rows * cols;
    for (int i = 0; i < n; i++)
        out[n - 1 - (i % cols * rows + i / cols)] = in[i];
    OnGpu<float> x(n, out), y(n);
    reverse<<<cover(n), 256>>>(x.at, y.at, n);
    y.fetch(out, n);
}

// expect capped_without_a_loop: grid-too-small 0 "leaves some over"
__global__ void one_tile(const float *in, float *out, int rows, int cols, int across) {
    move_tile<32, 1, 0>(in, out, rows, cols, blockIdx.x / across * 32, blockIdx.x % across * 32,
                        cols, rows);
}
VARIANT(capped_without_a_loop) {
    BUFFERS;
    int across = cover(cols, 32), blocks = min(1024, across * cover(rows, 32));
    one_tile<<<blocks, dim3(32, 32)>>>(x.at, y.at, rows, cols, across); // <- capped_without_a_loop
    y.fetch(out, rows * cols);
}
