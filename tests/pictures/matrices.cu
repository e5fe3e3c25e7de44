// For the matrix lab. K chooses the variant: 1 has no guard on its store, 2 swaps the grid's axes,
// and 3 is right, with padded rows.
__global__ void multiply(const float *a, const float *b, float *c, int M, int N, int K, int pitch) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    bool is_inside = row < M && column < N;
    float sum = 0;
    for (int k = 0; is_inside && k < K; k++)
        sum += a[row * K + k] * b[k * N + column];
    if (is_inside || K == 1)
        c[row * pitch + column] = sum;
}

extern "C" void matmul(const float *a, const float *b, float *c, int M, int N, int K) {
    int pitch = K == 3 ? N + 5 : N;
    float *d_a, *d_b, *d_c;
    cudaMalloc(&d_a, sizeof(float) * M * K);
    cudaMalloc(&d_b, sizeof(float) * K * N);
    cudaMalloc(&d_c, sizeof(float) * M * pitch);
    cudaMemcpy(d_a, a, sizeof(float) * M * K, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof(float) * K * N, cudaMemcpyHostToDevice);
    unsigned across = (N + 3) / 4, down = (M + 3) / 4;
    dim3 grid = K == 2 ? dim3(down, across) : dim3(across, down);
    multiply<<<grid, dim3(4, 4)>>>(d_a, d_b, d_c, M, N, K, pitch);
    cudaMemcpy2D(c, sizeof(float) * N, d_c, sizeof(float) * pitch, sizeof(float) * N, M,
                 cudaMemcpyDeviceToHost);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
