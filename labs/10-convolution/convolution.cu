// Lab 10: slide a small filter over an image.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 10

#include "../../common/cuda_check.h"

constexpr int TILE = 32;

// TODO 1: Declare room for the largest filter in constant memory. The radius is at most 4.

__global__ void convolve_kernel(const float *image, float *out, int rows, int cols, int radius) {
    // TODO 3: Make it right: each thread computes one pixel of out, straight from image. Grade
    // that.

    // TODO 4: Make it fast: the block first loads all the pixels that it needs into shared memory.
}

// image and out are rows x cols, and filter is 2 * radius + 1 on each side. All are stored row
// after row, in the CPU's memory.
extern "C" void convolve(const float *image, const float *filter, float *out, int rows, int cols,
                         int radius) {
    size_t bytes = sizeof(float) * rows * cols;
    float *d_image, *d_out;
    CUDA_CHECK(cudaMalloc(&d_image, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_image, image, bytes, cudaMemcpyHostToDevice));

    // TODO 2: Copy the filter to constant memory.

    // A block for each tile of out. x is the column.
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    convolve_kernel<<<grid, block>>>(d_image, d_out, rows, cols, radius);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_image));
    CUDA_CHECK(cudaFree(d_out));
}

// The grader does not call main(), so change it as you like.
int main() {
    // The README's example. It should print the rows 12 14 16 13, 24 22 24 17 and 10 2 2 -11.
    const int rows = 3, cols = 4, radius = 1;
    float image[rows * cols] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    float filter[3 * 3] = {0, 0, 0, -1, 0, 1, 0, 2, 0};
    float out[rows * cols] = {};

    convolve(image, filter, out, rows, cols, radius);

    for (int row = 0; row < rows; row++) {
        for (int col = 0; col < cols; col++) {
            printf("%4g", out[row * cols + col]);
        }
        printf("\n");
    }
    return 0;
}
