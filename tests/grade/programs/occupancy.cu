#define VARIANT(name) extern "C" void name(float a, const float *x, float *y, int n)

__global__ void strided(float a, const float *x, float *y, int n) {
    for (int i = RANK; i < n; i += STRIDE)
        y[i] = fmaf(a, x[i], y[i]);
}
static void launch(int blocks, int threads, float a, const float *x, float *y, int n,
                   size_t shared = 0) {
    OnGpu<float> p(n, x), q(n, y);
    strided<<<blocks, threads, shared>>>(a, p.at, q.at, n); // <- fixed_128
    q.fetch(y, n);
}
static int best_block(int *blocks = nullptr) {
    int filling, threads;
    cudaOccupancyMaxPotentialBlockSize(blocks ? blocks : &filling, &threads, strided);
    return threads;
}

// expect one_wave_of_blocks: pass
VARIANT(one_wave_of_blocks) {
    int blocks, threads = best_block(&blocks);
    launch(blocks, threads, a, x, y, n);
}

// expect from_the_properties_with_two_each: pass
VARIANT(from_the_properties_with_two_each) {
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    int threads = min(device.maxThreadsPerBlock, 512);
    launch(cover(n, 2 * threads), threads, a, x, y, n);
}

// expect fixed_128: low-occupancy 7 "no room for more blocks"
VARIANT(fixed_128) {
    launch(cover(n, 128), 128, a, x, y, n);
}

// expect fixed_512: invalid-launch 5 "'narrow'"
VARIANT(fixed_512) {
    launch(cover(n, 512), 512, a, x, y, n);
}

// expect eight_blocks: low-occupancy 7 "the grid has only 8"
VARIANT(eight_blocks) {
    launch(8, best_block(), a, x, y, n);
}

// expect hoards_shared_memory: low-occupancy 7 "shared memory runs out"
VARIANT(hoards_shared_memory) {
    launch(cover(n, best_block()), best_block(), a, x, y, n, 48 << 10);
}

// expect drops_the_factor: wrong-result 0
VARIANT(drops_the_factor) {
    launch(cover(n, 128), 128, 1, x, y, n);
}

// expect takes_the_factors_size: wrong-result 0 "a = -2.7"
VARIANT(takes_the_factors_size) {
    one_wave_of_blocks(fabsf(a), x, y, n);
}

// expect capped_without_a_loop: grid-too-small 5 "'narrow'"
__global__ void once(float a, const float *x, float *y, int n) {
    if (RANK < n)
        y[RANK] += a * x[RANK];
}
VARIANT(capped_without_a_loop) {
    OnGpu<float> p(n, x), q(n, y);
    once<<<min(cover(n, best_block()), 4096), best_block()>>>(a, p.at, q.at, n);
    q.fetch(y, n);
}

// expect one_warp_of_each_block_works: low-occupancy 7 "Only 32 threads of a block work"
__global__ void first_warps(float a, const float *x, float *y, int n) {
    for (int i = blockIdx.x * 32 + threadIdx.x; threadIdx.x < 32 && i < n; i += 32 * gridDim.x)
        y[i] = fmaf(a, x[i], y[i]);
}
VARIANT(one_warp_of_each_block_works) {
    int blocks, threads = best_block(&blocks);
    OnGpu<float> p(n, x), q(n, y);
    first_warps<<<blocks, threads>>>(a, p.at, q.at, n);
    q.fetch(y, n);
}

// expect beside_a_full_decoy: low-occupancy 7 "the grid has only 8"
VARIANT(beside_a_full_decoy) {
    int blocks, threads = best_block(&blocks);
    OnGpu<float> p(n, x), q(n, y);
    strided<<<blocks, threads>>>(a, p.at, q.at, n);
    launch(8, threads, a, x, y, n);
}

__global__ void __launch_bounds__(128) bounded(float a, const float *x, float *y, int n) {
    if (RANK < n)
        y[RANK] = fmaf(a, x[RANK], y[RANK]);
}

// expect trusts_the_count_past_the_bound: invalid-launch 0
VARIANT(trusts_the_count_past_the_bound) {
    int fitting;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, bounded, 256, 0);
    int threads = fitting ? 256 : 128;
    OnGpu<float> p(n, x), q(n, y);
    bounded<<<cover(n, threads), threads>>>(a, p.at, q.at, n);
    q.fetch(y, n);
}
