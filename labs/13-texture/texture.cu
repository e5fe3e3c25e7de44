// Lab 13: resize an image, letting the texture hardware blend its pixels.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 13

#include "../../common/cuda_check.h"

// The scales say how many pixels of the image one pixel of out covers.
__global__ void resize_kernel(cudaTextureObject_t image, float *out, int width, int height,
                              float x_scale, float y_scale) {
    // TODO 1: Find where the centre of this thread's pixel lies in the image, and read it there.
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
    // TODO 2: Say what lies between the pixels, and what lies past the edges.

    cudaTextureObject_t texture;
    CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    return texture;
}

// in and out are grey images, a float for each pixel, stored row after row in the CPU's memory.
extern "C" void resize(const float *in, int in_width, int in_height, float *out, int out_width,
                       int out_height) {
    // TODO 3: Make a texture of in, compute out on the GPU, and release all that you made.
}

// The grader does not call main(), so change it as you like.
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
