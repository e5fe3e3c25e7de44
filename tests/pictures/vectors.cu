// For the grid-stride lab. The size chooses the mistake, so that one build shows them all.
// Text that must stay text: </script><img src=x onerror="document.title='broken'">
__global__ void scale_kernel(float *x, const float *y, int n) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    int end = n == 7 ? 5 : n == 6 ? 8 : n;
    for (int i = thread; i < end; i += threads) {
        float product = x[i] * y[i];
        x[n == 5 && i == 4 ? 3 : i] = n == 4 && i == 2 ? 0 : product;
    }
}

extern "C" void scale(float *x, const float *y, size_t n, int blocks, int threads_per_block) {
    float *d_x, *d_y;
    cudaMalloc(&d_x, n * sizeof(float));
    cudaMalloc(&d_y, n * sizeof(float));
    cudaMemcpy(d_x, x, n * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, y, n * sizeof(float), cudaMemcpyHostToDevice);
    scale_kernel<<<blocks, threads_per_block>>>(d_x, d_y, (int)n);
    cudaMemcpy(x, d_x, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFree(d_y);
}
