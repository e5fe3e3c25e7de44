// Lab 13: resize an image, letting the texture hardware blend its pixels.

#include "../../common/cuda_check.h"

// The scales say how many pixels of the image one pixel of out covers.
__global__ void resize_kernel(cudaTextureObject_t image, float *out, int width, int height,
                              float x_scale, float y_scale) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        // Pixel x reaches from x to x + 1, so its centre is at x + 0.5.
        out[y * width + x] = tex2D<float>(image, (x + 0.5f) * x_scale, (y + 0.5f) * y_scale);
    }
}

// Copies an image to a CUDA array: device memory in a layout that only textures can read.
cudaArray_t copy_to_array(const float *pixels, int width, int height) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    CUDA_CHECK(cudaMallocArray(&array, &format, width, height));

    // An array is measured in pixels, but a copy's rows are measured in bytes.
    size_t row_bytes = sizeof(float) * width;
    CUDA_CHECK(cudaMemcpy2DToArray(array, 0, 0, pixels, row_bytes, row_bytes, height,
                                   cudaMemcpyHostToDevice));
    return array;
}

cudaTextureObject_t make_texture(cudaArray_t array) {
    // What to read.
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;

    // How to read it.
    cudaTextureDesc reading = {};
    reading.filterMode = cudaFilterModeLinear;     // blend the four nearest pixels
    reading.addressMode[0] = cudaAddressModeClamp; // past an edge, repeat the edge: in x
    reading.addressMode[1] = cudaAddressModeClamp; // and in y

    cudaTextureObject_t texture;
    CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    return texture;
}

extern "C" void resize(const float *in, int in_width, int in_height, float *out, int out_width,
                       int out_height) {
    cudaArray_t array = copy_to_array(in, in_width, in_height);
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
    CUDA_CHECK(cudaFreeArray(array));
}

int main() {
    // The README's example. It should print the rows 0 2 6 8, 4 6 10 12, 12 14 18 20 and
    // 16 18 22 24.
    const int width = 4, height = 4;
    float in[2 * 2] = {0, 8, 16, 24};
    float out[width * height] = {};

    resize(in, 2, 2, out, width, height);

    for (int row = 0; row < height; row++) {
        for (int col = 0; col < width; col++) {
            printf("%4g", out[row * width + col]);
        }
        printf("\n");
    }
    return 0;
}
