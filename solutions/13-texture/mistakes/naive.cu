// expect: memory-space
// Right, but it fetches and blends the four pixels by hand, from global memory.
#include "../../common/cuda_check.h"

__global__ void resize_kernel(const float *in, int in_width, int in_height, float *out, int width,
                              int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        float u = fmaxf((x + 0.5f) * in_width / width - 0.5f, 0.0f);
        float v = fmaxf((y + 0.5f) * in_height / height - 0.5f, 0.0f);
        int left = (int)u, right = min(left + 1, in_width - 1);
        const float *above = in + (int)v * in_width;
        const float *below = in + min((int)v + 1, in_height - 1) * in_width;
        float top = above[left] + (u - left) * (above[right] - above[left]);    // <-
        float bottom = below[left] + (u - left) * (below[right] - below[left]); // <-
        out[y * width + x] = top + (v - (int)v) * (bottom - top);
    }
}

extern "C" void resize(const float *in, int in_width, int in_height, float *out, int out_width,
                       int out_height) {
    size_t in_bytes = sizeof(float) * in_width * in_height;
    float *d_in;
    CUDA_CHECK(cudaMalloc(&d_in, in_bytes));
    CUDA_CHECK(cudaMemcpy(d_in, in, in_bytes, cudaMemcpyHostToDevice));
    size_t bytes = sizeof(float) * out_width * out_height;
    float *d_out;
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    dim3 block(16, 16);
    dim3 grid((out_width + block.x - 1) / block.x, (out_height + block.y - 1) / block.y);
    resize_kernel<<<grid, block>>>(d_in, in_width, in_height, d_out, out_width, out_height);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_out));
    CUDA_CHECK(cudaFree(d_in));
}
