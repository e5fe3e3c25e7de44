// A kernel for each bound, or with an argument, work timed by events. It prints "NAME
// MICROSECONDS".
#include <chrono>
#include <cstdio>
#include <thread>

constexpr int BLOCKS = 264, THREADS = 256, N = 1 << 20;

__device__ int place() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void tiny(float *x) {
    x[0] = 1;
}

__global__ void many_blocks(float *x) {
    x[place()] = 1;
}

__global__ void strided_stores(float *x, int stride) {
    for (int k = 0; k < 8; k++)
        x[place() * stride + k] = k; // bound: l2
}

__global__ void strided_loads(const float *x, float *y, int rounds) {
    float sum = 0;
    for (int k = 0; k < rounds; k++)
        sum += x[threadIdx.x * 32 + k % 32]; // bound: l1
    y[place()] = sum;
}

__global__ void conflicts(float *x, int rounds) {
    __shared__ float table[32 * 32];
    for (int i = threadIdx.x; i < 32 * 32; i += THREADS)
        table[i] = i;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < rounds; k++)
        sum += table[threadIdx.x % 32 * 32 + k % 32]; // bound: shared
    x[place()] = sum;
}

__global__ void one_address(float *x) {
    atomicAdd(x, 1.0f); // bound: atomics
}

__global__ void doubles(float *x, int rounds) {
    double a = threadIdx.x, b = blockIdx.x;
    for (int k = 0; k < rounds; k++)
        a = a * a + b, b = b * b + a; // bound: fp64
    x[place()] = a + b;
}

__global__ void sines(float *x, int rounds) {
    float a = threadIdx.x;
    for (int k = 0; k < rounds; k++)
        a = __sinf(a); // bound: special
    x[place()] = a;
}

__global__ void alone(float *x, int rounds) {
    float a = x[place()];
    for (int k = 0; k < rounds; k++)
        a = a * a + 0.1f; // bound: latency
    x[place()] = a;
}

__global__ void cold_reads(const float4 *x, float *y) {
    if (x[place()].x + x[place()].w == 3) // bound: dram
        y[0] = 1;
}

__global__ void managed_stores(float *x) {
    x[place()] = 1; // bound: host_memory
}

__global__ void local_stores(float *x, int rounds) {
    float recent[8] = {};
    for (int k = 0; k < rounds; k++)
        recent[(k + threadIdx.x) % 8] += k;
    x[place()] = recent[rounds % 8];
}

__global__ void block_sums(float *x) {
    atomicAdd(&x[blockIdx.x], 1.0f);
}

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recursion(float *x, int n) {
    x[place()] = fibonacci(n);
}

template <class Work> static void time(const char *name, Work work) {
    cudaEvent_t before, after;
    float milliseconds;
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    cudaEventRecord(before);
    work();
    cudaEventRecord(after);
    cudaEventSynchronize(after);
    cudaEventElapsedTime(&milliseconds, before, after);
    printf("%s %.3f\n", name, 1000 * milliseconds);
    cudaEventDestroy(before);
    cudaEventDestroy(after);
}

static void time_work(float *x, float *y, float *pinned) {
    cudaStream_t one, two;
    cudaStreamCreate(&one);
    cudaStreamCreate(&two);
    auto copy_both_ways = [&](cudaStream_t other) {
        cudaMemcpyAsync(x, pinned, 2 * N, cudaMemcpyHostToDevice, one);
        cudaMemcpyAsync(pinned + N / 2, y, 2 * N, cudaMemcpyDeviceToHost, other);
    };
    auto launch_two = [&](cudaStream_t other) {
        alone<<<1, 32, 0, one>>>(x, 40000);
        alone<<<1, 32, 0, other>>>(y, 40000);
    };
    time("copies_in_turn", [&] { copy_both_ways(one); });
    time("copies_together", [&] { copy_both_ways(two); });
    time("kernels_in_turn", [&] { launch_two(one); });
    time("kernels_together", [&] { launch_two(two); });
    time("once", [&] { sines<<<BLOCKS, THREADS>>>(x, 400); });
    time("ten_times", [&] {
        for (int i = 0; i < 10; i++)
            sines<<<BLOCKS, THREADS>>>(x, 400);
    });
    for (int i = 0; i < 40; i++)
        alone<<<1, 32>>>(x, 4000);
    cudaDeviceSynchronize();
    time("after_many_alike", [&] { alone<<<1, 32>>>(x, 40000); });
    time("host", [] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); });
    cudaStreamDestroy(one);
    cudaStreamDestroy(two);
}

int main(int argc, char **) {
    float *x, *y, *pinned, *managed;
    cudaMalloc(&x, 16 * N);
    cudaMalloc(&y, 4 * N);
    cudaMallocHost(&pinned, 4 * N);
    cudaMallocManaged(&managed, 4 * BLOCKS * THREADS);
    cudaMemset(pinned, 0, 4 * N);
    for (int part = 0; part < 4; part++)
        cudaMemcpy(x + part * N, pinned, 4 * N, cudaMemcpyHostToDevice);
    cudaMemset(y, 0, 4 * N);
    if (argc > 1) {
        time_work(x, y, pinned);
    } else {
        cold_reads<<<N / 1024, 1024>>>((float4 *)x, y);
        tiny<<<1, 1>>>(x);
        many_blocks<<<N / 32, 32>>>(y);
        strided_stores<<<BLOCKS, THREADS>>>(x, 32);
        strided_loads<<<BLOCKS, THREADS>>>(x, y, 64);
        conflicts<<<BLOCKS, THREADS>>>(y, 64);
        one_address<<<BLOCKS, THREADS>>>(y);
        doubles<<<4 * BLOCKS, THREADS>>>(y, 128);
        sines<<<4 * BLOCKS, THREADS>>>(y, 128);
        alone<<<1, 32>>>(y, 10000);
        local_stores<<<BLOCKS, THREADS>>>(y, 16);
        block_sums<<<BLOCKS, THREADS>>>(y);
        recursion<<<8, THREADS>>>(y, 8);
        managed_stores<<<BLOCKS, THREADS>>>(managed);
    }
    cudaFree(x);
    cudaFree(y);
    cudaFreeHost(pinned);
    cudaFree(managed);
}
