#define VARIANT(name)                                                                              \
    extern "C" void name(const float *image, const float *filter, float *out, int rows, int cols,  \
                         int radius)
#define BUFFERS OnGpu<float> x(rows *cols, image), y(rows *cols)
#define TILES dim3(cover(cols, 32), cover(rows, 8)), dim3(32, 8)
#define TAPS ((2 * radius + 1) * (2 * radius + 1))

struct ByValue {
    float weights[81];
    __device__ float operator[](int i) const {
        return weights[i];
    }
};
struct InGlobal {
    const float *weights;
    __device__ float operator[](int i) const {
        return __ldg(weights + i); // <- filter_through_the_cache
    }
};

template <bool CLAMPS, class Filter>
__global__ void tiled(const float *image, Filter filter, float *out, int rows, int cols,
                      int radius) {
    __shared__ float tile[16][40];
    int width = 32 + 2 * radius, side = 2 * radius + 1;
    for (int i = threadIdx.y * 32 + threadIdx.x; i < width * (8 + 2 * radius); i += 256) {
        int row = blockIdx.y * 8 + i / width - radius, col = blockIdx.x * 32 + i % width - radius;
        int near_row = min(max(row, 0), rows - 1), near_col = min(max(col, 0), cols - 1);
        bool is_inside = row == near_row && col == near_col;
        tile[i / width][i % width] = is_inside || CLAMPS ? image[near_row * cols + near_col] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < side * side; i++)
        sum += filter[i] * tile[threadIdx.y + i / side][threadIdx.x + i % side];
    if (ROW < rows && COLUMN < cols)
        out[ROW * cols + COLUMN] = sum;
}
template <bool CLAMPS>
void by_value(const float *image, const float *filter, float *out, int rows, int cols, int radius) {
    BUFFERS;
    ByValue weights = {};
    memcpy(weights.weights, filter, sizeof(float) * TAPS);
    tiled<CLAMPS><<<TILES>>>(x.at, weights, y.at, rows, cols, radius);
    y.fetch(out, rows * cols);
}

// expect filter_as_an_argument: pass
VARIANT(filter_as_an_argument) {
    by_value<false>(image, filter, out, rows, cols, radius);
}

// expect filter_through_the_cache: memory-space 8 "`filter` is read from global memory 49 times"
VARIANT(filter_through_the_cache) {
    BUFFERS, weights(TAPS, filter);
    tiled<false><<<TILES>>>(x.at, InGlobal{weights.at}, y.at, rows, cols, radius);
    y.fetch(out, rows * cols);
}

// expect repeats_the_edges: wrong-result 0
VARIANT(repeats_the_edges) {
    by_value<true>(image, filter, out, rows, cols, radius);
}

// expect wrong_along_the_edges_of_large_images: wrong-result 0 "Only elements near the edges"
VARIANT(wrong_along_the_edges_of_large_images) {
    (rows < 16 ? by_value<false> : by_value<true>)(image, filter, out, rows, cols, radius);
}

// expect keeps_the_first_filter: wrong-result 0
VARIANT(keeps_the_first_filter) {
    static float kept[5][81];
    if (!kept[radius][0])
        memcpy(kept[radius], filter, sizeof(float) * TAPS);
    by_value<false>(image, kept[radius], out, rows, cols, radius);
}

// expect pixels_end_at_255: wrong-result 0 "but is 255"
VARIANT(pixels_end_at_255) {
    by_value<false>(image, filter, out, rows, cols, radius);
    for (int i = 0; i < rows * cols; i++)
        out[i] = fminf(out[i], 255);
}

// expect room_for_256_by_256: out-of-bounds 0 "rows = 300, cols = 300"
VARIANT(room_for_256_by_256) {
    OnGpu<float> x(rows * cols, image), y(256 * 256);
    ByValue weights = {};
    memcpy(weights.weights, filter, sizeof(float) * TAPS);
    tiled<false><<<TILES>>>(x.at, weights, y.at, rows, cols, radius);
    y.fetch(out, rows * cols);
}
