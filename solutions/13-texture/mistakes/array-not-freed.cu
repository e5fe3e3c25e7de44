// expect: leak
// Destroying a texture object does not free the array behind it.
#include "../../common/cuda_check.h"

__global__ void resize_kernel(cudaTextureObject_t image, float *out, int width, int height,
                              float x_scale, float y_scale) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        out[y * width + x] = tex2D<float>(image, (x + 0.5f) * x_scale, (y + 0.5f) * y_scale);
    }
}

cudaArray_t copy_to_array(const float *pixels, int width, int height) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    CUDA_CHECK(cudaMallocArray(&array, &format, width, height)); // <-
    size_t row_bytes = sizeof(float) * width;
    CUDA_CHECK(cudaMemcpy2DToArray(array, 0, 0, pixels, row_bytes, row_bytes, height,
                                   cudaMemcpyHostToDevice));
    return array;
}

cudaTextureObject_t make_texture(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc reading = {};
    reading.filterMode = cudaFilterModeLinear;
    reading.addressMode[0] = cudaAddressModeClamp;
    reading.addressMode[1] = cudaAddressModeClamp;
    cudaTextureObject_t texture;
    CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    return texture;
}

extern "C" void resize(const float *in, int in_width, int in_height, float *out, int out_width,
                       int out_height) {
    cudaArray_t array = copy_to_array(in, in_width, in_height); // <-
    cudaTextureObject_t image = make_texture(array);
    size_t bytes = sizeof(float) * out_width * out_height;
    float *d_out;
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    float x_scale = (float)in_width / out_width;
    float y_scale = (float)in_height / out_height;
    dim3 block(16, 16);
    dim3 grid((out_width + block.x - 1) / block.x, (out_height + block.y - 1) / block.y);
    resize_kernel<<<grid, block>>>(image, d_out, out_width, out_height, x_scale, y_scale);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_out));
    CUDA_CHECK(cudaDestroyTextureObject(image));
}
