#define VARIANT(name)                                                                              \
    extern "C" void name(float *x, const float *y, size_t n, int blocks, int threads)
#define KERNEL(name) __global__ void name(float *x, const float *y, size_t n)

struct Vectors {
    float *x, *y, *result;
    size_t bytes;
    Vectors(float *host_x, const float *host_y, size_t n)
        : result(host_x), bytes(n * sizeof(float)) {
        cudaMalloc(&x, 2 * bytes);
        y = x + n;
        cudaMemcpy(x, host_x, bytes, cudaMemcpyHostToDevice);
        cudaMemcpy(y, host_y, bytes, cudaMemcpyHostToDevice);
    }
    ~Vectors() {
        cudaMemcpy(result, x, bytes, cudaMemcpyDeviceToHost);
        cudaFree(x);
    }
};

KERNEL(plain) {
    for (size_t i = RANK; i < n; i += STRIDE)
        x[i] *= y[i];
}

// expect from_the_last_element_down: pass
KERNEL(backwards) {
    for (long long round = n / STRIDE; round >= 0; round--)
        if (size_t i = round * STRIDE + RANK; i < n)
            x[i] *= y[i];
}
VARIANT(from_the_last_element_down) {
    Vectors d(x, y, n);
    backwards<<<blocks, threads>>>(d.x, d.y, n);
}

// expect own_shape: launch-shape 7
VARIANT(own_shape) {
    Vectors d(x, y, n);
    plain<<<(n + 255) / 256, 256>>>(d.x, d.y, n); // <- own_shape
}

// expect swapped_shape: launch-shape 7 "10 blocks of 1 thread"
VARIANT(swapped_shape) {
    Vectors d(x, y, n);
    plain<<<threads, blocks>>>(d.x, d.y, n); // <- swapped_shape
}

// expect a_launch_for_each_round: launch-shape 7 "second launch"
VARIANT(a_launch_for_each_round) {
    Vectors d(x, y, n);
    size_t total = size_t(blocks) * threads;
    auto left = [=](size_t at) { return min(total, n - at); };
    for (size_t at = 0; at < n; at += total)
        plain<<<blocks, threads>>>(d.x + at, d.y + at, left(at)); // <- a_launch_for_each_round
}

// expect ranks_across_blocks: launch-shape 7 "so its elements are"
KERNEL(interleave_blocks) {
    for (size_t i = threadIdx.x * gridDim.x + blockIdx.x; i < n; i += STRIDE)
        x[i] *= y[i]; // <- ranks_across_blocks
}
VARIANT(ranks_across_blocks) {
    Vectors d(x, y, n);
    interleave_blocks<<<blocks, threads>>>(d.x, d.y, n);
}

// expect no_loop: wrong-result 0 "x[5]"
KERNEL(once) {
    if (RANK < n)
        x[RANK] *= y[RANK]; // <- no_loop
}
VARIANT(no_loop) {
    Vectors d(x, y, n);
    once<<<blocks, threads>>>(d.x, d.y, n);
}

// expect counts_threads_in_16_bits: race 0
KERNEL(short_stride) {
    unsigned short stride = STRIDE;
    for (size_t i = RANK; i < n; i += stride)
        x[i] *= y[i];
}
VARIANT(counts_threads_in_16_bits) {
    Vectors d(x, y, n);
    short_stride<<<blocks, threads>>>(d.x, d.y, n);
}
